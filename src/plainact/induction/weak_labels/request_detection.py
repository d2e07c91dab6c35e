"""Which slots an agent turn requests: those that users fill after a wording like its own.

Asked for one slot, users often give two. So any slot but the likeliest must also be named: the
turn must contain words that users themselves say when they fill it, as "nights" is for a stay.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression

from plainact.arrays import FloatArray
from plainact.induction.weak_labels.bag_of_words import extract_ngrams, vectorize_documents
from plainact.induction.weak_labels.turn_features import TurnFeatures
from plainact.ontology.acts import is_placeholder
from plainact.preprocessing.tokenizer import Tokens, split_sentences
from plainact.preprocessing.vocabulary import select_frequent_tokens

MIN_ANSWER_COUNT = 10
MIN_PEAK_PROBABILITY = 0.4  # of an answer to the clearest request; below it, nobody asks
# A request score is 0 at the median turn's probability of an answer, and 1 at the peak.
MIN_NAMED_SCORE, MIN_UNNAMED_SCORE = 0.5, 0.65
MIN_CUE_LOG_ODDS = 1.0
KNOWN_SLOT_WEIGHT = 0.2  # of a turn whose slot has a value, which users seldom repeat


def detect_requested_slots(turns: Sequence[TurnFeatures]) -> list[list[str]]:
    """Return the slots that each of `turns` requests."""
    answer_counts = Counter((turn.domain, slot) for turn in turns for slot in turn.filled_slots)
    frequent_slots = {key for key, count in answer_counts.items() if count >= MIN_ANSWER_COUNT}
    if not frequent_slots:
        return [[] for _ in turns]
    ngrams = [_extract_request_ngrams(turn.response) for turn in turns]
    features = select_frequent_tokens(ngrams, min_count=5, max_size=6000)
    slots = select_frequent_tokens((turn.filled_slots for turn in turns), min_count=1)
    agent_matrix = vectorize_documents(ngrams, features)
    user_matrix = vectorize_documents(
        [filter(str.isalpha, turn.next_user_tokens or ()) for turn in turns], features
    )
    filled_matrix = vectorize_documents([turn.filled_slots for turn in turns], slots)
    has_answer = np.array([turn.next_user_tokens is not None for turn in turns])
    scores, is_named = np.zeros(filled_matrix.shape), np.zeros(filled_matrix.shape, bool)
    for column, slot in enumerate(slots):
        is_in_domain = np.array([(turn.domain, slot) in frequent_slots for turn in turns])
        rows = is_in_domain & has_answer
        is_filled = filled_matrix[:, [column]].toarray()[rows, 0] > 0
        if is_filled.all() or not is_filled.any():
            continue
        weights = np.where([slot in turn.known_slots for turn in turns], KNOWN_SLOT_WEIGHT, 1)[rows]
        classifier = _create_classifier(len(turns)).fit(agent_matrix[rows], is_filled, weights)
        probabilities = classifier.predict_proba(agent_matrix)[:, 1]
        median, peak = np.percentile(probabilities[is_in_domain], [50, 99.5])
        if peak >= max(MIN_PEAK_PROBABILITY, 2 * median):
            scores[:, column] = is_in_domain * (probabilities - median) / (peak - median)
            other_slots = filled_matrix[:, np.arange(len(slots)) != column]
            answers: csr_array = hstack([user_matrix, other_slots], "csr")
            classifier.fit(answers[rows], is_filled, weights)
            cue_weights: FloatArray = classifier.coef_[0][: len(features)]
            is_named[:, column] = agent_matrix @ cue_weights.clip(min=0) > MIN_CUE_LOG_ODDS
    is_top_score = (scores > MIN_UNNAMED_SCORE) & (scores == scores.max(axis=1, keepdims=True))
    is_requested = is_top_score | (is_named & (scores > MIN_NAMED_SCORE))
    return [[slots[column] for column in np.flatnonzero(row)] for row in is_requested]


def _create_classifier(turn_count: int) -> LogisticRegression:
    # An L1 penalty should grow with the square root of the sample size.
    return LogisticRegression(alpha=turn_count**0.5 / 24, l1_ratio=1, solver="newton-cd")


def _extract_request_ngrams(response: Tokens) -> list[str]:
    """Return the n-grams of the questions, and of the sentences that give no value."""
    return [
        ngram
        for sentence in split_sentences(response)
        if sentence[-1] == "?" or not any(map(is_placeholder, sentence))
        for ngram in extract_ngrams(sentence)
    ]
