"""MASP (Huang et al. 2020): an action is the words that can replace a turn in state tracking.

As printed, the objective collapses, because the next state follows from the user's words alone.
So here the noise g(u) masks most of those words, which makes the tracker depend on the agent's;
the slots that change weigh more; and a word that occurs in the turn gets a higher prior.
"""

import copy
import re
from collections.abc import Sequence
from typing import Annotated, NamedTuple, cast

import torch
from msgspec import Meta, Struct, field
from msgspec.structs import replace
from torch import Tensor, nn

from plainact.constraints import NonNegativeFloat, Probability
from plainact.dst.features import Segment, TrackerInput, encode_role, get_segment, is_value_role
from plainact.dst.slot_tracker import SlotTracker
from plainact.dst.tracker_training import (
    TrackerExample,
    build_tracker_examples,
    compute_state_loss,
)
from plainact.induction.action_tagger import (
    ActionTagger,
    MemoryTagger,
    TaggerConfig,
    select_response_tokens,
)
from plainact.methods.base import ConfigSection, TrainingContext
from plainact.methods.word_actions import WordActionMethod
from plainact.nn.augmentation import apply_word_dropout
from plainact.nn.device import get_device
from plainact.nn.text_encoder import BuiltinEncoder
from plainact.nn.trainer import OptimizationConfig
from plainact.ontology.acts import DialogueAct, is_placeholder
from plainact.ontology.state import BeliefState
from plainact.preprocessing.annotations import AnnotatedDialogue, iterate_turns
from plainact.preprocessing.tokenizer import Tokens, tokenize
from plainact.preprocessing.vocabulary import START_TOKEN, UNKNOWN_ID, select_frequent_tokens

MAX_MEMORY_WORDS = 200  # from each of the two sources
INITIAL_TEMPERATURE, FINAL_TEMPERATURE = 2.0, 0.5
UNGATED_FRACTION = 0.6  # of the steps; or the gate closes for good before any word is useful


class MaspConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """The `masp` settings.

    Attributes:
        optimization: The steps and rates.
        max_hops: The most words in an action.
        alpha: The weight of the pseudo-parallel loss (Eq. 10).
        beta: The weight of the tracker's own loss (Eq. 8).
        user_word_dropout: The fraction of the user's words that are masked.
        change_weight: The weight of a slot that changes.
        lexical_prior: Added to the logit of a word that occurs in the turn.
        length_penalty: The loss for each retrieved word.
    """

    optimization: OptimizationConfig = field(
        default=OptimizationConfig(900, 6, batch_size=64, learning_rate=2e-3), name="budget"
    )
    max_hops: Annotated[int, Meta(gt=0, le=16)] = field(default=3, name="hops")
    alpha: NonNegativeFloat = 0.1
    beta: NonNegativeFloat = 1.0
    user_word_dropout: Probability = field(default=0.8, name="hidden")
    change_weight: NonNegativeFloat = 3.0
    lexical_prior: NonNegativeFloat = 12.0
    length_penalty: NonNegativeFloat = field(default=0.01, name="word_cost")


class _MaspExample(NamedTuple):
    tracker_example: TrackerExample
    previous_response: Tokens
    state_words: Tokens


class MaspMethod(WordActionMethod):
    """The paper's method, or its "memory-based saliency" unless `use_parallel_loss`."""

    version = 3
    config_section: ConfigSection[MaspConfig] = ConfigSection("masp", MaspConfig())
    needs_states = uses_tracker_supervision = True

    def __init__(self, use_parallel_loss: bool) -> None:
        self._use_parallel_loss = use_parallel_loss

    def train_tagger(self, context: TrainingContext) -> ActionTagger:
        """Return a tagger trained jointly with a copy of the tracker of `context` (Eq. 11)."""
        config, dialogues = self.config_section.read(context.config), context.dialogues
        if not self._use_parallel_loss:
            config = replace(config, alpha=0)
        # A copy, since Eq. 11 trains it on noise that a live tracker never sees.
        tracker = copy.deepcopy(context.get_teacher())
        state_words = [_verbalize_state(turn.gold_state) for turn in iterate_turns(dialogues)]
        memory_words = _select_memory_words(dialogues, state_words)
        tagger_config = TaggerConfig(
            tracker.config.transformer,
            [*dict.fromkeys([*select_response_tokens(dialogues), *memory_words])],
            memory_words,
            config.max_hops,
            config.lexical_prior,
            min_words=1,  # as in Eq. 7
        )
        tagger = context.trainer.create_module(MemoryTagger, tagger_config)
        _copy_encoder_weights(tracker.encoder, cast(BuiltinEncoder, tagger.encoder))
        word_tying = _build_tying_matrix(memory_words, tracker.encoder)
        previous_responses = (
            dialogue.turns[index - 1].agent.delexicalized_tokens if index else ()
            for dialogue in dialogues
            for index in range(len(dialogue.turns))
        )
        tracker_examples = build_tracker_examples(tracker, dialogues)
        all_examples = map(
            _MaspExample, tracker_examples, previous_responses, state_words, strict=True
        )
        examples = [example for example in all_examples if example.previous_response]

        def compute_loss(indices: list[int], progress: float) -> Tensor:
            batch = [examples[index] for index in indices]
            word_vectors = word_tying @ _get_embedding_table(tracker.encoder)
            return _compute_joint_loss(tagger, tracker, word_vectors, batch, config, progress)

        if examples and memory_words:
            lengths = [len(example.tracker_example.input.tokens) for example in examples]
            modules = nn.ModuleList([tagger, tracker])
            context.trainer.fit("actions", modules, compute_loss, lengths, config.optimization)
        return tagger.eval()


MASP, MEMORY_SALIENCY = MaspMethod(use_parallel_loss=True), MaspMethod(use_parallel_loss=False)


def _compute_joint_loss(
    tagger: MemoryTagger,
    tracker: SlotTracker,
    word_vectors: Tensor,
    examples: Sequence[_MaspExample],
    config: MaspConfig,
    progress: float,
) -> Tensor:
    """Eq. 11. `word_vectors`, (memory words, width), are what the tracker reads for an action."""
    targets, responses, state_words = zip(*examples, strict=True)
    hop_count = config.max_hops
    batch = tracker.collate_inputs(
        [_append_action_slots(target.input, hop_count) for target in targets]
    )
    segments, tokens = get_segment(batch.role_ids), batch.tokens
    noisy_ids = apply_word_dropout(tokens.ids, config.user_word_dropout)
    token_ids = torch.where(segments >= Segment.USER, noisy_ids, tokens.ids)
    turn_log_probs = tracker(batch, tracker.encoder.embed_tokens(token_ids))

    temperature = INITIAL_TEMPERATURE * (FINAL_TEMPERATURE / INITIAL_TEMPERATURE) ** progress
    actions = tagger.retrieve_words(responses, temperature, use_gate=progress > UNGATED_FRACTION)
    is_agent_word = (segments == Segment.AGENT) & ~is_value_role(batch.role_ids)
    embeddings = tracker.encoder.embed_tokens(token_ids.masked_fill(is_agent_word, UNKNOWN_ID))
    is_action_slot = tokens.positions >= tokens.broadcast(tokens.lengths) - hop_count
    action_vectors = (actions.flatten(0, 1) @ word_vectors).float()
    embeddings = embeddings.index_copy(0, is_action_slot.nonzero()[:, 0], action_vectors)
    action_log_probs = tracker(batch, embeddings)

    slot_weights = torch.ones_like(turn_log_probs[:, :, 0])
    for row, target in enumerate(targets):
        slot_weights[row, [*target.gold_options]] = config.change_weight
    teacher_log_probs = turn_log_probs.detach()
    divergence = (teacher_log_probs.exp() * (teacher_log_probs - action_log_probs)).sum(2)
    memory_loss = compute_state_loss(action_log_probs, targets) + divergence  # Eq. 9
    tracker_loss = compute_state_loss(turn_log_probs, targets)  # Eq. 8
    parallel_loss = tagger.memory.compute_loss(  # Eq. 10
        tagger.encode_pooled(state_words), [*map(tagger.get_word_ids, state_words)]
    )
    tracking_loss = (slot_weights * (memory_loss + config.beta * tracker_loss)).sum(1).mean()
    mean_length = actions.sum() / len(actions)
    return tracking_loss + config.alpha * parallel_loss + config.length_penalty * mean_length


def _verbalize_state(state: BeliefState) -> Tokens:
    """Return the active domain's state as distinct words: `area north food thai`."""
    text = " ".join(f"{slot} {value}" for slot, value in sorted(state.active_slots.items()))
    return tuple(dict.fromkeys(filter(str.isalpha, tokenize(text))))


def _select_memory_words(
    dialogues: Sequence[AnnotatedDialogue], state_words: Sequence[Tokens]
) -> list[str]:
    """Return state words and the content words of goals. Stop words replace part-of-speech tags."""
    from plainact.lang.en.stop_words import STOP_WORDS

    def select_content_words(documents: Sequence[Tokens]) -> list[str]:
        content_words = (
            [token for token in tokens if token.isalpha() and token not in STOP_WORDS]
            for tokens in documents
        )
        return select_frequent_tokens(content_words, min_count=5, max_size=MAX_MEMORY_WORDS)

    descriptions = [tokenize(dialogue.source.description) for dialogue in dialogues]
    return [
        *dict.fromkeys([*select_content_words(state_words), *select_content_words(descriptions)])
    ]


@torch.no_grad()
def _copy_encoder_weights(source: BuiltinEncoder, target: BuiltinEncoder) -> None:
    """Start the paper's f_utt as the trained tracker's."""
    target.transformer.load_state_dict(source.transformer.state_dict())
    tying_matrix = _build_tying_matrix(target.vocabulary.tokens, source)
    _get_embedding_table(target).copy_(tying_matrix @ _get_embedding_table(source))


def _build_tying_matrix(words: Sequence[str], encoder: BuiltinEncoder) -> Tensor:
    """Return (words, encoder's tokens): a word is itself, or the mean of the slot tokens with it.

    Tied to the tracker's vectors, a word keeps its meaning and cannot drift into a private code.
    """
    token_ids = encoder.vocabulary.ids
    slot_token_ids: dict[str, list[int]] = {}
    for token, token_id in token_ids.items():
        for name in re.findall(r"\w+", token) if is_placeholder(token) else ():
            slot_token_ids.setdefault(name, []).append(token_id)
    matrix = torch.zeros(len(words), len(token_ids), device=get_device(encoder))
    for row, word in enumerate(words):
        columns = slot_token_ids.get(DialogueAct.parse(word).slot, [UNKNOWN_ID])
        if word in token_ids:
            columns = [token_ids[word]]
        matrix[row, columns] = 1 / len(columns)
    return matrix


def _get_embedding_table(encoder: BuiltinEncoder) -> Tensor:
    return cast(nn.Embedding, encoder.token_embedding).weight


def _append_action_slots(tracker_input: TrackerInput, count: int) -> TrackerInput:
    """Add a position for each of `count` words of the action."""
    return tracker_input._replace(
        tokens=[*tracker_input.tokens, *[START_TOKEN] * count],
        role_ids=[*tracker_input.role_ids, *[encode_role(Segment.AGENT)] * count],
        values=[*tracker_input.values, *[None] * count],
    )
