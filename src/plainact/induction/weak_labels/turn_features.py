"""What can be observed around each agent turn without any act label."""

from collections.abc import Sequence
from typing import NamedTuple

from plainact.ontology.schema import canonicalize_value
from plainact.preprocessing.annotations import AnnotatedDialogue, Utterance
from plainact.preprocessing.tokenizer import Tokens


class TurnFeatures(NamedTuple):
    """One agent turn in its context. All tokens are delexicalized.

    Attributes:
        response: The agent's tokens.
        previous_user_tokens: The user's tokens that the agent answers.
        next_user_tokens: The user's answer, or None if there is none.
        domain: The active domain, or "".
        known_slots: The slots of that domain that already have a value.
        filled_slots: Those that the answer fills, other than by accepting the agent's value.
        is_domain_switch: Whether the answer changes the active domain.
    """

    response: Tokens
    previous_user_tokens: Tokens
    next_user_tokens: Tokens | None
    domain: str
    known_slots: frozenset[str]
    filled_slots: frozenset[str]
    is_domain_switch: bool


def extract_turn_features(dialogues: Sequence[AnnotatedDialogue]) -> list[TurnFeatures]:
    """Return the features of each turn of `dialogues`, in order."""
    features = []
    for dialogue in dialogues:
        for index, turn in enumerate(dialogue.turns):
            state, answer = turn.state, dialogue.get_user_response(index)
            is_last = index + 1 == len(dialogue.turns)
            next_state = state._replace(changes={}) if is_last else dialogue.turns[index + 1].state
            changes = next_state.changes.get(state.domain or next_state.domain or "", {})
            accepted_values = _get_values(turn.agent) - _get_values(answer)
            features.append(
                TurnFeatures(
                    turn.agent.delexicalized_tokens,
                    turn.user.delexicalized_tokens,
                    answer.delexicalized_tokens or None,
                    state.domain or "",
                    frozenset(state.active_slots),
                    frozenset(
                        slot
                        for slot, value in changes.items()
                        if canonicalize_value(value) not in accepted_values
                    ),
                    next_state.domain != state.domain,
                )
            )
    return features


def _get_values(utterance: Utterance) -> set[str]:
    return {canonicalize_value(mention.slot_value.value) for mention in utterance.mentions}
