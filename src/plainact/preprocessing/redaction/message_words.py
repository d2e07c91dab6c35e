"""The words of one message, and the questions that the rules ask about their context."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from functools import cached_property

from plainact.preprocessing.redaction.cues import Cues
from plainact.preprocessing.redaction.dictionary import Dictionary, WordClass
from plainact.preprocessing.redaction.spans import HiddenSpan, SpanKind
from plainact.preprocessing.redaction.words import Word, get_word_pattern

CUE_WINDOW_CHARACTERS = 24

_NAME_GAP = re.compile(r" {1,2}|[-'._]")
# A word after markup, a list marker or a quotation mark is capitalized like a sentence's first.
_SENTENCE_BREAK = re.compile(r"[.!?:;\n*#|>(\"¿¡]| - ")


class MessageWords:
    """A message as a sequence of words. Methods take the index of a word.

    Attributes:
        text: The normalized message, with zeros in place of its values.
        words: Its words.
        keys: The key of each word.
        candidates: The indices of the words that can be hidden without a cue.
        cues: The compiled cues of its language.
        dictionary: The dictionary of its language.
    """

    def __init__(self, text: str, words: list[Word], cues: Cues, dictionary: Dictionary) -> None:
        self.text, self.words = text, words
        self.keys = [word.key for word in words]
        self.candidates = [index for index, word in enumerate(words) if word.is_candidate]
        self.cues, self.dictionary = cues, dictionary

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        """The start and end of each word in `text`. Most messages never need them."""
        return [match.span() for match in get_word_pattern(self.text).finditer(self.text)]

    def find_word_at(self, offset: int) -> int | None:
        """Return the index of the word that starts at `offset`, if there is one."""
        index = bisect_left(self.offsets, (offset, 0))
        return index if index < len(self.words) and self.offsets[index][0] == offset else None

    def join_keys(self, run: range) -> str:
        """Return the keys of the words in `run`, separated by spaces."""
        return " ".join(self.keys[run.start : run.stop])

    def build_spans(self, kinds: Mapping[int, SpanKind]) -> list[HiddenSpan]:
        """Return the spans of the words in `kinds`, with adjacent words of one kind joined."""
        spans: list[HiddenSpan] = []
        for index, kind in sorted(kinds.items()):
            start, end = self.offsets[index]
            if kinds.get(index - 1) is kind and self.adjoins_previous(index):
                start = spans.pop().start
            spans.append(HiddenSpan(start, end, kind))
        return spans

    def adjoins_previous(self, index: int) -> bool:
        """Return whether the words at `index - 1` and `index` can be parts of one name."""
        if not 0 < index < len(self.words):
            return False
        gap, previous_word = self._get_gap_before(index), self.words[index - 1]
        if gap == ". ":
            return len(previous_word.key) == 1 and previous_word.is_title
        is_clitic = gap == "'" and len(self.keys[index]) <= 2
        return _NAME_GAP.fullmatch(gap) is not None and not is_clitic

    def starts_sentence(self, index: int) -> bool:
        """Return whether the word at `index` is the first of a sentence, a line or a label."""
        return index == 0 or _SENTENCE_BREAK.search(self._get_gap_before(index)) is not None

    def ends_clause(self, index: int) -> bool:
        """Return whether punctuation, a value or a conjunction follows the word at `index`."""
        if index + 1 == len(self.words) or self._get_gap_before(index + 1).strip(" "):
            return True
        return self.cues.conjunction.match(self.text, self.offsets[index + 1][0]) is not None

    def is_capitalized(self, index: int) -> bool:
        """Return whether the word at `index` has a capital that no sentence start explains."""
        return self.words[index].is_title and not self.starts_sentence(index)

    def is_verb(self, index: int) -> bool:
        """Return whether the word at `index` has an object, as in "Mark it" and "will you"."""
        if self.is_capitalized(index) and not self.words[index].is_function:
            return False
        return self.is_followed_by(self.cues.not_name_suffix, index)

    def is_common_use(self, index: int) -> bool:
        """Return whether the word at `index` stands as a common noun or a verb."""
        word = self.words[index]
        if word.word_class is WordClass.GIVEN_HOMOGRAPH and self.is_verb(index):
            return True
        has_modifier = (  # "the headphone jack"
            not word.is_title
            and self.adjoins_previous(index)
            and not self.words[index - 1].is_function
        )
        return self.has_product_cue(index) or (has_modifier and self.has_product_cue(index - 1))

    def has_product_cue(self, index: int) -> bool:
        """Return whether the word at `index` follows an article or a like sign of a product."""
        return self.is_preceded_by(self.cues.product_cue, index)

    def has_weak_name_cue(self, index: int) -> bool:
        """Return whether the word at `index` follows a greeting or an introduction."""
        return self.is_preceded_by(self.cues.weak_name_cue, index)

    def has_name_suffix(self, index: int) -> bool:
        """Return whether an honorific or a phrase such as "here" follows the word at `index`."""
        return self.is_followed_by(self.cues.name_suffix, index)

    def is_preceded_by(self, pattern: re.Pattern[str], index: int) -> bool:
        """Return whether `pattern`, which ends in `$`, matches before the word at `index`."""
        start = self.offsets[index][0]
        return pattern.search(self.text, max(start - CUE_WINDOW_CHARACTERS, 0), start) is not None

    def is_followed_by(self, pattern: re.Pattern[str], index: int) -> bool:
        """Return whether `pattern` matches at the end of the word at `index`."""
        return pattern.match(self.text, self.offsets[index][1]) is not None

    def _get_gap_before(self, index: int) -> str:
        return self.text[self.offsets[index - 1][1] : self.offsets[index][0]]
