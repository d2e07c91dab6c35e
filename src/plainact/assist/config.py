"""The saved part of an assistant, apart from its arrays."""

from collections import defaultdict
from enum import IntEnum

from msgspec import Struct

from plainact.assist.argument_filler import ArgumentFillerConfig
from plainact.assist.inventory import InventoryEntry
from plainact.assist.request_model import RequestConfig
from plainact.assist.signatures import ToolSignature
from plainact.assist.workflows import WorkflowConfig


class StepClass(IntEnum):
    """The first outputs of the step network. One for each of `reply_classes` follows."""

    WAIT = 0  # the user speaks next
    CALL = 1
    READ_BACK = 2  # the agent has the next call's arguments confirmed
    UNLISTED = 3  # a sentence that is like none in the inventory


class AssistantConfig(Struct, frozen=True):
    """What an assistant learned. No word of it occurs in fewer than three conversations.

    Attributes:
        language_code: The wordfreq code of the logs' language.
        tools: The outputs of the tool network.
        entries: The reply inventory.
        vocabulary: The sparse inputs of both networks.
        filler: The argument filler's features.
        quoted_keys: By tool, the keys of its results that agents usually tell the customer.
        workflows: The paths that conversations took, their prompts, and the general answers.
        requests: The tools that customers ask for, and what precedes each call.
    """

    language_code: str
    tools: tuple[ToolSignature, ...]
    entries: tuple[InventoryEntry, ...]
    vocabulary: tuple[str, ...]
    filler: ArgumentFillerConfig
    quoted_keys: dict[str, list[str]]
    workflows: WorkflowConfig | None = None
    requests: RequestConfig | None = None

    @property
    def answer_ids(self) -> set[str | None]:
        """The ids of the entries that the workflow model retrieves for general questions."""
        return {answer.reply_id for answer in self.workflows.answers} if self.workflows else set()

    @property
    def reply_classes(self) -> list[list[InventoryEntry]]:
        """The entries of each group in its order, then each other entry, then all answers."""
        answer_ids = self.answer_ids
        groups, singletons, answers = defaultdict[int, list[InventoryEntry]](list), [], []
        for entry in self.entries:
            if entry.group is not None:
                groups[entry.group].append(entry)
            elif entry.id in answer_ids:
                answers.append(entry)
            else:
                singletons.append([entry])
        return [*filter(None, [*map(groups.get, sorted(groups)), *singletons, answers])]
