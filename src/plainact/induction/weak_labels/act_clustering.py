"""Words for what a sentence does, beyond giving values and requesting slots.

Sentences are clustered by their contexts. A cluster gets a word unless its turns' other words
already explain it, and clusters that users answer alike share one.
"""

import warnings
from collections.abc import Sequence
from itertools import chain, compress

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from plainact.arrays import FloatArray, IntArray
from plainact.induction.weak_labels.bag_of_words import vectorize_frequent_features
from plainact.induction.weak_labels.cluster_labeling import ClusterLabeler, compute_f_scores
from plainact.induction.weak_labels.context_embedding import ContextEmbedder
from plainact.induction.weak_labels.turn_features import TurnFeatures
from plainact.ontology.acts import is_placeholder
from plainact.preprocessing.tokenizer import Tokens, split_sentences

MIN_LABEL_F_SCORE = 0.3
MIN_CLUSTER_SCORE = 10  # for a word beside those that a turn already has,
MAX_KNOWN_WORD_F_SCORE = 0.4  # none of which may detect the cluster better than this
MIN_SIMILARITY_PERCENTILE = 15
MIN_MERGE_SIMILARITY = 0.9


def induce_act_words(
    turns: Sequence[TurnFeatures], known_words: Sequence[Tokens], cluster_count: int, seed: int
) -> list[set[str]]:
    """Return the words that each of `turns` gets beside its `known_words`.

    k-means makes `cluster_count` clusters from `seed`.
    """
    sentences_by_turn = [split_sentences(turn.response) for turn in turns]
    sentences = [*chain.from_iterable(sentences_by_turn)]
    turn_indices: IntArray = np.repeat(np.arange(len(turns)), [*map(len, sentences_by_turn)])
    embedder = ContextEmbedder(turns)
    embeddings = embedder.embed_sentences(sentences, turn_indices)
    cluster_ids = _cluster_embeddings(embeddings, cluster_count, seed)
    sentence_counts = csr_array((np.ones(len(sentences)), (turn_indices, cluster_ids)))
    memberships = (sentence_counts > 0).astype(float)
    cluster_scores = embedder.score_clusters(memberships, known_words)

    pairs = [*zip(sentences, (known_words[index] for index in turn_indices.tolist()), strict=True)]
    has_known_words = np.array([bool(words) for _, words in pairs])
    has_values = np.array([any(word in sentence for word in words) for sentence, words in pairs])
    known_matrix = vectorize_frequent_features(
        [
            [word for word in words if word in sentence or not is_placeholder(word)]
            for sentence, words in pairs
        ]
    )
    labeler = ClusterLabeler(sentences, known_matrix)

    labeled_clusters = {}
    for cluster_id, cluster_score in enumerate(cluster_scores):
        is_member = cluster_ids == cluster_id
        label = labeler.select_label(is_member)
        overlap = compute_f_scores(known_matrix, is_member, beta=1).max(initial=0)
        is_informative = cluster_score > MIN_CLUSTER_SCORE and overlap < MAX_KNOWN_WORD_F_SCORE
        is_unexplained = has_known_words[is_member].mean() < 0.5
        if label.f_score > MIN_LABEL_F_SCORE and (is_informative or is_unexplained):
            # A sentence that gives values may be here by accident, so it must resemble the label's.
            similarities = embeddings @ embeddings[label.is_exemplar].mean(axis=0)
            threshold = np.percentile(similarities[label.is_exemplar], MIN_SIMILARITY_PERCENTILE)
            is_typical = (similarities >= threshold) | ~has_values
            labeled_clusters[cluster_id] = label.is_exemplar | (is_member & is_typical)
    cluster_similarities = embedder.compute_similarities(memberships[:, [*labeled_clusters]])
    group_ids = cluster_by_similarity(cluster_similarities, MIN_MERGE_SIMILARITY)
    act_words: list[set[str]] = [set() for _ in turns]
    for group_id in np.unique(group_ids):
        is_member = np.any([*compress(labeled_clusters.values(), group_ids == group_id)], axis=0)
        word = labeler.select_label(is_member).word
        for turn_index in turn_indices[is_member]:
            act_words[turn_index].add(word)
    return act_words


def cluster_by_similarity(similarities: FloatArray, threshold: float) -> IntArray:
    """Return a cluster id for each row of `similarities`, by average linkage to `threshold`."""
    if len(similarities) < 2:
        return np.zeros(len(similarities), np.int64)
    distances = (1 - similarities[np.triu_indices(len(similarities), 1)]).clip(min=0)
    return np.asarray(fcluster(linkage(distances, "average"), 1 - threshold, "distance"))


def _cluster_embeddings(embeddings: FloatArray, cluster_count: int, seed: int) -> IntArray:
    with threadpool_limits(1), warnings.catch_warnings():  # threads would sum in any order
        warnings.simplefilter("ignore", ConvergenceWarning)  # canned replies leave clusters empty
        kmeans = KMeans(min(cluster_count, len(embeddings)), n_init=3, random_state=seed)
        return np.unique(kmeans.fit_predict(embeddings.astype(np.float32)), return_inverse=True)[1]
