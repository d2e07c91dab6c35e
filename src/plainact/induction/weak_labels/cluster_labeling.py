"""Label a cluster of sentences with the word, or pair of words, that best identifies it."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from wordfreq import word_frequency

from plainact.arrays import BoolArray, FloatArray
from plainact.induction.weak_labels.bag_of_words import vectorize_documents
from plainact.lang.en import LANGUAGE_CODE
from plainact.ontology.acts import format_request
from plainact.preprocessing.tokenizer import Tokens
from plainact.preprocessing.vocabulary import select_frequent_tokens

# A word's rarity is the negative decimal logarithm of its frequency in the language.
MIN_CONTENT_RARITY, MAX_RARITY = 2.9, 5
MAX_SYNONYM_OVERLAP = 0.6  # with a word that actions already have, as "reference" has with [ref]


class ClusterLabel(NamedTuple):
    """A `word`, its `f_score` as a detector of the cluster, and the members that contain it."""

    word: str
    f_score: float
    is_exemplar: BoolArray


class ClusterLabeler:
    """Labels subsets of `sentences`. `known_words`, (sentences, words), are their words so far."""

    def __init__(self, sentences: Sequence[Tokens], known_words: csr_array) -> None:
        documents = [*map(_extract_candidates, sentences)]
        self._candidates = select_frequent_tokens(documents, min_count=3, max_size=6000)
        self._occurrences = vectorize_documents(documents, self._candidates)
        self._is_question = np.array([sentence[-1] == "?" for sentence in sentences])
        joint_counts = (self._occurrences.T @ known_words).toarray()
        total_counts = np.add.outer(self._occurrences.sum(axis=0), known_words.sum(axis=0))
        is_new = (2 * joint_counts / total_counts).max(axis=1, initial=0) < MAX_SYNONYM_OVERLAP
        self._weights = np.array([*map(_compute_rarity_weight, self._candidates)]) * is_new
        columns = {candidate: column for column, candidate in enumerate(self._candidates)}
        self._word_columns = np.array(
            [
                [columns.get(word, column) for word in (candidate.split("-") * 2)[:2]]
                for candidate, column in columns.items()
            ]
        )

    def select_label(self, is_member: BoolArray) -> ClusterLabel:
        """Return the label of the cluster `is_member`, (sentences,).

        A pair reads better than a word, but is taken only if both its words are distinctive.
        """
        if not self._candidates:
            return ClusterLabel("", 0, is_member)
        is_question = bool(self._is_question[is_member].mean() > 0.5)
        rows = is_member | (self._is_question == is_question)  # the "?" excludes the others
        scores = compute_f_scores(self._occurrences[rows], is_member[rows], beta=0.5)
        has_distinctive_words = scores[self._word_columns].min(1) > scores / 2
        column = (scores * self._weights * has_distinctive_words).argmax()
        word, has_word = (
            self._candidates[column],
            self._occurrences[:, [column]].toarray()[:, 0] > 0,
        )
        return ClusterLabel(
            format_request(word) if is_question else word, scores[column], is_member & has_word
        )


def compute_f_scores(features: csr_array, is_member: BoolArray, beta: float) -> FloatArray:
    """Return the F-`beta` score of each column of `features` as a detector of `is_member`."""
    true_positives = is_member @ features
    denominators = beta**2 * is_member.sum() + features.sum(axis=0)
    return np.asarray((1 + beta**2) * true_positives / denominators)


def _extract_candidates(tokens: Tokens) -> list[str]:
    pairs = (
        f"{first_token}-{second_token}"
        for first_token, second_token in pairwise(tokens)
        if (first_token + second_token).isalpha()
    )
    return [*filter(str.isalpha, tokens), *pairs]


def _compute_rarity_weight(candidate: str) -> float:
    """A word that is rare in the language says more: "pin" more than "right"."""
    frequencies = (word_frequency(word, LANGUAGE_CODE) for word in candidate.split("-"))
    *other_rarities, max_rarity = sorted(
        -math.log10(frequency + 10**-MAX_RARITY) for frequency in frequencies
    )
    if other_rarities and other_rarities[0] < MIN_CONTENT_RARITY:
        return 0
    return (
        max_rarity + sum(rarity - MIN_CONTENT_RARITY for rarity in other_rarities) / 2
    ) / MAX_RARITY
