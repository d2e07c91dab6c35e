"""The options of one `read` call: the explicit ones, the saved ones, and which were applied."""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from plainact.data.options import SPEAKER_ROLES, ReadOptions, SavedOptions, SpeakerRole
from plainact.errors import PlainactError
from plainact.ontology.schema import normalize_key

COLUMN_ROLES = ("conversation", "speaker", "text", "time", "topic")
NO_TIME_COLUMN, ALL_OTHER_SPEAKERS = "none", "*"
SPEAKER_HASH_LENGTH = 12


@dataclass
class ActiveOptions:
    """Options, with a record of their effects.

    Attributes:
        explicit: The caller's options. Each must have an effect.
        saved: A model's options, which apply only where they fit.
        applied_names: The fields of `explicit` that have had an effect.
        applied_skip_columns: The columns of `explicit.skip` that a header has had.
        ignored_time_column: The column that the option "none" has turned off.
    """

    explicit: ReadOptions
    saved: SavedOptions
    applied_names: set[str] = field(default_factory=lambda: {"public"})
    applied_skip_columns: set[str] = field(default_factory=set)
    ignored_time_column: str | None = None

    @cached_property
    def columns(self) -> dict[str, str]:
        """The explicit column names, by role."""
        names = {role: getattr(self.explicit, f"{role}_column") for role in COLUMN_ROLES}
        return {role: name for role, name in names.items() if name}

    @cached_property
    def speaker_roles(self) -> dict[str, SpeakerRole]:
        """The explicit roles, by normalized speaker name."""
        return {
            normalize_speaker(speaker): role
            for role in SPEAKER_ROLES
            for speaker in _convert_to_sequence(getattr(self.explicit, role))
        }

    @cached_property
    def skipped_values(self) -> dict[str, set[str]]:
        """The normalized values that mark a row as left out, by normalized column name."""
        return _parse_skip_rules(self.saved.skip) | _parse_skip_rules(self.explicit.skip)

    def get_saved_role(self, speaker_key: str) -> SpeakerRole | None:
        """Return the saved role of the normalized speaker name `speaker_key`, if any."""
        saved_roles = self.saved.speaker_roles
        return saved_roles.get(_hash_speaker(speaker_key)) if saved_roles else None

    def check_options_applied(self, source: object) -> None:
        """Raise a PlainactError that names `source` if an explicit option had no effect."""
        applied_names = {*self.applied_names}
        if self.applied_skip_columns >= _parse_skip_rules(self.explicit.skip).keys():
            applied_names.add("skip")
        for name in self.explicit.__struct_fields__:
            if (value := getattr(self.explicit, name)) and name not in applied_names:
                values = ", ".join(map(repr, _convert_to_sequence(value)))
                reason = "it does not apply to this format"
                if name.endswith("_column") or name == "skip":
                    reason = "no such column or key was found"
                elif name in SPEAKER_ROLES:
                    reason = "no such speaker was found, or the format fixes the roles"
                raise PlainactError(
                    f"{source}: --{name.replace('_', '-')} {values} has no effect: {reason}."
                )

    def export_options(self) -> SavedOptions:
        """Return the saved options, overridden by the explicit ones that suit other files."""
        explicit_options, saved_options = self.explicit, self.saved
        columns = saved_options.columns | self.columns
        if columns.get("time") == NO_TIME_COLUMN:
            del columns["time"]
        roles = {_hash_speaker(key): role for key, role in self.speaker_roles.items()}
        return SavedOptions(
            columns=columns,
            ignored_time_column=self.ignored_time_column,
            speaker_roles=saved_options.speaker_roles | roles,
            skip=(*_convert_to_sequence(explicit_options.skip),) or saved_options.skip,
            encoding=explicit_options.encoding or saved_options.encoding,
            date_order=explicit_options.date_order or saved_options.date_order,
        )


def normalize_speaker(speaker: str) -> str:
    """Return the key under which the name `speaker` is looked up."""
    return normalize_key(unicodedata.normalize("NFKC", speaker)) or speaker.strip()


def _hash_speaker(speaker_key: str) -> str:
    return hashlib.sha256(speaker_key.encode(errors="replace")).hexdigest()[:SPEAKER_HASH_LENGTH]


def _convert_to_sequence(value: object) -> Sequence[str]:
    return (
        [*map(str, value)]
        if isinstance(value, Iterable) and not isinstance(value, str)
        else [str(value)]
    )


def _parse_skip_rules(rules: Sequence[str]) -> dict[str, set[str]]:
    values_by_column: dict[str, set[str]] = {}
    for rule in _convert_to_sequence(rules):
        column, separator, value = rule.partition("=")
        if not separator:
            raise PlainactError(f"--skip {rule!r}: write it as COLUMN=VALUE.")
        values_by_column.setdefault(normalize_key(column), set()).add(normalize_key(value))
    return values_by_column
