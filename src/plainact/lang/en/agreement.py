"""English corrections of a template whose placeholders take their values."""

import re

from plainact.lang.en.orthography import singularize

_INDEFINITE_ARTICLE = re.compile(r"\b([Aa])n? (?=(\w+))")
_REPEATED_ARTICLE = re.compile(r"\b(the) the\b", re.IGNORECASE)
_VOWEL_SOUND = re.compile(r"(?!eu|uni|us|one)[aeiou]|hour|hon|8", re.IGNORECASE)
# After a name, as in "Terminal 1 opens", the number counts nothing.
_COUNT_OF_ONE = re.compile(r"(?:^|(?P<word>\b[a-z]+ ))1 (?P<noun>[a-z]{3,}s)\b")
_SINGULAR_VERBS = {"are ": "is ", "were ": "was "}


def correct_articles(text: str) -> str:
    """Return `text` with "a" or "an" as the next word requires, and with no repeated "the"."""
    return _REPEATED_ARTICLE.sub(r"\1", _INDEFINITE_ARTICLE.sub(_select_article, text))


def singularize_counts(text: str) -> str:
    """Return `text` with "there are 1 days" as "there is 1 day"."""

    def singularize_match(match: re.Match[str]) -> str:
        word = match["word"] or ""
        return f"{_SINGULAR_VERBS.get(word, word)}1 {singularize(match['noun'])}"

    return _COUNT_OF_ONE.sub(singularize_match, text)


def _select_article(match: re.Match[str]) -> str:
    letter, next_word = match.groups()
    if next_word.lower() in ("and", "or") or next_word.isupper():  # "A and B", "an ATM"
        return match[0]
    return f"{letter}n " if _VOWEL_SOUND.match(next_word) else f"{letter} "
