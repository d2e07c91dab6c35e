"""Binary bag-of-words matrices."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from scipy.sparse import csr_array
from sklearn.feature_extraction.text import CountVectorizer

from plainact.ontology.acts import is_placeholder
from plainact.preprocessing.tokenizer import Tokens
from plainact.preprocessing.vocabulary import select_frequent_tokens


def vectorize_documents(documents: Sequence[Iterable[str]], features: Sequence[str]) -> csr_array:
    """Return (documents, features): 1 where one of `documents` has one of `features`."""
    if not features:  # CountVectorizer refuses an empty vocabulary
        return csr_array((len(documents), 0))
    vectorizer = CountVectorizer(analyzer=iter, vocabulary=features, binary=True, dtype=float)
    return csr_array(vectorizer.transform(documents))


def vectorize_frequent_features(
    documents: Sequence[Sequence[str]], max_features: int = 300
) -> csr_array:
    """Vectorize `documents` over up to `max_features` features that three of them have."""
    return vectorize_documents(documents, select_frequent_tokens(documents, 3, max_features))


def extract_ngrams(tokens: Tokens) -> list[str]:
    """Return the unigrams and bigrams of `tokens`. An action lists placeholders, so all are "#"."""
    masked_tokens = ["#" if is_placeholder(token) else token for token in tokens]
    return [*masked_tokens, *map(" ".join, pairwise(["^", *masked_tokens]))]
