"""English spelling rules: clitics, plurals, articles and capitalization."""

import re

DETACHED_CLITIC = re.compile(r" (?=n't\b|'(?:s|m|d|ll|re|ve)\b)", re.IGNORECASE)
WORD_OR_CLITIC = re.compile(r"\w+(?=n't)|n't|'?\w+")
NUMBER_HYPHEN = re.compile(r"(?<=\d)-(?=[a-z])|-(?=stars?\b)", re.IGNORECASE)
ALWAYS_CAPITALIZED = re.compile(r"i(?:'\w+)?")
# A short word that English cannot pronounce: it has no vowel, or an impossible final cluster.
INITIALISM = re.compile(
    r"\b(?!(?:St|Mr|Mrs|Ms|Dr|Ltd|Rd)\b)(?:[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]{1,2}"
    r"|[AEIOU](?![lmnrw]|.[hst]|s[kp]|ck|(.)\1)[b-df-hj-np-tv-xz]{2})\b"
)
LOWERCASE_IN_TITLES = ("and", "of", "the", "a", "at", "de", "du")
DEFINITE_ARTICLE = "the "
AMPERSAND_WORD = "and"
# Pairs of spellings that a name may have.
NAME_VARIANTS = (
    ("saint", "st"),
    ("street", "st"),
    ("road", "rd"),
    ("avenue", "ave"),
    ("square", "sq"),
    ("mount", "mt"),
    ("centre", "center"),
    ("theatre", "theater"),
    ("bed and breakfast", "b and b"),
)
BRANCH_PREPOSITIONS = ("in", "at", "on", "in the", "at the", "on the")
_PLURAL_SUFFIX = re.compile(r"(?<=\w\w)(?:(?<=[^aeiouv])(ies)|(?<=ch|sh|ss|.x)es|(?<![sui])s)$")


def singularize(noun: str) -> str:
    """Return `noun` without the suffix of a regular plural."""
    return _PLURAL_SUFFIX.sub(lambda match: "y" if match[1] else "", noun)


def is_plural(noun_phrase: str) -> bool:
    """Return whether the head of `noun_phrase` is a regular plural, unlike in "number of days"."""
    head = noun_phrase.split(" of ")[0]
    return singularize(head) != head


def pluralize(noun: str) -> str:
    """Return the regular plural of `noun`. A noun that ends in "s" is taken to be plural."""
    if noun.endswith("s"):
        return noun
    return noun + ("es" if noun.endswith(("ch", "sh", "x")) else "s")
