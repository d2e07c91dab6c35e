"""The default tracker, which reads a window of turns and filters a belief over each slot's value.

    exchanges → one layer → a GRU over the turns → the other layers → evidence → BeliefFilter

Each message is encoded once. Nothing flows from a later turn to an earlier one.
"""

from collections.abc import Sequence
from itertools import pairwise, starmap

import torch
from msgspec.structs import replace
from torch import Tensor, nn
from torch.nn import functional as F

from plainact.dst.belief_decoding import SlotValues, decode_beliefs
from plainact.dst.belief_filter import BeliefFilter, TurnEvidence
from plainact.dst.dialogue_features import (
    FIRST_CONSTANT_ID,
    MAX_MENTION_AGE,
    NO_VALUE_ID,
    SPEAKER_BITS,
    DialogueBatch,
    DialogueFeaturizer,
    DialogueInput,
    TokenFeature,
    collate_dialogues,
)
from plainact.dst.features import ROLES_PER_SEGMENT, Segment
from plainact.dst.tracker import SlotEmbedding, StateUpdate, Tracker, TrackerConfig
from plainact.nn.attention import MASK_VALUE
from plainact.nn.batching import map_batches
from plainact.nn.device import disable_mixed_precision, get_device
from plainact.nn.text_encoder import BuiltinEncoder
from plainact.nn.transformer import TransformerEncoder, create_embedding
from plainact.ontology.database import Database
from plainact.ontology.state import INITIAL_STATE
from plainact.preprocessing.annotations import (
    CONTEXT_WINDOW_TURNS,
    EMPTY_UTTERANCE,
    AnnotatedDialogue,
    AnnotatedTurn,
    Utterance,
)

WINDOW_TURNS = CONTEXT_WINDOW_TURNS + 1  # the history, and the new message
BATCH_WINDOWS = 32


class DialogueTracker(Tracker[DialogueInput]):
    """A tracker of the slots in `config`. `database` has its schema, and entities to match."""

    def __init__(self, config: TrackerConfig, database: Database) -> None:
        super().__init__(config, database.schema)
        self._database = database
        self.fixed_value_count = fixed_value_count = FIRST_CONSTANT_ID + len(config.constants)
        sizes = config.transformer
        width, filter_width = sizes.width, sizes.width // 2
        self.encoder = BuiltinEncoder(config.tokens, replace(sizes, layer_count=1))
        self.role_embedding = create_embedding(ROLES_PER_SEGMENT * len(Segment), width)
        self.value_embedding = create_embedding(1 + len(config.common_values), width)
        self.speakers_embedding = create_embedding(1 << len(SPEAKER_BITS), width)
        self.pooling_projection = nn.Linear(width, width)
        self.recurrence = nn.GRU(2 * width, width, batch_first=True)
        self.context_projection = nn.Linear(width, width + filter_width)
        context_layer_count = max(sizes.layer_count - 2, 0)  # the GRU counts as a layer
        self.context_encoder = TransformerEncoder(replace(sizes, layer_count=context_layer_count))
        self._slot_vector_sizes = [width, width, filter_width, 2 * filter_width]
        self.slot_embedding = SlotEmbedding(config.slots, sum(self._slot_vector_sizes))
        self.summary_projection = nn.Linear(width, filter_width)
        self.mention_projection = nn.Linear(width, filter_width)
        self.age_embedding = create_embedding(1 + MAX_MENTION_AGE, filter_width)
        self.fixed_value_embedding = create_embedding(fixed_value_count, filter_width)
        self.belief_filter = BeliefFilter(len(config.slots), fixed_value_count, filter_width)
        self._featurizer = DialogueFeaturizer(
            self.encoder.vocabulary, self._known_tokens, config.constants, self._common_value_ids
        )

    def build_input(self, history: Sequence[AnnotatedTurn], user: Utterance) -> DialogueInput:
        """Featurize the message `user` and the context window `history` before it."""
        agent_messages = [EMPTY_UTTERANCE, *(turn.agent for turn in history)]
        user_messages = [*(turn.user for turn in history), user]
        return self._featurizer.build_input([*zip(agent_messages, user_messages, strict=True)])

    def forward(self, batch: DialogueBatch) -> tuple[TurnEvidence, Tensor]:
        """Return the arguments of `belief_filter` for `batch`, in float32."""
        hidden_states, turn_vectors = self._encode_exchanges(batch)
        attention_queries, pointer_queries, slot_biases, filter_vectors = (
            self.slot_embedding.compose_vectors().split(self._slot_vector_sizes, 1)
        )
        tokens = batch.tokens
        attention_logits = tokens.pad(hidden_states @ attention_queries.T, MASK_VALUE).mT
        summaries = attention_logits.softmax(2) @ tokens.pad(self.summary_projection(hidden_states))
        summaries = summaries + slot_biases + turn_vectors[:, None]

        is_mentioned = batch.mention_ages > 0
        mention_vectors = F.embedding(batch.mention_indices, self.mention_projection(hidden_states))
        fixed_vectors = self.fixed_value_embedding.weight
        value_count = is_mentioned.shape[2]
        value_vectors = (
            mention_vectors * is_mentioned[..., None]
            + self.age_embedding(batch.mention_ages)
            + F.pad(fixed_vectors, (0, 0, 0, value_count - len(fixed_vectors)))
        )
        pointer_logits = self._point_at_values(batch, hidden_states, pointer_queries)
        evidence = TurnEvidence(
            summaries.float()[batch.exchange_indices],
            value_vectors.float(),
            pointer_logits[batch.exchange_indices],
            is_mentioned,
        )
        return evidence, filter_vectors

    def predict_updates(self, inputs: list[DialogueInput]) -> list[StateUpdate]:
        """Return the slots that the new message of each of `inputs` changes."""
        return [updates[-1] for updates in self._predict_all_updates(inputs)]

    def annotate_states(self, dialogues: Sequence[AnnotatedDialogue]) -> None:
        """Set the predicted state of each turn of `dialogues`. No gold state is read.

        The turns of a dialogue's first window share one pass. Each later turn has its own window.
        """
        windows = [
            (dialogue, turn_index)
            for dialogue in dialogues
            for turn_index in range(len(dialogue.turns))
            if turn_index + 1 >= min(WINDOW_TURNS, len(dialogue.turns))
        ]

        def predict_batch(batch: list[tuple[AnnotatedDialogue, int]]) -> list[list[StateUpdate]]:
            return self._predict_all_updates(
                [
                    self.build_input(dialogue.get_history(index), dialogue.turns[index].user)
                    for dialogue, index in batch
                ]
            )

        window_updates = map_batches(predict_batch, windows, lambda item: item[1], BATCH_WINDOWS)
        for (dialogue, last_index), updates in zip(windows, window_updates, strict=True):
            first_index = last_index if last_index >= WINDOW_TURNS else 0
            state = dialogue.turns[first_index - 1].state if first_index else INITIAL_STATE
            turns = dialogue.turns[first_index : last_index + 1]
            for turn, update in zip(turns, updates[-len(turns) :], strict=True):
                state = state.advance(self.apply_update(state.values, update))
                turn.predicted_state = state

    def _encode_exchanges(self, batch: DialogueBatch) -> tuple[Tensor, Tensor]:
        """Return (tokens, width), and (exchanges, width / 2) for the dialogue up to each."""
        features, tokens = batch.token_features, batch.tokens
        embeddings = (
            self.encoder.embed_tokens(features[:, TokenFeature.TOKEN_ID])
            + self.role_embedding(features[:, TokenFeature.ROLE_ID])
            + self.value_embedding(features[:, TokenFeature.COMMON_VALUE_ID])
            + self.speakers_embedding(features[:, TokenFeature.EARLIER_SPEAKERS])
        )
        hidden_states = _encode_buckets(self.encoder.transformer, embeddings, batch)
        maxima = tokens.pad(self.pooling_projection(hidden_states), MASK_VALUE).max(1).values
        exchange_vectors = torch.cat([hidden_states[tokens.starts], maxima], 1).float()
        with disable_mixed_precision(features.device):
            contexts, _ = self.recurrence(exchange_vectors[batch.exchange_indices])
        contexts = self.context_projection(contexts[batch.window_indices, batch.turn_indices])
        token_contexts, turn_vectors = contexts.tensor_split([self.encoder.width], 1)
        hidden_states = hidden_states + tokens.broadcast(token_contexts)
        return _encode_buckets(self.context_encoder, hidden_states, batch), turn_vectors

    def _point_at_values(
        self, batch: DialogueBatch, hidden_states: Tensor, queries: Tensor
    ) -> Tensor:
        """Return (exchanges, slots, values): the logit of each value's best mention."""
        value_ids = batch.token_features[:, TokenFeature.VALUE_ID]
        token_indices = (value_ids != NO_VALUE_ID).nonzero()[:, 0]
        logits = (hidden_states[token_indices] @ queries.T).float()
        shape = len(batch.turn_indices), batch.mention_ages.shape[2]
        cells = (batch.tokens.sequence_indices * shape[1] + value_ids)[token_indices]
        table = logits.new_full((shape[0] * shape[1], len(queries)), MASK_VALUE)
        table = table.scatter_reduce(0, cells[:, None].expand_as(logits), logits, "amax")
        return table.unflatten(0, shape).mT

    def _predict_all_updates(self, inputs: list[DialogueInput]) -> list[list[StateUpdate]]:
        """Return, for each turn of each of `inputs`, the slots that it changes."""
        beliefs = self.belief_filter(*self(collate_dialogues(inputs, get_device(self))))
        slots, window_updates = self.config.slots, []
        for item, window_beliefs in zip(inputs, beliefs, strict=True):
            turn_beliefs = window_beliefs[: len(item.exchanges)]
            states = decode_beliefs(turn_beliefs, item.values, slots, self._database)
            window_updates.append([*starmap(_diff_values, pairwise([[""] * len(slots), *states]))])
        return window_updates


def _diff_values(previous_values: SlotValues, values: SlotValues) -> StateUpdate:
    return {
        index: value or None
        for index, value in enumerate(values)
        if value != previous_values[index]
    }


def _encode_buckets(
    encoder: TransformerEncoder, embeddings: Tensor, batch: DialogueBatch
) -> Tensor:
    token_counts = [len(bucket.ids) for bucket in batch.buckets]
    return torch.cat([*map(encoder, embeddings.split(token_counts), batch.buckets, strict=True)])
