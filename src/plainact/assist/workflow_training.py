"""Learn the workflow model: each conversation's path, and the classifier that weights them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from plainact.assist.answer_building import build_answers
from plainact.assist.context import AssistContext
from plainact.assist.inventory import InventoryEntry
from plainact.assist.inventory_building import Location
from plainact.assist.notice_building import build_notices
from plainact.assist.paraphrases import MAX_CLUSTERED_TEXTS, find_common_words
from plainact.assist.path_building import PathBuilder
from plainact.assist.path_classifier import train_path_classifier
from plainact.assist.paths import PathStep
from plainact.assist.problems import TextVectorizer, list_content_terms, list_problem_texts
from plainact.assist.prompt_building import build_prompts
from plainact.assist.tool_profiles import build_tool_profiles
from plainact.assist.workflows import ANSWER_KEYS_KEY, IDF_KEY, WorkflowConfig
from plainact.induction.steps.features import (
    MIN_CONVERSATION_COUNT,
    Float32Array,
    SentenceEncoder,
    normalize_rows,
)

DESCRIPTION_LENGTHS = 1, 2, 5  # in messages, since a live customer may tell all in the first
STEP_WEIGHT = 0.6  # against the text, in the similarity of two conversations
MAX_PROBLEM_TERM_FRACTION = 0.05


class LearnedWorkflows(NamedTuple):
    """A workflow model's `config` and `arrays`, and the inventory `entries` that it uses.

    `config` is None if too few customers describe a problem.
    """

    config: WorkflowConfig | None
    arrays: dict[str, NDArray[np.float32]]
    entries: list[InventoryEntry]


def train_workflows(
    contexts: Sequence[AssistContext],
    locations: Sequence[Location],
    tool_names: Sequence[str],
    encoder: SentenceEncoder | None,
    seed: int = 0,
) -> LearnedWorkflows:
    """Return the workflows of `contexts`, with `tool_names` and the sentences at `locations`."""
    language_code = contexts[0].language_code
    documents = [
        " ".join(item.text for item in context.observations if item.role != "tool")
        for context in contexts
    ]
    vectorizer = TextVectorizer.fit(documents, language_code, encoder)
    common_words, profiles = find_common_words(contexts), build_tool_profiles(contexts, tool_names)
    prompts = build_prompts(contexts, locations, vectorizer, common_words)
    prompts_by_location = {key: item.prompt for item in prompts for key in item.locations}
    # The statements around a piece of advice belong to it, and answer no question.
    advice_rows = {row for (row, _), prompt in prompts_by_location.items() if prompt.is_advice}
    other_locations = [
        key for key in locations if key not in prompts_by_location and key[0] not in advice_rows
    ]
    answers = build_answers(contexts, other_locations, vectorizer, common_words)
    statements = [
        key
        for key in locations
        if key not in prompts_by_location and key[0] not in answers.general_rows
    ]
    notices = build_notices(
        contexts, statements, prompts_by_location, profiles, vectorizer, common_words
    )
    texts_by_row = {
        row: texts
        for row, context in enumerate(contexts[:MAX_CLUSTERED_TEXTS])
        if (texts := list_problem_texts(context.observations, language_code))
    }
    terms_by_row = _select_problem_terms(texts_by_row, language_code)
    builder = PathBuilder(prompts_by_location, notices.reply_ids, profiles)
    paths = {
        row: builder.build_path(row, contexts[row], terms, is_general=row in answers.general_rows)
        for row, terms in terms_by_row.items()
    }
    if len(paths) < MIN_CONVERSATION_COUNT:
        return LearnedWorkflows(None, {}, [])
    rows = sorted(paths, key=lambda row: str(paths[row]))  # which hides the conversations' order
    config = WorkflowConfig(
        tuple(vectorizer.terms),
        tuple(paths[row] for row in rows),
        tuple(
            replace(item.prompt, explanation_id=notices.explanation_ids.get(item.entry.id))
            for item in prompts
        ),
        tuple(answers.answers),
        profiles,
    )
    width = vectorizer.vectorize_texts([""]).shape[1]
    keys = np.array(answers.keys, np.float32).reshape(len(answers.keys), width)
    arrays = {IDF_KEY: vectorizer.idf, ANSWER_KEYS_KEY: keys}
    views = [
        vectorizer.vectorize_problems([texts_by_row[row][:count] for row in rows])
        for count in DESCRIPTION_LENGTHS
    ]
    lexical_vectorizer = TextVectorizer(vectorizer.terms, vectorizer.idf, language_code, None)
    document_vectors = lexical_vectorizer.vectorize_texts([documents[row] for row in rows])
    step_vectors = STEP_WEIGHT * _vectorize_steps([paths[row].steps for row in rows])
    arrays |= train_path_classifier(
        views, np.hstack([views[1], document_vectors, step_vectors]), seed
    )
    entries = [*(item.entry for item in prompts), *answers.entries, *notices.entries]
    return LearnedWorkflows(config, arrays, entries)


def _select_problem_terms(
    texts_by_row: Mapping[int, Sequence[str]], language_code: str
) -> dict[int, set[str]]:
    """Return by conversation the words of its problem that recur, and yet are uncommon."""
    terms = {
        row: {*list_content_terms(texts[0], language_code)} for row, texts in texts_by_row.items()
    }
    counts = Counter(term for row_terms in terms.values() for term in row_terms)
    max_count = MAX_PROBLEM_TERM_FRACTION * len(terms)
    kept_terms = {term for term in counts if MIN_CONVERSATION_COUNT <= counts[term] <= max_count}
    return {row: row_terms & kept_terms for row, row_terms in terms.items()}


def _vectorize_steps(step_lists: Sequence[Sequence[PathStep]]) -> Float32Array:
    """Return a unit vector of each of `step_lists`, in which rarer steps weigh more."""
    counts = Counter(step.name for steps in step_lists for step in steps)
    columns = {name: column for column, name in enumerate(counts)}
    step_vectors = np.zeros((len(step_lists), len(columns)), np.float32)
    for vector, steps in zip(step_vectors, step_lists, strict=True):
        for step in steps:
            vector[columns[step.name]] = np.log1p(len(step_lists) / counts[step.name]) ** 0.5
    return normalize_rows(step_vectors)
