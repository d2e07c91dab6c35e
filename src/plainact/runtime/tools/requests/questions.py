"""Answer a customer's question about a call that has been made, from its result."""

from collections.abc import Iterable

from plainact.assist.problems import get_terms
from plainact.assist.signatures import format_identifier, has_any_word
from plainact.assist.tool_results import Record, classify_result
from plainact.lang.en import assistant_messages, messages
from plainact.lang.en import request_cues as cues
from plainact.ontology.acts import format_placeholder
from plainact.runtime.calls import CallLog
from plainact.runtime.tools.result_formatter import (
    format_fact,
    format_pending_status,
    format_refusal,
)
from plainact.runtime.tools.session import ToolSession


def report_status(question: str, log: CallLog) -> str:
    """Return the outcome of the last change in `log`, if `question` asks for it, and else ""."""
    records = [record for record in log.records if record.call.needs_confirmation]
    if not (records and cues.STATUS_QUESTION.match(question)):
        return ""
    record, name = records[-1], format_identifier(records[-1].call.name)
    if not get_terms(question) <= get_terms(f"{name} {cues.STATUS_WORDS}"):
        return ""
    if record.status == "unknown":
        return messages.OUTCOME_UNKNOWN
    if classify_result(record.result) != "success":
        return ""
    return format_pending_status(record.result) or assistant_messages.TOOL_REPORT.format(name=name)


def quote_fields(question: str, session: ToolSession) -> str:
    """Return the fields that `question` asks for of the record under discussion, or ""."""
    fields = _select_public_fields(session, session.record_index)
    return _format_facts({key: fields[key] for key in _list_asked_keys(question, fields)})


def restate_record(session: ToolSession) -> str:
    """Return all that may be said of the record under discussion in `session`, or ""."""
    calls = session.transcript.calls
    if calls and classify_result(calls[-1].result) != "success":
        return format_refusal(calls[-1].result)
    report = _format_facts(_select_public_fields(session, session.record_index))
    return report and assistant_messages.RESTATED_REPORT.format(report=report)


def describe_record(index: int, session: ToolSession, question: str = "") -> str:
    """Return the record `index` of the latest result of `session`, in words.

    It has the fields that agents usually quote, any price, and those that `question` asks for.
    """
    transcript, fields = session.transcript, _select_public_fields(session, index)
    tool_name = transcript.calls[-1].name
    keys = [
        *sorted(session.list_identifying_keys(tool_name)),
        *session.assistant.config.quoted_keys.get(tool_name, ()),
        *(key for key in fields if has_any_word(key, cues.PRICE_WORDS.split())),
        *_list_asked_keys(question, fields),
    ]
    if not (values := {key: fields[key] for key in keys if key in fields}):
        return ""
    return f"{format_position(index, session)} {_format_facts(values)}".strip()


def format_position(index: int, session: ToolSession) -> str:
    """Return which of the latest records of `session` is `index`, or "" if there is only one."""
    count = len(session.transcript.records)
    return (
        assistant_messages.OPTION_REPORT.format(number=index + 1, count=count) if count > 1 else ""
    )


def _format_facts(fields: Record) -> str:
    return " ".join(format_fact(*field) for field in fields.items())


def _select_public_fields(session: ToolSession, index: int) -> Record:
    """Return the fields of the latest record `index` that agents pass on or customers choose by.

    A field is withheld if the owner has forbidden every sentence that quotes it.
    """
    transcript, assistant = session.transcript, session.assistant
    if not (transcript.records and assistant.requests):
        return {}
    call, edits = transcript.calls[-1], session.overrides.assistant
    parameters = assistant.tools[call.name].parameters
    keys = {*assistant.requests.config.public_keys}
    keys.update(item.name for item in parameters if item.is_enum)

    def is_allowed(key: str) -> bool:
        entries = assistant.entries.values()
        reply_ids = [item.id for item in entries if format_placeholder(key) in item.text]
        return not reply_ids or any(map(edits.is_reply_allowed, reply_ids))

    return {
        key: value
        for key, value in transcript.records[index].items()
        if key in keys and key not in call.arguments and is_allowed(key)
    }


def _list_asked_keys(question: str, keys: Iterable[str]) -> list[str]:
    implied_words = (words for cue, words in cues.IMPLIED_KEY_WORDS.items() if cue.search(question))
    terms = get_terms(" ".join([question, *implied_words])) - cues.VAGUE_KEY_TERMS
    return [key for key in keys if terms & get_terms(format_identifier(key))]
