"""One domain's part of a reply."""

from dataclasses import dataclass, field

from plainact.ontology.acts import Action
from plainact.runtime.backend import SlotValues
from plainact.runtime.calls import Call
from plainact.runtime.reply import HandoffReason
from plainact.runtime.tasks.frame import Question


@dataclass
class Step:
    """Statements, and at most one thing that the user is to respond to.

    Attributes:
        statements: Sentences from templates.
        question: What to ask.
        call: What to propose.
        handoff: The reason to hand off.
        entity: The entity that a forced step offers.
        action: The action words of the statements and the question.
        rule: The rule that chose the step, or None if the planner did.
    """

    statements: list[str] = field(default_factory=list)
    question: Question | None = None
    call: Call | None = None
    handoff: HandoffReason | None = None
    entity: SlotValues | None = None
    action: Action = ()
    rule: str | None = None

    @property
    def is_blocking(self) -> bool:
        """Whether the task cannot go on without the user's response."""
        is_required = self.question is not None and self.question.kind in ("slot", "choice")
        return bool(is_required or self.call or self.handoff)

    def add_words(self, *words: str) -> None:
        """Add `words` to `action`."""
        self.action = tuple(sorted({*self.action, *words}))
