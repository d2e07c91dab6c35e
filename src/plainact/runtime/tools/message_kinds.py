"""Recognize what a customer's message does, apart from answering a prompt."""

from itertools import takewhile

from plainact.assist.customer_facts import (
    has_identifier,
    is_negative,
    normalize_message,
)
from plainact.assist.problems import get_terms
from plainact.lang.en import workflow_cues as cues
from plainact.preprocessing.segmentation import split_sentences
from plainact.runtime.repair import is_denial, is_sign_off

MAX_COMMENT_TERMS = 2


def is_only_question(text: str) -> bool:
    """Return whether the message `text` asks how, why or the like, and reports no outcome."""
    message = normalize_message(text)
    return bool(cues.SIDE_QUESTION.search(message)) and not cues.PERSISTENCE.search(message)


def is_information_question(text: str) -> bool:
    """Return whether the message `text` asks for a fact, and not for something to be done."""
    other_text = cues.SIDE_QUESTION.sub("", normalize_message(text))  # "How can I pay?" is one
    return "?" in text and not cues.POLITE_REQUEST.search(other_text)


def is_redirection(text: str) -> bool:
    """Return whether the message `text` rejects the bot's step, and does not just lack an item."""
    message = normalize_message(text)
    is_rejection = cues.REDIRECTION.search(message) or is_negative(message)
    return bool(is_rejection) and not cues.LACKED_ITEM.search(message)


def split_second_request(text: str) -> tuple[str, str]:
    """Return the message `text` up to a sentence that brings up a second request, and the rest."""
    sentences = split_sentences(text)
    for index, sentence in enumerate(sentences[1:], 1):
        if cues.SECOND_REQUEST.match(normalize_message(sentence)) and not is_only_question(
            sentence
        ):
            return " ".join(sentences[:index]), " ".join(sentences[index:])
    return text, ""


def is_review_request(text: str) -> bool:
    """Return whether the message `text` takes up an offer of a review by a person."""
    clauses = cues.CLAUSE.findall(normalize_message(text).replace("?", "."))
    return any(cues.REVIEW_REQUEST.search(item) and not is_negative(item) for item in clauses)


def reports_solution(text: str) -> bool:
    """Return whether the last clauses of the message `text` say that a fault has gone."""
    message = normalize_message(text)
    clauses = takewhile(lambda item: not is_negative(item), reversed(cues.CLAUSE.findall(message)))
    return not cues.PERSISTENCE.search(message) and any(map(cues.SOLVED_PROBLEM.search, clauses))


def is_abandonment(text: str) -> bool:
    """Return whether the message `text` ends the chat, whatever the bot has asked."""
    message = normalize_message(text)
    is_open = (
        message.endswith("?") or cues.POLITE_REQUEST.search(message) or has_identifier(message)
    )
    return bool(cues.ABANDONMENT.search(message)) and not is_open


def names_other_product(answer_text: str, question_text: str) -> bool:
    """Return whether `answer_text` and `question_text` put different names before one noun."""
    answer_names, question_names = (
        {noun: name for name, noun in cues.NAMED_PRODUCT.findall(text)}
        for text in (answer_text, question_text)
    )
    return any(question_names.get(noun, name) != name for noun, name in answer_names.items())


def is_acknowledgment(text: str) -> bool:
    """Return whether the message `text` only comments on the last reply, as in "Oh, I see"."""
    message = normalize_message(text)
    is_open = is_negative(text) or cues.FURTHER_REQUEST.search(message)
    return (
        bool(cues.INTERJECTION.match(message))
        and len(get_terms(text)) <= MAX_COMMENT_TERMS
        and not is_open
    )


def is_final_message(text: str) -> bool:
    """Return whether the message `text` ends the chat, with no question or further request."""
    is_closing = is_sign_off(text) or (is_denial(text) and len(get_terms(text)) <= 1)
    return is_closing and not cues.FURTHER_REQUEST.search(normalize_message(text))
