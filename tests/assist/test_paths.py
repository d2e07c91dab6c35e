import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainact.assist.paths import Path, PathIndex, PathStep
from plainact.assist.tool_profiles import ToolProfile

TOOLS = "update-order", "update-account", "send-link"
PATHS = [Path((PathStep(name),), {}, (), None, False) for name in TOOLS]
INDEX = PathIndex(PATHS, dict.fromkeys(TOOLS, ToolProfile(is_resolving=True)), "en")


@pytest.mark.parametrize(
    ("nouns", "expected_tool"),
    [
        ({"order"}, "update-order"),
        ({"order", "account"}, "update-account"),
        ({"link"}, "update-account"),
    ],
)
def test_named_object_selects_among_tools_with_the_same_verb(nouns, expected_tool):
    weights = INDEX.prefer_named_objects(np.array([0.1, 0.6, 0.3]), nouns)
    assert TOOLS[weights.argmax()] == expected_tool


@given(
    st.lists(st.floats(0, 1), min_size=3, max_size=3),
    st.sets(st.sampled_from(["order", "account", "link", "cat"])),
)
def test_named_object_keeps_the_total_weight_and_that_of_other_tools(values, nouns):
    weights = INDEX.prefer_named_objects(np.array(values), nouns)
    assert (weights.sum(), weights[2]) == pytest.approx((sum(values), values[2]))
