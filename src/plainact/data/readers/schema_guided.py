"""Read the Schema-Guided Dialogue format."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from plainact.data.builder import CorpusBuilder
from plainact.data.corpus import Dialogue, ToolCall
from plainact.data.readers.annotated_dialogues import (
    UtteranceRecord,
    is_dialogue_array,
    resolve_split,
)
from plainact.data.readers.protocol import LogFile, ReadContext
from plainact.data.turn_assembly import LoggedMessage
from plainact.io_utils import decode_json
from plainact.ontology.state import State


class _FrameState(Struct, gc=False):
    slot_values: dict[str, list[str]] = {}


class _ServiceCall(Struct, gc=False):
    method: str = ""
    parameters: dict[str, Any] = {}


class _Frame(Struct, gc=False):
    service: str
    state: _FrameState | None = None
    service_call: _ServiceCall | None = None
    service_results: list[dict[str, Any]] = []


class _SchemaGuidedTurn(UtteranceRecord, gc=False):
    frames: list[_Frame] = field(default_factory=list)


class SchemaGuidedRecord(Struct, gc=False):
    """One dialogue of a Schema-Guided file."""

    dialogue_id: str
    turns: list[_SchemaGuidedTurn]


class SchemaGuidedReader:
    """The reader of Schema-Guided files, whose directory names their split."""

    def matches_format(self, file: LogFile, context: ReadContext) -> bool:
        """Return whether `file` is an array of dialogues."""
        return is_dialogue_array(file)

    def read(self, file: LogFile, context: ReadContext) -> None:
        """Add the dialogues of `file` to the builder of `context`."""
        builder, split = context.builder, resolve_split(file)
        builder.format, builder.is_annotated = "schema-guided", True
        expected_format = "a Schema-Guided or ConvLab file"
        for record in decode_json(file.data, list[SchemaGuidedRecord], file.path, expected_format):
            location = f"{file.path}, dialogue {record.dialogue_id}"
            dialogue = self.create_dialogue(record, split, builder)
            builder.add_dialogue(dialogue, _iterate_messages(record, location))
            if dialogue.id != record.dialogue_id:
                builder.id_aliases[dialogue.id] = record.dialogue_id
            self.add_references(dialogue, record, builder)

    def create_dialogue(
        self, record: SchemaGuidedRecord, split: str, builder: CorpusBuilder
    ) -> Dialogue:
        """Return the dialogue of `record` in `split`, without turns, to be added to `builder`."""
        # Each split numbers its dialogues from the start.
        id_prefix = "" if split == "train" else f"{split}/"
        return Dialogue(id_prefix + record.dialogue_id, split, [])

    def add_references(
        self, dialogue: Dialogue, record: SchemaGuidedRecord, builder: CorpusBuilder
    ) -> None:
        """Do nothing. A dataset with span annotations sets the references of `dialogue` here."""


def _iterate_messages(record: SchemaGuidedRecord, location: str) -> Iterator[LoggedMessage]:
    state: State = {}
    for turn in record.turns:
        for frame in turn.frames:
            if frame.state:
                state = state | {frame.service: _select_values(frame.service, frame.state, state)}
        calls = [frame.service_call.parameters for frame in turn.frames if frame.service_call]
        results = [frame.service_results for frame in turn.frames]
        message = turn.create_message(state, [calls, results], location)
        state = message.state or {}
        tool_calls = [
            ToolCall(
                frame.service_call.method, frame.service_call.parameters, frame.service_results
            )
            for frame in turn.frames
            if frame.service_call and frame.service_call.method
        ]
        if tool_calls:  # they precede the utterance, which reports their results
            yield LoggedMessage("agent", "", tool_calls=tool_calls)
        yield message


def _select_values(service: str, frame_state: _FrameState, previous_state: State) -> dict[str, str]:
    """Select one of the spellings that each slot lists, preferring that in `previous_state`."""
    slots = {}
    for name, spellings in frame_state.slot_values.items():
        slot = name.removeprefix(f"{service}-")
        previous_value = previous_state.get(service, {}).get(slot, "")
        if spellings:
            slots[slot] = previous_value if previous_value in spellings else spellings[0]
    return slots
