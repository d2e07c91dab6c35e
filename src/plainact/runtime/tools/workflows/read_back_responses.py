"""Read a response to the read-back of a call without arguments that does not confirm it."""

from plainact.assist.customer_facts import is_negative, normalize_message
from plainact.assist.problems import get_terms
from plainact.lang.en import workflow_cues as cues
from plainact.lang.en.repair_cues import REJECTION_WORD
from plainact.runtime.repair import is_affirmative, is_denial
from plainact.runtime.tools.quote_masking import names_secret
from plainact.runtime.tools.workflows.call_values import CallValues
from plainact.runtime.tools.workflows.prompt_responses import find_amount


def is_refusal(text: str) -> bool:
    """Return whether the response `text` says no, and does not just hesitate or ask."""
    message = normalize_message(text)
    is_rejection = (
        is_negative(text) or REJECTION_WORD.search(message) or cues.REDIRECTION.search(message)
    )
    return is_denial(text) or bool(
        is_rejection and "?" not in text and not cues.ACCEPTANCE.search(message)
    )


def is_counter_request(text: str) -> bool:
    """Return whether the response `text` asks for something, and does not accept the call."""
    message = normalize_message(text)
    return bool(cues.POLITE_REQUEST.search(message)) and not cues.ACCEPTANCE.search(message)


def find_correction(text: str, values: CallValues, redacted_text: str) -> str:
    """Return the part of the response `text` that replaces the selected one of `values`, or "".

    `redacted_text` shows whether it has a name or an identifier.
    """
    correction = text if names_secret(text) else _strip_rejections(text)  # masking needs labels
    if variant := values.find_variant(correction):
        return variant
    old_value, new_value = values.select_value(), values.extract_value(correction)
    if "?" in text or cues.REFUSAL.search(normalize_message(correction)) or not new_value:
        return ""
    if values.is_amount:
        is_new = bool(find_amount(correction) or cues.BARE_NUMBER.fullmatch(new_value))
    else:
        # With a yes, a detail may only restate the problem. It replaces no wording of the agents'.
        is_replaceable = not (is_affirmative(text) and old_value) or values.find_answered_value()
        rejected_terms = get_terms(text) - get_terms(correction)
        is_new = bool(
            values.names_logged_value(correction)
            or ("[" in redacted_text and is_replaceable and (old_value or values.has_value()))
            or rejected_terms & get_terms(old_value)
        )
    return correction if is_new and new_value != old_value else ""


def _strip_rejections(text: str) -> str:
    """Return the correction `text` without the clauses that only reject the old value.

    "No, not the jacket. The blue shirt" gives "The blue shirt".
    """
    clauses = cues.CLAUSE.findall(text)
    kept_clauses = [
        item for item in clauses if not cues.REJECTION_CLAUSE.match(normalize_message(item))
    ]
    return "".join(kept_clauses).strip(" ,;")
