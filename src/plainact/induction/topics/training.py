"""Fits a topic model: cluster into subtopics, group those into topics, and name both."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from plainact.errors import PlainactError
from plainact.induction.topics.clustering import (
    MemberIndices,
    compute_centroids,
    find_subtopics,
    group_subtopics,
)
from plainact.induction.topics.documents import (
    create_document,
    extract_terms,
    list_user_texts,
    normalize_word,
)
from plainact.induction.topics.features import (
    MIN_CONVERSATION_COUNT,
    FeatureExtractor,
    Matrix,
    SentenceEncoder,
    compute_procedure_vectors,
    join_views,
)
from plainact.induction.topics.model import Subtopic, TopicConfig, TopicModel
from plainact.induction.topics.naming import ClusterNamer
from plainact.induction.transcript import Transcript
from plainact.lang.contact_reasons import get_naming_rules

MAX_SAMPLE_SIZE = 3000  # conversations; the neighbor graph is quadratic in them
MAX_LABEL_COUNT = 300
BOILERPLATE_FRACTION = 0.8  # of conversations, above which a customer's term has no content
# A cluster is new if its centroid has a lower cosine than this with every previous subtopic.
NOVELTY_SIMILARITY = 0.55


@dataclass
class _Cluster:
    """A subtopic in training. Its `topic` and `name` are None until they are known."""

    members: MemberIndices
    topic: str | None = None
    name: str | None = None


def train_topic_model(
    transcripts: Sequence[Transcript],
    encoder: SentenceEncoder | None,
    language_code: str,
    seed: int,
    previous_model: TopicModel | None = None,
    labels: Sequence[str | None] | None = None,
) -> TopicModel:
    """Learn topics and subtopics from a sample of at most MAX_SAMPLE_SIZE `transcripts`.

    Args:
        transcripts: The redacted conversations.
        encoder: The sentence encoder, or None for lexical features alone.
        language_code: The wordfreq code of the conversations' language.
        seed: The seed of the sample and of the clustering.
        previous_model: A model whose subtopics keep their names and topics, while they have
            MIN_CONVERSATION_COUNT conversations. Clusters unlike all of them are added.
        labels: The user's own topic of each conversation, or None or "" where it is unknown.
            Those that MIN_CONVERSATION_COUNT conversations share become the topics.
    """
    if not transcripts:
        raise PlainactError("Topics cannot be learned from 0 conversations.")
    sample, sample_labels = _select_sample(transcripts, labels, seed)
    filler_terms = _select_filler_terms(sample, language_code)
    documents = [create_document(transcript, filler_terms) for transcript in sample]
    openings = [document.opening for document in documents]
    extractor = FeatureExtractor.fit(documents, encoder)
    views = extractor.compute_views(documents)
    vectors = join_views(views)

    label_ids = np.unique([label or "" for label in sample_labels], return_inverse=True)[1]
    opening_view = views.get("opening_embedding", views["opening_terms"])
    clusters = [
        _Cluster(members, sample_labels[members[0]])
        for members in find_subtopics(vectors, opening_view, label_ids, seed)
    ]
    if previous_model is not None:
        clusters = _inherit_subtopics(clusters, previous_model, sample)
    clusters.sort(key=lambda cluster: -len(cluster.members))

    namer = ClusterNamer(openings, language_code, encoder)
    _name_subtopics(clusters, namer)
    procedure_centroids = _compute_centroids(compute_procedure_vectors(documents, views), clusters)
    _assign_topics(clusters, procedure_centroids, namer)

    opening_vectors = join_views(extractor.compute_opening_views(openings))
    arrays = extractor.arrays | {
        "centroids": _compute_centroids(vectors, clusters),
        "opening_centroids": _compute_centroids(opening_vectors, clusters),
    }
    subtopics = tuple(Subtopic(str(cluster.name), str(cluster.topic)) for cluster in clusters)
    config = TopicConfig(subtopics, tuple(extractor.terms), tuple(sorted(filler_terms)))
    return TopicModel(config, arrays, encoder)


def _select_sample(
    transcripts: Sequence[Transcript], labels: Sequence[str | None] | None, seed: int
) -> tuple[list[Transcript], list[str | None]]:
    """If labels are usable, take only labeled conversations, and enough of each label."""
    order = random.Random(seed).sample(range(len(transcripts)), len(transcripts))
    label_counts = Counter(label for label in labels or () if label).most_common(MAX_LABEL_COUNT)
    topics = {label for label, count in label_counts if count >= MIN_CONVERSATION_COUNT}
    if labels is None or not topics:
        sample = [transcripts[index] for index in sorted(order[:MAX_SAMPLE_SIZE])]
        return sample, [None] * len(sample)
    seen_counts = Counter[str | None]()
    required_indices, optional_indices = list[int](), list[int]()
    for index in order:
        if (label := labels[index]) in topics:
            seen_counts[label] += 1
            is_required = seen_counts[label] <= MIN_CONVERSATION_COUNT
            (required_indices if is_required else optional_indices).append(index)
    indices = sorted([*required_indices, *optional_indices][:MAX_SAMPLE_SIZE])
    return [transcripts[index] for index in indices], [labels[index] for index in indices]


def _select_filler_terms(transcripts: Sequence[Transcript], language_code: str) -> set[str]:
    """Besides the language's fillers, take what most customers write, such as a canned greeting."""
    rules = get_naming_rules(language_code)
    fillers = {*map(normalize_word, rules.filler_words | rules.modifiers)}
    user_texts = (" ".join(list_user_texts(transcript)) for transcript in transcripts)
    counts = Counter(term for text in user_texts for term in {*extract_terms(text)})
    return {
        term
        for term, count in counts.items()
        if count >= MIN_CONVERSATION_COUNT
        and (term in fillers or count > BOILERPLATE_FRACTION * len(transcripts))
    }


def _inherit_subtopics(
    clusters: Sequence[_Cluster],
    previous_model: TopicModel,
    transcripts: Sequence[Transcript],
) -> list[_Cluster]:
    """Keep the new `clusters`, and divide the other conversations as `previous_model` does."""
    subtopics = previous_model.config.subtopics
    previous_vectors = previous_model.vectorize_transcripts(transcripts)
    cluster_scores = _compute_centroids(previous_vectors, clusters) @ previous_model.centroids.T
    inherited_clusters = [_Cluster([], subtopic.topic, subtopic.name) for subtopic in subtopics]
    for cluster, scores in zip(clusters, cluster_scores, strict=True):
        is_allowed = np.array([cluster.topic in (None, subtopic.topic) for subtopic in subtopics])
        if scores.max(where=is_allowed, initial=-1) < NOVELTY_SIMILARITY:
            continue
        member_scores = previous_vectors[cluster.members] @ previous_model.centroids.T
        nearest_indices = np.where(is_allowed, member_scores, -np.inf).argmax(1)
        for member, subtopic_index in zip(cluster.members, nearest_indices, strict=True):
            inherited_clusters[subtopic_index].members.append(member)
    kept_clusters = [
        cluster for cluster in inherited_clusters if len(cluster.members) >= MIN_CONVERSATION_COUNT
    ]
    # Besides the new clusters, this keeps those that were scattered over discarded subtopics.
    covered_members = {member for cluster in kept_clusters for member in cluster.members}
    return kept_clusters + [
        cluster for cluster in clusters if covered_members.isdisjoint(cluster.members)
    ]


def _name_subtopics(clusters: Sequence[_Cluster], namer: ClusterNamer) -> None:
    used_names = {cluster.name for cluster in clusters if cluster.name}
    for cluster in clusters:
        cluster.name = cluster.name or namer.name_subtopic(cluster.members, used_names)
        used_names.add(cluster.name)


def _assign_topics(clusters: Sequence[_Cluster], centroids: Matrix, namer: ClusterNamer) -> None:
    """Give each cluster without a topic its group's commonest one, or else a new one."""
    used_names = {cluster.topic for cluster in clusters if cluster.topic}
    for indices in group_subtopics(centroids, [len(cluster.members) for cluster in clusters]):
        group = [clusters[index] for index in indices]
        new_clusters = [cluster for cluster in group if cluster.topic is None]
        topic = Counter(cluster.topic for cluster in group for _ in cluster.members).most_common(1)[
            0
        ][0]
        if topic is None:
            topic = namer.name_topic([cluster.members for cluster in new_clusters], used_names)
            used_names.add(topic)
        for cluster in new_clusters:
            cluster.topic = topic


def _compute_centroids(vectors: Matrix, clusters: Sequence[_Cluster]) -> Matrix:
    return compute_centroids(vectors, (cluster.members for cluster in clusters))
