"""The language knowledge that redaction uses. The defaults are the language-neutral fallback."""

from dataclasses import dataclass

NO_MATCH_PATTERN = "(?!)"


@dataclass(frozen=True)
class PrivacyRules:
    """Regular expressions and word lists of one language.

    Patterns are in lower case. They are matched against text without accents, in which the words
    of a script without spaces are separated by spaces.

    Attributes:
        name_cue: Precedes a name: "my name is", "Mr".
        weak_name_cue: Often precedes a name: "this is", "thanks".
        name_suffix: Often follows a name: "here", an honorific.
        not_name_suffix: Shows that the previous word is no name: "you" in "Will you".
        name_request: An agent's request for a name.
        secret_cue: Precedes a password or the answer to a security question.
        secret_request: An agent's request for one.
        username_cue: Precedes a username.
        username_request: An agent's request for one.
        answer_prefix: Words between the start of an answer and its value: "sure, it is".
        not_secret: Starts a statement about a secret, and not the secret: "not working".
        conjunction: Ends a secret, and joins the parts of a request.
        product_cue: Precedes the name of a product or a firm, and seldom that of a person.
        address: A postal address.
        date: A date that day numbers and month names do not cover.
        time: A time of day that `hh:mm` does not cover.
        date_connector: Stands between a day, a month and a year: "of".
        ordinal_suffix: Follows the digits of an ordinal: "th".
        currency: The name of a currency.
        spelled_email: An e-mail address with its symbols spelled out.
        value_words: Words that a value without digits, number words or month names must have.
        number_words: Number words that ICU's spelling of numbers does not use.
        number_connector: Stands between number words: "and", "double".
        function_words: Words that are no part of a secret or a name unless listed as a name.
        homograph_names: Popular given names that are also common words. Without this list, every
            given name in the dictionary counts as one.
        surname_characters: Characters that usually start a name, in a script without spaces.
        capitalizes_nouns: Whether common nouns start with a capital letter.
    """

    name_cue: str = NO_MATCH_PATTERN
    weak_name_cue: str = NO_MATCH_PATTERN
    name_suffix: str = NO_MATCH_PATTERN
    not_name_suffix: str = NO_MATCH_PATTERN
    name_request: str = NO_MATCH_PATTERN
    secret_cue: str = NO_MATCH_PATTERN
    secret_request: str = NO_MATCH_PATTERN
    username_cue: str = NO_MATCH_PATTERN
    username_request: str = NO_MATCH_PATTERN
    answer_prefix: str = NO_MATCH_PATTERN
    not_secret: str = NO_MATCH_PATTERN
    conjunction: str = NO_MATCH_PATTERN
    product_cue: str = NO_MATCH_PATTERN
    address: str = NO_MATCH_PATTERN
    date: str = NO_MATCH_PATTERN
    time: str = NO_MATCH_PATTERN
    date_connector: str = NO_MATCH_PATTERN
    ordinal_suffix: str = NO_MATCH_PATTERN
    currency: str = NO_MATCH_PATTERN
    spelled_email: str = NO_MATCH_PATTERN
    value_words: frozenset[str] = frozenset()
    number_words: frozenset[str] = frozenset()
    number_connector: str = NO_MATCH_PATTERN
    function_words: frozenset[str] = frozenset()
    homograph_names: frozenset[str] = frozenset()
    surname_characters: frozenset[str] = frozenset()
    capitalizes_nouns: bool = False


def split_words(text: str) -> frozenset[str]:
    """Return the set of the words in `text`, which are separated by white space."""
    return frozenset(text.split())
