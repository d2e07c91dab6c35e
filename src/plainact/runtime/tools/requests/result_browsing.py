"""Let a customer browse the records that a search found, and choose one."""

from typing import NamedTuple

from plainact.assist.argument_candidates import canonicalize_argument
from plainact.assist.mentions import canonicalize_scalar
from plainact.assist.record_choice import find_chosen_record_index
from plainact.lang.en import assistant_messages
from plainact.lang.en import request_cues as cues
from plainact.lang.en.task_cues import ALTERNATIVE_REQUEST
from plainact.runtime.tools.call_builder import CallBuilder
from plainact.runtime.tools.requests.parser import ParsedMessage
from plainact.runtime.tools.requests.questions import describe_record
from plainact.runtime.tools.session import ToolSession

MAX_LISTED_RECORDS = 5


class Choice(NamedTuple):
    """The latest result's `record_index`, or None for a list, and the `text` that presents it."""

    record_index: int | None
    text: str


def read_choice(message: ParsedMessage, session: ToolSession, calls: CallBuilder) -> Choice | None:
    """Return the record of the latest search of `session` that `message` picks out, if any.

    If `message` does more than ask about it, its segments then ask for the tool that takes it.
    `calls` reads the values that would make it a new search.
    """
    transcript, text, follow_up = session.transcript, message.text, session.find_follow_up_tool()
    if not (transcript.records and session.list_identifying_keys(transcript.calls[-1].name)):
        return None
    if None in message.withdrawn_tools or cues.CANCELLATION.search(text):
        return None
    call = transcript.calls[-1]
    fields = (canonicalize_scalar(value) for item in transcript.records for value in item.values())
    names = {value for value_type, value in fields if value_type == "text"}
    values = {
        key: value
        for key, value in calls.read_arguments(text, [call.name]).items()
        if canonicalize_argument(value) not in names
    }
    is_new_search = any(call.arguments.get(key, value) != value for key, value in values.items())
    if is_new_search or message.tool_names - {call.name, follow_up}:
        return None
    index = find_chosen_record_index(
        transcript.records, text, session.record_index, transcript.today
    )
    if index is None:
        choice = None if values.keys() - call.arguments.keys() else _browse_records(text, session)
    else:
        choice = Choice(index, describe_record(index, session, text))
    if choice is None:
        return None
    is_inquiry = index is None or cues.FACT_QUESTION.match(text) or cues.INQUIRY.search(text)
    for segment in message.segments:
        if index is None or segment.tool_name != follow_up:
            segment.tool_name = None if is_inquiry else follow_up
    if is_inquiry:  # "Show me another" is worded as a request, and has been served
        message.segments = [item for item in message.segments if item.tool_name]
    return choice


def _browse_records(text: str, session: ToolSession) -> Choice | None:
    """Return the next record of `session` or a list of them, if `text` asks for that."""
    transcript = session.transcript
    indices = range(len(transcript.records))
    if cues.ALL_OPTIONS.search(text):
        texts = (describe_record(index, session) for index in indices[:MAX_LISTED_RECORDS])
        return Choice(None, " ".join(texts))
    if not (cues.OTHER_OPTION.search(text) or ALTERNATIVE_REQUEST.search(text.lower())):
        return None
    for index in indices[1:]:
        if index not in transcript.mentioned_indices:
            return Choice(index, describe_record(index, session, text))
    return Choice(session.record_index, assistant_messages.NO_FURTHER_OPTION)
