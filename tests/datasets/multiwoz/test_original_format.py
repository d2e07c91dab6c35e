import shutil

import pytest
from corpus_helpers import BENCHMARK_CASES, make_multiwoz_files, read_first_test_turn, write_zip

import plainact


@pytest.mark.parametrize("version", ["2.0", "2.1"])
def test_zip_directory_and_data_file_give_equal_dialogues(tmp_path, version):
    (directory := tmp_path / "folder").mkdir()
    for name, text in make_multiwoz_files(version).items():
        (directory / name).write_text(text)
    sources = (
        write_zip(tmp_path / "a.zip", make_multiwoz_files(version)),
        directory,
        directory / "data.json",
    )
    first_corpus, *other_corpora = map(plainact.read, sources)
    assert all(corpus.dialogues == first_corpus.dialogues for corpus in other_corpora)
    assert [dialogue.split for dialogue in first_corpus.dialogues] == ["train", "dev", "test"]
    turn = first_corpus.dialogues[0].turns[0]
    assert (turn.state, turn.bookings) == ({"hotel": {"area": "north"}}, {"hotel": 1})
    assert turn.reference_response == ("Try [name] ." if version == "2.1" else None)


def test_ids_without_json_suffix_are_split(tmp_path):
    files_without_suffix = {
        name: text.replace(".json", "") for name, text in make_multiwoz_files("2.1").items()
    }
    corpus = plainact.read(write_zip(tmp_path / "a.zip", files_without_suffix))
    assert [dialogue.split for dialogue in corpus.dialogues] == ["train", "dev", "test"]


@pytest.mark.parametrize("file_name", ["data.json", "converted.json"])
def test_converted_multiwoz22_state_uses_first_value(tmp_path, file_name):
    directory = shutil.copytree(BENCHMARK_CASES / "mwoz22-converted", tmp_path / "converted")
    (directory / "data.json").rename(directory / file_name)
    assert read_first_test_turn(directory).state == {"hotel": {"area": "north"}}
