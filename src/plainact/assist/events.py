"""A conversation as a flat sequence of messages and tool calls."""

from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import Literal, NamedTuple

from plainact.data.corpus import Dialogue, ToolCall, Turn

UNDATED_DAY = date(2000, 1, 1)  # relative dates then match no argument, and results are repeatable

type Role = Literal["user", "agent", "tool"]


class Event(NamedTuple):
    """The `text` of a user's or an agent's message, or a tool `call` with its result.

    Unless it `is_target`, the logs mark it as not to be learned.
    """

    role: Role
    text: str = ""
    call: ToolCall | None = None
    is_target: bool = True


def iterate_events(dialogue: Dialogue) -> Iterator[Event]:
    """Yield the messages and tool calls of `dialogue`, in order."""
    for turn in dialogue.turns:
        if turn.user:
            yield Event("user", turn.user)
        yield from _iterate_agent_events(turn)
    if dialogue.trailing_user:
        yield Event("user", dialogue.trailing_user)
    yield from (Event("tool", call=call) for call in dialogue.trailing_tool_calls)


def get_dialogue_date(dialogue: Dialogue) -> date | None:
    """Return the day on which `dialogue` started, if its log has one."""
    times = (turn.time for turn in dialogue.turns if turn.time)
    try:
        return date.fromisoformat(next(times, dialogue.metadata.get("created_at", ""))[:10])
    except ValueError:
        return None


def _iterate_agent_events(turn: Turn) -> Iterator[Event]:
    length = len(turn.agent)
    call_positions = [min(call.position, length) for call in turn.tool_calls]
    boundaries = sorted({0, length, *call_positions, *turn.message_positions})
    for start, end in pairwise([*boundaries, length]):
        for call, position in zip(turn.tool_calls, call_positions, strict=True):
            if position == start:
                yield Event("tool", call=call, is_target=not turn.is_context_only)
        if text := turn.agent[start:end].strip():
            yield Event("agent", text, is_target=not turn.is_context_only)
