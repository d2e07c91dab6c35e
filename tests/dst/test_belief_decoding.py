import pytest
import torch
from helpers import MULTIWOZ_TABLES

from plainact.dst.belief_decoding import decode_beliefs
from plainact.ontology.database import Database
from plainact.ontology.schema import Schema

VALUES = ["", "", "north", "south", "hotel", "guesthouse"]
SLOTS = [("hotel", "area"), ("hotel", "type")]


def decode(area_belief, type_belief):
    beliefs = torch.tensor(
        [[[belief.get(index, 0.0) for index in range(6)] for belief in (area_belief, type_belief)]]
    )
    [state] = decode_beliefs(beliefs, VALUES, SLOTS, Database(Schema(), MULTIWOZ_TABLES))
    return state


@pytest.mark.parametrize(
    ("area_belief", "type_belief", "expected"),
    [
        pytest.param({2: 1.0}, {5: 0.6, 0: 0.4}, ["north", "guesthouse"], id="has a match"),
        pytest.param({2: 1.0}, {4: 0.6, 0: 0.4}, ["north", ""], id="uncertain value"),
        pytest.param({2: 1.0}, {4: 0.95, 0: 0.05}, ["north", "hotel"], id="confident value"),
        pytest.param({2: 0.55, 3: 0.45}, {4: 0.7, 0: 0.3}, ["south", "hotel"], id="most uncertain"),
        pytest.param({1: 0.9, 0: 0.1}, {0: 1.0}, ["", ""], id="unavailable value"),
    ],
)
def test_only_an_uncertain_slot_yields_to_the_table(area_belief, type_belief, expected):
    assert decode(area_belief, type_belief) == expected
