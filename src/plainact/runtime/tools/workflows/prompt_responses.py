"""Read how a customer responds to a workflow's prompt, and what they said unprompted."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import filterfalse

from plainact.assist.context import Observation
from plainact.assist.customer_facts import (
    find_elapsed_days,
    has_identifier,
    is_negative,
    list_amounts,
    normalize_message,
)
from plainact.assist.problems import VALUE_PATTERN, get_terms, list_content_terms
from plainact.assist.workflows import Prompt
from plainact.lang.en import LANGUAGE_CODE, repair_cues
from plainact.lang.en import workflow_cues as cues
from plainact.preprocessing.segmentation import segment_words, split_sentences
from plainact.runtime.repair import is_sign_off
from plainact.runtime.tools.message_kinds import is_only_question
from plainact.runtime.tools.quote_masking import SECRET_PLACEHOLDER

MIN_QUESTION_WORDS = 3  # a shorter question, such as "Basic?", is a tentative answer


class Response(Enum):
    """The kind of a customer's response to a prompt."""

    ANSWERED = auto()
    DENIED = auto()  # the answer is no, the customer lacks the item, or the advice did not help
    SOLVED = auto()  # the advice helped
    INCONCLUSIVE = auto()  # it does not say whether the advice helped
    DELAYED = auto()  # the customer needs a moment
    UNRELATED = auto()


def classify_response(text: str, redacted_text: str, prompt: Prompt) -> Response:
    """Return the kind of the response `text` to the request `prompt`.

    `redacted_text` shows its values.
    """
    message = normalize_message(text)
    has_value = has_identifier(redacted_text) and not is_negative(text)
    if has_value or VALUE_PATTERN.search(redacted_text):  # which is not just a name or a price
        return Response.ANSWERED
    if prompt.expects_time and (has_identifier(redacted_text) or find_elapsed_days(text)):
        return Response.ANSWERED
    if cues.LACKED_ITEM.search(cues.CLAUSE_BOUNDARY.split(message)[0]) and prompt.has_items:
        return Response.ANSWERED if SECRET_PLACEHOLDER in redacted_text else Response.DENIED
    if prompt.is_polar and "?" not in text:
        return Response.DENIED if is_negative(text) else Response.ANSWERED
    if is_negative(text) and (prompt.expects_value or not strip_comments(text)):
        return Response.DENIED
    if cues.DELAY.search(message):
        return Response.DELAYED
    first_clause = cues.CLAUSE_BOUNDARY.split(message)[0]
    is_question = "?" in first_clause and len(segment_words(first_clause)) >= MIN_QUESTION_WORDS
    is_bare_yes = repair_cues.CONFIRMATION_WORDS.issuperset(segment_words(message))
    is_unrelated = prompt.expects_value or is_bare_yes or is_question
    return Response.UNRELATED if is_unrelated else Response.ANSWERED


def classify_advice_response(text: str, advice_text: str) -> Response:
    """Return what the response `text` says of the outcome of `advice_text`.

    A statement that adds to the advice, and reports no success, describes the symptom.
    """
    message = repair_cues.POLITE_CONDITION.sub("", normalize_message(text))
    if is_only_question(text):
        return Response.UNRELATED
    clauses = cues.CLAUSE_BOUNDARY.split(message)
    failures = [item for item in clauses if is_negative(item) or cues.PERSISTENCE.search(item)]
    if not failures and cues.DELAY.search(message):
        return Response.DELAYED
    if any(cues.SOLVED_PROBLEM.search(item) for item in clauses if item not in failures):
        return Response.INCONCLUSIVE if failures else Response.SOLVED
    is_unclear = is_sign_off(text) or cues.CHANGED_STATE.search(message)
    has_symptom = get_terms(text) - get_terms(advice_text) and not is_unclear
    return Response.DENIED if failures or has_symptom else Response.INCONCLUSIVE


def classify_amount_response(text: str, general_response: Response) -> Response:
    """Correct the `general_response` of `text`: only one amount or a bare number is an answer."""
    is_amount = find_amount(text) or cues.BARE_NUMBER.fullmatch(cues.ANSWER_FILLER.sub("", text))
    if is_amount and general_response is not Response.DENIED:
        return Response.ANSWERED
    if general_response is Response.ANSWERED:
        return Response.DENIED if is_negative(text) else Response.UNRELATED
    return general_response


def has_condition(text: str) -> bool:
    """Return whether the response `text` is conditional, as in "Blue, if it is in stock"."""
    message = repair_cues.POLITE_CONDITION.sub("", normalize_message(text))
    return bool(cues.CONDITION.search(message))


def find_amount(text: str) -> str | None:
    """Return the only amount of money in `text`, or the one that is the sum of the others."""
    numbers = list_amounts(text)
    totals = (amount for amount in numbers if 2 * numbers[amount] == sum(numbers.values()))
    return next(iter(numbers) if len(numbers) == 1 else totals, None)


def strip_comments(text: str) -> str:
    """Return the response `text` without the questions and negative remarks around its value.

    "The old one? 4 Oak Lane. Don't you have that?" gives "4 Oak Lane".
    """
    sentences = split_sentences(text)
    statements = [item for item in sentences if not item.endswith("?")] or sentences
    parts = (cues.CONTRAST.split(item)[0] for item in statements)
    return " ".join(filterfalse(is_negative, parts))


def find_offered_terms(observations: Sequence[Observation]) -> set[str]:
    """Return the words of the user's last message among `observations`, outside its negations."""
    text = next(item.text for item in reversed(observations) if item.role == "user")
    return get_terms(" ".join(filterfalse(is_negative, cues.CLAUSE.findall(text))))


def find_volunteered_items(observations: Iterable[Observation]) -> set[str]:
    """Return the items for which the user's messages among `observations` give a value."""
    items = set[str]()
    for text in (normalize_message(item.text) for item in observations if item.role == "user"):
        items.update(cues.SELF_NAMING_VALUE.findall(text))
        for label in cues.LABELED_VALUE.findall(text):
            items.update(list_content_terms(label, LANGUAGE_CODE))
        if cues.SELF_INTRODUCTION.search(text):
            items.add(cues.NAME_ITEM)
    return items
