"""The model directory during training: whose it is, its lock and its checkpoints."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from plainact.errors import PlainactError
from plainact.io_utils import (
    LOCK_FILE,
    PARTIAL_SUFFIX,
    decode_json,
    lock_directory,
    path_exists,
    read_bytes,
    remove_partial_files,
    translate_errors,
    write_atomically,
)
from plainact.pipeline.serialization import (
    MANIFEST_FILE,
    TRAINING_DIRECTORY,
    TrainingMetadata,
    load_model,
    read_manifest,
)
from plainact.pipeline.settings import get_default_settings, merge_settings

METADATA_FILE = "run.json"


def is_run_finished(directory: Path, metadata: TrainingMetadata) -> bool:
    """Return whether `directory` has the finished model of `metadata`.

    Raise PlainactError unless it is empty or has that very run, finished or not.
    """
    training_directory = directory / TRAINING_DIRECTORY
    if path_exists(directory / MANIFEST_FILE):
        error_message = f"{directory}: holds a model trained with other"
        _check_same_run(read_manifest(directory).metadata, metadata, error_message)
        return True
    if (path := training_directory / METADATA_FILE).exists():
        saved_metadata = decode_json(
            read_bytes(path), TrainingMetadata, path, "a training run's metadata"
        )
        _check_same_run(
            saved_metadata, metadata, f"{directory}: holds an unfinished run with other"
        )
        return False
    with translate_errors(directory, "cannot be a model directory"):
        entries = [*directory.iterdir()] if directory.exists() else []
        if entries == [training_directory]:  # killed before the metadata was written
            entries = [
                entry
                for entry in training_directory.iterdir()
                if entry.name != LOCK_FILE and entry.suffix != PARTIAL_SUFFIX
            ]
    if entries:
        raise PlainactError(
            f"{directory}: holds other files ({entries[0].name}). Name a new directory."
        )
    return False


@contextmanager
def lock_run_directory(directory: Path, metadata: TrainingMetadata) -> Iterator[None]:
    """Lock `directory` for the run of `metadata`. On success, delete its checkpoints."""
    training_directory = directory / TRAINING_DIRECTORY
    with lock_directory(training_directory, directory):
        if not is_run_finished(directory, metadata):
            write_atomically(training_directory / METADATA_FILE, msgspec.json.encode(metadata))
        yield
    remove_partial_files(directory)
    shutil.rmtree(training_directory, ignore_errors=True)


def verify_saved_model(directory: Path) -> None:
    """Raise PlainactError, and leave the run resumable, if the model in `directory` cannot open."""
    try:
        load_model(directory)
    except PlainactError as error:
        if (directory / TRAINING_DIRECTORY / METADATA_FILE).exists():
            (directory / MANIFEST_FILE).unlink(missing_ok=True)
        raise PlainactError(
            f"The saved model does not open: {error} The checkpoints in "
            f"{directory / TRAINING_DIRECTORY} are kept; run `train` again to resume from them."
        ) from error


def _check_same_run(
    saved_metadata: TrainingMetadata, requested_metadata: TrainingMetadata, error_message: str
) -> None:
    # A setting that is newer than the saved run counts as its default.
    settings = merge_settings(get_default_settings(), saved_metadata.settings)
    changed_keys = ", ".join([*_find_changed_keys(settings, requested_metadata.settings)][:3])
    is_same_data = (
        saved_metadata.fingerprint == requested_metadata.fingerprint
        and saved_metadata.is_redacted == requested_metadata.is_redacted
    )
    if requested_metadata.previous_sha256 != saved_metadata.previous_sha256:
        changed_keys = "--from"
    if changed_keys or not is_same_data:
        difference = f"settings ({changed_keys})" if changed_keys else "data"
        raise PlainactError(
            f"{error_message} {difference}. Name a new directory, or delete this one."
        )


def _find_changed_keys(old_settings: dict[str, Any], new_settings: dict[str, Any]) -> Iterator[str]:
    for key, value in new_settings.items():
        if isinstance(value, dict) and isinstance(old_settings.get(key), dict):
            yield from (
                f"{key}.{nested_key}" for nested_key in _find_changed_keys(old_settings[key], value)
            )
        elif old_settings.get(key) != value:
            yield key
