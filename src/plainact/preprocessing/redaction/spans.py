"""The input and the output of redaction."""

from collections.abc import Iterable, Sequence
from enum import StrEnum, auto
from typing import NamedTuple


class SpanKind(StrEnum):
    """What a hidden span holds. The value is the name of its placeholder."""

    EMAIL = auto()
    LINK = auto()
    ADDRESS = auto()
    DATE = auto()
    TIME = auto()
    AMOUNT = auto()
    PHONE = auto()
    NUMBER = auto()
    CODE = auto()
    SECRET = auto()
    PROPER_NAME = auto()
    RARE_WORD = auto()  # in no dictionary, with no sign of being a name


class HiddenSpan(NamedTuple):
    """The characters `text[start:end]` that are to be hidden."""

    start: int
    end: int
    kind: SpanKind


class RawMessage(NamedTuple):
    """One message of a conversation.

    Attributes:
        is_agent: Whether the agent wrote it.
        text: The original text.
        known_values: Keys and values of the tool calls and results that precede the message.
    """

    is_agent: bool
    text: str
    known_values: Sequence[tuple[str, str]] = ()


def replace_spans(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    """Return `text` with a placeholder for each of `spans`, which are sorted and disjoint."""
    parts, position = [], 0
    for start, end, name in spans:
        parts += [text[position:start], f"[{name}]"]
        position = end
    return "".join(parts) + text[position:]


def merge_spans(spans: Iterable[HiddenSpan]) -> list[HiddenSpan]:
    """Sort `spans` and join those that overlap. The earliest, then longest, gives the kind."""
    merged_spans: list[HiddenSpan] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if merged_spans and span.start < merged_spans[-1].end:
            merged_spans[-1] = merged_spans[-1]._replace(end=max(span.end, merged_spans[-1].end))
        else:
            merged_spans.append(span)
    return merged_spans
