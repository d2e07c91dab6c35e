from typing import get_args

import pytest
from helpers import make_config

import plainact
from plainact.literals import PlannerKind
from plainact.methods import BENCHMARK_METHOD, get_method

DEFAULT_PLANNER = get_method(BENCHMARK_METHOD).default_planner  # `sample_model` trains this one


@pytest.mark.parametrize(
    "planner", [planner for planner in get_args(PlannerKind) if planner != DEFAULT_PLANNER]
)
def test_planner_learns_logged_actions(sample_corpus, tmp_path, planner):
    model = plainact.train(sample_corpus, tmp_path, planner=planner, config=make_config(40))
    assert plainact.score(model.predict(sample_corpus), sample_corpus).action_accuracy > 40
