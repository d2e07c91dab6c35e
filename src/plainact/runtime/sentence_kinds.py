"""Decide which generated text may be said with no result behind it."""

from plainact.lang.en.sentence_kinds import COURTESY, EMBEDDED_CLAUSE, IMPERATIVE, QUESTION
from plainact.preprocessing.tokenizer import Tokens, split_sentences


def is_outcome_free(tokens: Tokens) -> bool:
    """Return whether every sentence of `tokens` is a single-clause request or a courtesy."""
    return all(
        is_request(sentence) or COURTESY.fullmatch(" ".join(sentence))
        for sentence in split_sentences(tokens)
    )


def is_request(sentence: Tokens) -> bool:
    """Return whether `sentence` asks for something in a single clause."""
    text = " ".join(sentence)
    match = QUESTION.fullmatch(text) or IMPERATIVE.fullmatch(text)
    return match is not None and not EMBEDDED_CLAUSE.search(text, *match.span("body"))
