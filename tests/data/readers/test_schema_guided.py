import json

import pytest
from corpus_helpers import write_json

import plainact
from plainact import ReadOptions
from plainact.evaluation.predictions import Prediction


def write_sgd_splits(directory, splits, service="Hotels_1"):
    for split in splits:
        frame = {"service": service, "state": {"slot_values": {"area": ["north"]}}}
        turns = [
            {"speaker": "USER", "utterance": f"North, {split}.", "frames": [frame]},
            {"speaker": "SYSTEM", "utterance": "It is self-service here.", "frames": []},
        ]
        dialogue = {"dialogue_id": "1_00000", "services": [service], "turns": turns}
        write_json(directory / split / "dialogues_001.json", [dialogue])
        write_json(directory / split / "schema.json", [{"service_name": service}])


@pytest.mark.parametrize(
    ("dialogue_id", "slot"), [("1_00000", "area"), ("PMUL0001.json", "hotel-area")]
)
def test_frames_give_state_in_sgd_and_multiwoz22(tmp_path, dialogue_id, slot):
    frame = {"service": "hotel", "state": {"slot_values": {slot: ["North", "up north"]}}}
    turns = [
        {"speaker": "USER", "utterance": "North.", "frames": [frame]},
        {"speaker": "SYSTEM", "utterance": "Done.", "frames": []},
    ]
    for split, record_id in (("train", dialogue_id), ("test", dialogue_id.replace("PMUL", "SNG"))):
        (tmp_path / split).mkdir()
        dialogue = {"dialogue_id": record_id, "services": ["hotel"], "turns": turns}
        (tmp_path / split / "dialogues_001.json").write_text(json.dumps([dialogue]))
    (tmp_path / "schema.json").write_text("[]")
    corpus = plainact.read(tmp_path)
    assert corpus.get_split("test")[0].turns[0].state == {"hotel": {"area": "north"}}
    assert len({dialogue.id for dialogue in corpus.dialogues}) == 2
    assert corpus.is_public == dialogue_id.endswith(".json")


def test_sgd_clone_skips_variants_and_repository_files(tmp_path):
    splits = ("train", "dev", "test")
    write_sgd_splits(tmp_path, splits)
    write_sgd_splits(tmp_path / "sgd_x" / "data" / "v1", splits, service="Hotels_11")
    for name in ("LICENSE.txt", "dstc8.md", "overview.png", "sgd_x/requirements.txt"):
        (tmp_path / name).write_text("absl-py")
    dialogues = plainact.read(tmp_path).dialogues
    assert [dialogue.id for dialogue in dialogues] == ["dev/1_00000", "test/1_00000", "1_00000"]
    assert all([*dialogue.turns[0].state] == ["hotels_1"] for dialogue in dialogues)


@pytest.mark.parametrize("splits", [["test"], ["dev", "test"], ["train", "test"], ["train"]])
def test_sgd_ids_do_not_depend_on_other_splits(tmp_path, splits):
    write_sgd_splits(tmp_path, splits)
    expected_ids = {"train": "1_00000", "dev": "dev/1_00000", "test": "test/1_00000"}
    actual_ids = {dialogue.id for dialogue in plainact.read(tmp_path).dialogues}
    assert actual_ids == {expected_ids[split] for split in splits}


def test_sgd_predictions_may_omit_split_prefix(tmp_path):
    write_sgd_splits(tmp_path, ("train", "dev", "test"))
    scorer = plainact.Scorer(plainact.read(tmp_path, ReadOptions(public=True)))
    for dialogue_id in ("test/1_00000", "1_00000"):
        assert scorer({dialogue_id: [Prediction("It is self-service here.")]}).bleu == 100
    assert scorer({"1_00000": [Prediction("It is selfervice here.")]}).bleu < 100


def test_unknown_speaker_is_rejected_and_not_taken_for_the_agent(tmp_path):
    write_sgd_splits(tmp_path, ["train"])
    path = tmp_path / "train" / "dialogues_001.json"
    path.write_text(path.read_text().replace("USER", "USER."))
    with pytest.raises(plainact.PlainactError, match=r"`speaker` is 'USER\.'"):
        plainact.read(tmp_path)
