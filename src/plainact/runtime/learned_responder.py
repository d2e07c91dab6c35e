"""Replies that the planner chooses and the realizer words, where no task applies.

A generated sentence is said only if it is of a kind that cannot state an outcome, or if the back
end has just performed its action.
"""

from collections.abc import Iterator, Sequence

from plainact.ontology.acts import Action, get_informed_slots
from plainact.ontology.schema import DONT_CARE, Schema
from plainact.ontology.state import BeliefState
from plainact.runtime.planner import ActionCandidate, Planner

MAX_ACTION_ATTEMPTS = 5
MIN_FILLABLE_PRIOR = 0.1  # the total prior of the fillable actions, below which the bot hands off
# An action that is far less likely than an unsayable one would drop the user's request.
MIN_RELATIVE_PROBABILITY = 0.2


def get_echo_values(state: BeliefState, schema: Schema) -> dict[str, str]:
    """Return the values of `state` that a question may repeat.

    A value of a generic slot of `schema` is left out: it need not be the one that `[number]` means.
    """
    return {
        slot: value
        for slot, value in state.active_slots.items()
        if value != DONT_CARE and not schema.get_slot(slot).is_generic
    }


def iterate_responses(
    planner: Planner, candidates: Sequence[ActionCandidate], values: dict[str, str]
) -> Iterator[tuple[ActionCandidate, str]]:
    """Yield those of `candidates` that `planner` can word with `values`, each with its text.

    An action that needs confirmation has no text until it is performed.
    """
    overrides = planner.overrides

    def is_fillable(action: Action) -> bool:
        return overrides.needs_confirmation(action) or values.keys() >= {
            *get_informed_slots(action)
        }

    fillable_candidates = [candidate for candidate in candidates if is_fillable(candidate.action)]
    if sum(candidate.prior_probability for candidate in fillable_candidates) < MIN_FILLABLE_PRIOR:
        return
    for candidate in fillable_candidates[:MAX_ACTION_ATTEMPTS]:
        if overrides.needs_confirmation(candidate.action):
            yield candidate, ""
        elif text := planner.generate_text(candidate.action, values):
            yield candidate, text
        elif candidate is fillable_candidates[0] and (
            len(fillable_candidates) < 2
            or fillable_candidates[1].probability < MIN_RELATIVE_PROBABILITY * candidate.probability
        ):
            return
