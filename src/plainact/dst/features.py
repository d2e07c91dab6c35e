"""The tracker's input: one token sequence in which some tokens carry a value.

    <start>  state  names offered earlier  agent's turn  user's turn  user's previous turn

A value's token gives only its domain and slot, so a name or time that training never saw is
tracked like any other. The tracker points at a token to take its value.
"""

from collections.abc import Container, Iterator, Sequence
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from torch import Tensor

from plainact.ontology.acts import DialogueAct, format_placeholder, is_placeholder
from plainact.ontology.schema import Schema, canonicalize_value
from plainact.preprocessing.annotations import AnnotatedTurn, Utterance, get_last_state
from plainact.preprocessing.value_extractor import SlotValue
from plainact.preprocessing.vocabulary import START_TOKEN, UNKNOWN_TOKEN

MAX_STATE_TOKENS = 64
MAX_EARLIER_NAMES = 3
ROLES_PER_SEGMENT = 3  # a plain token, a value, and a value that the state already has

ValueToken = tuple[str, str | None]  # a token, and the value that it carries


class Segment(IntEnum):
    """The segments of the tracker's input, in order."""

    STATE = 0
    EARLIER_NAMES = 1
    AGENT = 2
    USER = 3
    PREVIOUS_USER = 4  # from which a value that was missed can still be taken


class TrackerInput(NamedTuple):
    """The `tokens`, with the `role_ids` and `values` of each, and the previous active `domain`."""

    tokens: list[str]
    role_ids: list[int]
    values: list[str | None]
    domain: str | None


def encode_role(segment: Segment, has_value: bool = False, is_in_state: bool = False) -> int:
    """Return the role id of a token of `segment` that `has_value`, which `is_in_state`."""
    return ROLES_PER_SEGMENT * segment + has_value + is_in_state


def get_segment[T: (int, Tensor)](role_id: T) -> T:
    """Return the segment of `role_id`, elementwise for a tensor."""
    return role_id // ROLES_PER_SEGMENT


def is_value_role(role_ids: Tensor) -> Tensor:
    """Return whether each of `role_ids` is that of a token with a value."""
    return role_ids % ROLES_PER_SEGMENT > 0


def build_tracker_input(
    history: Sequence[AnnotatedTurn],
    user: Utterance,
    schema: Schema,
    known_tokens: Container[str],
    previous_user_token_count: int,
) -> TrackerInput:
    """Featurize one user turn.

    Args:
        history: The context window. Its last state is the one to update.
        user: The new message.
        schema: Tells which slots name an entity.
        known_tokens: The tracker's vocabulary. A run of other words may be a value.
        previous_user_token_count: How much of the end of the user's previous message to include.
    """
    state = get_last_state(history)
    state_tokens = sorted(
        (format_state_token(domain, slot), value)
        for domain, slots in state.values.items()
        for slot, value in slots.items()
    )
    state_values = {canonicalize_value(value) for _, value in state_tokens}
    key_slots = {domain.key for domain in schema.domains.values()}
    # Only the latest name of each domain, which is the one that "book it" refers to.
    earlier_names = {
        _format_value_token(mention.slot_value): mention.slot_value.value
        for turn in history[:-1]
        for mention in reversed(turn.agent.mentions)
        if mention.is_confident and mention.slot_value.slot in key_slots
    }
    segments: dict[Segment, Sequence[ValueToken]] = {
        Segment.STATE: [(START_TOKEN, None), *state_tokens[:MAX_STATE_TOKENS]],
        Segment.EARLIER_NAMES: [*earlier_names.items()][-MAX_EARLIER_NAMES:],
        Segment.AGENT: build_value_tokens(history[-1].agent) if history else [],
        Segment.USER: [*merge_unknown_runs(build_value_tokens(user), known_tokens)],
    }
    if history and previous_user_token_count:
        previous_user_tokens = build_value_tokens(history[-1].user)
        segments[Segment.PREVIOUS_USER] = previous_user_tokens[-previous_user_token_count:]
    entries = [(segment, *token) for segment, tokens in segments.items() for token in tokens]
    return TrackerInput(
        [token for _, token, _ in entries],
        [
            encode_role(segment)
            if value is None
            else encode_role(segment, True, canonicalize_value(value) in state_values)
            for segment, _, value in entries
        ],
        [value for _, _, value in entries],
        state.domain,
    )


def build_value_tokens(utterance: Utterance) -> list[ValueToken]:
    """Return the tokens of `utterance`, with each mention as one token that carries its value."""
    value_tokens: list[ValueToken] = []
    position = 0
    for start, end, slot_value, is_confident in utterance.mentions:
        value_tokens += [(token, None) for token in utterance.tokens[position:start]]
        token = _format_value_token(slot_value) if is_confident else utterance.tokens[start]
        value_tokens.append((token, slot_value.value))
        position = end
    return value_tokens + [(token, None) for token in utterance.tokens[position:]]


def format_state_token(domain: str, slot: str) -> str:
    """Return the token for the state's value of `slot` in `domain`."""
    return format_placeholder(f"{domain}-{slot}")


def strip_token_domain(token: str) -> str:
    """Return a mention's `token` as the placeholder of its slot, and any other unchanged."""
    if not is_placeholder(token):
        return token
    return format_placeholder(DialogueAct.parse(token).slot.split(":", 1)[-1])


def _format_value_token(slot_value: SlotValue) -> str:
    return format_placeholder(f"{slot_value.domain}:{slot_value.slot}")


def merge_unknown_runs(
    value_tokens: list[ValueToken], known_tokens: Container[str]
) -> Iterator[ValueToken]:
    """Make each run of unknown words a candidate value, which no table may list."""

    def is_unknown_word(value_token: ValueToken) -> bool:
        token, value = value_token
        return value is None and token not in known_tokens and token[0].isalnum()

    for is_unknown, run in groupby(value_tokens, is_unknown_word):
        if is_unknown:
            yield UNKNOWN_TOKEN, " ".join(token for token, _ in run)
        else:
            yield from run
