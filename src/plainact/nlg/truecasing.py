"""Models generate lower case. Truecasing restores the capitals that the logs' agents use."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal

from plainact.lang.en.orthography import ALWAYS_CAPITALIZED, LOWERCASE_IN_TITLES
from plainact.ontology.acts import format_placeholder, is_placeholder
from plainact.preprocessing.annotations import Utterance
from plainact.preprocessing.tokenizer import SENTENCE_TERMINATORS

Casing = Literal["title", "upper"]

# Hurried agents leave capitals out far more often than they add them.
MIN_WORD_CAPITAL_RATE, MIN_VALUE_CAPITAL_RATE = 0.5, 0.25
MAX_ACRONYM_LENGTH = 3


def fit_truecaser(utterances: Iterable[Utterance]) -> dict[str, Casing]:
    """Return the casing of each token and placeholder that `utterances` tend to capitalize."""
    counts_by_token: dict[str, Counter[str]] = defaultdict(Counter)
    for utterance in utterances:
        for token, text in _iterate_surface_forms(utterance):
            if text.lower() != text.upper():
                casing = "upper" if text.isupper() else "lower" if text.islower() else "title"
                counts_by_token[token][casing] += 1
    casings: dict[str, Casing] = {}
    for token, counts in sorted(counts_by_token.items()):
        min_rate = MIN_VALUE_CAPITAL_RATE if is_placeholder(token) else MIN_WORD_CAPITAL_RATE
        if counts["upper"] + counts["title"] > min_rate * counts.total():
            casings[token] = "upper" if counts["upper"] > counts["title"] else "title"
    return casings


def apply_casing(text: str, casing: Casing | None) -> str:
    """Return `text` in `casing`. Text that already has capitals keeps them."""
    if casing is None or not text.islower():
        return text
    words = text.split(" ")
    if casing == "upper":  # of a longer value only a code, and not the "pounds" of a price
        return " ".join(
            word
            if len(words) > 1 and word.isalpha() and len(word) > MAX_ACRONYM_LENGTH
            else word.upper()
            for word in words
        )
    return " ".join(
        word if index and word in LOWERCASE_IN_TITLES else word[:1].upper() + word[1:]
        for index, word in enumerate(words)
    )


def truecase_tokens(tokens: Sequence[str], casings: Mapping[str, Casing]) -> list[str]:
    """Return `tokens` in their `casings`, with sentences capitalized and placeholders unchanged."""
    cased_tokens = []
    for previous_token, token in zip([".", *tokens], tokens, strict=False):
        needs_capital = previous_token in SENTENCE_TERMINATORS or ALWAYS_CAPITALIZED.fullmatch(
            token
        )
        casing = casings.get(token) or ("title" if needs_capital else None)
        cased_tokens.append(token if is_placeholder(token) else apply_casing(token, casing))
    return cased_tokens


def _iterate_surface_forms(utterance: Utterance) -> Iterator[tuple[str, str]]:
    """Yield each token or placeholder with its original text, except at a sentence's start."""
    surface_forms = [utterance.text[start:end] for start, end in utterance.offsets]
    pairs = [*zip(utterance.tokens, surface_forms, strict=True)]
    for start, end, slot_value, is_confident in utterance.mentions:
        if is_confident:
            pair = format_placeholder(slot_value.slot), " ".join(surface_forms[start:end])
            pairs[start:end] = [pair] * (end - start)
    for previous_token, pair in zip(surface_forms, pairs[1:], strict=False):
        if previous_token not in SENTENCE_TERMINATORS:
            yield pair
