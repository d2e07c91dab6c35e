import errno
import os

import pytest
from helpers import make_config

import plainact
from plainact import PlainactError
from plainact.datasets.synthetic import make_sample
from plainact.nn import trainer
from plainact.nn.optimizer import MuonAdamW
from plainact.pipeline.run_directory import lock_run_directory
from plainact.pipeline.serialization import WEIGHTS_FILE, save_model

SMALL_CORPUS = make_sample(60)


def train_small_model(directory, data=SMALL_CORPUS, **options):
    return plainact.train(data, directory, **{"config": make_config(8)} | options)


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def interrupt_training(monkeypatch, directory, step_count):
    """Train into `directory` with a checkpoint at every step, and abort after `step_count`."""
    allowed_steps, original_step = iter(range(step_count)), MuonAdamW.step

    def step_or_abort(*arguments):
        next(allowed_steps)
        original_step(*arguments)

    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(trainer, "CHECKPOINT_INTERVAL_SECONDS", -1)
        patch.setattr(MuonAdamW, "step", step_or_abort)
        train_small_model(directory)


@pytest.fixture(scope="module")
def reference_model(tmp_path_factory):
    return train_small_model(tmp_path_factory.mktemp("reference"))


@pytest.fixture(scope="module")
def reference_files(reference_model):
    return read_files(reference_model.directory)


@pytest.mark.parametrize("step_count", [3, 12, 30, 41])
def test_interrupted_run_resumes_to_the_same_model(
    reference_files, tmp_path, monkeypatch, step_count
):
    interrupt_training(monkeypatch, tmp_path, step_count)
    with pytest.raises(PlainactError, match="training has not finished"):
        plainact.load(tmp_path)
    assert read_files(train_small_model(tmp_path).directory) == reference_files


def test_full_disk_is_reported_and_the_run_resumes(reference_files, tmp_path, monkeypatch):
    allowed_writes = iter(range(2))

    def fsync_until_disk_is_full(_):
        if next(allowed_writes, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(PlainactError, match="No space left"):
        patch.setattr(os, "fsync", fsync_until_disk_is_full)
        train_small_model(tmp_path)
    assert read_files(train_small_model(tmp_path).directory) == reference_files


def test_checkpoints_are_kept_until_the_saved_model_loads(reference_files, tmp_path, monkeypatch):
    def save_corrupt_model(directory, *arguments):
        save_model(directory, *arguments)
        (directory / WEIGHTS_FILE).write_bytes(b"truncated")

    with monkeypatch.context() as patch, pytest.raises(PlainactError, match="does not open"):
        patch.setattr("plainact.api.training.save_model", save_corrupt_model)
        train_small_model(tmp_path)
    assert list((tmp_path / "training").glob("*.safetensors"))
    assert read_files(train_small_model(tmp_path).directory) == reference_files


def test_different_seed_gives_different_weights(reference_files, tmp_path):
    train_small_model(tmp_path, seed=1)
    assert read_files(tmp_path)[WEIGHTS_FILE] != reference_files[WEIGHTS_FILE]


@pytest.mark.parametrize(
    ("options", "cause"), [({"seed": 1}, "seed"), ({"data": make_sample(61)}, "data")]
)
def test_different_data_or_settings_are_rejected(
    reference_model, tmp_path, monkeypatch, options, cause
):
    interrupt_training(monkeypatch, tmp_path, 3)
    for directory in (reference_model.directory, tmp_path):
        expected = read_files(directory)
        with pytest.raises(PlainactError, match=f"with other .*{cause}"):
            train_small_model(directory, **options)
        assert read_files(directory) == expected


def test_directory_with_unrelated_files_is_rejected(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(PlainactError, match="other files"):
        train_small_model(tmp_path)
    assert read_files(tmp_path) == {"notes.txt": b"mine"}


def test_directory_locked_by_another_run_is_rejected(reference_model, tmp_path):
    with (
        lock_run_directory(tmp_path / "new", reference_model.metadata),
        pytest.raises(PlainactError, match="another run"),
    ):
        train_small_model(tmp_path / "new")


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"fraction": 0.05}, "too little data"),
        ({"fraction": 2}, "fraction"),
        ({"config": {"bot": {"budjet": {}}}}, "budjet"),
        ({"target_domain": "hotel"}, "no goal has 'hotel'"),
    ],
)
def test_invalid_settings_create_no_directory(tmp_path, options, expected_message):
    with pytest.raises(PlainactError, match=expected_message):
        train_small_model(tmp_path / "new", **options)
    assert not (tmp_path / "new").exists()


def test_setting_missing_from_a_saved_model_takes_its_default(reference_model, copy_model):
    directory = copy_model(reference_model).directory
    manifest_path = directory / "model.json"
    old_manifest = manifest_path.read_bytes().replace(b'"planner":null,', b"")
    manifest_path.write_bytes(old_manifest)
    assert "planner" not in train_small_model(directory).metadata.settings
    with pytest.raises(PlainactError, match=r"other settings \(planner\)"):
        train_small_model(directory, planner="decoder")
    assert manifest_path.read_bytes() == old_manifest
