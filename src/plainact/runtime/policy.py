"""The interface between the dialogue manager and whatever decides the next step.

A policy cannot change anything in the back end. It proposes a `Call`, which the manager reads back,
has confirmed and sends.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

from plainact.errors import PlainactError
from plainact.ontology.state import State
from plainact.runtime.backend import SlotValues
from plainact.runtime.calls import Call, CallLog, CallRecord
from plainact.runtime.gateway import BackendGateway
from plainact.runtime.reply import Alternative, HandoffReason


@dataclass(frozen=True, kw_only=True)
class Decision:
    """A policy's next step: `text`, followed by at most one of `call` and `handoff`.

    Attributes:
        text: What to say. It may state an outcome only from a `CallRecord` or a lookup.
        call: The call to propose. A read-only one is sent at once.
        handoff: The reason to hand off.
        action: See `Reply`, as for the attributes below.
    """

    text: str = ""
    call: Call | None = None
    handoff: HandoffReason | None = None
    action: Sequence[str] = ()
    probability: float = 0
    alternatives: Sequence[Alternative] = ()
    rule: str | None = None
    planned_action: Alternative | None = None

    def prepend_texts(self, *texts: str) -> Self:
        """Return a copy whose text starts with the non-empty `texts`."""
        return replace(self, text=" ".join(filter(None, [*texts, self.text])))


@dataclass(frozen=True, kw_only=True)
class PolicyState:
    """What a reply shows of a policy: its `values`, active `domain`, `matches` and `entity`."""

    values: State = field(default_factory=dict)
    domain: str | None = None
    matches: Sequence[SlotValues] | None = None
    entity: SlotValues | None = None


@dataclass
class DialogueContext:
    """What the manager shares with a policy.

    Attributes:
        gateway: For its `mode`, `supports_call` and `find_entities`.
        fixed_date: The date that relative days count from, or None for the system's.
        log: The calls so far. Only the manager writes it.
    """

    gateway: BackendGateway
    fixed_date: date | None = None
    log: CallLog = field(default_factory=CallLog)

    @property
    def today(self) -> date:
        """The date that relative days count from."""
        return self.fixed_date or date.today()


class Policy(ABC):
    """One conversation's policy. It is deep-copied, so it holds networks in a `SharedResource`."""

    @abstractmethod
    def handle_message(self, text: str, context: DialogueContext) -> Decision:
        """Return the step after the message `text`, which is no confirmation or repair."""

    @abstractmethod
    def handle_result(self, record: CallRecord, context: DialogueContext) -> Decision:
        """Return the step that reports `record`, whose status is "done" or "refused"."""

    @abstractmethod
    def get_state(self) -> PolicyState:
        """Return the current state."""

    def handle_confirmation(self, text: str, call: Call, context: DialogueContext) -> bool:
        """Return whether `text`, a yes with further words, leaves `call` unchanged.

        If so, `call` is sent, and `handle_result` must also answer those words.
        """
        return False

    def handle_rejection(self, call: Call, context: DialogueContext) -> None:  # noqa: B027
        """Note that the user said no to `call`, or that the back end does not support it."""

    def record_turn(self, user_text: str, agent_text: str) -> None:  # noqa: B027
        """Note the end of a turn, whoever answered it. `user_text` is empty after `force`."""

    def replay_turn(self, user_text: str, agent_text: str, context: DialogueContext) -> None:
        """Take context from an unverified earlier turn of `user_text` and `agent_text`."""
        self.record_turn(user_text, agent_text)

    def force_action(self, words: Sequence[str], context: DialogueContext) -> Decision:
        """Return a step with the action `words` that replaces the last, or raise PlainactError."""
        raise PlainactError("This model's replies cannot be changed.")
