"""Classify the sentences whose wordings no cue can list, such as "my aunt can put us up".

A ridge regression on TF-IDF unigrams and bigrams is fitted at first use to the examples in
`lang/en/intent_examples.toml`. It is written on SciPy, because importing scikit-learn would add
half a second to a reply. No label confirms a call or sets a value.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Literal

import msgspec
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import lsqr

from plainact.lang import en
from plainact.lang.en.orthography import WORD_OR_CLITIC
from plainact.lang.en.task_cues import DISCOURSE_MARKER
from plainact.runtime.tasks.mentions import Segment

IntentLabel = Literal[
    "abandon", "aside", "cancel", "inquire", "own_transport", "person", "report", "task"
]

STEM_LENGTH = 5
L2_PENALTY = 0.3
NORM_OFFSET = 300  # added to a squared norm, so that two or three words give only weak evidence
# A false withdrawal costs most, so the sum of these labels' scores must lead by a margin.
WITHDRAWAL_LABELS: tuple[IntentLabel, ...] = ("abandon", "cancel", "own_transport")
MIN_WITHDRAWAL_MARGIN = 0.15


class IntentClassifier:
    """A linear classifier that is fitted to the texts of `examples`, by label."""

    def __init__(self, examples: Mapping[IntentLabel, Sequence[str]]) -> None:
        self._labels = [*examples]
        documents = [_extract_ngrams(text) for texts in examples.values() for text in texts]
        counts = Counter(ngram for document in documents for ngram in document)
        self._columns = {ngram: column for column, ngram in enumerate(counts)}
        self._idf = 1 + np.log(len(documents) / np.array([*counts.values()]))
        targets = np.eye(len(examples)).repeat([*map(len, examples.values())], axis=0)
        self._priors, features = targets.mean(axis=0), self._vectorize_documents(documents)
        self._weights = np.column_stack(
            [lsqr(features, row, damp=L2_PENALTY**0.5)[0] for row in (targets - self._priors).T]
        )

    def predict_label(self, text: str) -> IntentLabel:
        """Return the label of the delexicalized `text`."""
        row = self._vectorize_documents([_extract_ngrams(text)]) @ self._weights + self._priors
        scores = dict(zip(self._labels, row[0], strict=True))
        task_score = scores.pop("task")
        label = max(scores, key=scores.__getitem__)
        score = scores[label]
        if label in WITHDRAWAL_LABELS:
            score = sum(scores[item] for item in WITHDRAWAL_LABELS) - MIN_WITHDRAWAL_MARGIN
        return label if score > task_score else "task"

    def _vectorize_documents(self, documents: Sequence[Sequence[str]]) -> csr_array:
        """Return the normalized TF-IDF vectors of `documents`, (documents, n-grams)."""
        indices = [
            (row, self._columns[ngram])
            for row, document in enumerate(documents)
            for ngram in document
            if ngram in self._columns
        ]
        rows, columns = np.array(indices, int).reshape(-1, 2).T
        values = self._idf[columns]
        values /= np.sqrt(np.bincount(rows, values**2)[rows] + NORM_OFFSET)
        return csr_array((values, (rows, columns)), shape=(len(documents), len(self._idf)))


def classify_intent(segment: Segment) -> IntentLabel:
    """Return the label of `segment`."""
    return _fit_classifier().predict_label(segment.delexicalize_text())


@cache
def _fit_classifier() -> IntentClassifier:
    data = files(en).joinpath("intent_examples.toml").read_bytes()
    return IntentClassifier(msgspec.toml.decode(data, type=dict[IntentLabel, list[str]]))


def _extract_ngrams(text: str) -> list[str]:
    stems = [word[:STEM_LENGTH] for word in WORD_OR_CLITIC.findall(DISCOURSE_MARKER.sub("", text))]
    return [*dict.fromkeys((*stems, *map(" ".join, pairwise(["^", *stems, "$"]))))]
