"""Tool calls and results as logs record them, and the pairing of each result with its call."""

from collections import Counter, deque
from typing import Any

import msgspec
from msgspec import Struct

from plainact.data.corpus import ToolCall
from plainact.data.json_flattening import flatten_json
from plainact.data.turn_assembly import LoggedMessage
from plainact.errors import PlainactError

UNNAMED_TOOL = "tool"


class ToolEvent(Struct, gc=False):
    """A logged call, result, or both.

    Attributes:
        name: The tool's name, which a result may lack.
        arguments: An object or its JSON text.
        result: Decoded JSON or text.
        call_id: The id that a call and its result share, if any.
        is_result: Whether it answers an earlier call.
    """

    name: str = ""
    arguments: Any = None
    result: Any = None
    call_id: str = ""
    is_result: bool = False


class ToolLinker:
    """Converts the tool events of one conversation to messages, counting in `skip_counts`."""

    def __init__(self, skip_counts: Counter[str]) -> None:
        self._skip_counts = skip_counts
        self._calls_by_id: dict[str, ToolCall] = {}
        self._unanswered_calls: deque[ToolCall] = deque()

    def end_call_group(self) -> None:
        """Record that somebody spoke, so that no later result without an id answers a call."""
        self._unanswered_calls.clear()

    def convert_event(self, event: ToolEvent, location: str) -> LoggedMessage | None:
        """Return the message of `event`, if it needs its own. Errors name `location`."""
        result = _decode_payload(event.result, location)
        arguments = _convert_arguments(_decode_payload(event.arguments, location))
        # Flattening enforces the depth limit, here where the location is known.
        values = tuple(flatten_json([arguments, result], "result", location, depth=-1))
        if event.is_result and (call := self._find_call(event)):
            call.result = result
            return None
        if event.is_result and not event.name:
            return LoggedMessage("agent", "", {}, values)
        call = ToolCall(event.name or UNNAMED_TOOL, arguments or {}, result)
        if result is None:
            self._calls_by_id[event.call_id] = call
            self._unanswered_calls.append(call)
        if arguments is None:
            self._skip_counts["tool calls with invalid JSON arguments left out"] += 1
            return None
        return LoggedMessage("agent", "", tool_calls=[call])

    def _find_call(self, event: ToolEvent) -> ToolCall | None:
        if event.call_id and event.call_id in self._calls_by_id:
            return self._calls_by_id.pop(event.call_id)
        while self._unanswered_calls:
            call = self._unanswered_calls.popleft()
            if call.result is None and event.name in ("", call.name):
                return call
        return None


def _decode_payload(payload: object, location: str) -> Any:
    """Return `payload`, decoded if it is JSON text. A tool may return plain text."""
    if not isinstance(payload, str):
        return payload
    try:
        return msgspec.json.decode(payload)
    except msgspec.DecodeError, UnicodeError:
        return payload
    except RecursionError:
        raise PlainactError(f"{location}: has tool data that is nested too deeply.") from None


def _convert_arguments(arguments: object) -> dict[str, Any] | None:
    """Return the decoded `arguments` as one object, or None if they are not objects."""
    if isinstance(arguments, dict):
        return arguments
    if isinstance(arguments, list) and all(isinstance(group, dict) for group in arguments):
        return {key: value for group in arguments for key, value in group.items()}
    return {} if arguments in (None, "") else None
