"""Topics that the user defines by a few example sentences, with no retraining."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from plainact.induction.topics.documents import extract_terms
from plainact.induction.topics.features import FeatureExtractor, join_views, normalize_rows

MIN_SIMILARITY = 0.25
# A few examples make a noisier centroid than a learned subtopic has, so they need less to win.
MIN_SIMILARITY_RATIO = 0.7


class DefinitionMatcher:
    """Matches openings to `definitions`, which are example sentences by topic name.

    Their competitors are `opening_centroids`, (subtopics, width), in the space of `extractor`.
    """

    def __init__(
        self,
        definitions: Mapping[str, Sequence[str]],
        extractor: FeatureExtractor,
        opening_centroids: NDArray[np.floating],
    ) -> None:
        self._names = [name for name, examples in definitions.items() if examples]
        example_terms = chain.from_iterable(map(extract_terms, chain(*definitions.values())))
        self._extractor = extractor.extend_opening_vocabulary(example_terms)
        # The new terms are the last columns, and no learned subtopic has them.
        new_term_count = len(self._extractor.terms) - len(extractor.terms)
        self._learned_centroids = np.pad(opening_centroids, ((0, 0), (0, new_term_count)))
        self._example_sums = [
            self._vectorize_texts(definitions[name]).sum(0) for name in self._names
        ]

    def match(self, openings: Sequence[str]) -> list[tuple[str | None, float]]:
        """Return the defined topic of each of `openings`, or None, and its cosine similarity."""
        if not self._names:
            return [(None, 0.0)] * len(openings)
        vectors = self._vectorize_texts(openings)
        scores = vectors @ normalize_rows(np.stack(self._example_sums)).T
        learned_scores = (vectors @ self._learned_centroids.T).max(1)
        thresholds = np.maximum(MIN_SIMILARITY, MIN_SIMILARITY_RATIO * learned_scores)
        return [
            (
                self._names[row.argmax()] if row.max() >= threshold else None,
                min(1, float(row.max())),
            )
            for row, threshold in zip(scores, thresholds, strict=True)
        ]

    def _vectorize_texts(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return join_views(self._extractor.compute_opening_views(texts))
