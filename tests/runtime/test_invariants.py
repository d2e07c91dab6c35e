import numpy as np
from helpers import FIXTURES_DIRECTORY
from invariants import open_python_channel, run_invariant_machine

import plainact


def test_invariants_hold_for_a_random_policy():
    run_invariant_machine(open_python_channel, example_count=40)


def test_invariants_hold_for_a_released_model_with_a_random_planner():
    model, rng = plainact.load(FIXTURES_DIRECTORY / "format-2"), np.random.default_rng(0)
    plan_action = model._engine.plan_action

    def plan_random_action(context):
        plan = plan_action(context)
        probabilities = rng.dirichlet(np.ones(len(plan.distribution.actions)))
        return plan._replace(distribution=plan.distribution._replace(probabilities=probabilities))

    model._engine.plan_action = plan_random_action
    run_invariant_machine(open_python_channel, model, example_count=6)
