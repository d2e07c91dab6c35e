"""The Method protocol: the stages that the pipeline runs, and the defaults of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Protocol

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from plainact.constraints import Fraction
from plainact.dst.dialogue_tracker import DialogueTracker
from plainact.dst.dialogue_training import train_dialogue_tracker
from plainact.dst.slot_tracker import SlotTracker
from plainact.dst.tracker import Tracker, TrackerConfig
from plainact.dst.tracker_training import TrackerTrainingConfig, train_slot_tracker
from plainact.induction.action_tagger import ActionTagger, MemoryTagger, TaggerConfig
from plainact.induction.step_actions import StepActionTagger
from plainact.lang.en import LANGUAGE_CODE
from plainact.literals import PlannerKind
from plainact.methods import BENCHMARK_METHOD, get_method
from plainact.nlg.generator import DecodingConfig
from plainact.nlg.response_config import ResponseModelConfig
from plainact.nlg.response_model import ResponseExample, ResponseModel, WordActionModel
from plainact.nlg.response_training import ResponseTrainingConfig
from plainact.nn.pretrained import PretrainedEncoder
from plainact.nn.trainer import Trainer
from plainact.ontology.database import Database
from plainact.policy.reinforce import ReinforcementConfig
from plainact.preprocessing.annotations import AnnotatedDialogue
from plainact.preprocessing.preprocessor import Preprocessor

NO_ENCODER = "none"


class TrainingConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """The settings that all methods share. `pipeline.settings` adds each method's own section.

    The `name` of a field, where it has one, is its key in a settings file.

    Attributes:
        method: A name in the registry.
        planner: By default the method's own.
        encoder: The pretrained encoder's name or directory, or "none".
        seed: Of the data selection, the initial weights and the batches.
        fraction: Of the training dialogues, those to use.
        target_domain: A domain to make scarce.
        target_fraction: Of the dialogues with that domain, those to keep.
        tracker: The state tracker's training.
        response_model: The supervised training of the policy and the realizer.
        reinforcement: The policy's reinforcement learning.
        decoding: How responses are sampled.
    """

    method: str = BENCHMARK_METHOD
    planner: PlannerKind | None = None
    encoder: str = NO_ENCODER
    seed: Annotated[int, Meta(ge=0, lt=1 << 32)] = 0
    fraction: Fraction = 1.0
    target_domain: str | None = None
    target_fraction: Fraction = 0.01
    tracker: TrackerTrainingConfig = TrackerTrainingConfig()
    response_model: ResponseTrainingConfig = field(default=ResponseTrainingConfig(), name="bot")
    reinforcement: ReinforcementConfig = ReinforcementConfig()
    decoding: DecodingConfig = field(default=DecodingConfig(), name="speaking")

    def __post_init__(self) -> None:
        planners = get_method(self.method).planners
        if self.planner and self.planner not in planners:
            raise ValueError(
                f"`planner` is {self.planner!r}, and the method {self.method} takes "
                + (f"one of: {', '.join(planners)}" if planners else "none: it has no action words")
            )

    @property
    def planner_kind(self) -> PlannerKind:
        """The planner that is trained."""
        return self.planner or get_method(self.method).default_planner


class ConfigSection[T: Struct](NamedTuple):
    """A method's own settings: their `name` in a settings file, and their `default` values."""

    name: str
    default: T

    def read(self, config: TrainingConfig) -> T:
        """Return this section of `config`."""
        return getattr(config, self.name)


@dataclass
class TrainingContext:
    """What the stages of one run share.

    Attributes:
        dialogues: The training data. Each stage adds its annotations.
        dev_dialogues: The dev split, which stages that select nothing on it may learn from.
        preprocessor: What annotated them.
        database: The corpus's tables and schema.
        config: The run's settings.
        trainer: Seeds, runs and checkpoints every stage.
        language_code: The language of the dialogues.
        encoder: The pretrained encoder, if there is one.
        previous_tagger: The steps to keep, of the model that this one is trained from.
        tracker: Once trained, if the dialogues have states.
        tagger: Once trained, if the method has action words.
    """

    dialogues: Sequence[AnnotatedDialogue]
    dev_dialogues: Sequence[AnnotatedDialogue]
    preprocessor: Preprocessor
    database: Database
    config: TrainingConfig
    trainer: Trainer
    language_code: str = LANGUAGE_CODE
    encoder: PretrainedEncoder | None = None
    previous_tagger: StepActionTagger | None = None
    tracker: Tracker | None = None
    tagger: ActionTagger | None = None

    @property
    def has_task(self) -> bool:
        """Whether there are goals and tables, which a task reward needs."""
        has_goals = any(dialogue.source.goals for dialogue in self.dialogues)
        return has_goals and bool(self.database.tables)

    def get_teacher(self) -> SlotTracker:
        """Return the trained tracker, for a method that learns its actions from it."""
        if not isinstance(self.tracker, SlotTracker):
            raise TypeError(f"`tracker` is {type(self.tracker).__name__}, not a SlotTracker")
        return self.tracker


class Episode(NamedTuple):
    """A training `dialogue` and the `examples` of its turns."""

    dialogue: AnnotatedDialogue
    examples: list[ResponseExample]

    def list_targets(self) -> list[ResponseExample]:
        """Return the examples to imitate: all but the turns that the logs mark as context only."""
        turns = zip(self.examples, self.dialogue.source.turns, strict=True)
        return [example for example, turn in turns if not turn.is_context_only]


class Method(Protocol):
    """One way to train a bot. A method inherits from this and overrides what it does otherwise.

    The `create_*` hooks build untrained modules, both for training and for loading a saved model.

    Attributes:
        version: Raise it when the method's code changes what it learns, so its study cells rerun.
        config_section: The method's own settings, if it has any.
        needs_states: Whether it refuses a corpus with no gold states.
        uses_tracker_supervision: Whether its actions depend on the trained tracker.
        planners: The planners that the user may choose.
        default_planner: The planner if none is chosen.
        reinforcement_keys: The keys of the `reinforcement` settings that it reads.
    """

    version: int = 1
    config_section: ConfigSection[Any] | None = None
    needs_states: bool = False
    uses_tracker_supervision: bool = False
    planners: tuple[PlannerKind, ...] = ()
    default_planner: PlannerKind = "classifier-embeddings"
    reinforcement_keys: tuple[str, ...] = ()

    def create_tracker(self, config: TrackerConfig, database: Database) -> Tracker:
        """Return an untrained tracker of `config` for the slots and entities of `database`."""
        if config.kind == "dialogue":
            return DialogueTracker(config, database)
        return SlotTracker(config, database.schema)

    def create_tagger(self, config: TaggerConfig) -> ActionTagger:
        """Return an untrained action tagger of `config`."""
        return MemoryTagger(config)

    def create_response_model(self, config: ResponseModelConfig) -> ResponseModel:
        """Return an untrained response model of `config`."""
        return WordActionModel(config)

    def train_tracker(self, context: TrainingContext, config: TrackerConfig) -> Tracker:
        """Return a tracker of `config`, trained on the gold states of `context`.

        A method that learns its actions from the tracker needs the paper's, which reads one turn.
        """
        trainer, database = context.trainer, context.database
        if self.uses_tracker_supervision:
            teacher = trainer.create_module(SlotTracker, config, database.schema)
            train_slot_tracker(teacher, context.dialogues, context.config.tracker, trainer)
            return teacher
        tracker = trainer.create_module(DialogueTracker, replace(config, kind="dialogue"), database)
        train_dialogue_tracker(tracker, context.dialogues, context.config.tracker, trainer)
        return tracker

    def train_tagger(self, context: TrainingContext) -> ActionTagger | None:
        """Return a tagger trained on `context`, or None if the method has no action words."""
        return None

    def initialize_response_model(
        self, context: TrainingContext, config: ResponseModelConfig
    ) -> ResponseModel:
        """Return a model of `config`, as adapted to the method, for training on `context`."""
        return context.trainer.create_module(self.create_response_model, config)

    def fine_tune_policy(
        self, context: TrainingContext, model: ResponseModel, episodes: Sequence[Episode]
    ) -> None:
        """Fine-tune `model` on `episodes`, one epoch of `context` with any oversampling."""
        return
