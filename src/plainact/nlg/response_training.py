"""Supervised training of the policy and the realizer (Eq. 1 and 2)."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import torch
from msgspec import Struct, field
from msgspec.structs import replace
from torch import Tensor

from plainact.constraints import LayerSize, Probability
from plainact.nlg.generator import ResponseGenerator
from plainact.nlg.mbr import calibrate_length_penalty
from plainact.nlg.response_config import ResponseModelConfig
from plainact.nlg.response_model import ResponseExample, ResponseModel
from plainact.nn.batching import map_batches
from plainact.nn.trainer import OptimizationConfig, Trainer
from plainact.nn.transformer import MAX_POSITIONS, TransformerConfig
from plainact.ontology.acts import is_placeholder
from plainact.ontology.database import Database
from plainact.policy.context_features import BOOKING_UNOBSERVED, ContextFeatures, featurize_context
from plainact.preprocessing.annotations import AnnotatedDialogue
from plainact.preprocessing.vocabulary import select_frequent_tokens

MAX_ACTIONS = 1500
MAX_CONTEXT_TOKENS, MAX_RESPONSE_VOCABULARY = 2500, 1400
MIN_TOKEN_DIALOGUES = MIN_FEATURE_TURNS = 3
CALIBRATION_TURNS = 1500


class ResponseTrainingConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """The `bot` settings.

    Attributes:
        transformer: The sizes of the encoder and of the decoder.
        embedding_size: The size of a token's vector; by default, the width.
        optimization: The steps and rates.
        word_dropout: The fraction of tokens and features that are masked.
        booking_dropout: The fraction of turns that are not told the booking outcome.
    """

    transformer: TransformerConfig = field(default=TransformerConfig(layer_count=2), name="shape")
    embedding_size: LayerSize | None = field(default=None, name="embedding")
    optimization: OptimizationConfig = field(
        default=OptimizationConfig(3600, 14, learning_rate=6e-3, decay_epochs=1.5), name="budget"
    )
    word_dropout: Probability = field(default=0.15, name="blanked")
    booking_dropout: Probability = field(default=0.1, name="unheard")


def build_response_examples(
    dialogue: AnnotatedDialogue, database: Database, use_booking_results: bool
) -> list[ResponseExample]:
    """Return an example for each turn of `dialogue`, with its matches counted in `database`.

    Unless `use_booking_results`, no context has the outcome of a booking.
    """
    examples = []
    for index, turn in enumerate(dialogue.turns):
        history, bookings = dialogue.get_history(index), turn.bookings
        context = featurize_context(
            history, turn.user, turn.state, bookings if use_booking_results else None, database
        )
        examples.append(ResponseExample(context, turn.action, turn.agent.delexicalized_tokens))
    return examples


def build_response_config(
    dialogues: Sequence[Sequence[ResponseExample]],
    epoch_examples: Sequence[ResponseExample],
    config: ResponseTrainingConfig,
) -> ResponseModelConfig:
    """Choose the vocabularies for the examples of `dialogues`, at the sizes of `config`.

    Actions are counted in `epoch_examples`, with any oversampling, so a scarce domain keeps some.
    """
    action_counts = Counter(example.action for example in epoch_examples)
    actions = sorted(action_counts, key=lambda action: (-action_counts[action], action))
    actions = actions[:MAX_ACTIONS]
    action_words = select_frequent_tokens(action_counts, min_count=1)
    contexts = [[example.context for example in examples] for examples in dialogues]
    context_tokens = (
        [token for context in group for token in (*context.agent_tokens, *context.user_tokens)]
        for group in contexts
    )
    features = (context.features for context in chain.from_iterable(contexts))
    response_tokens = select_frequent_tokens(
        ([token for example in examples for token in example.response] for examples in dialogues),
        MIN_TOKEN_DIALOGUES,
        MAX_RESPONSE_VOCABULARY,
    )
    return ResponseModelConfig(
        config.transformer,
        select_frequent_tokens(context_tokens, MIN_TOKEN_DIALOGUES, MAX_CONTEXT_TOKENS),
        [BOOKING_UNOBSERVED, *select_frequent_tokens(features, MIN_FEATURE_TURNS)],
        [*dict.fromkeys([*response_tokens, *filter(is_placeholder, action_words)])],
        action_words,
        [action for action in actions if action_counts[action] > 1] or actions,
        embedding_size=config.embedding_size,
    )


def train_response_model(
    model: ResponseModel,
    examples: Sequence[ResponseExample],
    config: ResponseTrainingConfig,
    trainer: Trainer,
) -> None:
    """Fit `model` to `examples` with `trainer`, as `config` says."""

    def compute_loss(indices: list[int], _: float) -> Tensor:
        batch = [examples[index] for index in indices]
        is_dropped = (torch.rand(len(batch)) < config.booking_dropout).tolist()
        contexts = [
            context._replace(booking_features=[BOOKING_UNOBSERVED]) if should_drop else context
            for (context, _, _), should_drop in zip(batch, is_dropped, strict=True)
        ]
        encoded_contexts = model.encode(contexts, config.word_dropout)
        return model.compute_loss(encoded_contexts, batch, config.word_dropout)

    # Batches are alike in both lengths, or attention would still compute on much padding.
    sort_keys = [
        len(example.response) // 8 * MAX_POSITIONS + example.context.count_tokens()
        for example in examples
    ]
    trainer.fit("bot", model, compute_loss, sort_keys, config.optimization)


def fit_length_penalty(generator: ResponseGenerator, examples: Sequence[ResponseExample]) -> None:
    """Lower the length penalty of `generator`'s model until it says as much as `examples` do.

    A model that has learned from little data says too little.
    """
    if generator.config.sample_count == 1:
        return
    contexts, _, responses = zip(*examples[:: 1 + len(examples) // CALIBRATION_TURNS], strict=True)
    candidates = map_batches(
        lambda batch: generator.sample_best_actions(batch)[1],
        contexts,
        ContextFeatures.count_tokens,
        generator.batch_size,
    )
    length_penalty = calibrate_length_penalty(candidates, sum(map(len, responses)))
    generator.model.config = replace(generator.model.config, length_penalty=length_penalty)
