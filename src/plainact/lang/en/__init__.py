"""English patterns, word lists and fixed messages."""

LANGUAGE_CODE = "en"
