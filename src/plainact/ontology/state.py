"""The dialogue state: the user's constraints so far, and the active domain."""

from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import NamedTuple

from plainact.ontology.schema import Schema, canonicalize_value

State = dict[str, dict[str, str]]  # domain -> slot -> value
BookingCounts = Mapping[str, int]  # by domain, the bookings confirmed so far
DEFAULT_DOMAIN = "chat"  # of logs that name none


class BeliefState(NamedTuple):
    """The state after one user turn, with what follows from the states before it.

    Attributes:
        values: The whole state.
        changes: The values that this turn added or changed.
        domain: The active domain, or None until a slot has a value.
    """

    values: State
    changes: State
    domain: str | None

    @property
    def active_slots(self) -> dict[str, str]:
        """The values of the active domain."""
        return self.values.get(self.domain or "", {})

    def advance(self, values: State) -> BeliefState:
        """Return the belief state of the next turn, whose state is `values`.

        The active domain follows the rule of Nekvinda and Dušek (2021), which never looks ahead.
        """
        changes, domain = diff_states(self.values, values), self.domain
        if changes and domain not in changes:
            domain = max(changes, key=lambda name: len(values[name]))
        elif not changes and len(self.changes) > 1:
            other_domains = (name for name in self.changes if name in values and name != domain)
            domain = next(other_domains, domain)
        return BeliefState(values, changes, domain)


INITIAL_STATE = BeliefState({}, {}, None)


def build_belief_states(states: Iterable[State]) -> list[BeliefState]:
    """Return a belief state for each of `states`, which are one dialogue's in order."""
    return list(accumulate(states, BeliefState.advance, initial=INITIAL_STATE))[1:]


def get_active_domains(states: Iterable[State]) -> list[str | None]:
    """Return the active domain of each of `states`, which are one dialogue's in order."""
    return [state.domain for state in build_belief_states(states)]


def normalize_state(state: Mapping[str, Mapping[str, object]], schema: Schema) -> State:
    """Return `state` with its domains, slots and values spelled as in `schema`."""
    return {domain.lower(): normalize_slots(slots, schema) for domain, slots in state.items()}


def normalize_slots(slots: Mapping[str, object], schema: Schema) -> dict[str, str]:
    """Return the values `slots` with their names and values spelled as in `schema`."""
    entries = ((schema.resolve_slot_name(slot), str(value)) for slot, value in slots.items())
    return {slot: schema.normalize_value(slot, value) for slot, value in entries}


def diff_states(previous_state: State, current_state: State) -> State:
    """Return the values of `current_state` that `previous_state` lacks or has otherwise."""
    changes = {
        domain: {
            slot: value
            for slot, value in slots.items()
            if previous_state.get(domain, {}).get(slot) != value
        }
        for domain, slots in current_state.items()
        if slots != previous_state.get(domain)
    }
    return {domain: slots for domain, slots in changes.items() if slots}


def are_states_equal(first_state: State, second_state: State) -> bool:
    """Return whether `first_state` and `second_state` have the same values, in any spelling."""

    def get_entries(state: State) -> set[tuple[str, str, str]]:
        return {
            (domain, slot, canonicalize_value(value))
            for domain, slots in state.items()
            for slot, value in slots.items()
        }

    return get_entries(first_state) == get_entries(second_state)
