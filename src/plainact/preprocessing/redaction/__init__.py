"""Find personal data in conversations, as character spans of the original text.

- `value_patterns` finds values by their form: addresses, numbers, codes.
- `names` and `secrets` find words by their context and by `dictionary`.
- `detector` runs them over a conversation, and remembers what they found.
- `fitting` learns the words of the business, which are spared.
- `redactor` is the interface; `identifiers` extends it to ids, keys and metadata.
"""
