"""Value types of logs that have no states: words that agents echo, and that share contexts.

"north", "south" and "centre" form such a type. They stay in a reply, and add a word to its action.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from plainact.induction.weak_labels.act_clustering import cluster_by_similarity
from plainact.induction.weak_labels.bag_of_words import (
    vectorize_documents,
    vectorize_frequent_features,
)
from plainact.induction.weak_labels.turn_features import TurnFeatures
from plainact.lang.en.stop_words import STOP_WORDS
from plainact.preprocessing.vocabulary import select_frequent_tokens

MIN_ECHO_COUNT = 10
MIN_ECHO_RATE, MIN_LIFT = 0.15, 4  # after the user says the word, and against any other turn
MIN_SIMILARITY = 0.6
MIN_VALUE_TYPE_SIZE = 4
CONTEXT_OFFSETS = (-2, -1, 1, 2)


def induce_value_types(turns: Sequence[TurnFeatures]) -> list[set[str]]:
    """Return the types that each of `turns` mentions, each named by its two commonest words."""
    words = _find_echoed_words(turns)
    if len(words) < MIN_VALUE_TYPE_SIZE:
        return [set() for _ in turns]
    word_ids = {word: word_id for word_id, word in enumerate(words)}
    occurrences = [
        (tokens, position)
        for turn in turns
        for tokens in (turn.previous_user_tokens, turn.response)
        for position, token in enumerate(tokens)
        if token in word_ids
    ]
    contexts = [
        [
            f"{offset} {tokens[position + offset]}"
            for offset in CONTEXT_OFFSETS
            if 0 <= position + offset < len(tokens)
        ]
        for tokens, position in occurrences
    ]
    rows = [word_ids[tokens[position]] for tokens, position in occurrences]
    word_matrix = csr_array((np.ones(len(rows)), (rows, range(len(rows)))))
    counts = (word_matrix @ vectorize_frequent_features(contexts, 2000)).toarray()
    expected_counts = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
    vectors = normalize(np.sqrt(counts) * (counts > expected_counts))
    type_ids = cluster_by_similarity(vectors @ vectors.T, MIN_SIMILARITY)
    type_names: dict[str, str] = {}
    for type_id in np.unique(type_ids):
        members = [words[word_id] for word_id in np.flatnonzero(type_ids == type_id)]
        if len(members) >= MIN_VALUE_TYPE_SIZE:
            type_names |= dict.fromkeys(members, "/".join(members[:2]))
    return [{type_names[token] for token in turn.response if token in type_names} for turn in turns]


def _find_echoed_words(turns: Sequence[TurnFeatures]) -> list[str]:
    content_words = [
        [token for token in turn.response if token.isalpha() and token not in STOP_WORDS]
        for turn in turns
    ]
    words = select_frequent_tokens(content_words, min_count=2 * MIN_ECHO_COUNT, max_size=600)
    agent_matrix = vectorize_documents(content_words, words)
    user_matrix = vectorize_documents([turn.previous_user_tokens for turn in turns], words)
    echo_counts = (agent_matrix * user_matrix).sum(axis=0)
    echo_rates = echo_counts / user_matrix.sum(axis=0).clip(min=1)
    min_rates = np.maximum(MIN_ECHO_RATE, MIN_LIFT * agent_matrix.mean(axis=0))
    is_echoed = (echo_counts >= MIN_ECHO_COUNT) & (echo_rates > min_rates)
    return [words[column] for column in np.flatnonzero(is_echoed)]
