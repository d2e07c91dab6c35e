from hypothesis import given
from hypothesis import strategies as st

from plainact.ontology.state import build_belief_states, get_active_domains

SLOT_VALUES = st.dictionaries(st.sampled_from(["area", "day"]), st.sampled_from("ab"), min_size=1)
STATES = st.lists(st.dictionaries(st.sampled_from(["hotel", "taxi", "train"]), SLOT_VALUES))


def flatten_state(state):
    return {(domain, *entry) for domain, slots in state.items() for entry in slots.items()}


def test_active_domain_follows_changed_slots():
    state = {"hotel": {"area": "north", "stars": "4"}, "taxi": {"leaveat": "10:00"}}
    assert get_active_domains([{}, state, state, state]) == [None, "hotel", "taxi", "taxi"]


@given(STATES)
def test_changes_are_the_entries_that_the_previous_state_lacks(states):
    for previous_state, belief_state in zip(
        [{}, *states], build_belief_states(states), strict=False
    ):
        expected = flatten_state(belief_state.values) - flatten_state(previous_state)
        assert flatten_state(belief_state.changes) == expected


@given(STATES)
def test_active_domain_is_a_changed_domain_whenever_one_changed(states):
    for belief_state in build_belief_states(states):
        assert not belief_state.changes or belief_state.domain in belief_state.changes


@given(STATES, STATES)
def test_belief_state_does_not_depend_on_later_turns(states, later_states):
    assert build_belief_states(states + later_states)[: len(states)] == build_belief_states(states)
