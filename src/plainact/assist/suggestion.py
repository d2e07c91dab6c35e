"""What `Model.suggest` returns."""

from dataclasses import dataclass, field
from typing import Any, Literal

SuggestionKind = Literal["reply", "tool_call"]


@dataclass(frozen=True)
class SuggestedCall:
    """A call of the tool `name` with `arguments`. The conversation lacks `missing_arguments`."""

    name: str
    arguments: dict[str, Any]
    missing_arguments: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Suggestion:
    """One possible next step of the agent's.

    Attributes:
        text: The reply, or None for a tool call.
        tool_call: The call, or None for a reply.
        action: The action words of the reply, or the tool's name.
        probability: The model's estimate that the agent does this next.
        reply_ids: The inventory ids of the reply's sentences.
    """

    text: str | None = None
    tool_call: SuggestedCall | None = None
    action: list[str]
    probability: float
    reply_ids: list[str] = field(default_factory=list)
