import json
import shutil

import pytest
from corpus_helpers import BENCHMARK_CASES, read_first_test_turn

import plainact
from plainact.data.corpus import Goal
from plainact.evaluation.predictions import Prediction


def test_multiwoz22_clone_is_read():
    corpus = plainact.read(BENCHMARK_CASES / "mwoz22")
    assert sorted(dialogue.split for dialogue in corpus.dialogues) == ["dev", "test", "train"]
    assert corpus.get_split("test")[0].id == "sng0002"


def test_multiwoz22_references_come_from_dialog_acts(tmp_path):
    directory = shutil.copytree(BENCHMARK_CASES / "mwoz22", tmp_path / "clone")
    spans = {"1": {"span_info": [["Hotel-Inform", "name", "Birch Lodge", 4, 15]]}}
    (directory / "dialog_acts.json").write_text(json.dumps({"SNG0002.json": spans}))
    assert read_first_test_turn(directory).reference_response == "Try [name]."


@pytest.mark.parametrize("path", ["convlab-mwoz", "convlab-mwoz/data/dialogues.json"])
def test_convlab_goal_uses_final_value_and_requests_booking_reference(path):
    corpus = plainact.read(BENCHMARK_CASES / path)
    expected = Goal({"area": "north"}, ("ref",), {"day": "monday"})
    assert corpus.get_split("test")[0].goals == {"hotel": expected}
    report = plainact.score(BENCHMARK_CASES / "convlab-predictions.json", corpus)
    assert (report.inform, report.success) == (100, 0)


def test_convlab_dataset_directory_is_read_from_its_archive(tmp_path):
    shutil.make_archive(tmp_path / "data", "zip", BENCHMARK_CASES / "convlab-mwoz")
    (tmp_path / "dummy_data.json").write_text("[]")
    assert (
        plainact.read(tmp_path).fingerprint
        == plainact.read(BENCHMARK_CASES / "convlab-mwoz").fingerprint
    )


@pytest.mark.parametrize("dialogue_id", ["multiwoz21-test-0", "SNG0002.json", "sng0002"])
def test_convlab_predictions_may_use_either_id(dialogue_id):
    predictions = {dialogue_id: [Prediction("Try [name].")]}
    assert plainact.score(predictions, BENCHMARK_CASES / "convlab-mwoz").inform == 100
