import shutil

import pytest
from helpers import FIXTURES_DIRECTORY

import plainact


def test_step_that_the_planner_lacks_can_be_forbidden_unless_it_is_only_defined(tmp_path):
    directory = shutil.copytree(FIXTURES_DIRECTORY / "format-3-steps", tmp_path / "model")
    model = plainact.load(directory)
    assert all("apologize" not in action for action in model.actions)
    model.forbid(["apologize"])
    assert not model.overrides.is_allowed(("apologize",))
    model.define("issue-refund", ["I have refunded you."])
    with pytest.raises(plainact.PlainactError, match="plans no such action"):
        model.forbid(["issue-refund"])
