import numpy as np
import pytest
from helpers import make_turn_features

from plainact.induction.weak_labels.act_clustering import cluster_by_similarity, induce_act_words

TURNS = [
    make_turn_features("what is your pin ?", "i lost my card", "it is [number]"),
    make_turn_features("may i have the pin ?", "i lost my card", "it is [number]"),
    make_turn_features("a refund was sent .", "the parcel never came", "thanks a lot"),
    make_turn_features("goodbye .", "that was everything"),
]


def induce_words(known_words):
    return induce_act_words(TURNS * 30, known_words * 30, cluster_count=4, seed=0)[: len(TURNS)]


def test_paraphrases_in_one_context_share_a_word():
    assert induce_words([()] * 4) == [{"pin?"}, {"pin?"}, {"refund"}, {"goodbye"}]


def test_turn_that_a_known_word_explains_gets_no_word():
    known_words = [("code?",), ("code?",), (), ()]
    assert induce_words(known_words) == [set(), set(), {"refund"}, {"goodbye"}]


@pytest.mark.parametrize(("threshold", "expected_count"), [(0.95, 3), (0.8, 2), (0.05, 1)])
def test_threshold_sets_the_cluster_count(threshold, expected_count):
    similarities = np.array([[1, 0.9, 0.1], [0.9, 1, 0.1], [0.1, 0.1, 1]])
    assert len(set(cluster_by_similarity(similarities, threshold))) == expected_count
