"""A trained model's public interface."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from plainact.assist.signatures import ToolSignature
from plainact.assist.suggestion import Suggestion, SuggestionKind
from plainact.data.corpus import Corpus
from plainact.errors import PlainactError
from plainact.evaluation.predictions import Predictions
from plainact.io_utils import StrPath
from plainact.literals import Split
from plainact.loader import Data, read
from plainact.nn.device import select_device
from plainact.ontology.acts import Action, is_placeholder
from plainact.pipeline.assistance import SentenceLabeler, get_assistant
from plainact.pipeline.assistant_editor import AssistantEditor
from plainact.pipeline.editor import ModelEditor
from plainact.pipeline.labeling import LabeledTurn, stream_labels
from plainact.pipeline.override_store import OverrideStore
from plainact.pipeline.overrides import ActionOverrides
from plainact.pipeline.prediction import predict_dialogues
from plainact.pipeline.serialization import load_model
from plainact.pipeline.suggestions import suggest_steps
from plainact.pipeline.usage import UsageChange
from plainact.progress import logger
from plainact.runtime.backend import Backend, MockBackend
from plainact.runtime.conversation import Conversation
from plainact.runtime.inference_engine import InferenceEngine
from plainact.runtime.planner import ModelResources
from plainact.runtime.policy import Policy
from plainact.runtime.tasks.catalog import TaskCatalog
from plainact.runtime.tasks.policy import TaskPolicy
from plainact.runtime.tools.policy import ToolPolicy, ToolResources


def load(folder: StrPath, *, device: str | None = None) -> Model:
    """Open the model directory `folder` on `device`: by default a GPU, if there is one."""
    with select_device(device):
        return Model(Path(folder).expanduser())


class Model:
    """The model that is saved in `directory`."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.metadata, self.components = load_model(directory)
        self._response_config = self.components.config.response_model
        self._override_store = OverrideStore(directory, self._apply_overrides)
        self._override_store.load_overrides()
        self.editor = ModelEditor(self.components, self._override_store)

    @property
    def overrides(self) -> ActionOverrides:
        """The current edits, including those that another process has just saved."""
        return self._override_store.load_overrides()

    @property
    def actions(self) -> list[Action]:
        """The actions that the bot may plan, commonest first."""
        overrides = self.overrides
        actions = filter(overrides.is_allowed, filter(None, self._response_config.actions))
        return [*dict.fromkeys(map(overrides.rename_action, actions))]

    @property
    def steps(self) -> list[str]:
        """Every action word that a label can have, apart from placeholders, sorted."""
        return [word for word in self.editor.get_displayed_words() if not is_placeholder(word)]

    @property
    def topics(self) -> dict[str, list[str]]:
        """The subtopics of each topic, largest first."""
        overrides, config = self.overrides, self.components.config.topics
        pairs = [(subtopic.topic, subtopic.name) for subtopic in config.subtopics] if config else []
        learned_topics = {topic for topic, _ in pairs}
        pairs += [(name, name) for name in overrides.defined_topics if name not in learned_topics]
        topics: dict[str, list[str]] = {}
        for topic, subtopic in dict.fromkeys(overrides.rename_topics(*pair) for pair in pairs):
            topics.setdefault(topic, []).append(subtopic)
        return topics

    @property
    def tool_names(self) -> list[str]:
        """The tools that the training logs call, sorted."""
        usage = self.components.config.usage
        return sorted(usage.counts.get("tool", ())) if usage else []

    @property
    def tools(self) -> dict[str, ToolSignature]:
        """The signatures of the tools that the bot can call, by name, the most called first."""
        return dict(self.components.assistant.tools) if self.components.assistant else {}

    @property
    def assistant(self) -> AssistantEditor:
        """Lists and edits the reply inventory and the tools' rules, in a model of own logs."""
        return AssistantEditor(get_assistant(self.components), self._override_store)

    @property
    def changes(self) -> list[UsageChange]:
        """The steps, tools and topics that are new, gone, growing or shrinking since `--from`."""
        return self.components.config.changes

    def read(self, data: Data, split: Split = "all", *, on_disk: bool = False) -> Corpus:
        """Read the `split` of `data`, with the reader options of training wherever they fit.

        With `on_disk`, large logs are kept in temporary files.
        """
        saved_options = self.components.config.reader_options
        return read(data, split=split, saved_options=saved_options, on_disk=on_disk)

    def label(
        self, data: Data, split: Split = "all", *, ray: str | None = None
    ) -> list[LabeledTurn]:
        """Return the action and the topic of each agent turn in the `split` of `data`.

        `ray` is the address of a Ray cluster to compute on, "auto" or "local".
        """
        return [*self.stream_labels(data, split, ray=ray)]

    def stream_labels(
        self, data: Data, split: Split = "all", *, ray: str | None = None
    ) -> Iterator[LabeledTurn]:
        """Yield what `label` returns for `data`, `split` and `ray`, a chunk in memory at a time."""
        corpus = self.read(data, split, on_disk=True)
        dialogues = corpus.get_split(split)
        return stream_labels(
            self.components, self.overrides, corpus, dialogues, self.directory, ray
        )

    def predict(
        self,
        data: Data,
        split: Split = "test",
        *,
        states: Literal["gold", "predicted"] = "gold",
        bookings: Literal["corpus", "none"] = "corpus",
    ) -> Predictions:
        """Respond to each user turn, given the logged dialogue up to it.

        Args:
            data: The logs.
            split: The part of them to predict.
            states: Whether the bot gets the corpus's states, where it has any, or tracks its own.
            bookings: Whether the bot is told the corpus's booking outcomes.
        """
        if states not in ("gold", "predicted"):
            raise PlainactError(f"`states` is {states!r}, and must be gold or predicted.")
        if bookings not in ("corpus", "none"):
            raise PlainactError(f"`bookings` is {bookings!r}, and must be corpus or none.")
        corpus = self.read(data, split)
        use_gold_states = states == "gold" and self.components.tracker is not None
        if use_gold_states and not corpus.has_states:
            logger.info("%s has no states, so they are predicted.", corpus.name)
            use_gold_states = False
        return predict_dialogues(
            self.components,
            self.overrides,
            corpus.get_split(split),
            use_gold_states=use_gold_states,
            use_booking_results=bookings == "corpus" and self._response_config.uses_booking_results,
        )

    def chat(
        self, backend: Backend | None = None, id: str | None = None, today: date | None = None
    ) -> Conversation:
        """Start the conversation `id`, in which relative days count from `today`.

        With no `backend` it is for practice, or drafts replies.
        """
        config = self.components.config
        if backend is None and config.schema.bookings and config.tables:
            backend = MockBackend(config.schema)
        return Conversation(self._create_policy(backend), backend, id, today)

    def suggest(
        self,
        messages: Sequence[Mapping[str, Any]],
        count: int = 3,
        kind: SuggestionKind | None = None,
        today: date | None = None,
    ) -> list[Suggestion]:
        """Return the agent's next steps, likeliest first. No back end is called.

        Args:
            messages: The conversation so far, as OpenAI-style messages.
            count: The most steps to return.
            kind: "reply" or "tool_call" for steps of that kind alone.
            today: The date that relative days count from. None uses the system's.
        """
        today = today or date.today()
        return suggest_steps(
            self.components, self._labeler, self.overrides, messages, count, kind, today
        )

    def rename(self, word: str, name: str, *, topic: bool = False) -> None:
        """Display the action word or topic `word` as `name`. If it is both, `topic` decides."""
        self.editor.merge_names([word], name, is_topic=topic, is_rename=True)

    def merge(self, words: Sequence[str], into: str, *, topic: bool = False) -> None:
        """Join the action words or topics `words` `into` one. If they are both, `topic` decides."""
        self.editor.merge_names(words, into, is_topic=topic)

    def define(self, name: str, examples: Sequence[str], *, topic: bool = False) -> None:
        """Define the action `name` by agents' `examples`, or with `topic`, one by customers'."""
        self.editor.define_name(name, examples, is_topic=topic)

    def forbid(self, words: Sequence[str], *, whole: bool = False) -> None:
        """Never plan an action that has all of `words`, or with `whole`, exactly those."""
        self.editor.add_rule("forbidden", words, whole)

    def confirm(self, words: Sequence[str], *, whole: bool = False) -> None:
        """Take an action with `words`, or `whole` of them, only once the back end performs it."""
        self.editor.add_rule("confirmed", words, whole)

    def reset_edits(self) -> None:
        """Undo every edit."""
        self._override_store.update_overrides(ActionOverrides)

    @cached_property
    def _engine(self) -> InferenceEngine:
        return InferenceEngine(self.components)

    @cached_property
    def _task_catalog(self) -> TaskCatalog:
        return TaskCatalog(self.components.config)

    @cached_property
    def _labeler(self) -> SentenceLabeler:
        return SentenceLabeler(self.components)

    def _create_policy(self, backend: Backend | None) -> Policy:
        """Only the generator words table lookups and the results of `Backend.perform`."""
        assistant, load_overrides = self.components.assistant, self._override_store.load_overrides
        needs_generator = self.components.config.tables or self.overrides.confirmed
        if assistant and (assistant.tools or (assistant.config.entries and not needs_generator)):
            return ToolPolicy(
                ToolResources(self.components, assistant, self._labeler, load_overrides), backend
            )
        resources = ModelResources(self._engine, self._override_store.load_overrides)
        return TaskPolicy(resources, self._task_catalog)

    def _apply_overrides(self, overrides: ActionOverrides) -> None:
        actions = self._response_config.actions
        self.components.response_model.apply_overrides(
            [*map(overrides.rename_action, actions)], [*map(overrides.is_allowed, actions)]
        )
