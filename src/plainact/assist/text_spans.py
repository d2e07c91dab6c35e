"""Find the spans of a message that could be a name, an identifier or a short free answer."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from wordfreq import zipf_frequency

from plainact.assist.events import UNDATED_DAY
from plainact.assist.mentions import find_literal_spans, find_typed_mentions
from plainact.induction.steps.clauses import get_speech_act_rules
from plainact.lang.en.request_cues import (
    CAPITALIZED_NAME_CONNECTORS,
    NAME_CONNECTORS,
    NAME_MODIFIERS,
    SELF_INTRODUCTION,
)
from plainact.lang.en.workflow_cues import ANSWER_FILLER

MAX_SPAN_WORDS = 6
_TOKEN = re.compile(r"(?:[A-Z]\.){2,}|#?\w(?:[\w@.+'&/-]*\w)?|[^\w\s]")

type Span = tuple[int, int]
type Token = re.Match[str]


@lru_cache(maxsize=2**14)
def find_free_text_spans(text: str, language_code: str) -> frozenset[Span]:
    """Return every span of `text` that could be a text value. They may overlap."""
    tokens = [item for item in _TOKEN.finditer(text) if item[0][-1].isalnum()]
    spans = {token.span() for token in tokens if not token[0].isalpha()}
    if len(tokens) <= MAX_SPAN_WORDS:
        spans.update(find_literal_spans(ANSWER_FILLER.sub("", text.strip()).rstrip("?"), text))
    spans |= {*find_phrases(text, language_code), *find_names(text, language_code)}
    return frozenset(spans | {_remove_possessive(text, span) for span in spans})


@lru_cache(maxsize=2**14)
def find_names(text: str, language_code: str) -> tuple[Span, ...]:
    """Return the capitalized phrases of `text`, except for the speaker's name and dates.

    A single word that starts a sentence is none, since its capital shows nothing.
    """
    tokens = [*_TOKEN.finditer(text)]
    function_words = get_speech_act_rules(language_code).function_words - NAME_MODIFIERS

    def is_initial(token: Token) -> bool:
        return text[: token.start()].rstrip()[-1:] in ("", ".", "!", "?")

    def is_capitalized(index: int) -> bool:
        word = tokens[index][0] if 0 <= index < len(tokens) else ""
        is_ordinary = word.lower() in function_words and (
            (word[0] == "I" and word != "In") or is_initial(tokens[index])
        )
        return word[:1].isupper() and not is_ordinary

    def is_name_part(index: int) -> bool:
        word = tokens[index][0]
        is_joined = word[0].isdigit() or (
            word in CAPITALIZED_NAME_CONNECTORS and is_capitalized(index - 1)
        )
        return is_capitalized(index) or (is_joined and is_capitalized(index + 1))

    return tuple(
        _remove_possessive(text, (run[0].start(), run[-1].end()))
        for run in _split_runs(text, tokens, is_name_part)
        if run[-1][0][0].isupper() and (len(run) > 1 or not is_initial(run[0]))
        if not SELF_INTRODUCTION.search(text, 0, run[0].start())
    )


@lru_cache(maxsize=2**14)
def find_phrases(text: str, language_code: str) -> tuple[Span, ...]:
    """Return the runs of content words of `text`, in any case, except for dates and times."""
    tokens = [*_TOKEN.finditer(text)]
    function_words = get_speech_act_rules(language_code).function_words

    def is_content(index: int) -> bool:
        word = tokens[index][0].lower() if 0 <= index < len(tokens) else ""
        return word[-1:].isalnum() and word not in function_words

    def is_phrase_part(index: int) -> bool:
        word = tokens[index][0].lower()
        is_joined = word in NAME_MODIFIERS or (word in NAME_CONNECTORS and is_content(index - 1))
        return is_content(index) or (is_joined and is_content(index + 1))

    runs = _split_runs(text, tokens, is_phrase_part)
    return tuple((run[0].start(), run[-1].end()) for run in runs if len(run) <= MAX_SPAN_WORDS)


@lru_cache(maxsize=2**14)
def get_min_frequency(phrase: str, language_code: str) -> float:
    """Return the Zipf frequency of the rarest word of `phrase`, which is low for a name."""
    return min((zipf_frequency(word, language_code) for word in phrase.split()), default=0)


def _split_runs(
    text: str, tokens: Sequence[Token], is_member: Callable[[int], bool]
) -> Iterator[list[Token]]:
    """Yield the runs of `tokens` whose indices pass `is_member`, and that are no date or time."""
    mentions = [
        item for item in find_typed_mentions(text, UNDATED_DAY) if item.value_type != "number"
    ]

    def is_included(index: int) -> bool:
        start = tokens[index].start()
        return is_member(index) and not any(item.start <= start < item.end for item in mentions)

    for is_run, indices in groupby(range(len(tokens)), is_included):
        if is_run:
            yield [tokens[index] for index in indices]


def _remove_possessive(text: str, span: Span) -> Span:
    start, end = span
    return (start, end - 2) if text.endswith("'s", start + 1, end) else span
