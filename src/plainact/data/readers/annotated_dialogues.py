"""What the Schema-Guided and ConvLab formats share. Neither reader decodes dialogue acts."""

import re

from msgspec import Struct

from plainact.data.builder import check_message_length
from plainact.data.json_flattening import flatten_json
from plainact.data.readers.protocol import LogFile
from plainact.data.speaker_roles import DEFAULT_ROLES
from plainact.data.turn_assembly import LoggedMessage
from plainact.lang.en.log_formats import SPLIT_NAMES
from plainact.ontology.state import State

EMPTY_VALUES = ("", "not mentioned", "none")  # an annotation of a slot that has no value
_ANNOTATION_KEY = re.compile(r'"(?:frames|services|state|data_split)"\s*:')
_ARRAY_START = re.compile(r"\[\s*[{[]")


class UtteranceRecord(Struct, gc=False):
    """The `speaker` and `utterance` of one message."""

    speaker: str
    utterance: str

    def __post_init__(self) -> None:
        role = DEFAULT_ROLES.get(self.speaker.strip().lower())
        if role not in ("user", "agent"):
            raise ValueError(f"`speaker` is {self.speaker!r}, and must be user or system")
        self.speaker = role

    @property
    def is_user(self) -> bool:
        """Whether the user is the speaker."""
        return self.speaker == "user"

    def create_message(self, state: State, tool_output: object, location: str) -> LoggedMessage:
        """Return this message with `state` and the JSON `tool_output`. Errors name `location`."""
        return LoggedMessage(
            "user" if self.is_user else "agent",
            check_message_length(self.utterance, location),
            {domain: slots for domain, slots in state.items() if slots},
            tuple(dict.fromkeys(flatten_json(tool_output, "result", location))),
        )


def is_dialogue_array(file: LogFile) -> bool:
    """Return whether `file` is a JSON array of dialogues whose "turns" are annotated."""
    head = file.head
    has_keys = all(f'"{key}"' in head for key in ("dialogue_id", "turns", "utterance"))
    return has_keys and bool(_ARRAY_START.match(head) and _ANNOTATION_KEY.search(head))


def resolve_split(file: LogFile, declared_split: str | None = None) -> str:
    """Return the split that `declared_split`, or else the directory of `file`, names."""
    return SPLIT_NAMES.get(declared_split or file.path.absolute().parent.name.lower(), "train")
