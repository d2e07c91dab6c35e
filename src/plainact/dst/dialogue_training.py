"""Train the dialogue tracker on a corpus's gold states."""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from plainact.dst.dialogue_features import (
    NO_VALUE_ID,
    UNAVAILABLE_VALUE_ID,
    DialogueBatch,
    DialogueInput,
    TokenFeature,
    collate_dialogues,
    index_values,
)
from plainact.dst.dialogue_tracker import WINDOW_TURNS, DialogueTracker
from plainact.dst.tracker_training import TrackerTrainingConfig, add_token_noise
from plainact.nn.device import disable_mixed_precision, get_device
from plainact.nn.trainer import Trainer
from plainact.ontology.schema import canonicalize_value
from plainact.ontology.state import State, diff_states
from plainact.preprocessing.annotations import AnnotatedDialogue, count_turns, subsample_dialogues

PADDING_ID = -1
MIN_PROBABILITY = 1e-7
FILTERED_LOSS_WEIGHT = 0.5  # an error lasts for several turns, and counts in each


class DialogueExample(NamedTuple):
    """An `input`, and the `value_ids`, (turns, slots), of its gold states."""

    input: DialogueInput
    value_ids: Tensor


def train_dialogue_tracker(
    tracker: DialogueTracker,
    dialogues: Sequence[AnnotatedDialogue],
    config: TrackerTrainingConfig,
    trainer: Trainer,
) -> None:
    """Fit `tracker` to the gold states of `dialogues` with `trainer`, as `config` says."""
    optimization = config.optimization
    step_count = optimization.count_steps(count_turns(dialogues))
    if not step_count:
        return
    dialogues = subsample_dialogues(dialogues, step_count * optimization.batch_size)
    examples = [example for item in dialogues for example in _iterate_examples(tracker, item)]
    lengths = [len(example.value_ids) for example in examples]

    def compute_loss(indices: list[int], progress: float) -> Tensor:
        inputs, value_ids = zip(*(examples[index] for index in indices), strict=True)
        batch = collate_dialogues(inputs, get_device(tracker))
        token_ids = batch.token_features[:, TokenFeature.TOKEN_ID]
        role_ids = batch.token_features[:, TokenFeature.ROLE_ID]
        token_ids[:] = add_token_noise(token_ids, role_ids, batch.tokens, config)
        targets = pad_sequence([*value_ids], batch_first=True, padding_value=PADDING_ID)
        is_filtered = progress >= 1 - config.dagger_fraction
        return _compute_belief_loss(tracker, batch, targets.to(token_ids.device), is_filtered)

    # `batch_size` counts turns, and an example is a window of them.
    window_count = max(1, round(optimization.batch_size / np.mean(lengths)))
    optimization = replace(optimization, batch_size=window_count)
    trainer.fit("tracker-dialogue", tracker, compute_loss, lengths, optimization)


def _iterate_examples(
    tracker: DialogueTracker, dialogue: AnnotatedDialogue
) -> Iterator[DialogueExample]:
    """Every window starts from the empty state, so its targets are what changed within it."""
    initial_values: State = {}
    for turns in batched(dialogue.turns, WINDOW_TURNS, strict=False):
        tracker_input = tracker.build_input(turns[:-1], turns[-1].user)
        ids_by_value = index_values(tracker_input.values)
        states = (diff_states(initial_values, turn.gold_state.values) for turn in turns)
        value_ids = np.array(
            [
                [
                    ids_by_value.get(canonicalize_value(state[domain][slot]), UNAVAILABLE_VALUE_ID)
                    if slot in state.get(domain, ())
                    else NO_VALUE_ID
                    for domain, slot in tracker.config.slots
                ]
                for state in states
            ]
        )
        # Values are numbered in order of mention, so a higher id is not yet available.
        highest_ids = [item[:, TokenFeature.VALUE_ID].max() for item in tracker_input.exchanges]
        last_available_ids = np.maximum.accumulate(highest_ids).clip(tracker.fixed_value_count - 1)
        value_ids[value_ids > last_available_ids[:, None]] = UNAVAILABLE_VALUE_ID
        yield DialogueExample(tracker_input, torch.from_numpy(value_ids))
        initial_values = turns[-1].gold_state.values


def _compute_belief_loss(
    tracker: DialogueTracker, batch: DialogueBatch, targets: Tensor, is_filtered: bool
) -> Tensor:
    """Return the mean loss of a turn of `batch`, whose `targets` are (windows, turns, slots).

    A turn starts from the previous gold state. If `is_filtered`, it also starts from the filter's
    own belief, as it will at prediction time, which teaches the tracker to correct itself.
    """
    evidence, slot_vectors = tracker(batch)
    is_turn, targets = targets[:, :, 0] != PADDING_ID, targets.clamp(min=0)

    def compute_cross_entropy(beliefs: Tensor) -> Tensor:
        probabilities = beliefs.gather(3, targets[..., None])[is_turn]
        return -(probabilities + MIN_PROBABILITY).log().sum() / len(probabilities)

    with disable_mixed_precision(targets.device):
        previous_ids = F.pad(targets[:, :-1], (0, 0, 1, 0), value=NO_VALUE_ID)
        previous_beliefs = F.one_hot(previous_ids, batch.mention_ages.shape[2]).float()
        belief_filter = tracker.belief_filter
        loss = compute_cross_entropy(
            belief_filter.update_beliefs(previous_beliefs, evidence, slot_vectors)
        )
        if not is_filtered:
            return loss
        filtered_loss = compute_cross_entropy(belief_filter(evidence, slot_vectors))
        return (loss + FILTERED_LOSS_WEIGHT * filtered_loss) / 2
