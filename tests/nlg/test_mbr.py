from helpers import make_config
from hypothesis import given
from hypothesis import strategies as st

import plainact
from plainact.nlg import mbr
from plainact.nlg.mbr import LENGTH_PENALTIES, calibrate_length_penalty, select_mbr_candidates

TOKEN_TUPLES = st.lists(st.sampled_from("abcd"), min_size=1).map(tuple)


@given(st.lists(TOKEN_TUPLES, min_size=2, max_size=9))
def test_lower_length_penalty_never_selects_a_shorter_candidate(candidates):
    lengths = [len(select_mbr_candidates([candidates], penalty)[0]) for penalty in LENGTH_PENALTIES]
    assert lengths == sorted(lengths)


def test_calibration_returns_the_highest_penalty_that_reaches_the_logged_length():
    short_response, long_response = ("goodbye",), ("goodbye", "and", "thanks")
    groups = [[short_response] * 6 + [long_response] * 2]
    assert calibrate_length_penalty(groups, len(short_response)) == LENGTH_PENALTIES[0]
    assert calibrate_length_penalty(groups, len(long_response)) == 0.3
    assert calibrate_length_penalty(groups, 99) == 0


def test_saved_model_reranks_with_its_calibrated_penalty(sample_corpus, tmp_path, monkeypatch):
    token_counts = {}
    for length_ratio in (0, 99):
        monkeypatch.setattr(mbr, "MIN_LENGTH_RATIO", length_ratio)
        model_directory = tmp_path / str(length_ratio)
        plainact.train(sample_corpus, model_directory, config=make_config(12))
        predictions = plainact.load(model_directory).predict(sample_corpus)
        responses = (turn.response for turns in predictions.values() for turn in turns)
        token_counts[length_ratio] = sum(len(response.split()) for response in responses)
    assert token_counts[0] < token_counts[99]
