"""The progress on one problem of the customer's."""

from dataclasses import dataclass, field
from typing import NamedTuple

from plainact.assist.paths import Evidence
from plainact.assist.workflows import Prompt


class Exchange(NamedTuple):
    """A `prompt` for the tool or advice `step`, as worded in `text`, and any `response`.

    `step` is None for a question that precedes the end of the workflow.
    """

    prompt: Prompt
    step: str | None
    text: str
    response: str = ""


@dataclass
class WorkflowTask:
    """The progress on one problem.

    Attributes:
        evidence: What weights the logged paths.
        description: The messages that opened the problem, not redacted.
        taken_steps: The tools that succeeded, and the advice and notices that were given.
        known_items: By item, the tool for which it was requested.
        substituted_tools: Those for which another item was requested in place of a missing one.
        retried_tools: The lookups that failed, and whose items were requested again.
        reports: By tool, in order, the facts or the outcome that the customer was told.
        answers: The requests that were answered with a value, in order.
        open_exchange: The prompt of the last reply.
        requested_change: The tool that the customer asked for after the task was closed, if any.
        retry_count: How often the customer has been asked again since the last answer.
        is_started: Whether a prompt or a call has been made.
        is_advised: Whether a piece of advice has been given.
        is_outcome_requested: Whether the last reply asked if the advice solved the problem.
        is_resolved: Whether a resolving tool has succeeded since the last advice.
        is_reported: Whether the latest call's facts were passed on.
        is_unfinished: Whether the customer needs more than the steps so far.
        is_finished: Whether the bot has closed it or handed it off.
        is_answered: Whether it was a general question, which the inventory answered.
        is_follow_up_question: Whether it is a question from a customer who has been served.
        is_review_offered: Whether it was closed with a refusal that a person may review.
        is_restated: Whether its last report has been repeated in answer to a question.
        has_time_answer: Whether a question about a date or a duration was answered.
    """

    evidence: Evidence = field(default_factory=Evidence)
    description: str = ""
    taken_steps: set[str] = field(default_factory=set)
    known_items: dict[str, str | None] = field(default_factory=dict)
    substituted_tools: set[str] = field(default_factory=set)
    retried_tools: set[str] = field(default_factory=set)
    reports: dict[str, str] = field(default_factory=dict)
    answers: list[Exchange] = field(default_factory=list)
    open_exchange: Exchange | None = None
    requested_change: str | None = None
    retry_count: int = 0
    is_started: bool = False
    is_advised: bool = False
    is_outcome_requested: bool = False
    is_resolved: bool = False
    is_reported: bool = False
    is_unfinished: bool = False
    is_finished: bool = False
    is_answered: bool = False
    is_follow_up_question: bool = False
    is_review_offered: bool = False
    is_restated: bool = False
    has_time_answer: bool = False

    @property
    def is_optional(self) -> bool:
        """Whether a further change would be an offer, which the customer has not asked for."""
        return (
            self.is_resolved or self.is_advised or (self.is_reported and not self.evidence.verdicts)
        )

    @property
    def is_contradicted(self) -> bool:
        """Whether a check has contradicted the customer, and no change was made regardless."""
        return not (all(self.evidence.verdicts.values()) or self.is_resolved)

    def discard_task(self) -> None:
        """Finish it, so that no later message resumes it."""
        self.is_finished, self.is_started, self.open_exchange = True, False, None

    def list_answers(self, step: str | None) -> list[Exchange]:
        """Return the `answers` that were given for `step`."""
        return [item for item in self.answers if item.step == step]
