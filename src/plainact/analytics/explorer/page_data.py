"""The explorer page's input. The page filters and counts it, so filters work offline.

Steps, topics and conversations are referred to by their indices in `PageData`.
"""

from typing import Literal

from msgspec import Struct

from plainact.evaluation.error_attribution import ErrorStage
from plainact.pipeline.usage import UsageChange

StepKind = Literal["statement", "request", "inform", "tool"]
Event = int | list[int]  # a tool call, or the unordered steps of a reply


class PageStruct(Struct, rename="camel", gc=False):
    """A JSON object with JavaScript's spelling of keys."""


class Step(PageStruct):
    """An action word or a tool, displayed as `name`. Its `ids` are its learned names.

    Edits do not change them, so a link outlives a rename or a merge.
    """

    name: str
    ids: list[str]
    kind: StepKind
    is_forbidden: bool


class Variant(PageStruct):
    """A sequence of usual `steps`, and the `conversations` that take it."""

    steps: list[int]
    conversations: list[int]


class Workflow(PageStruct):
    """The `usual_steps` of some conversations in order, and their `variants`."""

    usual_steps: list[int]
    variants: list[Variant]


class Topic(PageStruct):
    """A topic with its `workflow`, or a subtopic of `parent`. `ids` are as in Step."""

    name: str
    ids: list[str]
    parent: int | None
    workflow: Workflow


class Conversation(PageStruct, omit_defaults=True):
    """One logged conversation.

    Attributes:
        id: Redacted.
        topics: Its topic and subtopic, or its domains.
        turns: The events of each agent turn, in order.
        turn_topics: The domain of each turn, if it has several domains.
        date: The ISO 8601 date of the agent's first message.
        duration: The seconds from that message to the agent's last turn.
        metadata: Its values of the columns that can be filtered by, redacted.
        messages: The customer's and the agent's redacted text, alternating. None if not sampled.
    """

    id: str
    topics: list[int]
    turns: list[list[Event]]
    turn_topics: list[int] | None = None
    date: str | None = None
    duration: float | None = None
    metadata: dict[str, str] | None = None
    messages: list[str] | None = None


class FailureReason(PageStruct):
    """What the bot missed in turn `turn_index`, as a sentence: its `description`."""

    turn_index: int
    description: str


class PredictedTurn(PageStruct):
    """The bot's redacted `response`, and the `action` that it planned."""

    response: str
    action: list[str]


class Failure(PageStruct):
    """A `conversation` whose predicted `turns` have `misses`, because of `stage`.

    `turns` is empty if the conversation is not sampled.
    """

    conversation: int
    stage: ErrorStage
    misses: list[FailureReason]
    turns: list[PredictedTurn] = []


class PageData(PageStruct):
    """Everything that the page shows of a model and its logs.

    Attributes:
        corpus_name: The file name of the logs.
        is_redacted: Whether personal data was hidden.
        has_learned_topics: Whether the topics are the model's, and so can be edited.
        steps: Every step that occurs, is defined or is forbidden.
        topics: Every topic and subtopic that occurs.
        workflow: That of all conversations.
        conversations: All of them, in the order of the logs.
        changes: How the model differs from the one that it was trained from.
        failures: None if no predictions were given.
        workbench: What only a served page has.
    """

    corpus_name: str
    is_redacted: bool
    has_learned_topics: bool
    steps: list[Step]
    topics: list[Topic]
    workflow: Workflow
    conversations: list[Conversation]
    changes: list[UsageChange]
    failures: list[Failure] | None
    workbench: object = None
