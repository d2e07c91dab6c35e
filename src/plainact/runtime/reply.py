"""A reply, with its explanation."""

from dataclasses import dataclass, field
from typing import Any, Literal

from plainact.lang.en import messages
from plainact.ontology.state import State
from plainact.runtime.calls import CallKind, CallStatus

HandoffReason = Literal[
    "not understood",
    "no fitting action",
    "back end failed",
    "not confirmed",
    "not supported",
    "person requested",
    "looping",
]
Mode = Literal["live", "practice", "draft"]

FALLBACK_MESSAGES: dict[HandoffReason, str] = {
    "not understood": messages.NOT_UNDERSTOOD,
    "no fitting action": messages.NO_FITTING_ACTION,
    "back end failed": messages.BACKEND_FAILED,
    "not confirmed": messages.NOT_CONFIRMED,
    "not supported": messages.NOT_SUPPORTED,
    "person requested": messages.PERSON_REQUESTED,
    "looping": messages.LOOP_HANDOFF_MESSAGE,
}


@dataclass(frozen=True)
class Alternative:
    """An `action` that was not taken, and its `probability`."""

    action: list[str]
    probability: float


@dataclass(frozen=True)
class PendingConfirmation:
    """The call that a yes would make: its `kind`, `name` and `arguments`, and a `description`."""

    kind: CallKind
    name: str
    arguments: dict[str, Any]
    description: str


@dataclass(frozen=True)
class ToolRequest:
    """A deferred call of the tool `name` with `arguments`. Its `id` is the idempotency key."""

    id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class CallReport:
    """A call that was sent: its `kind`, `name` and `arguments`, and its `status` and `result`."""

    kind: CallKind
    name: str
    arguments: dict[str, Any]
    status: CallStatus
    result: Any


@dataclass(frozen=True)
class HandoffSummary:
    """For the person who takes over: the `topic`, `values` and `calls` so far, also as `text`."""

    topic: str | None
    values: State
    calls: list[CallReport]
    text: str


@dataclass(frozen=True, kw_only=True)
class Reply:
    """The bot's answer to one message.

    Attributes:
        text: As the customer sees it, with the notice of a draft or a practice booking.
        action: The words of the action that was taken.
        probability: The policy's probability of `action`.
        alternatives: The next likeliest actions that `Conversation.force` can take.
        state: The dialogue state after the message.
        domain: The active domain.
        match_count: The number of matching entities, or None if nothing is looked up.
        matches: The first few of them.
        entity: The entity on offer.
        booking: The back end's result for the active domain's booking.
        handoff: Why a person must take over, if one must.
        mode: Whether the back end is real ("live"), a mock ("practice") or absent ("draft").
        pending_confirmation: What a yes would do, if `text` asks for one.
        bookings: The bookings of this conversation that are not replaced or cancelled.
        calls: Every call of this conversation, in order.
        rule: The rule or repair pattern that chose the reply, or None if the planner did.
        planned_action: The planner's first choice, if `rule` overrode it.
        summary: Set with `handoff`.
        tool_call: The call that the back end deferred, for `Conversation.submit_tool_result`.
    """

    text: str
    action: list[str]
    probability: float
    alternatives: list[Alternative]
    state: State
    domain: str | None
    match_count: int | None
    matches: list[dict[str, str]]
    entity: dict[str, str] | None
    booking: dict[str, str] | None
    handoff: HandoffReason | None
    mode: Mode
    pending_confirmation: PendingConfirmation | None = None
    bookings: list[CallReport] = field(default_factory=list)
    calls: list[CallReport] = field(default_factory=list)
    rule: str | None = None
    planned_action: Alternative | None = None
    summary: HandoffSummary | None = None
    tool_call: ToolRequest | None = None
