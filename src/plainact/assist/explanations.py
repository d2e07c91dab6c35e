"""Word an explanation that agents paraphrased, with nothing that belongs to one customer."""

import re
from collections import Counter
from collections.abc import Callable, Sequence, Set
from itertools import groupby
from typing import NamedTuple

from plainact.assist.context import AssistContext, Observation
from plainact.assist.events import UNDATED_DAY
from plainact.assist.inventory import InventoryEntry
from plainact.assist.inventory_building import format_sentence
from plainact.assist.mentions import find_typed_mentions
from plainact.assist.outcomes import MIN_GENERAL_WORDS
from plainact.assist.paraphrases import compute_reply_id
from plainact.assist.problems import TextVectorizer, get_terms
from plainact.induction.steps.features import MIN_CONVERSATION_COUNT, compute_centroid
from plainact.lang.en import LANGUAGE_CODE
from plainact.lang.en.outcomes import PAST_CLAIM
from plainact.lang.en.workflow_cues import (
    ANAPHOR,
    CONTINUATION,
    DEPENDENT_CLAUSE,
    PERSONAL_STATEMENT,
)
from plainact.lang.speech_acts import SpeechAct
from plainact.preprocessing.segmentation import segment_words

MIN_SENTENCE_SUPPORT = 0.5  # the fraction of a sentence's terms that paraphrases also have
MIN_CENTROID_SIMILARITY = 0.65
MIN_NEW_TERM_FRACTION = 0.5
MIN_ANSWER_TERMS = 3
UNSUPPORTED_TERM_COST = 1.5  # a term that one other conversation has gains 1
_QUANTITY = re.compile(r"\[(?:amount|date|time|number)\]")
_DIGITS = re.compile(r"(?<!\w)\d+(?:[.,]\d*[1-9])?")
_MAX_QUANTITY_CHARACTERS = 16
_MAX_QUANTITY_DIGITS = 4  # a longer number may be an identifier


class Statement(NamedTuple):
    """A sentence of an agent's in the conversation `row`."""

    row: int
    text: str  # redacted
    original_text: str  # with its quantities restored
    quantities: frozenset[str]  # the canonical values of those, so that "$2" equals "two dollars"


def is_general_statement(observation: Observation) -> bool:
    """Return whether `observation` is a statement about neither the agent nor the customer."""
    clause = observation.clause
    return bool(
        clause
        and clause.has_content
        and clause.act in (SpeechAct.INFORM, SpeechAct.INSTRUCT, SpeechAct.REFUSE)
        and not ("?" in clause.text or clause.formulas)
        and len(clause.words) >= MIN_GENERAL_WORDS
        and not (PAST_CLAIM.search(clause.text) or PERSONAL_STATEMENT.search(clause.text))
    )


def read_statement(row: int, context: AssistContext, observation: Observation) -> Statement:
    """Return the sentence `observation` of `context`, number `row`, with its quantities restored.

    They stay hidden if one is long, or if the customer or a tool supplied it.
    """
    message = context.events[observation.event_index].text
    source_text = " ".join(
        str(event.call.result) if event.call else event.text
        for event in context.events
        if event.role != "agent"
    )
    assert observation.clause
    text = format_sentence(observation.text, observation.clause, LANGUAGE_CODE)
    parts = _QUANTITY.split(text[:-1])
    quantity = rf"(\S.{{0,{_MAX_QUANTITY_CHARACTERS}}}?)"
    # A quantity at either end of the sentence extends to the sentence boundary.
    start, end = "" if parts[0] else r"(?:^|(?<=[.!?] ))", "" if parts[-1] else r"(?=[.!]?$|[.!] )"
    pattern = start + quantity.join(map(re.escape, parts)) + end
    if match := re.search(pattern, " ".join(message.split()), re.IGNORECASE):
        restored_text = " ".join(match.groups()).lower()
        numbers = _DIGITS.findall(restored_text)
        is_short = all(sum(map(str.isdigit, item)) <= _MAX_QUANTITY_DIGITS for item in numbers)
        if is_short and {*numbers}.isdisjoint(_DIGITS.findall(source_text)):
            quantities = frozenset(_find_values(restored_text) or get_words(restored_text))
            return Statement(row, text, match[0][0].upper() + match[0][1:] + text[-1], quantities)
    return Statement(row, text, text, frozenset())


def build_entry(
    members: Sequence[Sequence[Statement]],
    vectorizer: TextVectorizer,
    common_words: Set[str],
    is_allowed: Callable[[str], bool] = bool,
) -> InventoryEntry | None:
    """Return the entry of the one of the paraphrases `members` that covers what they agree on.

    A sentence is dropped unless it `is_allowed`, has only `common_words`, and is supported by
    other conversations. What is left must be close to the paraphrases, by `vectorizer`.
    """
    statements = sorted(sentence for item in members for sentence in item)
    term_counts, quantity_counts = Counter[str](), Counter[str]()
    for _, group in groupby(statements, lambda item: item.row):
        sentences = [*group]
        term_counts.update(get_terms(" ".join(item.original_text for item in sentences)))
        quantity_counts.update(
            set[str]().union(
                *(_find_values(item.original_text) | item.quantities for item in sentences)
            )
        )

    def is_usable(sentence: Statement) -> bool:
        terms = get_terms(sentence.original_text)
        return (
            "[" not in sentence.original_text
            and not DEPENDENT_CLAUSE.match(sentence.text.lower())
            and is_allowed(sentence.original_text)
            and common_words >= get_words(_QUANTITY.sub("", sentence.text))
            and all(quantity_counts[item] >= MIN_CONVERSATION_COUNT for item in sentence.quantities)
            and all(quantity_counts[item] > 1 for item in _find_values(sentence.text))
            and sum(term_counts[term] > 1 for term in terms) > MIN_SENTENCE_SUPPORT * len(terms)
        )

    def compute_score(text: str) -> float:
        counts = (term_counts[term] for term in get_terms(text))
        return sum(count - 1 or -UNSUPPORTED_TERM_COST for count in counts)

    full_texts = [" ".join(sentence.original_text for sentence in item) for item in members]
    centroid = compute_centroid(vectorizer.vectorize_texts(full_texts), range(len(members)))
    texts = [_join_sentences(item, is_usable) for item in members]
    similarities = vectorizer.vectorize_texts(texts) @ centroid
    # Where most paraphrases state a quantity, that is the point of the explanation.
    quantity_count = sum(
        bool(_QUANTITY.search(text) or _DIGITS.search(text)) for text in full_texts
    )
    candidates = [
        text
        for text, similarity in zip(texts, similarities, strict=True)
        if similarity >= MIN_CENTROID_SIMILARITY and len(get_terms(text)) >= MIN_ANSWER_TERMS
        if 2 * quantity_count <= len(members) or _find_values(text)
    ]
    if not (text := max(candidates, key=compute_score, default="")):
        return None
    shared_terms = {term for term, count in term_counts.items() if 2 * count > len(members)}
    for sentence in (_join_sentences([item], is_usable) for item in statements):
        new_terms = get_terms(sentence) - get_terms(text)
        is_new = len(new_terms) >= MIN_NEW_TERM_FRACTION * len(get_terms(sentence))
        if is_new and len(new_terms & shared_terms) >= MIN_ANSWER_TERMS:
            text += f" {sentence}"  # a point that most paraphrases make, and this one lacks
    row_count = len({item.row for item in statements})
    return InventoryEntry(compute_reply_id(text), text, row_count, None, "neutral")


def _join_sentences(sentences: Sequence[Statement], is_usable: Callable[[Statement], bool]) -> str:
    """Return the `sentences` that pass `is_usable`, and that refer to none that is dropped."""
    texts, is_kept = list[str](), False
    for sentence in sentences:
        text = sentence.text.lower()
        refers_back = CONTINUATION.match(text) or (texts and ANAPHOR.match(text))
        if is_kept := is_usable(sentence) and (is_kept or not refers_back):
            texts.append(sentence.original_text)
    return " ".join(texts)


def _find_values(text: str) -> set[str]:
    """Return the canonical numbers, dates and times of `text`."""
    return {item.value for item in find_typed_mentions(text, UNDATED_DAY)}


def get_words(text: str) -> set[str]:
    """Return the lowercase words of `text`."""
    return {*segment_words(text.lower())}
