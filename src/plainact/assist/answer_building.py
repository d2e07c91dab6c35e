"""Learn the answers to general questions: explanations that are true for every customer.

An explanation qualifies if its paraphrases recur, if agents mostly gave it to customers whom they
had not identified, and if no sentence of it is about the agent or the customer's case.
"""

from collections import Counter
from collections.abc import Sequence, Set
from itertools import groupby
from typing import NamedTuple

import numpy as np

from plainact.assist.answers import Answer
from plainact.assist.context import AssistContext
from plainact.assist.explanations import (
    MIN_ANSWER_TERMS,
    Statement,
    build_entry,
    get_words,
    is_general_statement,
    read_statement,
)
from plainact.assist.inventory import InventoryEntry
from plainact.assist.inventory_building import Location
from plainact.assist.paraphrases import MAX_CLUSTERED_TEXTS, cluster_paraphrases
from plainact.assist.problems import (
    IDENTIFIER_PATTERN,
    VALUE_PATTERN,
    TextVectorizer,
    get_terms,
    list_problem_texts,
)
from plainact.induction.steps.features import Float32Array, normalize_rows
from plainact.lang.en import LANGUAGE_CODE

MIN_SIMILARITY = 0.45
QUESTION_WEIGHT = 0.3  # the question's share of the similarity of two explanations
MAX_SENTENCES = 6
MIN_ANONYMOUS_FRACTION = 0.5
MIN_SUBJECT_FRACTION = 0.55


class _Explanation(NamedTuple):
    row: int  # the index of the conversation
    questions: list[str]
    sentences: list[Statement]
    is_anonymous: bool

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


class LearnedAnswers(NamedTuple):
    """The `answers`, their retrieval `keys` and inventory `entries`.

    `general_rows` are the conversations in which an unidentified customer got an explanation.
    """

    answers: list[Answer]
    keys: list[Float32Array]
    entries: list[InventoryEntry]
    general_rows: set[int]


def build_answers(
    contexts: Sequence[AssistContext],
    locations: Sequence[Location],
    vectorizer: TextVectorizer,
    common_words: Set[str],
) -> LearnedAnswers:
    """Return the answers among the sentences at `locations` in `contexts`.

    Paraphrases are found with `vectorizer`. An answer has only `common_words`, and quantities that
    agents volunteered in several of its paraphrases.
    """
    learned = LearnedAnswers([], [], [], set())
    if contexts[0].language_code != LANGUAGE_CODE:
        return learned  # no rule tells a general statement from a personal one
    explanations = [
        explanation
        for row, group in groupby(locations, lambda location: location[0])
        for explanation in _list_explanations(row, contexts[row], {index for _, index in group})
    ][:MAX_CLUSTERED_TEXTS]
    if not explanations:
        return learned
    learned.general_rows.update(item.row for item in explanations if item.is_anonymous)
    text_vectors = vectorizer.vectorize_texts([item.text for item in explanations])
    question_vectors = np.stack(
        [vectorizer.vectorize_messages(item.questions) for item in explanations]
    )
    vectors = np.hstack(
        [text_vectors * (1 - QUESTION_WEIGHT) ** 0.5, question_vectors * QUESTION_WEIGHT**0.5]
    )
    for indices in cluster_paraphrases(vectors, [e.row for e in explanations], MIN_SIMILARITY):
        members = [explanations[index] for index in indices]
        if sum(item.is_anonymous for item in members) < MIN_ANONYMOUS_FRACTION * len(members):
            continue
        if entry := build_entry([item.sentences for item in members], vectorizer, common_words):
            learned.entries.append(entry)
        centroids = [text_vectors[indices].sum(0), question_vectors[indices].sum(0)]
        key = normalize_rows(np.stack(centroids)).sum(0, keepdims=True)
        learned.keys.append(normalize_rows(key)[0])
        learned.answers.append(_build_answer(entry, members, {*vectorizer.terms}))
    return learned


def _list_explanations(row: int, context: AssistContext, indices: Set[int]) -> list[_Explanation]:
    """Return the general statements at `indices` of `context`, number `row`, by question."""
    explanations = list[_Explanation]()
    questions, hidden_words, is_anonymous = list[str](), set[str](), True
    for index, observation in enumerate(context.observations):
        event = context.events[observation.event_index]
        if event.call and (event.call.arguments or not isinstance(event.call.result, str)):
            break  # what follows may depend on the arguments or the records
        if event.call:
            is_anonymous &= hidden_words.isdisjoint(get_words(event.call.result))
        elif event.role == "user":
            is_value = VALUE_PATTERN.fullmatch(observation.text.strip(" ."))
            is_anonymous &= not (is_value or IDENTIFIER_PATTERN.search(observation.text))
            hidden_words |= get_words(event.text) - get_words(observation.text)
            if not explanations or "?" in observation.text:
                questions += list_problem_texts([observation], LANGUAGE_CODE)
        elif index in indices and is_general_statement(observation):
            if questions:
                explanations.append(_Explanation(row, questions[::-1], [], is_anonymous))
                questions = []
            if explanations and len(sentences := explanations[-1].sentences) < MAX_SENTENCES:
                sentences.append(read_statement(row, context, observation))
                explanations[-1] = explanations[-1]._replace(is_anonymous=is_anonymous)
    return [item for item in explanations if len(get_terms(item.text)) >= MIN_ANSWER_TERMS]


def _build_answer(
    entry: InventoryEntry | None, members: Sequence[_Explanation], vocabulary: Set[str]
) -> Answer:
    """Return the answer of `members`, worded as `entry`, with terms of `vocabulary`."""
    reply_id, text = (entry.id, entry.text) if entry else (None, "")
    questions = Counter(term for item in members for term in get_terms(" ".join(item.questions)))
    asked_terms = {
        term for term in questions if questions[term] >= MIN_SUBJECT_FRACTION * len(members)
    }
    subject_terms = asked_terms & get_terms(text or " ".join(item.text for item in members))
    related_terms = asked_terms | get_terms(text)
    return Answer(
        reply_id,
        tuple(sorted(vocabulary & subject_terms)),
        tuple(sorted(vocabulary & related_terms)),
    )
