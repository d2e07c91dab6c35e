"""Select the messages in which a customer describes a problem, and vectorize such texts."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from plainact.assist.context import Observation
from plainact.induction.steps.clauses import get_speech_act_rules, normalize_word
from plainact.induction.steps.features import (
    Float32Array,
    SentenceEncoder,
    normalize_rows,
    select_vocabulary,
)
from plainact.lang.en import LANGUAGE_CODE
from plainact.preprocessing.segmentation import segment_words

MAX_TERMS = 3000
LEXICAL_WEIGHT = 0.3  # the terms' share of a similarity, if there is an encoder
MIN_PROBLEM_WORDS = 3
MAX_VALUE_FRACTION = 0.25  # of the content words and placeholders; more is an answer to a request
IDENTIFIER_PATTERN = re.compile(r"\[(?:code|email|phone|address|secret)\]")
VALUE_PATTERN = re.compile(rf"{IDENTIFIER_PATTERN.pattern}|\[number\]")


def list_content_terms(text: str, language_code: str) -> list[str]:
    """Return the normalized words of `text`, without function words and placeholders."""
    rules = get_speech_act_rules(language_code)
    words = (word for word in segment_words(text.lower()) if not word.startswith("["))
    return [normalize_word(word, rules) for word in words if word not in rules.function_words]


def get_terms(text: str) -> set[str]:
    """Return the content terms of the English `text`."""
    return {*list_content_terms(text, LANGUAGE_CODE)}


def is_description(text: str, language_code: str, *, is_first: bool = True) -> bool:
    """Return whether the redacted `text` may describe a problem, unlike a greeting or a value.

    The test is more lenient if `text` `is_first`, with no description before it.
    """
    term_count, value_count = len(list_content_terms(text, language_code)), text.count("[")
    has_few_values = value_count <= MAX_VALUE_FRACTION * (term_count + value_count)
    is_long = term_count > (0 if is_first else 1) and len(segment_words(text)) >= MIN_PROBLEM_WORDS
    return is_long and (has_few_values or (is_first and term_count > value_count))


def list_problem_texts(observations: Iterable[Observation], language_code: str) -> list[str]:
    """Return the user's messages among `observations` that may describe a problem."""
    texts: list[str] = []
    for text in (item.text for item in observations if item.role == "user"):
        if is_description(text, language_code, is_first=not texts):
            texts.append(text)
    return texts


class TextVectorizer:
    """Joins TF-IDF over `terms` with weights `idf`, (terms,), to the embedding of `encoder`."""

    list_terms = staticmethod(list_content_terms)

    def __init__(
        self,
        terms: Sequence[str],
        idf: Float32Array,
        language_code: str,
        encoder: SentenceEncoder | None,
    ) -> None:
        self.terms, self.idf = terms, idf
        self.language_code, self._encoder = language_code, encoder
        self._columns = {term: column for column, term in enumerate(terms)}

    @classmethod
    def fit(
        cls, documents: Sequence[str], language_code: str, encoder: SentenceEncoder | None
    ) -> TextVectorizer:
        """Return a vectorizer of the recurring terms of `documents`, one for each conversation."""
        counts = Counter(
            term for text in documents for term in {*cls.list_terms(text, language_code)}
        )
        terms = select_vocabulary(counts, MAX_TERMS)
        idf = np.log([(1 + len(documents)) / counts[term] for term in terms]).astype(np.float32)
        return cls(terms, idf, language_code, encoder)

    def vectorize_texts(self, texts: Sequence[str]) -> Float32Array:
        """Return unit vectors of `texts`, (len(texts), terms + encoder width)."""
        vectors = np.zeros((len(texts), len(self.terms)), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            terms = self.list_terms(text, self.language_code)
            columns = [self._columns[term] for term in terms if term in self._columns]
            vector[columns] = self.idf[columns]
        vectors = normalize_rows(vectors)
        if self._encoder is None:
            return vectors
        embeddings = self._encoder.embed_sentences(texts) * (1 - LEXICAL_WEIGHT) ** 0.5
        return normalize_rows(np.hstack([vectors * LEXICAL_WEIGHT**0.5, embeddings]))

    def vectorize_messages(self, texts: Sequence[str]) -> Float32Array:
        """Return one unit vector of `texts`, in which earlier and longer ones weigh more."""
        weights = [
            len(list_content_terms(text, self.language_code)) ** 0.5 / (1 + index)
            for index, text in enumerate(texts)
        ]
        vector = np.array([weights], np.float32) @ self.vectorize_texts(texts)
        return np.asarray(normalize_rows(vector)[0])

    def vectorize_problems(self, descriptions: Sequence[Sequence[str]]) -> Float32Array:
        """Return a unit vector of each of `descriptions`, which are lists of messages.

        With an encoder it has no terms, which mislead the classifier on new wordings.
        """
        texts = [" ".join(messages) for messages in descriptions]
        return (
            self._encoder.embed_sentences(texts) if self._encoder else self.vectorize_texts(texts)
        )
