"""Bring text to the one spelling that the rules read, and map spans back to the original."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex

from plainact.preprocessing.redaction.spans import HiddenSpan
from plainact.preprocessing.segmentation import UNSPACED_RUN, fold_accents, split_unspaced_run

_TEXT_SEGMENT = regex.compile(
    rf"({UNSPACED_RUN.pattern})|([\x00-\x7f]+(?!\p{{M}}))|\X", regex.V1 | regex.DOTALL
)
_INVISIBLE_CHARACTER = regex.compile(r"\p{Cf}")
_PUNCTUATION = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u3002\u3001", "''\"\"---.,"
)


class NormalizedText(NamedTuple):
    """A normalized text, and for each of its positions the position in the original."""

    text: str
    offsets: Sequence[int]

    def map_to_original(self, span: HiddenSpan) -> HiddenSpan:
        """Convert `span` of the normalized text to a span of the original."""
        end = span.end
        while end < len(self.text) and self.offsets[end] == self.offsets[span.end - 1]:
            end += 1  # one original character may expand to several
        return HiddenSpan(self.offsets[span.start], self.offsets[end], span.kind)


def normalize_text(text: str) -> NormalizedText:
    """Fold accents, widths and typographic punctuation, and put spaces around unspaced words."""
    if text.isascii():
        return NormalizedText(text, range(len(text) + 1))
    parts: list[str] = []
    offsets: list[int] = []
    for match in _TEXT_SEGMENT.finditer(text):
        start, end = match.span()
        if match[2]:
            parts.append(match[0])
            offsets += range(start, end)
        elif match[1]:
            part, relative_offsets = _separate_words(match[0])
            first_index = 1 if not parts or parts[-1].endswith(" ") else 0  # no double space
            parts.append(part[first_index:])
            offsets += [start + offset for offset in relative_offsets[first_index:]]
        elif part := _fold_grapheme(match[0]):
            parts.append(part)
            offsets += [start] * len(part)
    return NormalizedText("".join(parts), [*offsets, len(text)])


@lru_cache(maxsize=2**14)
def _separate_words(run: str) -> tuple[str, list[int]]:
    words = split_unspaced_run(run)
    offsets = [0]
    for word, start in zip(words, accumulate(map(len, words), initial=0), strict=False):
        offsets += range(start, start + len(word) + 1)
    return f" {' '.join(words)} ", offsets


@lru_cache(maxsize=2**12)
def _fold_grapheme(grapheme: str) -> str:
    return fold_accents(_INVISIBLE_CHARACTER.sub("", grapheme)).translate(_PUNCTUATION)
