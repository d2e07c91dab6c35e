"""The state that the parts of one conversation's tool policy share."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from plainact.assist.assistant import Assistant
from plainact.assist.events import Event
from plainact.assist.inventory import InventoryEntry
from plainact.assist.signatures import format_identifier, has_any_word
from plainact.assist.tool_profiles import ToolProfile
from plainact.assist.workflows import WorkflowModel
from plainact.data.corpus import ToolCall
from plainact.lang.en import assistant_messages, messages
from plainact.lang.en.workflow_cues import CLERICAL_VERBS
from plainact.ontology.state import DEFAULT_DOMAIN, State
from plainact.pipeline.assistance import SentenceLabeler
from plainact.pipeline.components import ModelComponents
from plainact.pipeline.overrides import ActionOverrides
from plainact.runtime.calls import Call
from plainact.runtime.policy import Decision
from plainact.runtime.shared_resource import SharedResource
from plainact.runtime.tools.placeholder_log import PlaceholderLog

MAX_REQUESTS = 2  # of one question or argument


@dataclass(frozen=True)
class ToolResources(SharedResource):
    """A model's `components`, `assistant` and `labeler`, and `load_overrides` for its edits."""

    components: ModelComponents
    assistant: Assistant
    labeler: SentenceLabeler
    load_overrides: Callable[[], ActionOverrides]


class ToolSession:
    """One conversation with the model's `resources`, and its back end's `placeholder_log`.

    Attributes:
        overrides: The owner's edits, as of this turn.
        transcript: The messages, and the calls that the manager has recorded.
        state: The values that the user has given.
        use_counts: Since the last call, of the groups said and the arguments asked for.
        declined_tools: The changes that the bot has told the user it cannot make.
    """

    def __init__(self, resources: ToolResources, placeholder_log: PlaceholderLog) -> None:
        self.placeholder_log, self.declined_tools = placeholder_log, set[str]()
        self.resources, self.overrides = resources, resources.load_overrides()
        self.transcript = resources.assistant.create_context(date.today())
        self.state: State = {}
        self.use_counts = Counter[int | str | None]()

    @property
    def assistant(self) -> Assistant:
        """The model's assistant."""
        return self.resources.assistant

    @property
    def workflows(self) -> WorkflowModel:
        """The assistant's workflow model, which the caller knows to exist."""
        assert self.assistant.workflows
        return self.assistant.workflows

    @property
    def record_index(self) -> int:
        """The index of the latest result's record that is under discussion."""
        return [0, *self.transcript.mentioned_indices][-1]

    def say(self, *texts: str, action: Sequence[str] = ()) -> Decision:
        """Add `texts` to the transcript, and return them as a workflow's step with `action`."""
        self.append_agent_text(text := " ".join(filter(None, texts)))
        return Decision(text=text, action=action, rule="workflow")

    def append_agent_text(self, text: str) -> None:
        """Add `text`, which the bot says, to the transcript."""
        self.transcript.append(Event("agent", text))

    def append_draft_call(self, call: Call) -> str:
        """Add `call` to the transcript with no result, and return the note that stands for it."""
        self.transcript.append(Event("tool", call=ToolCall(call.name)))
        return assistant_messages.DRAFT_CALL.format(name=call.name)

    def redact_text(self, text: str) -> str:
        """Return `text` redacted, with the conversation as context if it is the latest message."""
        if self.transcript.events[-1].text == text:
            return self.transcript.observations[-1].text
        return self.assistant.redact_text(text)

    def update_values(self, values: dict[str, str]) -> None:
        """Add `values` to the state."""
        self.state = {DEFAULT_DOMAIN: self.state.get(DEFAULT_DOMAIN, {}) | values}

    def get_profile(self, tool_name: str) -> ToolProfile:
        """Return the role of the tool `tool_name`."""
        workflows = self.assistant.workflows
        return workflows.config.profiles[tool_name] if workflows else ToolProfile()

    def get_title(self, tool_name: str) -> str:
        """Return the verb phrase that says what the tool `tool_name` does."""
        default_title = messages.CALL_TITLES["tool"].format(name=format_identifier(tool_name))
        return self.get_profile(tool_name).title or default_title

    def list_identifying_keys(self, lookup_name: str, tool_name: str | None = None) -> set[str]:
        """Return the keys that agents quote from `lookup_name`, and that `tool_name` then needs.

        By default, that is any other tool.
        """
        tools = self.assistant.tools
        names = [tool_name] if tool_name else tools
        return {
            parameter.name
            for name in names
            if name != lookup_name and self.is_lookup(lookup_name)
            for parameter in tools[name].parameters
            if parameter.is_required and not parameter.is_enum
            if parameter.name in self.assistant.config.quoted_keys.get(lookup_name, ())
        }

    def find_follow_up_tool(self) -> str | None:
        """Return the commonest change that takes a record of the latest result, if any."""
        calls, edits = self.transcript.calls, self.overrides.assistant
        names = (
            name
            for name in self.assistant.tools
            if self.transcript.records and self.list_identifying_keys(calls[-1].name, name)
            if not self.is_lookup(name) and name not in edits.forbidden_tools
        )
        return next(names, None)

    def is_check(self, call: Call) -> bool:
        """Return whether `call` is a lookup whose answer the logs do not hold."""
        return call.is_read_only and self.get_profile(call.name).is_opaque

    def is_lookup(self, tool_name: str) -> bool:
        """Return whether `tool_name` is read-only or, if the owner has marked none, named so."""
        if read_only_tools := self.overrides.assistant.read_only_tools:
            return tool_name in read_only_tools
        return has_any_word(tool_name, CLERICAL_VERBS)

    def is_tool_allowed(self, tool_name: str) -> bool:
        """Return whether the owner's edits let `tool_name` be called now."""
        return self.assistant.is_tool_allowed(tool_name, self.transcript, self.overrides.assistant)

    def is_entry_permitted(self, entry: InventoryEntry) -> bool:
        """Return whether the action of `entry` is neither forbidden nor in need of confirmation."""
        action = self.resources.labeler.tag_text(entry.text, self.overrides)
        return self.overrides.is_allowed(action) and not self.overrides.needs_confirmation(action)

    def find_neutral_entry(self, reply_id: str) -> InventoryEntry | None:
        """Return the entry `reply_id` as edited, if it fits the topic and needs no result."""
        edits = self.overrides.assistant
        entry = edits.apply_to_entry(
            self.assistant.entries[reply_id], self.transcript.language_code
        )
        is_allowed = edits.is_reply_allowed(reply_id) and self.is_entry_permitted(entry)
        is_relevant = self.transcript.source_terms.issuperset(entry.topic_terms)
        return entry if is_allowed and is_relevant and entry.kind == "neutral" else None

    def label_entries(self, entries: Iterable[InventoryEntry]) -> list[str]:
        """Return the action words of `entries`, as displayed."""
        label_text = self.resources.labeler.label_text
        labels = (label_text(entry.text, self.overrides) or () for entry in entries)
        return sorted(set[str]().union(*labels))
