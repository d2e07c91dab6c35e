"""The customer's open requests for tools, and how a message adds to, corrects or drops them."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

from plainact.assist.argument_candidates import encode_argument
from plainact.assist.signatures import has_any_word, list_name_stems, split_identifier
from plainact.assist.tool_results import classify_result
from plainact.data.corpus import ToolCall
from plainact.lang.en import request_cues as cues
from plainact.lang.en import task_cues
from plainact.runtime.repair import is_affirmative, is_denial
from plainact.runtime.tools.call_builder import ArgumentRequest, CallBuilder, CallInputs
from plainact.runtime.tools.message_kinds import is_abandonment
from plainact.runtime.tools.requests.parser import ParsedMessage, Segment, is_worded_as_request
from plainact.runtime.tools.session import ToolSession


@dataclass
class Request:
    """The user has asked for `tool_name`, with the request model's `probability`, and `inputs`.

    It `is_done` once that tool's call has succeeded. `skipped_names` are the parameters that the
    user was asked for and did not give.
    """

    tool_name: str
    probability: float = 0
    inputs: CallInputs = field(default_factory=CallInputs)
    is_done: bool = False
    skipped_names: set[str] = field(default_factory=set)


def has_same_values(call: ToolCall, values: Mapping[str, Any]) -> bool:
    """Return whether no argument of `call` has another value in `values`."""
    return all(values.get(key, value) == value for key, value in call.arguments.items())


def _is_explicit_request(segment: Segment) -> bool:
    """Return whether `segment` is worded as a request or a question, or names its tool's object."""
    tool_object = " ".join(split_identifier(segment.tool_name or "")[1:])
    is_named = list_name_stems(tool_object) & list_name_stems(segment.text)
    return bool(is_named or is_worded_as_request(segment.text) or "?" in segment.text)


class RequestQueue:
    """The requests of `session`, whose arguments are read by `calls`.

    Attributes:
        requests: The open ones. The first is the current one.
        last_request: The latest that was done, refused or dropped. A message can take it up again.
    """

    def __init__(self, session: ToolSession, calls: CallBuilder) -> None:
        self._session, self._calls = session, calls
        self.requests: list[Request] = []
        self.last_request: Request | None = None

    def finish_request(self) -> None:
        """End the current request, if there is one."""
        if self.requests:
            self.last_request = self.requests.pop(0)

    def list_tools(self, tool_name: str) -> list[str]:
        """Return `tool_name`, after the tools that the logs or the owner put before it."""
        assistant, edits = self._session.assistant, self._session.overrides.assistant
        assert assistant.requests
        logged_names = assistant.requests.config.preceding_tools.get(tool_name, ())
        names = dict.fromkeys([*logged_names, *sorted(edits.list_prerequisites(tool_name))])
        return [
            *(name for name in names if name in assistant.tools and name != tool_name),
            tool_name,
        ]

    def find_search(self, request: Request) -> str | None:
        """Return the lookup that should find an argument of `request`, if any.

        The user is asked for that argument first, unless the lookup has all of its own. What an
        earlier lookup found with other values, as for another city, is not used.
        """
        session, values = self._session, request.inputs.values
        missing_parameters = self._calls.build_call(request.tool_name, request.inputs)[1]
        calls = {
            call.name: call
            for call in session.transcript.calls
            if classify_result(call.result) == "success"
        }
        for search in self._list_searches(request.tool_name):
            keys = session.list_identifying_keys(search, request.tool_name) - values.keys()
            if search not in calls:
                keys &= {item.name for item in missing_parameters}
            elif has_same_values(calls[search], values):
                continue
            if keys & request.skipped_names or (
                keys and not self._calls.build_call(search, request.inputs)[1]
            ):
                return search
        return None

    def _list_searches(self, tool_name: str) -> list[str]:
        """Return the lookups that can find an argument of `tool_name`."""
        session = self._session
        return [
            name
            for name in session.assistant.tools
            if session.list_identifying_keys(name, tool_name) and session.is_tool_allowed(name)
        ]

    def build_request(self, segment: Segment) -> Request:
        """Return the request of `segment`, which has a tool, with its values. It is not queued."""
        assert segment.tool_name
        request = Request(segment.tool_name, segment.probability)
        request.inputs.values = self._read_values(segment, request)
        return request

    def apply_record(self, request: Request, index: int) -> None:
        """Give `request` the values that set the latest record `index` apart from the others."""
        records = self._session.transcript.records
        request.inputs.values |= {
            item.name: encode_argument(item, records[index][item.name])
            for item in self._session.assistant.tools[request.tool_name].parameters
            if item.name in records[index]
            if any(record.get(item.name) != records[index][item.name] for record in records)
        }

    def apply_withdrawal(self, message: ParsedMessage, *, is_read_back: bool) -> bool:
        """Drop the current request if `message` withdraws it, and return whether it does.

        If that request `is_read_back`, so does a no that corrects nothing.
        """
        if not self.requests:
            return False
        request, text = self.requests[0], message.text
        other_tools = message.tool_names - {request.tool_name}
        if cues.CANCELLATION.search(text) and not message.questions:
            is_withdrawn = not has_any_word(request.tool_name, cues.CANCELLING_VERBS)
        else:
            # After a read-back, "That's it" may agree.
            is_farewell = (
                is_abandonment(text) if is_read_back else task_cues.FAREWELL.search(text.lower())
            )
            is_rejected = (
                (other_tools and (cues.REPLACEMENT.search(text) or is_denial(text)))
                or not message.withdrawn_tools.isdisjoint([None, request.tool_name])
                or is_farewell
                or (is_read_back and is_denial(text))
            )
            # "No, from my savings" corrects a transfer, though it resembles a balance request.
            is_withdrawn = bool(is_rejected) and not any(
                self._read_values(segment, request)
                for segment in message.segments
                if segment.tool_name not in other_tools or not _is_explicit_request(segment)
            )
        if is_withdrawn:
            self.finish_request()
            message.segments = [  # "Cancel it" starts no request to cancel something else
                segment
                for segment in message.segments
                if segment.tool_name in other_tools and not cues.CANCELLATION.search(segment.text)
            ]
        return is_withdrawn

    def is_change_unsupported(self, message: ParsedMessage) -> bool:
        """Return whether `message` alters or undoes the last change, which no tool can do.

        Calling its tool again would make a second booking or payment.
        """
        request, text = self.last_request, message.text
        if self.requests or not request or not self._is_finished_change(request):
            return False
        if cues.CANCELLATION.search(text) or task_cues.RETRACTION.search(text.lower()):
            # "Cancel that payment" is no request for a tool that cancels something else.
            is_named = list_name_stems(request.tool_name) & list_name_stems(text)
            result_keys = self._session.transcript.get_values(0).keys()
            is_served = any(
                not is_named or name == request.tool_name or parameter.name in result_keys
                for name in message.tool_names
                for parameter in self._session.assistant.tools[name].parameters
            )
            return not (is_served or message.questions)
        is_change = cues.PRONOUN_CHANGE.search(text) or (
            cues.CORRECTION.search(text) and message.tool_names <= {request.tool_name}
        )
        if is_change and has_any_word(request.tool_name, cues.CANCELLING_VERBS):
            # "Monday instead" after a cancellation asks for a new booking.
            return bool(self._calls.read_arguments(text, [request.tool_name]))
        return bool(is_change) and not has_any_word(request.tool_name, cues.CHANGING_VERBS)

    def apply_segments(self, message: ParsedMessage, question: ArgumentRequest | None) -> bool:
        """Add the requests and the values of `message`, and return whether any is valid.

        They may answer `question`. A new request goes first, unless the message also continues the
        current one. A request that no tool serves is added to `message.unknown_requests`.
        """
        event_index = len(self._session.transcript.events) - 1
        for open_request in self.requests:
            open_request.inputs.texts[event_index] = ""
        new_requests, has_values, background = list[Request](), False, ""
        for segment in message.segments:
            request = self.requests[0] if self.requests and not has_values else None
            values = self._read_values(segment, request, question) if request else {}
            is_answer = not cues.FACT_QUESTION.match(segment.text) and (
                (question and question.parameter.name in values)
                or (values and not is_worded_as_request(segment.text))
            )
            if request and (is_answer or segment.tool_name in (None, request.tool_name)):
                has_values = any(value is not None for value in values.values())
            elif request := self._open_request(segment):
                new_requests.append(request)
                segment = replace(segment, text=background + segment.text)
                values = self._read_values(segment, request)
            if not (segment.tool_name or values) and is_worded_as_request(segment.text):
                message.unknown_requests.append(segment.text)
            elif request:
                request.inputs.values |= values
                # An answer, such as "savings", is no value of a similar parameter too.
                is_consumed = question and question.parameter.name in values
                request.inputs.texts[event_index] = "" if is_consumed else segment.text
            background = "" if request else segment.text  # "I am in Reno and need a hotel"
        for request in self.requests[:1]:
            if question and question.parameter.name not in request.inputs.values:
                request.skipped_names.add(question.parameter.name)
        self.requests = [  # "Get me tickets for that show" needs no search for shows any more
            request
            for request in self.requests
            if not any(
                self._session.list_identifying_keys(request.tool_name, item.tool_name)
                for item in new_requests
            )
        ]
        index = len(self.requests) if has_values or is_affirmative(message.text) else 0
        self.requests[index:index] = new_requests
        return has_values or bool(new_requests)

    def _is_finished_change(self, request: Request) -> bool:
        return request.is_done and not self._session.is_lookup(request.tool_name)

    def _read_values(
        self, segment: Segment, request: Request, question: ArgumentRequest | None = None
    ) -> dict[str, Any]:
        tool_names = [*self.list_tools(request.tool_name), *self._list_searches(request.tool_name)]
        return self._calls.read_arguments(segment.text, tool_names, question, request.inputs.texts)

    def _open_request(self, segment: Segment) -> Request | None:
        """Return the request of `segment`, which may take up the last one with other values."""
        last_request = self.last_request
        if not self.requests and (tool_name := self._find_implied_follow_up(segment)):
            return Request(tool_name, segment.probability)
        if last_request and segment.tool_name in (None, last_request.tool_name):
            request = self._reopen_request(last_request, segment)
        else:
            request = Request(segment.tool_name, segment.probability) if segment.tool_name else None
        if request:
            request.inputs.values |= dict.fromkeys(self._list_other_items(segment.text, request))
        return request

    def _find_implied_follow_up(self, segment: Segment) -> str | None:
        """Return the change that follows the latest lookup, if `segment` has a detail of it.

        After a list of buses, "three seats" asks for tickets, and "on Friday" for another list.
        """
        session = self._session
        if not (tool_name := session.find_follow_up_tool()):
            return None
        lookup = session.assistant.tools[session.transcript.calls[-1].name]
        if segment.tool_name not in (None, lookup.name):
            return None
        filters = {
            item.name
            for item in lookup.parameters
            if item.is_required or item.value_type != "number"
        }
        details = {
            item.name
            for item in session.assistant.tools[tool_name].parameters
            if item.value_type != "text"
        }
        names = self._calls.read_arguments(segment.text, [lookup.name, tool_name]).keys()
        return tool_name if names & details and not names & filters else None

    def _reopen_request(self, last_request: Request, segment: Segment) -> Request | None:
        """Return a request like `last_request`, if `segment` asks for one or has new values."""
        text, tool_name = segment.text, last_request.tool_name
        is_change = self._is_finished_change(last_request)
        is_repeated = cues.REPETITION.search(text) or cues.CORRECTION.search(text)
        is_elliptical = cues.ADDITION.match(text) or not (is_change or is_worded_as_request(text))
        accepts_values = not last_request.is_done or is_repeated or is_elliptical
        tool_names = [tool_name, *([] if last_request.is_done else self._list_searches(tool_name))]
        is_continued = accepts_values and self._calls.read_arguments(text, tool_names)
        is_resumed = not last_request.is_done and cues.RESUMPTION.search(text)
        if not (segment.tool_name or is_continued or is_resumed):
            return None
        request = Request(tool_name, segment.probability, deepcopy(last_request.inputs))
        if is_change and not is_repeated:  # a second payment is for the same account only
            parameters = self._session.assistant.tools[tool_name].parameters
            request.inputs.values |= {
                item.name: None for item in parameters if not item.text_format
            }
        return request

    def _list_other_items(self, text: str, request: Request) -> list[str]:
        """Return the identifiers of `request` for which `text` says "another order" or the like."""
        stems = list_name_stems(" ".join(cues.FURTHER_ITEM.findall(text)))
        *preceding_tools, tool = (
            self._session.assistant.tools[name] for name in self.list_tools(request.tool_name)
        )
        shared_names = {item.name for other in preceding_tools for item in other.parameters}
        return [
            item.name
            for item in tool.parameters
            if item.text_format
            if stems & list_name_stems(item.name)
            or (cues.PRONOUN in stems and item.name not in shared_names)
        ]
