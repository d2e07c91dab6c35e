"""Read the facts in a customer's message that a workflow branches on, in logs and live alike."""

from datetime import date
from decimal import Decimal

from plainact.assist.mentions import find_typed_mentions
from plainact.assist.problems import get_terms
from plainact.induction.steps.clauses import split_items
from plainact.lang.en import workflow_cues as cues
from plainact.lang.en.speech_acts import SPEECH_ACT_RULES

MAX_ELAPSED_DAYS = 999  # a longer number may identify someone


def normalize_message(text: str) -> str:
    """Return `text` in lowercase, with ASCII apostrophes."""
    return text.lower().replace("\u2019", "'").strip()


def has_identifier(redacted_text: str) -> bool:
    """Return whether `redacted_text` has a placeholder or a digit."""
    return "[" in redacted_text or any(map(str.isdigit, redacted_text))


def is_negative(text: str) -> bool:
    """Return whether `text` has a negation, or says that something is forgotten or lost."""
    message = normalize_message(text)
    return bool(cues.NEGATION.search(message) or cues.LOST_ITEM.search(message))


def is_denied(redacted_text: str) -> bool:
    """Return whether the response `redacted_text` is negative, and gives no value instead."""
    return is_negative(redacted_text) and not has_identifier(redacted_text)


def find_lost_terms(text: str) -> set[str]:
    """Return the words for what the message `text` says is forgotten or lost."""
    clauses = cues.CLAUSE_BOUNDARY.split(normalize_message(text))
    objects = (part for clause in clauses for part in cues.LOST_ITEM.split(clause)[1:])
    items = (item for text in objects for item in split_items(text, SPEECH_ACT_RULES))
    return get_terms(" ".join(item[0] for item in items))


def list_amounts(text: str) -> dict[str, Decimal]:
    """Return the number of each amount of money in `text`, by its lowercase wording."""
    return {
        amount: Decimal(mention.value)
        for amount in cues.MONEY.findall(normalize_message(text))
        for mention in find_typed_mentions(amount, date.max)
        if mention.value_type == "number"
    }


def find_elapsed_days(text: str) -> int | None:
    """Return the last duration in `text`, in days."""
    days = None
    for match in cues.DURATION.finditer(normalize_message(text)):
        mentions = find_typed_mentions(match["count"], date.max)
        counts = [float(item.value) for item in mentions if item.value_type == "number"]
        if count := cues.VAGUE_COUNTS.get(match["count"]) or next(iter(counts), None):
            days = round(count * cues.DAYS_BY_UNIT[match["unit"]]) + bool(match["excess"])
    return days and min(days, MAX_ELAPSED_DAYS)
