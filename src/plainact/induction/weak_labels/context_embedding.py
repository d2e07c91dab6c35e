"""Sentences that do the same thing occur in the same contexts, whatever their wording.

The context of an agent turn is the user's words before and after it, and the slots that the user
fills next. Everything here is a ridge regression onto that context.
"""

from collections.abc import Sequence

import numpy as np
from scipy import linalg
from scipy.sparse import csr_array, diags_array, hstack
from sklearn.preprocessing import normalize

from plainact.arrays import FloatArray, IntArray
from plainact.induction.weak_labels.bag_of_words import extract_ngrams, vectorize_frequent_features
from plainact.induction.weak_labels.turn_features import TurnFeatures
from plainact.ontology.acts import find_placeholders
from plainact.preprocessing.tokenizer import Tokens

EMBEDDING_SIZE = 48
LEXICAL_WEIGHT = 0.12  # of a sentence's own words, where its context cannot tell sentences apart


class ContextEmbedder:
    """Regressions onto the contexts of `turns`."""

    def __init__(self, turns: Sequence[TurnFeatures]) -> None:
        self._turns = turns
        effects = [
            (*turn.filled_slots, "") if turn.is_domain_switch else (*turn.filled_slots,)
            for turn in turns
        ]
        blocks = [
            _compute_standardized_features([turn.next_user_tokens or ("",) for turn in turns]),
            _compute_standardized_features([turn.previous_user_tokens for turn in turns]),
            _compute_standardized_features(effects) * 2,
        ]
        self._contexts = hstack(blocks, "csr")

    def embed_sentences(self, sentences: Sequence[Tokens], turn_indices: IntArray) -> FloatArray:
        """Return unit vectors, (sentences, EMBEDDING_SIZE), of what each of `sentences` predicts.

        The domain and placeholders of its turn, at `turn_indices`, are controlled for.
        """
        features = vectorize_frequent_features([*map(extract_ngrams, sentences)], 3000)
        controls = vectorize_frequent_features(
            [(turn.domain, *find_placeholders(turn.response)) for turn in self._turns]
        )
        words = _compute_standardized_features(
            [[*filter(str.isalpha, tokens)] for tokens in sentences]
        )
        targets = hstack([self._contexts[turn_indices], words * LEXICAL_WEIGHT], "csr")
        inputs, feature_count = hstack([features, controls[turn_indices]], "csr"), features.shape[1]
        gram, mean = (inputs.T @ inputs).toarray(), features.mean(axis=0)
        covariance = gram[:feature_count, :feature_count] / len(sentences) - np.outer(mean, mean)
        ridge = np.where(np.arange(len(gram)) < feature_count, len(sentences) ** 0.5 / 2, 0.01)
        products = (inputs.T @ targets).toarray()
        weights = linalg.solve(gram + np.diag(ridge), products, assume_a="pos")[:feature_count]
        variances, axes = linalg.eigh(weights.T @ covariance @ weights)
        # Partly whitened, or the one direction "the dialogue ends" would dominate the others.
        projection = weights @ (axes * variances.clip(min=1e-6) ** -0.3)[:, -EMBEDDING_SIZE:]
        return np.asarray(normalize(features @ projection - mean @ projection))

    def score_clusters(self, memberships: csr_array, known_words: Sequence[Tokens]) -> FloatArray:
        """Return (clusters,): the context that each explains beyond its turns' `known_words`.

        `memberships` is (turns, clusters). A random cluster scores 1.
        """
        effects = self._estimate_effects(memberships, known_words)
        return np.asarray((effects**2).sum(1) * memberships.sum(axis=0))

    def compute_similarities(self, memberships: csr_array) -> FloatArray:
        """Return (clusters, clusters): the noise-corrected cosine between their contexts.

        `memberships` is (turns, clusters).
        """
        effects = self._estimate_effects(memberships, [()] * len(self._turns))
        norms = np.sqrt(((effects**2).sum(1) - 1 / memberships.sum(axis=0)).clip(min=1e-4))
        return np.asarray(effects @ effects.T / np.outer(norms, norms))

    def _estimate_effects(
        self, memberships: csr_array, known_words: Sequence[Tokens]
    ) -> FloatArray:
        """Return each cluster's mean residual, in units of one turn's."""
        pairs = zip(self._turns, known_words, strict=True)
        controls = vectorize_frequent_features(
            [("^", turn.domain, *words) for turn, words in pairs]
        )
        products, contexts = (controls.T @ self._contexts).toarray(), self._contexts
        weights = linalg.solve((controls.T @ controls).toarray() + np.eye(len(products)), products)
        variance = ((contexts * contexts).sum() - (weights * products).sum()) / len(self._turns)
        totals = (memberships.T @ contexts).toarray() - (memberships.T @ controls) @ weights
        return np.asarray(totals / memberships.sum(axis=0)[:, None] / max(variance, 1e-6) ** 0.5)


def _compute_standardized_features(documents: Sequence[Sequence[str]]) -> csr_array:
    matrix = vectorize_frequent_features(documents)
    return matrix @ diags_array((matrix.mean(axis=0) + 0.01) ** -0.5)
