import numpy as np
import pytest

from plainact.induction.weak_labels.bag_of_words import vectorize_documents
from plainact.induction.weak_labels.cluster_labeling import ClusterLabeler

OTHER_SENTENCES = ["goodbye .", "anything else ?"]


def select_label(sentence, known_words=()):
    """Return the label of the cluster of `sentence`, whose action already has `known_words`."""
    sentences = [tuple(text.split()) for text in [sentence, *OTHER_SENTENCES] * 5]
    known_matrix = vectorize_documents([known_words, (), ()] * 5, known_words)
    is_member = np.array([True, False, False] * 5)
    return ClusterLabeler(sentences, known_matrix).select_label(is_member)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("you will get a refund .", "refund"),
        ("what is your pin ?", "pin?"),
        ("what is your zip code ?", "zip-code?"),
    ],
)
def test_label_is_the_rarest_distinctive_word_or_pair(sentence, expected):
    assert select_label(sentence).word == expected


def test_label_does_not_duplicate_a_known_word():
    assert select_label("your reference is [ref] .").word == "reference"
    assert select_label("your reference is [ref] .", ["[ref]"]).f_score == 0
