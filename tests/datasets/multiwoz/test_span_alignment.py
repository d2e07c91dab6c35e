import pytest
from corpus_helpers import BENCHMARK_CASES, read_first_test_turn
from hypothesis import given
from hypothesis import strategies as st

import plainact
from plainact.datasets.multiwoz.schema import load_multiwoz_schema
from plainact.datasets.multiwoz.span_alignment import delexicalize_spans

SCHEMA = load_multiwoz_schema()


def test_token_spans_count_punctuation_and_clitics():
    expected = "Yes, it's done. [name] is [price], and the fare is [price]."
    assert read_first_test_turn(BENCHMARK_CASES / "mwoz21-spans").reference_response == expected


@pytest.mark.parametrize(
    ("text", "span", "expected"),
    [
        ("Two hotels have 2 stars.", ("Choice", "2", 0, 0), "[choice] hotels have 2 stars."),
        ("At 4:40, 4 people.", ("People", "4", 1, 1), "At 4:40, [people] people."),
        ("Try Rosa's, then.", ("Name", "rosa 's", 3, 4), "Try [name], then."),
        ("It is moderately priced.", ("Price", "moderate", 3, 3), "It is [price] priced."),
        ("Yes, it's downtown.", ("Area", "centre", 4, 4), "Yes, it's [area]."),
        ("It is north.", ("Area", "north", 40, 40), "It is [area]."),
        ("It is north.", ("Area", "south", 40, 40), "It is north."),
        ("Any area.", ("Area", "dont care", 0, 0), "Any area."),
    ],
)
def test_token_span_is_matched_by_value(text, span, expected):
    assert delexicalize_spans(text, [("Hotel-Inform", *span)], SCHEMA) == expected


@given(st.lists(st.sampled_from(["it's", "well,", "4-star", "9:15", "ok"])), st.integers(-3, 3))
def test_token_span_tolerates_index_error(words, index_error):
    prefix = " ".join(words)
    index = len(words) + words.count("it's") + words.count("well,") + 2 * words.count("4-star")
    span = ("Hotel-Inform", "Name", "birch lodge", index + index_error, index + index_error + 1)
    assert delexicalize_spans(f"{prefix} Birch Lodge.", [span], SCHEMA) == f"{prefix} [name]."


def test_ticket_span_is_scored_as_price():
    predictions = BENCHMARK_CASES / "mwoz21-ticket-predictions.json"
    assert plainact.score(predictions, BENCHMARK_CASES / "mwoz21-ticket").bleu == 100
