"""Read ConvLab's unified format."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from plainact.data.builder import CorpusBuilder
from plainact.data.corpus import Dialogue, Goal
from plainact.data.readers.annotated_dialogues import (
    EMPTY_VALUES,
    UtteranceRecord,
    is_dialogue_array,
    resolve_split,
)
from plainact.data.readers.protocol import LogFile, ReadContext
from plainact.data.turn_assembly import LoggedMessage
from plainact.io_utils import decode_json
from plainact.ontology.state import State


class _ConvlabTurn(UtteranceRecord, gc=False):
    state: dict[str, dict[str, Any]] | None = None
    db_results: dict[str, Any] = field(default_factory=dict)
    booked: dict[str, list[Any]] = field(default_factory=dict)


class ConvlabGoal(Struct):
    """A dialogue's goal. `inform` and `request` hold slots by domain."""

    description: str = ""
    inform: dict[str, dict[str, Any]] = {}
    request: dict[str, dict[str, Any]] = {}


class ConvlabRecord(Struct, gc=False):
    """One dialogue of a ConvLab file. `original_id` is its id in the original `dataset`."""

    dialogue_id: str
    turns: list[_ConvlabTurn]
    dataset: str = ""
    data_split: str | None = None
    original_id: str | int = ""
    goal: ConvlabGoal | None = None


class ConvlabReader:
    """The reader of ConvLab's `dialogues.json`."""

    def matches_format(self, file: LogFile, context: ReadContext) -> bool:
        """Return whether the dialogues of `file` declare a split, or have states but no frames."""
        if not is_dialogue_array(file):
            return False
        data = file.data
        return b'"data_split"' in data or (b'"frames"' not in data and b'"state"' in data)

    def read(self, file: LogFile, context: ReadContext) -> None:
        """Add the dialogues of `file` to the builder of `context`."""
        builder = context.builder
        builder.format, builder.is_annotated = "convlab", True
        expected_format = "a Schema-Guided or ConvLab file"
        for record in decode_json(file.data, list[ConvlabRecord], file.path, expected_format):
            location = f"{file.path}, dialogue {record.dialogue_id}"
            builder.dataset_names.add(record.dataset)
            dialogue = self.create_dialogue(record, resolve_split(file, record.data_split), builder)
            builder.add_dialogue(dialogue, _iterate_messages(record, location))
            agent_records = (turn for turn in record.turns if not turn.is_user)
            for turn, agent_record in zip(dialogue.turns, agent_records, strict=False):
                turn.bookings = {
                    domain: len(bookings)
                    for domain, bookings in agent_record.booked.items()
                    if bookings
                }

    def create_dialogue(
        self, record: ConvlabRecord, split: str, builder: CorpusBuilder
    ) -> Dialogue:
        """Return the turnless dialogue of `record` in `split`; give `builder` its id alias."""
        goal = record.goal or ConvlabGoal()
        goals = {
            domain: Goal(constraints, tuple(goal.request.get(domain, ())))
            for domain, constraints in goal.inform.items()
        }
        if original_id := str(record.original_id):
            builder.id_aliases[record.dialogue_id] = original_id
        return Dialogue(record.dialogue_id, split, [], goals, goal.description)


def _iterate_messages(record: ConvlabRecord, location: str) -> Iterator[LoggedMessage]:
    state: State = {}
    for turn in record.turns:
        if turn.state is not None:
            state = {
                domain: {
                    slot: str(value) for slot, value in slots.items() if value not in EMPTY_VALUES
                }
                for domain, slots in turn.state.items()
            }
        yield turn.create_message(state, turn.db_results, location)
