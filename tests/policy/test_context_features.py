import pytest
from helpers import MULTIWOZ_TABLES

from plainact.datasets.multiwoz.schema import load_multiwoz_schema
from plainact.ontology.database import Database
from plainact.ontology.state import INITIAL_STATE
from plainact.policy.context_features import featurize_context
from plainact.preprocessing.annotations import EMPTY_UTTERANCE, AnnotatedTurn

DATABASE = Database(load_multiwoz_schema(), MULTIWOZ_TABLES)
OFFER_STATE = INITIAL_STATE.advance({"hotel": {"area": "north"}})


def featurize_after_offer(state_values, bookings=None, previous_bookings=()):
    """Featurize the turn after one that offered a hotel in the north."""
    offer_turn = AnnotatedTurn(
        EMPTY_UTTERANCE, EMPTY_UTTERANCE, OFFER_STATE, dict(previous_bookings), action=("[name]",)
    )
    state = OFFER_STATE.advance(state_values)
    return featurize_context([offer_turn], EMPTY_UTTERANCE, state, bookings, DATABASE)


def test_features_keep_the_spellings_of_saved_models():
    context = featurize_after_offer({"hotel": {"area": "north", "stars": "dontcare"}})
    assert context.state_features == [
        "any:stars",
        "did:[name]",
        "domain:hotel",
        "has:hotel-area",
        "has:hotel-stars",
        "hotel matches:1",
        "just did:[name]",
        "matches:1",
        "new:stars",
        "offer:current",
        "turn in domain:1",
        "turn:1",
    ]


def test_offer_is_stale_once_the_constraints_exclude_it():
    assert "offer:stale" in featurize_after_offer({"hotel": {"area": "south"}}).state_features


def test_domain_switch_resets_the_features_of_the_domain():
    context = featurize_after_offer(OFFER_STATE.values | {"train": {"leaveat": "09:00"}})
    assert {"visited:hotel", "turn in domain:0", "offer:none"} <= set(context.state_features)
    assert "did:[name]" not in context.state_features


@pytest.mark.parametrize(("area", "is_masked"), [("north", False), ("west", True)])
def test_offer_is_masked_when_no_entity_matches(area, is_masked):
    context = featurize_after_offer({"hotel": {"area": area}})
    assert ("[name]" in context.masked_words) == is_masked


@pytest.mark.parametrize(
    ("previous_bookings", "bookings", "expected_features", "expected_masked_words"),
    [
        ({}, None, ["booking:unheard"], ()),
        ({}, {}, [], ("[ref]",)),
        ({}, {"hotel": 1}, ["booking:made", "booking:made hotel"], ()),
        ({"hotel": 1}, {"hotel": 1}, ["booking:stands"], ()),
        ({"train": 1}, {"train": 1}, [], ("[ref]",)),
    ],
)
def test_booking_features_follow_the_booking_counts(
    previous_bookings, bookings, expected_features, expected_masked_words
):
    context = featurize_after_offer(OFFER_STATE.values, bookings, previous_bookings)
    assert context.booking_features == expected_features
    assert context.masked_words == expected_masked_words
