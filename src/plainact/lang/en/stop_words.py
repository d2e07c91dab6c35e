"""English stop words. Importing scikit-learn takes a second, so only training imports this."""

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

STOP_WORDS: frozenset[str] = ENGLISH_STOP_WORDS
