"""What the methods with action words share: a planner, its initialization and its fine-tuning."""

from collections import Counter
from collections.abc import Sequence
from typing import cast, get_args

from msgspec.structs import replace

from plainact.induction.action_tagger import MemoryTagger
from plainact.literals import PlannerKind
from plainact.methods.base import Episode, Method, TrainingContext
from plainact.methods.planner_reinforcement import reinforce_planner
from plainact.nlg.response_config import ResponseModelConfig
from plainact.nlg.response_model import ResponseModel, WordActionModel
from plainact.policy.offers import OWN_OFFER_FEATURES

MEMORY_PLANNERS: tuple[PlannerKind, ...] = ("classifier-memory", "decoder-memory")
PLANNERS_WITHOUT_MEMORY: tuple[PlannerKind, ...] = (
    "classifier-embeddings",
    "classifier",
    "decoder",
)


class WordActionMethod(Method):
    """A method whose tagger gives each turn an action of plain words."""

    planners: tuple[PlannerKind, ...] = get_args(PlannerKind)
    default_planner: PlannerKind = "classifier-memory"
    reinforcement_keys = (
        "budget",
        "blanked",
        "rollouts",
        "wording",
        "unasked",
        "repeated",
        "drift",
    )

    def initialize_response_model(
        self, context: TrainingContext, config: ResponseModelConfig
    ) -> ResponseModel:
        """Return a model of `config`, whose planner may start from the memory in `context`."""
        if context.has_task and context.config.reinforcement.repetition_penalty:
            config = replace(config, features=[*config.features, *OWN_OFFER_FEATURES.values()])
        model = context.trainer.create_module(WordActionModel, config)
        if isinstance(context.tagger, MemoryTagger) and config.planner in MEMORY_PLANNERS:
            model.planner.initialize_from_memory(context.tagger)
        return model

    def fine_tune_policy(
        self, context: TrainingContext, model: ResponseModel, episodes: Sequence[Episode]
    ) -> None:
        """Fine-tune the planner of `model` on `episodes`, if `context` has a task."""
        if not context.has_task:
            return
        # An oversampled copy counts as an epoch, or the planner would memorize a scarce domain.
        copy_count = max(Counter(episode.dialogue.source.id for episode in episodes).values())
        config = context.config.reinforcement
        max_epochs = config.optimization.max_epochs / copy_count
        config = replace(config, optimization=replace(config.optimization, max_epochs=max_epochs))
        model = cast(WordActionModel, model)
        reinforce_planner(model, episodes, context.database, config, context.trainer)
