from hypothesis import given
from hypothesis import strategies as st
from label_helpers import make_trace

from plainact.analytics.workflows import Departure, build_workflow

USUAL_STEPS = ["greet", "verify", "refund", "goodbye"]


def test_workflow_has_the_usual_steps_and_the_departures():
    traces = [make_trace(str(index), *USUAL_STEPS) for index in range(18)]
    traces += [
        make_trace("skips", "greet", "joke", "refund", "goodbye"),
        make_trace("swaps", "greet", "refund", "verify", "goodbye"),
    ]
    workflow = build_workflow("refunds", traces)
    assert [step.step for step in workflow.usual_steps] == USUAL_STEPS
    assert [variant.share for variant in workflow.variants] == [0.9, 0.05, 0.05]
    assert workflow.departures == [
        Departure("skips", ["verify"], []),
        Departure("swaps", [], [("verify", "refund")]),
    ]


@given(st.lists(st.lists(st.sampled_from(USUAL_STEPS), min_size=1), min_size=1, max_size=20))
def test_each_conversation_has_one_variant_made_of_its_own_steps(sequences):
    traces = [make_trace(str(index), *steps) for index, steps in enumerate(sequences)]
    steps_by_index = [
        (int(conversation_id), variant.steps)
        for variant in build_workflow("all", traces).variants
        for conversation_id in variant.conversation_ids
    ]
    assert sorted(index for index, _ in steps_by_index) == [*range(len(sequences))]
    assert all(set(steps) <= set(sequences[index]) for index, steps in steps_by_index)
