"""Options for reading data whose content does not determine its interpretation."""

from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from plainact.io_utils import StrPath

Records = Sequence[Mapping[str, object]]
SpeakerRole = Literal["user", "agent", "ignore"]
SPEAKER_ROLES: tuple[SpeakerRole, ...] = ("user", "agent", "ignore")


class ReadOptions(Struct, frozen=True, kw_only=True):
    """How to read a corpus. What is left unset is detected.

    In nested JSON, a column is a dotted path. An option that has no effect is an error.

    Attributes:
        conversation_column: The header of the conversation ids.
        speaker_column: The header of the speakers.
        text_column: The header of the messages.
        time_column: The header of the timestamps. "none" keeps the order of the rows.
        topic_column: The header of the conversations' topics, which then are not learned.
        user: The speakers that are users. "*" stands for all speakers that are not named.
        agent: The speakers that are agents.
        ignore: The speakers whose messages are skipped.
        skip: Rules of the form "column=value", whose matching rows are skipped.
        encoding: The text encoding.
        date_order: Whether a numeric date has the day or the month first.
        db: The entity tables, as files, directories, or records by domain.
        schema: A TOML schema file.
        public: Whether the logs are free of personal data, so that nothing is redacted.
    """

    conversation_column: str | None = None
    speaker_column: str | None = None
    text_column: str | None = None
    time_column: str | None = None
    topic_column: str | None = None
    user: Sequence[str] = ()
    agent: Sequence[str] = ()
    ignore: Sequence[str] = ()
    skip: Sequence[str] = ()
    encoding: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    db: Sequence[StrPath] | Mapping[str, Records] = ()
    schema: StrPath | None = None
    public: bool = False


class SavedOptions(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The options that a model keeps for later exports of the same kind.

    Each applies only where a file fits it, and is never an error.

    Attributes:
        columns: The column names, by role.
        ignored_time_column: The time column that `time_column="none"` turned off.
        speaker_roles: The roles, by a hash of each speaker's name, which may be a person's.
        skip: See `ReadOptions`.
        encoding: The encoding of files that are not Unicode.
        date_order: The order of the dates that are valid in both orders.
    """

    columns: dict[str, str] = {}
    ignored_time_column: str | None = None
    speaker_roles: dict[str, SpeakerRole] = {}
    skip: tuple[str, ...] = ()
    encoding: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None
