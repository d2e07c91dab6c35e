"""A model's `edits.json`, shared between threads and processes."""

import threading
from collections.abc import Callable
from pathlib import Path

import msgspec

from plainact.io_utils import (
    decode_json,
    path_exists,
    read_bytes,
    translate_errors,
    write_atomically,
)
from plainact.pipeline.overrides import ActionOverrides
from plainact.pipeline.serialization import MANIFEST_FILE, OVERRIDES_FILE, OVERRIDES_LOCK_FILE

_reload_lock = threading.Lock()  # not an attribute, which would make a model impossible to copy


class OverrideStore:
    """The overrides in `model_directory`. `on_change` is called with each new version.

    Readers take no file lock, so a read-only model directory opens.
    """

    def __init__(self, model_directory: Path, on_change: Callable[[ActionOverrides], None]) -> None:
        self._directory, self._on_change = model_directory.absolute(), on_change
        self._content: bytes | None = None
        self._overrides = ActionOverrides()

    def load_overrides(self) -> ActionOverrides:
        """Return the current overrides.

        The file is small, so its content is compared: timestamps can miss two quick edits.
        """
        path = self._directory / OVERRIDES_FILE
        with _reload_lock:
            if path_exists(path):
                content = read_bytes(path)
            elif path_exists(self._directory / MANIFEST_FILE):
                content = b"{}"
            else:  # moving or deleting the directory must not lift a running model's rules
                return self._overrides
            if content != self._content:
                overrides = decode_json(content, ActionOverrides, path, "a list of edits")
                self._on_change(overrides)
                self._content, self._overrides = content, overrides
            return self._overrides

    def update_overrides(self, compute_overrides: Callable[[], ActionOverrides]) -> None:
        """Save the result of `compute_overrides`, which runs while other writers are excluded."""
        from filelock import FileLock

        lock = FileLock(self._directory / OVERRIDES_LOCK_FILE)
        with translate_errors(self._directory, "cannot be edited"), lock:
            save_overrides(self._directory, compute_overrides())
            self.load_overrides()


def save_overrides(model_directory: Path, overrides: ActionOverrides) -> None:
    """Write `overrides` to `model_directory`. The caller excludes other writers."""
    content = msgspec.json.format(msgspec.json.encode(overrides)) + b"\n"
    write_atomically(model_directory / OVERRIDES_FILE, content)
