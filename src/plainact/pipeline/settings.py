"""Read the settings, which with the data determine a model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from plainact.io_utils import StrPath, read_bytes, translate_errors
from plainact.methods import METHODS, get_method
from plainact.methods.base import TrainingConfig

ConfigSource = StrPath | Mapping[str, Any]  # a TOML file, or its content


def _define_config_type() -> type[TrainingConfig]:
    """Extend TrainingConfig with a field for the section of each registered method."""
    sections = dict(filter(None, (get_method(name).config_section for name in METHODS)))
    fields = [(name, type(default), default) for name, default in sections.items()]
    return msgspec.defstruct(  # type: ignore[return-value]
        "FullTrainingConfig", fields, bases=(TrainingConfig,), module=__name__, frozen=True
    )


FullTrainingConfig = _define_config_type()  # a module attribute, so that workers can import it


def build_training_config(*sources: ConfigSource | None, **options: object) -> TrainingConfig:
    """Return the defaults, overlaid by each of `sources` and then by the `options` that are set."""
    settings, source_name = get_default_settings(), "settings"
    for source in filter(None, sources):
        if not isinstance(source, Mapping):
            source_name, data = str(source), read_bytes(Path(source).expanduser())
            error_types = msgspec.DecodeError, UnicodeError, RecursionError
            with translate_errors(source_name, "cannot be used", *error_types):
                source = msgspec.toml.decode(data.decode("utf-8-sig"), type=dict)
        settings = merge_settings(settings, source)
    with translate_errors(source_name, "cannot be used", msgspec.DecodeError):
        explicit_options = {key: value for key, value in options.items() if value is not None}
        return msgspec.convert(settings | explicit_options, FullTrainingConfig)


def get_default_settings() -> dict[str, Any]:
    """Return every setting's default, by its key."""
    return msgspec.to_builtins(FullTrainingConfig())


def merge_settings(base: Any, overrides: Any) -> Any:
    """Return `base` with `overrides` applied, recursively where both are tables."""
    if isinstance(base, dict) and isinstance(overrides, Mapping):
        return base | {
            key: merge_settings(base.get(key), value) for key, value in overrides.items()
        }
    return overrides
