"""Post-hoc saliency: an action is the words of the turn that matter most to the tracker.

A word's saliency is measured by sampling and occlusion (Jin et al. 2020): resample its neighbors
from a language model, here of bigrams, and see how far masking it moves the tracker. That needs
the user's answer and two passes for each word, so a tagger learns to predict it from the turn.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, pairwise
from typing import Annotated

import numpy as np
import torch
from msgspec import Meta, Struct, field
from torch import Tensor, nn
from torch.nn import functional as F

from plainact.dst.features import TrackerInput
from plainact.induction.action_tagger import (
    ActionTagger,
    NeuralTagger,
    TaggerConfig,
    select_response_tokens,
)
from plainact.induction.state_transitions import (
    StateTransition,
    build_transitions,
    find_agent_segment,
    measure_tracker_shift,
)
from plainact.methods.base import ConfigSection, TrainingContext
from plainact.methods.word_actions import PLANNERS_WITHOUT_MEMORY, WordActionMethod
from plainact.nn.trainer import OptimizationConfig
from plainact.nn.transformer import TransformerConfig
from plainact.preprocessing.annotations import iterate_turns
from plainact.preprocessing.tokenizer import Tokens
from plainact.preprocessing.vocabulary import UNKNOWN_TOKEN

RESAMPLING_RADIUS = 2
PROBE_COUNT = 3  # words of a turn that are measured each time it is in a batch


class PosthocConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """The `posthoc` settings: the `optimization`, and the `word_count` of an action."""

    optimization: OptimizationConfig = field(
        default=OptimizationConfig(900, 6, batch_size=64), name="budget"
    )
    word_count: Annotated[int, Meta(ge=0, le=16)] = field(default=2, name="words")


class SaliencyTagger(NeuralTagger):
    """A tagger of `config` that picks a turn's most salient words."""

    def __init__(self, config: TaggerConfig) -> None:
        super().__init__(config)
        self._known_words = frozenset(filter(str.isalpha, config.tokens))
        self.saliency_head = nn.Linear(self.encoder.width, 1)

    def forward(self, responses: list[Tokens]) -> Tensor:
        """Return the saliency of each token of `responses`, (batch, length)."""
        batch, hidden_states = self.encode(responses)
        return batch.pad(self.saliency_head(hidden_states)[:, 0])[:, 1:].float()

    def predict_words(self, responses: list[Tokens]) -> list[list[str]]:
        """Return the most salient known words of each of `responses`."""
        actions = []
        for response, saliencies in zip(responses, self(responses).tolist(), strict=True):
            ranking = sorted(zip(saliencies, response, strict=False), reverse=True)
            words = dict.fromkeys(token for _, token in ranking if token in self._known_words)
            actions.append([*words][: self.config.max_words])
        return actions


class PosthocMethod(WordActionMethod):
    """A saliency tagger that is distilled from the trained tracker."""

    config_section: ConfigSection[PosthocConfig] = ConfigSection("posthoc", PosthocConfig())
    needs_states = uses_tracker_supervision = True
    planners = PLANNERS_WITHOUT_MEMORY
    default_planner = "classifier-embeddings"

    def create_tagger(self, config: TaggerConfig) -> ActionTagger:
        """Return an untrained saliency tagger of `config`."""
        return SaliencyTagger(config)

    def train_tagger(self, context: TrainingContext) -> ActionTagger:
        """Return a tagger that predicts the saliency of words for the tracker of `context`."""
        config, dialogues = self.config_section.read(context.config), context.dialogues
        tokens, tracker = select_response_tokens(dialogues), context.get_teacher()
        tagger_config = TaggerConfig(
            TransformerConfig(layer_count=1), tokens, [], config.word_count
        )
        tagger = context.trainer.create_module(SaliencyTagger, tagger_config).eval()
        if not config.word_count:
            return tagger
        bigrams = _index_bigrams(
            turn.agent.delexicalized_tokens for turn in iterate_turns(dialogues)
        )
        transitions = [
            transition
            for dialogue in dialogues
            for transition in build_transitions(tracker, dialogue)
            if any(map(str.isalpha, transition.response))
        ]

        def compute_loss(indices: list[int], _: float) -> Tensor:
            rng = np.random.default_rng(torch.initial_seed())
            batch = [transitions[index] for index in indices]
            rows, positions, inputs, occluded_inputs = [], [], [], []
            for row, transition in enumerate(batch):
                is_word = [*map(str.isalpha, transition.response)]
                for position in rng.choice(np.flatnonzero(is_word), PROBE_COUNT).tolist():
                    input_position = _find_input_position(transition, position)
                    sample = _resample_neighbors(transition, input_position, bigrams, rng)
                    occluded_tokens = [*sample.tokens]
                    occluded_tokens[input_position] = UNKNOWN_TOKEN
                    inputs.append(sample)
                    occluded_inputs.append(sample._replace(tokens=occluded_tokens))
                    rows.append(row)
                    positions.append(position)
            targets = (measure_tracker_shift(tracker, inputs, occluded_inputs) + 1e-5).log()
            saliencies = tagger([transition.response for transition in batch])[rows, positions]
            # Only the order within a turn counts: some answers depend on no word of the agent's.
            errors = (saliencies - targets).view(-1, PROBE_COUNT)
            return F.mse_loss(errors, errors.mean(1, keepdim=True).expand_as(errors))

        lengths = [len(transition.tracker_input.tokens) for transition in transitions]
        context.trainer.fit("actions", tagger, compute_loss, lengths, config.optimization)
        return tagger


POSTHOC = PosthocMethod()


def _index_bigrams(responses: Iterable[Tokens]) -> dict[str, list[str]]:
    """Return every token that follows each token, with repeats."""
    successors = defaultdict(list)
    for token, next_token in chain.from_iterable(map(pairwise, responses)):
        successors[token].append(next_token)
    return dict(successors)


def _find_input_position(transition: StateTransition, position: int) -> int:
    """The tracker reads the same plain words in the same order, but spells values otherwise."""
    response, tracker_input = transition.response, transition.tracker_input
    word, segment = response[position], find_agent_segment(tracker_input)
    matches = [index for index in segment if tracker_input.tokens[index] == word]
    return matches[min(response[:position].count(word), len(matches) - 1)] if matches else 0


def _resample_neighbors(
    transition: StateTransition,
    position: int,
    bigrams: dict[str, list[str]],
    rng: np.random.Generator,
) -> TrackerInput:
    tracker_input = transition.tracker_input
    tokens, segment = [*tracker_input.tokens], find_agent_segment(tracker_input)
    start = max(position - RESAMPLING_RADIUS, segment.start + 1)
    for index in range(start, min(position + RESAMPLING_RADIUS + 1, segment.stop)):
        is_plain_neighbor = index != position and tracker_input.values[index] is None
        if is_plain_neighbor and (successors := bigrams.get(tokens[index - 1])):
            tokens[index] = successors[rng.integers(len(successors))]
    return tracker_input._replace(tokens=tokens)
