"""Word a successful result from the result itself, where no logged sentence reports it."""

from typing import Any

from plainact.assist.mentions import canonicalize_scalar
from plainact.assist.problems import list_content_terms
from plainact.assist.signatures import format_identifier
from plainact.assist.tool_profiles import find_value
from plainact.assist.tool_results import Scalar, find_verdict, is_protocol_field, list_records
from plainact.lang.en import assistant_messages
from plainact.lang.en.orthography import is_plural
from plainact.lang.en.outcomes import REASON_KEY
from plainact.lang.en.privacy import BIRTH_KEY, IDENTIFIER_KEY
from plainact.lang.en.request_cues import PENDING_STATUS
from plainact.lang.en.workflow_cues import PENDING_RESULT, RESULT_PARTICIPLE
from plainact.preprocessing.redaction.rules import classify_key, convert_key_to_snake_case
from plainact.runtime.call_formatter import format_data
from plainact.runtime.calls import Call
from plainact.runtime.tools.quote_masking import mask_echoed_card_numbers
from plainact.runtime.tools.session import ToolSession

MAX_FACTS = 8
MAX_RELAYED_CHARACTERS = 600  # longer text is a document, which was not written for a customer


def format_result(call: Call, session: ToolSession, *, expects_facts: bool) -> str:
    """Return the report of `call`, the latest of `session`, or "" for a routine lookup.

    If the logs do not show which fields agents pass on, a lookup's are all reported if the
    customer `expects_facts`.
    """
    result = session.transcript.calls[-1].result
    if isinstance(result, str) and len(result) <= MAX_RELAYED_CHARACTERS:
        text = _format_text_result(call, " ".join(result.split()), session, expects_facts)
        return mask_echoed_card_numbers(text, session.transcript)
    report = assistant_messages.TOOL_REPORT.format(name=format_identifier(call.name))
    texts = [] if call.is_read_only else [report]
    if session.get_profile(call.name).has_records:
        values = session.transcript.get_values(0)
        keys = session.assistant.config.quoted_keys.get(call.name, [])
        if quoted_values := {key: values[key] for key in keys if key in values}:
            texts.append(assistant_messages.RESULT_REPORT.format(result=format_data(quoted_values)))
    elif expects_facts or not call.is_read_only:
        facts = _select_facts(call, session)
        verdict = find_verdict(result) if session.is_check(call) else None
        if verdict is not None:
            texts = [assistant_messages.VERDICTS[verdict]]
        texts = [str(value) for _, value in facts if _is_sentence(value)] or texts
        texts += (format_fact(key, value) for key, value in facts if not _is_sentence(value))
    return mask_echoed_card_numbers(" ".join(texts), session.transcript)


def format_pending_status(result: Any) -> str:
    """Return the report of the `result` of a change that is accepted and not finished, or ""."""
    status = result.get("status") if isinstance(result, dict) else None
    is_pending = isinstance(status, str) and PENDING_STATUS.fullmatch(status)
    return assistant_messages.PENDING_REPORT.format(status=status) if is_pending else ""


def format_refusal(result: Any) -> str:
    """Return the report of the failed `result` if it states a reason, and else ""."""
    record = next(iter(list_records(result)), {})
    reasons = (str(value) for key, value in record.items() if REASON_KEY.fullmatch(key.lower()))
    reason = next(reasons, "")[:MAX_RELAYED_CHARACTERS]
    return reason and assistant_messages.REFUSAL_REPORT.format(reason=reason)


def _format_text_result(call: Call, text: str, session: ToolSession, expects_facts: bool) -> str:
    profile = session.get_profile(call.name)
    if call.is_read_only and not profile.is_quoted:
        terms = {*list_content_terms(text, session.transcript.language_code)}
        shared_terms = terms.intersection(profile.template_terms)
        # The words of a placeholder may also start a real answer: "Subscription status: active".
        has_facts = profile.is_opaque and terms - shared_terms
        is_usual = 2 * len(shared_terms) > len(profile.template_terms) and not has_facts
        if is_usual or PENDING_RESULT.search(text):
            if expects_facts and profile.is_opaque:
                session.placeholder_log.add_tool(call.name)
            return ""  # agents do not pass on results of this form
    if RESULT_PARTICIPLE.search(text.lower()) and _is_sentence(text):
        return text
    return assistant_messages.TEXT_REPORT.format(result=text)


def _select_facts(call: Call, session: ToolSession) -> list[tuple[str, Scalar]]:
    """Return the fields of the result of `call` that are meant for the customer, and new to them.

    A personal or secret field is kept only if the tool's name or the customer has named it.
    """
    transcript, recorded_values = session.transcript, session.get_profile(call.name).values
    user_text = " ".join(item.text for item in transcript.events if item.role == "user")
    named_text = f"{format_identifier(call.name)} {user_text}"
    named_terms = {*list_content_terms(named_text, transcript.language_code)}

    def is_relayed(key: str, value: Scalar) -> bool:
        text, key_terms = (
            str(value).lower(),
            list_content_terms(format_identifier(key), transcript.language_code),
        )
        is_echo = text in recorded_values and find_value(user_text, [text])
        is_named = bool(key_terms) and named_terms.issuperset(key_terms)
        return not (is_echo or len(text) > MAX_RELAYED_CHARACTERS) and (
            is_named or not _is_personal_field(key, text)
        )

    fields = (field for record in transcript.records for field in record.items())
    return [field for field in fields if not is_protocol_field(*field) and is_relayed(*field)][
        :MAX_FACTS
    ]


def _is_personal_field(key: str, text: str) -> bool:
    name = convert_key_to_snake_case(key)
    return bool(
        classify_key(key) or IDENTIFIER_KEY.search(name) or BIRTH_KEY.search(name) or "@" in text
    )


def format_fact(key: str, value: Scalar) -> str:
    """Return the field `key` with `value` as a sentence."""
    name = format_identifier(key)
    value_type, canonical_value = canonicalize_scalar(value)
    if value_type == "boolean":
        flag = assistant_messages.FLAG_VALUES[canonical_value == "true"]
        return assistant_messages.FLAG_REPORT.format(name=name.capitalize(), value=flag)
    if value_type == "number" and is_plural(name):
        name = assistant_messages.COUNT_NAME.format(name=name)
    return assistant_messages.FACT_REPORT.format(name=name, value=value)


def _is_sentence(value: Scalar) -> bool:
    return isinstance(value, str) and " " in value and value.endswith((".", "!"))
