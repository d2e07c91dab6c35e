"""The fitted topic model: a nearest-centroid classifier over subtopics."""

from collections.abc import Mapping, Sequence
from itertools import batched, repeat
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from plainact.induction.topics.definitions import DefinitionMatcher
from plainact.induction.topics.documents import create_document
from plainact.induction.topics.features import FeatureExtractor, Matrix, SentenceEncoder, join_views
from plainact.induction.transcript import Transcript

BATCH_SIZE = 1024  # conversations, whose dense vectors take 35 MB


class Subtopic(msgspec.Struct, frozen=True):
    """A subtopic's `name`, which is unique in its model, and the name of its `topic`."""

    name: str
    topic: str


class TopicConfig(msgspec.Struct, frozen=True):
    """The JSON part of a topic model.

    Attributes:
        subtopics: One for each row of the centroid arrays, the largest first.
        terms: The vocabulary.
        filler_terms: The terms that do not make a sentence part of an opening.
    """

    subtopics: tuple[Subtopic, ...]
    terms: tuple[str, ...]
    filler_terms: tuple[str, ...]


class TopicAssignment(NamedTuple):
    """A conversation's `topic` and `subtopic`, and its `typicality` of the subtopic.

    The typicality is a cosine similarity from 0 to 1. The highest in a subtopic are its examples.
    """

    topic: str
    subtopic: str
    typicality: float


class TopicModel:
    """Assigns topics by `config` and `arrays`, with the `encoder` that it was trained with."""

    def __init__(
        self,
        config: TopicConfig,
        arrays: Mapping[str, NDArray[np.floating]],
        encoder: SentenceEncoder | None,
    ) -> None:
        self.config, self.arrays = config, dict(arrays)
        if "term_embeddings" not in arrays:
            encoder = None
        elif encoder is None:
            raise ValueError("encoder is None, but the topic model was trained with an encoder")
        self._extractor = FeatureExtractor(config.terms, arrays, encoder)
        self._filler_terms = frozenset(config.filler_terms)
        self._topics = np.array([subtopic.topic for subtopic in config.subtopics], object)

    def assign_topics(
        self,
        transcripts: Sequence[Transcript],
        labels: Sequence[str | None] | None = None,
        definitions: Mapping[str, Sequence[str]] | None = None,
    ) -> list[TopicAssignment]:
        """Return the assignment of each of `transcripts`.

        Args:
            transcripts: The conversations.
            labels: The user's own topic of each conversation, or None or "" where it is unknown.
                A label is kept, and only the subtopic is predicted.
            definitions: Example customer sentences by topic name. An unlabeled conversation whose
                opening resembles them gets that topic.

        A topic that the model did not learn has one subtopic, of the same name.
        """
        matcher = DefinitionMatcher(
            definitions or {}, self._extractor, self.arrays["opening_centroids"]
        )
        all_labels = repeat(None, len(transcripts)) if labels is None else labels
        assignments = []
        for batch in batched(zip(transcripts, all_labels, strict=True), BATCH_SIZE, strict=False):
            documents = [create_document(transcript, self._filler_terms) for transcript, _ in batch]
            scores = join_views(self._extractor.compute_views(documents)) @ self.centroids.T
            matches = matcher.match([document.opening for document in documents])
            for (_, label), row, match in zip(batch, scores, matches, strict=True):
                topic, typicality = (label, 0.0) if label else match
                assignments.append(self._select_subtopic(row, topic, typicality))
        return assignments

    @property
    def centroids(self) -> NDArray[np.floating]:
        """The L2-normalized centroid of each subtopic, (subtopics, width)."""
        return self.arrays["centroids"]

    def vectorize_transcripts(self, transcripts: Sequence[Transcript]) -> Matrix:
        """Return `transcripts` in the space of the centroids, (len(transcripts), width)."""
        documents = [create_document(transcript, self._filler_terms) for transcript in transcripts]
        return join_views(self._extractor.compute_views(documents))

    def _select_subtopic(
        self, scores: NDArray[np.floating], topic: str | None, default_typicality: float
    ) -> TopicAssignment:
        if topic is not None:
            if not (in_topic := self._topics == topic).any():
                return TopicAssignment(topic, topic, default_typicality)
            scores = np.where(in_topic, scores, -np.inf)
        subtopic = self.config.subtopics[scores.argmax()]
        return TopicAssignment(subtopic.topic, subtopic.name, float(scores.max().clip(0, 1)))
