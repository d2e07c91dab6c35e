"""The state of logs that have no gold states: the values that the user has mentioned."""

from collections.abc import Iterable

from plainact.ontology.state import DEFAULT_DOMAIN, INITIAL_STATE, State
from plainact.preprocessing.annotations import AnnotatedDialogue, Utterance


def add_mentions(state: State, active_domain: str | None, user: Utterance) -> State:
    """Return `state` with the values that `user` mentions.

    A value from a table goes to that table's domain. Any other goes to the first such domain of
    the message, or else to `active_domain`.
    """
    slot_values = [mention.slot_value for mention in user.mentions if mention.is_confident]
    mentioned_domains = (slot_value.domain for slot_value in slot_values if slot_value.domain)
    default_domain = next(mentioned_domains, active_domain or DEFAULT_DOMAIN)
    for slot_value in slot_values:
        domain = slot_value.domain or default_domain
        state = state | {domain: state.get(domain, {}) | {slot_value.slot: slot_value.value}}
    return state


def annotate_mentioned_states(dialogues: Iterable[AnnotatedDialogue]) -> None:
    """Set the predicted state of each turn of `dialogues` to the values mentioned so far."""
    for dialogue in dialogues:
        state = INITIAL_STATE
        for turn in dialogue.turns:
            state = state.advance(add_mentions(state.values, state.domain, turn.user))
            turn.predicted_state = state
