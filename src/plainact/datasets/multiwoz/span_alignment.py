"""Build BLEU references from MultiWOZ span annotations. Only the scorer uses the result."""

import re
from collections.abc import Iterable
from typing import Any

from plainact.ontology.acts import format_placeholder
from plainact.ontology.schema import DONT_CARE, MATCH_COUNT_SLOT, Schema

SpanAnnotation = tuple[str, str, Any, int, int]  # act, slot, value, start, end

MAX_TOKEN_DISTANCE = 6  # between a span's annotated index and the match of its value
_SLOT_ALIASES = {"ticket": "price"}
# Approximates the annotators' tokenizer, which separates punctuation and clitics.
_TOKEN = re.compile(
    r"\d+(?:[:.]\d+)+|\w+(?=n't\b)|n't\b|'(?:s|m|d|ll|re|ve)\b|\w+|\S", re.IGNORECASE
)


def delexicalize_spans(text: str, spans: Iterable[SpanAnnotation], schema: Schema) -> str:
    """Replace the `spans` of `text` with placeholders of `schema`.

    Of overlapping spans, the one that starts first is used.
    """
    character_spans = []
    for _, slot, value, start, end in spans:
        if schema.normalize_value(slot, str(value)) == DONT_CARE:
            continue
        # MultiWOZ 2.1 has capitalized slots and token indices; 2.2 has character offsets.
        offsets = (
            _locate_token_span(text, str(value), start, end, schema)
            if slot[:1].isupper()
            else (start, end)
        )
        if offsets is not None:
            slot_name = schema.resolve_slot_name(slot)
            character_spans.append((*offsets, _SLOT_ALIASES.get(slot_name, slot_name)))
    segments, offset = [], 0
    for start, end, slot in sorted(character_spans, key=lambda span: span[0]):
        if start >= offset:
            segments += [text[offset:start], format_placeholder(slot)]
            offset = end
    return "".join(segments) + text[offset:]


def _locate_token_span(
    text: str, value: str, first_index: int, last_index: int, schema: Schema
) -> tuple[int, int] | None:
    """Return the character offsets of the occurrence of `value` nearest to token `first_index`.

    The release's text is not tokenized, so its indices are only approximate. They are used as they
    are when `value` does not occur nearby, as with a paraphrase.
    """

    def normalize_token(token: str) -> str:
        return schema.normalize_value(
            MATCH_COUNT_SLOT, token
        )  # a numeric slot, so "Two" equals "2"

    tokens = [*_TOKEN.finditer(text)]
    expected_text = "".join(map(normalize_token, _TOKEN.findall(value)))
    center_index = min(first_index, len(tokens) - 1)
    window = range(
        max(center_index - MAX_TOKEN_DISTANCE, 0),
        min(center_index + MAX_TOKEN_DISTANCE + 1, len(tokens)),
    )
    for start in sorted(window, key=lambda index: abs(index - center_index)):
        actual_text = ""
        for token in tokens[start:]:
            actual_text += normalize_token(token[0])
            if actual_text in (
                expected_text,
                f"{expected_text}s",
                f"{expected_text}es",
                f"{expected_text}ly",
            ):
                return tokens[start].start(), token.end()
            if not expected_text.startswith(actual_text):
                break
    if 0 <= first_index <= last_index < len(tokens):
        return tokens[first_index].start(), tokens[last_index].end()
    return None
