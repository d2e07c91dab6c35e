"""The trackers' settings, vocabularies and input noise (Eq. 8), and the slot tracker's training."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from msgspec import Struct, field
from msgspec.structs import replace
from torch import Tensor

from plainact.constraints import Probability
from plainact.dst.features import (
    Segment,
    TrackerInput,
    build_value_tokens,
    format_state_token,
    get_segment,
    is_value_role,
)
from plainact.dst.slot_tracker import CLEAR_OPTION, FIRST_VALUE_OPTION, KEEP_OPTION, SlotTracker
from plainact.dst.tracker import TrackerConfig
from plainact.dst.turn_tracker import TrackerBatch, TurnTracker
from plainact.nn.attention import MASK_VALUE
from plainact.nn.augmentation import apply_word_dropout, sample_local_permutation
from plainact.nn.packing import PackedBatch
from plainact.nn.trainer import OptimizationConfig, Trainer
from plainact.nn.transformer import TransformerConfig
from plainact.ontology.schema import DONT_CARE, canonicalize_value
from plainact.ontology.state import diff_states
from plainact.preprocessing.annotations import (
    AnnotatedDialogue,
    count_turns,
    get_last_state,
    subsample_dialogues,
)
from plainact.preprocessing.vocabulary import select_frequent_tokens

MIN_SLOT_DIALOGUES = 2
MIN_TOKEN_DIALOGUES = 3
MAX_CONSTANTS, MAX_COMMON_VALUES = 16, 60
PREVIOUS_USER_TOKEN_COUNT = 40
DAGGER_STAGE = "tracker-correcting"
DAGGER_LEARNING_RATE_FACTOR, DAGGER_DECAY_EPOCHS = 0.375, 4


class TrackerTrainingConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """The `tracker` settings.

    Attributes:
        transformer: The encoder's sizes.
        optimization: The steps and rates.
        dagger_fraction: The last fraction of the steps, in which it starts from its own states.
        word_dropout: The fraction of the messages' words that are masked.
        shuffle_probability: The fraction of batches whose words are shuffled locally.
    """

    transformer: TransformerConfig = field(default=TransformerConfig(), name="shape")
    optimization: OptimizationConfig = field(
        default=OptimizationConfig(2200, 12, decay_epochs=2), name="budget"
    )
    dagger_fraction: Probability = field(default=0.25, name="correcting")
    word_dropout: Probability = field(default=0.08, name="blanked")
    shuffle_probability: Probability = field(default=0.05, name="shuffled")


class TrackerExample(NamedTuple):
    """An `input`, and by slot index the options that give a changed slot its gold value."""

    input: TrackerInput
    gold_options: dict[int, list[int]]


def build_tracker_config(
    dialogues: Sequence[AnnotatedDialogue],
    transformer: TransformerConfig,
    is_storable: Callable[[str], bool],
) -> TrackerConfig:
    """Choose the slots and vocabularies of a `transformer` for `dialogues`.

    Only values that pass `is_storable` become constants or get an embedding.
    """
    tokens, new_values, implied_values = [], [], []
    slot_counts = Counter[tuple[str, str]]()
    for dialogue in dialogues:
        states = [turn.gold_state for turn in dialogue.turns]
        slots = {
            (domain, slot)
            for state in states
            for domain, values in state.values.items()
            for slot in values
        }
        slot_counts.update(slots)
        value_tokens = [
            value_token
            for turn in dialogue.turns
            for utterance in (turn.user, turn.agent)
            for value_token in build_value_tokens(utterance)
        ]
        state_tokens = (format_state_token(*slot) for slot in slots)
        tokens.append([*state_tokens, *(token for token, _ in value_tokens)])
        mentioned_values = {canonicalize_value(value) for _, value in value_tokens if value}
        changes = (values for state in states for values in state.changes.values())
        values = [value for change in changes for value in change.values() if is_storable(value)]
        new_values.append(values)
        implied_values.append(
            [value for value in values if canonicalize_value(value) not in mentioned_values]
        )
    constants = select_frequent_tokens(implied_values, MIN_TOKEN_DIALOGUES, MAX_CONSTANTS)
    return TrackerConfig(
        transformer,
        select_frequent_tokens(tokens, MIN_TOKEN_DIALOGUES),
        sorted(slot for slot, count in slot_counts.items() if count >= MIN_SLOT_DIALOGUES),
        sorted({DONT_CARE, *constants}),
        select_frequent_tokens(new_values, MIN_TOKEN_DIALOGUES, MAX_COMMON_VALUES),
        PREVIOUS_USER_TOKEN_COUNT,
    )


def build_tracker_examples(
    tracker: TurnTracker, dialogues: Sequence[AnnotatedDialogue]
) -> list[TrackerExample]:
    """Return an example for `tracker` of each turn of `dialogues`, in order.

    It starts from the previous predicted state if there is one, and otherwise from the gold one.
    """
    slot_indices = {slot: index for index, slot in enumerate(tracker.config.slots)}
    examples = []
    for dialogue in dialogues:
        for turn_index, turn in enumerate(dialogue.turns):
            history = dialogue.get_history(turn_index)
            tracker_input = tracker.build_input(history, turn.user)
            options_by_value: dict[str, list[int]] = {}
            values = (*tracker.config.constants, *filter(None, tracker_input.values))
            for option, value in enumerate(values, FIRST_VALUE_OPTION):
                options_by_value.setdefault(canonicalize_value(value), []).append(option)
            previous_values, current_values = get_last_state(history).values, turn.gold_state.values
            options = {
                (domain, slot): [CLEAR_OPTION]
                for domain, slots in previous_values.items()
                for slot in slots
                if slot not in current_values.get(domain, ())
            }
            for domain, slots in diff_states(previous_values, current_values).items():
                for slot, value in slots.items():
                    options[domain, slot] = options_by_value.get(canonicalize_value(value), [])
            gold_options = {
                slot_indices[slot]: options[slot] for slot in options if slot in slot_indices
            }
            examples.append(TrackerExample(tracker_input, gold_options))
    return examples


def compute_state_loss(log_probs: Tensor, examples: Sequence[TrackerExample]) -> Tensor:
    """Eq. 4 for each slot, (batch, slots), from the `log_probs` of the options of `examples`.

    A gold value that no option gives costs nothing.
    """
    mask = np.full(log_probs.shape, MASK_VALUE, np.float32)
    mask[:, :, KEEP_OPTION] = 0
    for row, example in enumerate(examples):
        for slot_index, options in example.gold_options.items():
            mask[row, slot_index, KEEP_OPTION] = MASK_VALUE
            mask[row, slot_index, options or slice(None)] = 0
    return -(log_probs + torch.from_numpy(mask).to(log_probs.device)).logsumexp(2)


def add_token_noise(
    token_ids: Tensor, role_ids: Tensor, layout: PackedBatch, config: TrackerTrainingConfig
) -> Tensor:
    """Return `token_ids`, which have `role_ids` and `layout`, under the noise of `config`.

    That is g(u) and g(x) of Eq. 8. The state gets no noise, and values keep their positions.
    """
    segments = get_segment(role_ids)
    is_message = segments >= Segment.AGENT
    if torch.rand(()) < config.shuffle_probability:
        indices = (is_message & ~is_value_role(role_ids)).nonzero()[:, 0]
        group_ids = (layout.sequence_indices * len(Segment) + segments)[indices]
        permutation = sample_local_permutation(group_ids, max_distance=2)
        token_ids = token_ids.index_copy(0, indices, token_ids[indices[permutation]])
    return torch.where(is_message, apply_word_dropout(token_ids, config.word_dropout), token_ids)


def embed_with_noise(
    tracker: TurnTracker, batch: TrackerBatch, config: TrackerTrainingConfig
) -> Tensor:
    """Return `tracker`'s embeddings, (tokens, width), of `batch` under the noise of `config`."""
    noisy_ids = add_token_noise(batch.tokens.ids, batch.role_ids, batch.tokens, config)
    return tracker.encoder.embed_tokens(noisy_ids)


def train_slot_tracker(
    tracker: SlotTracker,
    dialogues: Sequence[AnnotatedDialogue],
    config: TrackerTrainingConfig,
    trainer: Trainer,
) -> None:
    """Fit `tracker` to the gold states of `dialogues` with `trainer`, as `config` says.

    A tracker that has only seen gold states never learns to correct its own errors, so the last
    steps start from its predictions, as in DAgger (Ross et al. 2011).
    """

    def fit_stage(
        stage: str, stage_dialogues: Sequence[AnnotatedDialogue], schedule: OptimizationConfig
    ) -> None:
        examples = build_tracker_examples(tracker, stage_dialogues)

        def compute_loss(indices: list[int], _: float) -> Tensor:
            batch_examples = [examples[index] for index in indices]
            batch = tracker.collate_inputs([example.input for example in batch_examples])
            log_probs = tracker(batch, embed_with_noise(tracker, batch, config))
            return compute_state_loss(log_probs, batch_examples).sum(1).mean()

        lengths = [len(example.input.tokens) for example in examples]
        trainer.fit(stage, tracker, compute_loss, lengths, schedule)

    optimization = config.optimization
    step_count = optimization.count_steps(count_turns(dialogues))
    dagger_step_count = round(step_count * config.dagger_fraction)
    if trainer.load_if_finished(DAGGER_STAGE, tracker, dagger_step_count):
        return
    if gold_step_count := step_count - dagger_step_count:
        # No stage featurizes more turns than it will read.
        dialogues = subsample_dialogues(dialogues, gold_step_count * optimization.batch_size)
        fit_stage("tracker", dialogues, replace(optimization, max_steps=gold_step_count))
    if dagger_step_count:
        dialogues = subsample_dialogues(dialogues, dagger_step_count * optimization.batch_size)
        tracker.annotate_states(dialogue_copies := [dialogue.copy() for dialogue in dialogues])
        dagger_optimization = replace(
            optimization,
            max_steps=dagger_step_count,
            learning_rate=optimization.learning_rate * DAGGER_LEARNING_RATE_FACTOR,
            decay_epochs=DAGGER_DECAY_EPOCHS,
        )
        fit_stage(DAGGER_STAGE, dialogue_copies, dagger_optimization)
