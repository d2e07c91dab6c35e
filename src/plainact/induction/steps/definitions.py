"""Actions that a user defines by a few example sentences, applied on top of a trained tagger."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np

from plainact.induction.steps.clauses import Clause, parse_turn
from plainact.induction.steps.features import Float32Array, SentenceEncoder
from plainact.lang.speech_acts import SpeechActRules

MIN_RULE_FRACTION = 0.6
ENCODER_WEIGHT = 0.7
FUNCTION_WORD_WEIGHT = 0.35
OTHER_ACT_WEIGHT = 0.85
NEAREST_EXAMPLE_WEIGHT = 0.5
MIN_SIMILARITY = 0.5


class DefinitionMatcher:
    """Matches clauses to definitions.

    A definition renames a rule's word if most of its examples have that word, either as their only
    word or as a word that contains the definition's name. That keeps a request for two items as
    two words. Any other definition matches the clauses that are similar to its examples.

    Attributes:
        names: The defined action words.
    """

    def __init__(
        self,
        definitions: Mapping[str, Sequence[str]],
        rules: SpeechActRules,
        encoder: SentenceEncoder | None,
        match_rule_words: Callable[[Clause], set[str]],
    ) -> None:
        """Index the examples.

        Args:
            definitions: Action word to redacted example sentences.
            rules: The language's rules.
            encoder: The sentence encoder, or None to compare words alone.
            match_rule_words: Returns the words that rules give a clause.
        """
        self.names = tuple(definitions)
        self._rules = rules
        self._encoder = encoder
        self._new_names: dict[str, str] = {}
        self._examples: dict[str, list[Clause]] = {}
        for name, texts in definitions.items():
            examples = [clauses for text in texts if (clauses := parse_turn(text, rules))]
            if word := self._find_synonym(name, examples, match_rule_words):
                self._new_names[word] = name
            elif examples:
                self._examples[name] = self._select_typical_clauses(examples)

    def rename_words(self, words: Collection[str]) -> set[str]:
        """Return `words`, with the name of a definition in place of any word that it renames."""
        return {self._new_names.get(word, word) for word in words}

    def match_clauses(self, clauses: Sequence[Clause]) -> list[set[str]]:
        """Return for each of `clauses` the name of the definition that it matches, if any."""
        if not self._examples or not clauses:
            return [set() for _ in clauses]
        scores = []
        for examples in self._examples.values():
            similarities = self._compute_similarities(clauses, examples)
            centroid_norm = np.sqrt(self._compute_similarities(examples, examples).mean())
            scores.append(
                NEAREST_EXAMPLE_WEIGHT * similarities.max(axis=1)
                + (1 - NEAREST_EXAMPLE_WEIGHT) * similarities.mean(axis=1) / centroid_norm
            )
        names = list(self._examples)
        return [
            {names[row.argmax()]} if row.max() >= MIN_SIMILARITY else set()
            for row in np.column_stack(scores)
        ]

    def _find_synonym(
        self,
        name: str,
        examples: Sequence[list[Clause]],
        match_rule_words: Callable[[Clause], set[str]],
    ) -> str | None:
        """Return the rule word that the definition `name` with `examples` merely renames."""
        name_terms = _split_name(name)
        content_terms = name_terms - self._rules.function_words
        scores: Counter[str] = Counter()
        for clauses in examples:
            clause_words = [match_rule_words(clause) for clause in clauses]
            words = set().union(*clause_words)
            has_single_word = all(clause_words) and len(words - self._rules.minor_words) == 1
            for word in sorted(words - self._new_names.keys()):
                word_terms = _split_name(word)
                if content_terms <= word_terms and name_terms & word_terms:
                    scores[word] += len(name_terms & word_terms)
                elif has_single_word and word not in self._rules.minor_words:
                    scores[word] += 1
        min_score = MIN_RULE_FRACTION * len(examples)
        return next((word for word, score in scores.most_common() if score >= min_score), None)

    def _select_typical_clauses(self, examples: Sequence[list[Clause]]) -> list[Clause]:
        """Return the clause of each example that is most like the other examples."""
        candidates = [
            [clause for clause in clauses if clause.has_content] or clauses for clauses in examples
        ]
        typical_clauses = []
        for example_clauses in candidates:
            scores = np.array(
                [1e-3 * len(clause.words) for clause in example_clauses]
            )  # breaks ties
            for other_clauses in candidates:
                if other_clauses is not example_clauses:
                    scores += self._compute_similarities(example_clauses, other_clauses).max(axis=1)
            typical_clauses.append(example_clauses[scores.argmax()])
        return typical_clauses

    def _compute_similarities(
        self, clauses: Sequence[Clause], examples: Sequence[Clause]
    ) -> Float32Array:
        """Return similarities of shape (clauses, examples), which are 1 for identical clauses."""
        terms = sorted({term for example in examples for term in example.terms})
        similarities = (
            self._vectorize_terms(clauses, terms) @ self._vectorize_terms(examples, terms).T
        )
        if self._encoder:
            clause_embeddings, example_embeddings = (
                self._encoder.embed_sentences([clause.text for clause in group])
                for group in (clauses, examples)
            )
            similarities += ENCODER_WEIGHT * (
                clause_embeddings @ example_embeddings.T - similarities
            )
        is_same_act = np.equal.outer(
            [clause.act for clause in clauses], [example.act for example in examples]
        )
        return np.where(is_same_act, similarities, OTHER_ACT_WEIGHT * similarities)

    def _vectorize_terms(self, clauses: Sequence[Clause], terms: Sequence[str]) -> Float32Array:
        """Return the columns for `terms` of unit bags of words, of shape (clauses, terms)."""
        vectors = np.zeros((len(clauses), len(terms)), np.float32)
        for row, clause in enumerate(clauses):
            weights = {
                term: FUNCTION_WORD_WEIGHT if term in self._rules.function_words else 1.0
                for term in clause.terms
            }
            vectors[row] = [weights.get(term, 0) for term in terms]
            vectors[row] /= np.linalg.norm(list(weights.values())) or 1
        return vectors


def _split_name(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", name))
