"""Carry the redactor's character spans over to tokens and mentions."""

from collections.abc import Sequence
from itertools import groupby

from plainact.ontology.schema import PROPER_NAME_SLOT, Schema
from plainact.preprocessing.redaction.spans import HiddenSpan, SpanKind
from plainact.preprocessing.tokenizer import Span, Tokens, tokenize
from plainact.preprocessing.value_extractor import Mention, SlotValue
from plainact.preprocessing.vocabulary import UNKNOWN_TOKEN


def mask_spans(
    text: str,
    spans: Sequence[HiddenSpan],
    offsets: Sequence[Span],
    tokens: Tokens,
    mentions: Sequence[Mention],
    schema: Schema,
) -> tuple[Tokens, list[Mention]]:
    """Return `tokens` with the words in `spans` masked, and `mentions` with the spans added.

    A mention of one of the corpus's own slots says more than a span's kind does, so it is kept.

    Args:
        text: The message.
        spans: What to hide in `text`, sorted and disjoint.
        offsets: The start and end in `text` of each of `tokens`.
        tokens: Lower-case tokens of `text`.
        mentions: The slot values among `tokens`.
        schema: The slots.
    """
    token_spans = _align_spans(spans, offsets)
    masked_tokens = tuple(
        UNKNOWN_TOKEN if span and any(map(str.isalnum, token)) else token
        for token, span in zip(tokens, token_spans, strict=True)
    )
    kept_mentions = []
    for mention in mentions:
        start, end = mention.start, mention.end
        is_specific = (
            mention.is_confident and not schema.get_slot(mention.slot_value.slot).is_generic
        )
        if is_specific or not any(token_spans[start:end]):
            kept_mentions.append(mention)
            token_spans[start:end] = [None] * (end - start)

    for span, group in groupby(range(len(tokens)), token_spans.__getitem__):
        indices = list(group)
        start, end = indices[0], indices[-1] + 1
        if span and UNKNOWN_TOKEN in masked_tokens[start:end]:
            surface = text[max(span.start, offsets[start][0]) : min(span.end, offsets[end - 1][1])]
            is_value = span.kind is not SpanKind.RARE_WORD
            slot = span.kind.value if is_value else PROPER_NAME_SLOT
            value = schema.normalize_value(slot, " ".join(tokenize(surface)))
            kept_mentions.append(Mention(start, end, SlotValue(slot, value), is_confident=is_value))
    return masked_tokens, sorted(kept_mentions, key=lambda mention: mention.start)


def _align_spans(spans: Sequence[HiddenSpan], offsets: Sequence[Span]) -> list[HiddenSpan | None]:
    """Return for each token the first of `spans` that overlaps it, if one does."""
    token_spans, index = [], 0
    for start, end in offsets:
        while index < len(spans) and spans[index].end <= start:
            index += 1
        overlaps = index < len(spans) and spans[index].start < end
        token_spans.append(spans[index] if overlaps else None)
    return token_spans
