import contextlib

from corpus_helpers import (
    mutate_document,
)
from hypothesis import given
from hypothesis import strategies as st

import plainact
from plainact import PlainactError


@given(data=st.data())
def test_mutated_predictions_are_scored_or_rejected(tmp_path_factory, sample_corpus, data):
    turn = {
        "response": "[name] it is",
        "state": {"class": {"area": "east"}},
        "active_domains": ["class"],
    }
    path = tmp_path_factory.getbasetemp() / "fuzz.json"
    path.write_text(mutate_document({sample_corpus.get_split("test")[0].id: [turn]}, data))
    with contextlib.suppress(PlainactError):
        assert plainact.score(path, sample_corpus).dialogues == 1
