"""Replace values with placeholders, and back."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress

from plainact.errors import PlainactError
from plainact.lang.en.orthography import pluralize
from plainact.lang.en.privacy import INFLECTION_SUFFIX
from plainact.ontology.acts import PLACEHOLDER_PATTERN, format_placeholder
from plainact.preprocessing.redaction.spans import SpanKind, replace_spans
from plainact.preprocessing.tokenizer import PLURAL_TOKEN, Span, Tokens
from plainact.preprocessing.value_extractor import Mention
from plainact.preprocessing.vocabulary import UNKNOWN_TOKEN


def delexicalize(tokens: Tokens, mentions: Iterable[Mention]) -> Tokens:
    """Return `tokens` with each confident one of `mentions` replaced by its placeholder."""
    delexicalized_tokens: list[str] = []
    position = 0
    for start, end, slot_value, is_confident in mentions:
        if is_confident:
            delexicalized_tokens += [*tokens[position:start], format_placeholder(slot_value.slot)]
            if slot_value.is_plural:
                delexicalized_tokens.append(PLURAL_TOKEN)
            position = end
    return (*delexicalized_tokens, *tokens[position:])


def delexicalize_text(
    text: str, offsets: Sequence[Span], tokens: Tokens, mentions: Iterable[Mention]
) -> str:
    """Return `text` with placeholders for its confident mentions and its masked tokens.

    Args:
        text: The original text.
        offsets: The start and end in `text` of each of `tokens`.
        tokens: All the tokens of `text`, redacted.
        mentions: The slot values among `tokens`.
    """
    slots: list[tuple[int, int, str]] = []
    is_masked = [token == UNKNOWN_TOKEN for token in tokens]
    for start, end, slot_value, is_confident in mentions:
        if is_confident:
            is_masked[start:end] = [False] * (end - start)
            start_offset, end_offset = offsets[start][0], offsets[end - 1][1]
            # The suffix is part of the last token, and no part of the value.
            suffix = INFLECTION_SUFFIX.search(text, offsets[end - 1][0], end_offset)
            is_possessive = suffix and suffix[1] and not slot_value.value.endswith("'s")
            if suffix and (is_possessive or slot_value.is_plural):
                end_offset = suffix.start()
            slots.append((start_offset, end_offset, slot_value.slot))
    slots += [(*offset, SpanKind.RARE_WORD) for offset in compress(offsets, is_masked)]
    return replace_spans(text, sorted(slots))


def lexicalize(template: str, values: Mapping[str, str]) -> str:
    """Fill the placeholders of `template` from `values`. Raise PlainactError if one is missing."""

    def get_value(match: re.Match[str]) -> str:
        slot, plural_suffix = match.groups()
        if slot not in values:
            raise PlainactError(f"No value to fill in for {format_placeholder(slot)}.")
        return pluralize(values[slot]) if plural_suffix else values[slot]

    return PLACEHOLDER_PATTERN.sub(get_value, template)
