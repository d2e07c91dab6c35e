"""TSCP, or Sequicity (Lei et al. 2018): a belief span, then a response that may copy from it."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch
from msgspec.structs import replace

from plainact.dst.belief_span_tracker import BeliefSpanTracker, train_belief_span_tracker
from plainact.dst.features import MAX_STATE_TOKENS, strip_token_domain
from plainact.dst.tracker import Tracker, TrackerConfig
from plainact.methods.base import Episode, Method, TrainingContext
from plainact.nlg.realizer import MAX_RESPONSE_TOKENS
from plainact.nlg.response_config import ResponseModelConfig
from plainact.nlg.response_model import EncodedContexts, ResponseModel, WordActionModel
from plainact.nn.decoding import DecoderConditioning
from plainact.nn.device import disable_mixed_precision, get_device
from plainact.nn.packing import PackedBatch
from plainact.ontology.acts import Action, format_placeholder
from plainact.ontology.database import Database
from plainact.ontology.schema import REFERENCE_SLOT
from plainact.policy.context_features import ContextFeatures
from plainact.policy.reinforce import Rollouts, run_reinforce
from plainact.preprocessing.annotations import iterate_turns
from plainact.preprocessing.vocabulary import UNKNOWN_ID

SLOT_REWARD, TOKEN_PENALTY, DISCOUNT = 1.0, 0.1, 0.8  # for a requested slot; for any other token
ROLLOUT_MIN_P = 0.01
SUPERVISED_LOSS_WEIGHT = 0.25


class TscpModel(WordActionModel):
    """A model with no action that also reads the span's slots, and can copy from its input."""

    def get_input_tokens(self, context: ContextFeatures) -> list[str]:
        """Return the two messages of `context`, followed by its slots."""
        span = map(format_placeholder, context.active_slots[:MAX_STATE_TOKENS])
        return [*super().get_input_tokens(context), *span]

    def build_conditioning(
        self, encoded_contexts: EncodedContexts, actions: Sequence[Action]
    ) -> DecoderConditioning:
        """Condition on `encoded_contexts` and empty `actions`. Copies give placeholders."""
        inputs = (self.get_input_tokens(context)[1:] for context in encoded_contexts.contexts)
        encode = self.realizer.vocabulary.encode
        copy_ids = [[UNKNOWN_ID, *encode(map(strip_token_domain, tokens))] for tokens in inputs]
        copy_batch = PackedBatch(copy_ids, encoded_contexts.hidden_states.device)
        conditioning = super().build_conditioning(encoded_contexts, actions)
        return conditioning._replace(copy_ids=copy_batch.pad(copy_batch.ids, UNKNOWN_ID))


class TscpMethod(Method):
    """Two decoders with copying, and reinforcement of the response's tokens."""

    needs_states = True
    reinforcement_keys = ("words",)

    def create_tracker(self, config: TrackerConfig, database: Database) -> Tracker:
        """Return an untrained belief-span tracker of `config` for the slots of `database`."""
        return BeliefSpanTracker(config, database.schema)

    def create_response_model(self, config: ResponseModelConfig) -> ResponseModel:
        """Return an untrained TscpModel of `config`."""
        return TscpModel(config)

    def train_tracker(self, context: TrainingContext, config: TrackerConfig) -> Tracker:
        """Return a belief-span tracker of `config`, trained on the gold states of `context`."""
        trainer = context.trainer
        tracker = trainer.create_module(BeliefSpanTracker, config, context.database.schema)
        train_belief_span_tracker(tracker, context.dialogues, context.config.tracker, trainer)
        return tracker

    def initialize_response_model(
        self, context: TrainingContext, config: ResponseModelConfig
    ) -> ResponseModel:
        """Return a model of `config` that copies, and knows the slots of `context`."""
        turns = iterate_turns(context.dialogues)
        span_tokens = {
            format_placeholder(slot) for turn in turns for slot in turn.state.active_slots
        }
        tokens = [*config.context_tokens, *sorted(span_tokens)]
        config = replace(config, context_tokens=tokens, use_copy=True)
        return context.trainer.create_module(TscpModel, config)

    def fine_tune_policy(
        self, context: TrainingContext, model: ResponseModel, episodes: Sequence[Episode]
    ) -> None:
        """Reward `model` for each requestable slot of `context` that a turn of `episodes` gives."""
        examples = [example for episode in episodes for example in episode.examples]
        slots, realizer = context.database.schema.slots, model.realizer
        requestable_slots = (name for name, slot in slots.items() if slot.is_requestable)
        requestable_placeholders = {*map(format_placeholder, (REFERENCE_SLOT, *requestable_slots))}

        def sample_rollouts(indices: list[int]) -> Rollouts:
            contexts, actions, responses = zip(*(examples[index] for index in indices), strict=True)
            with disable_mixed_precision(get_device(model)):
                conditioning = model.build_conditioning(model.encode(contexts), actions)
                uniforms = torch.rand(len(indices), 1, MAX_RESPONSE_TOKENS).numpy()
                samples = realizer.sample_ids(conditioning, uniforms, ROLLOUT_MIN_P)
            requested_ids = (
                set(realizer.vocabulary.encode(requestable_placeholders.intersection(response)))
                for response in responses
            )
            # With no planner to tune apart, only the supervised loss keeps the language fluent.
            return Rollouts(
                -realizer.compute_token_losses(conditioning, samples),
                np.hstack([*map(_compute_returns, samples, requested_ids, strict=True)])
                / len(samples),
                SUPERVISED_LOSS_WEIGHT * realizer.compute_loss(conditioning, responses),
            )

        lengths = [len(example.response) for example in examples]
        optimization = context.config.reinforcement.token_optimization
        run_reinforce(model, sample_rollouts, lengths, optimization, context.trainer)


TSCP = TscpMethod()


def _compute_returns(token_ids: list[int], requested_ids: set[int]) -> list[float]:
    """Return one for each token and the end. The baseline never ends and gives no slot."""
    rewarded_positions = {
        token_ids.index(token_id) for token_id in requested_ids.intersection(token_ids)
    }
    rewards = [
        SLOT_REWARD + TOKEN_PENALTY if position in rewarded_positions else 0.0
        for position in range(len(token_ids) + 1)
    ]
    return [
        *accumulate(
            reversed(rewards), lambda future_return, reward: reward + DISCOUNT * future_return
        )
    ][::-1]
