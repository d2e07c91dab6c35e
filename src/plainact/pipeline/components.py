"""A model's configuration, and the components that are built from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from msgspec import Struct, field
from numpy.typing import NDArray
from torch import nn

from plainact.assist.assistant import Assistant
from plainact.assist.config import AssistantConfig
from plainact.data.options import SavedOptions
from plainact.dst.rule_tracker import annotate_mentioned_states
from plainact.dst.tracker import Tracker, TrackerConfig
from plainact.induction.action_tagger import ActionTagger, TaggerConfig
from plainact.induction.step_actions import (
    Definitions,
    StepActionTagger,
    StepsConfig,
    find_unlabeled_placeholders,
)
from plainact.induction.steps.tagger import StepTagger
from plainact.induction.topics.model import TopicAssignment, TopicConfig, TopicModel
from plainact.induction.transcript import build_transcript
from plainact.methods.base import Method
from plainact.nlg.generator import DecodingConfig, ResponseGenerator
from plainact.nlg.latent_model import LatentActionModel
from plainact.nlg.response_config import ResponseModelConfig
from plainact.nlg.response_model import ResponseExample, ResponseModel
from plainact.nlg.response_training import build_response_examples
from plainact.nlg.truecasing import Casing
from plainact.nn.pretrained import PretrainedEncoder
from plainact.ontology.acts import Action
from plainact.ontology.database import Database, Tables
from plainact.ontology.schema import Schema
from plainact.pipeline.usage import Usage, UsageChange
from plainact.preprocessing.annotations import AnnotatedDialogue, iterate_turns
from plainact.preprocessing.ood_detector import OutOfDomainDetector
from plainact.preprocessing.preprocessor import Preprocessor
from plainact.preprocessing.value_extractor import Lexicon

ArrayGroups = Mapping[str, Mapping[str, NDArray[Any]]]  # by component, then by name


class ModelConfig(Struct, frozen=True):
    """All that a model needs to run, apart from its weights.

    A default describes a saved model that lacks the field.

    Attributes:
        schema: The slots.
        tables: The entities of each domain.
        lexicon: The preprocessor's phrases and words.
        tracker: None for logs with no states.
        tagger: The neural action tagger, if the method has one.
        response_model: The policy and the realizer.
        decoding: How responses are sampled.
        casings: The truecaser's table.
        ood_detector: Tells which messages to hand off.
        has_encoder: Whether the model's directory has a pretrained encoder.
        steps: The step tagger, if the method has one.
        topics: The topic model.
        assistant: The tools, next-step policy and reply inventory of own logs.
        usage: How often the training data has each step and topic.
        changes: How that differs from the model that this one was trained from.
        reader_options: How the training data was read, for later exports of the same kind.
    """

    schema: Schema
    tables: Tables
    lexicon: Lexicon
    tracker: TrackerConfig | None
    tagger: TaggerConfig | None = field(name="labeller")
    response_model: ResponseModelConfig = field(name="bot")
    decoding: DecodingConfig = field(name="speaking")
    casings: dict[str, Casing] = field(name="capitals")
    ood_detector: OutOfDomainDetector = field(name="familiarity")
    has_encoder: bool = False
    steps: StepsConfig | None = None
    topics: TopicConfig | None = None
    assistant: AssistantConfig | None = None
    usage: Usage | None = None
    changes: list[UsageChange] = []
    reader_options: SavedOptions = field(default_factory=SavedOptions)


@dataclass
class ModelComponents:
    """The components of the model that `config` describes. Any but the bot may be absent."""

    config: ModelConfig
    tracker: Tracker | None
    tagger: ActionTagger | None
    response_model: ResponseModel
    encoder: PretrainedEncoder | None = None
    topic_model: TopicModel | None = None
    assistant: Assistant | None = None

    def __post_init__(self) -> None:
        self.preprocessor = Preprocessor(self.config.schema, self.config.lexicon)
        self.database = Database(self.config.schema, self.config.tables)
        self.generator = ResponseGenerator(self.response_model, self.config.decoding)

    @classmethod
    def assemble(
        cls,
        config: ModelConfig,
        method: Method,
        arrays: ArrayGroups,
        encoder: PretrainedEncoder | None,
    ) -> ModelComponents:
        """Build the components of `config` from their `arrays` and `encoder`.

        The networks, which `method` creates, have random weights.
        """
        tracker = None
        if config.tracker:
            tracker = method.create_tracker(config.tracker, Database(config.schema, config.tables))
        tagger: ActionTagger | None = method.create_tagger(config.tagger) if config.tagger else None
        if config.steps:
            steps = StepTagger(config.steps.tagger, arrays["steps"], encoder)
            tagger = StepActionTagger(steps, config.steps.definitions)
        topic_model = (
            TopicModel(config.topics, arrays["topics"], encoder) if config.topics else None
        )
        response_model = method.create_response_model(config.response_model)
        components = cls(config, tracker, tagger, response_model, encoder, topic_model)
        if config.assistant:
            redactor = components.preprocessor.redactor
            components.assistant = Assistant(
                config.assistant, arrays["assistant"], redactor, encoder
            )
        return components

    @property
    def networks(self) -> nn.ModuleDict:
        """The components that were trained by gradient descent."""
        components = {
            "tracker": self.tracker,
            "tagger": self.tagger,
            "response_model": self.response_model,
        }
        return nn.ModuleDict(
            {name: module for name, module in components.items() if isinstance(module, nn.Module)}
        )

    @property
    def arrays(self) -> ArrayGroups:
        """The parameters of the other components."""
        return {
            "steps": self.tagger.steps.arrays if isinstance(self.tagger, StepActionTagger) else {},
            "topics": self.topic_model.arrays if self.topic_model else {},
            "assistant": self.assistant.arrays if self.assistant else {},
        }

    @property
    def has_latent_actions(self) -> bool:
        """Whether actions are latent codes, which depend on the context and not on words."""
        return isinstance(self.response_model, LatentActionModel)

    def annotate_states(self, dialogues: Sequence[AnnotatedDialogue]) -> None:
        """Predict the states of `dialogues`: with the tracker, or else from mentions."""
        if self.tracker:
            self.tracker.annotate_states(dialogues)
        else:
            annotate_mentioned_states(dialogues)

    def annotate_actions(self, dialogues: Sequence[AnnotatedDialogue]) -> None:
        """Tag the turns of `dialogues` with the action words that the bot knows, if it has any."""
        if self.tagger:
            self.tagger.annotate_actions(dialogues)

    def build_examples(
        self, dialogues: Iterable[AnnotatedDialogue], use_booking_results: bool
    ) -> list[ResponseExample]:
        """Return an example of each turn of `dialogues`, told bookings if `use_booking_results`."""
        return [
            example
            for dialogue in dialogues
            for example in build_response_examples(dialogue, self.database, use_booking_results)
        ]

    def label_turns(
        self, dialogues: Sequence[AnnotatedDialogue], definitions: Definitions, has_states: bool
    ) -> list[list[Action]]:
        """Return the action of each turn of `dialogues`: its words, or a latent model's codes.

        The words include those of the user's `definitions`. The codes depend on states, which are
        predicted unless the corpus `has_states`.
        """
        if isinstance(model := self.response_model, LatentActionModel):
            if not has_states:
                self.annotate_states(dialogues)
            examples = self.build_examples(dialogues, model.config.uses_booking_results)
            return group_by_dialogue(model.infer_actions(examples), dialogues)
        omitted_words = set[str]()
        if isinstance(self.tagger, StepActionTagger):
            self.tagger.add_definitions(definitions).annotate_actions(dialogues)
            omitted_words = find_unlabeled_placeholders(self.config.schema)
        else:
            self.annotate_actions(dialogues)
        actions = (
            tuple(word for word in turn.action if word not in omitted_words)
            for turn in iterate_turns(dialogues)
        )
        return group_by_dialogue(actions, dialogues)

    def assign_topics(
        self, dialogues: Sequence[AnnotatedDialogue], definitions: Definitions | None = None
    ) -> Sequence[TopicAssignment | None]:
        """Return the topic of each of `dialogues`: the user's own, of `definitions`, or learned."""
        labels = [dialogue.source.topic for dialogue in dialogues]
        if self.topic_model is None:
            return [TopicAssignment(label, label, 0) if label else None for label in labels]
        return self.topic_model.assign_topics(
            [*map(build_transcript, dialogues)], labels, definitions
        )


def group_by_dialogue[T](
    items: Iterable[T], dialogues: Sequence[AnnotatedDialogue]
) -> list[list[T]]:
    """Split `items`, one for each turn of `dialogues` in order, into a list for each dialogue."""
    iterator = iter(items)
    return [[*islice(iterator, len(dialogue.turns))] for dialogue in dialogues]
