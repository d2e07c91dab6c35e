"""Read MultiWOZ in the Schema-Guided format (release 2.2) and in ConvLab's format."""

import re
from collections.abc import Mapping
from typing import Any, override

from msgspec import Struct

from plainact.data.builder import CorpusBuilder
from plainact.data.corpus import Dialogue, Goal
from plainact.data.file_source import FileSource
from plainact.data.readers.convlab import ConvlabGoal, ConvlabReader, ConvlabRecord
from plainact.data.readers.protocol import LogFile, ReadContext, Reader
from plainact.data.readers.schema_guided import SchemaGuidedReader, SchemaGuidedRecord
from plainact.datasets.multiwoz.original_format import strip_html_tags
from plainact.datasets.multiwoz.schema import load_multiwoz_schema
from plainact.datasets.multiwoz.scorer_conventions import normalize_dialogue_id
from plainact.datasets.multiwoz.span_alignment import SpanAnnotation, delexicalize_spans
from plainact.io_utils import decode_json
from plainact.ontology.schema import REFERENCE_SLOT

_MULTIWOZ_ID = re.compile(r"(?:P?MUL|S?SNG|WOZ)\d+\.json")
_MULTIWOZ_ID_FIELD = re.compile(rf'_id"\s*:\s*"{_MULTIWOZ_ID.pattern}"')


class _MessageAnnotation(Struct, gc=False):
    span_info: list[SpanAnnotation] = []


_Annotations = dict[str, dict[int, _MessageAnnotation]]  # by dialogue id and message index


def create_multiwoz_readers(source: FileSource) -> list[Reader]:
    """Return the readers for `source` that take precedence over those of the generic formats."""
    return [_ConvlabMultiwozReader(), _Multiwoz22Reader(_read_annotations(source))]


class _ConvlabMultiwozReader(ConvlabReader):
    @override
    def matches_format(self, file: LogFile, context: ReadContext) -> bool:
        return super().matches_format(file, context) and bool(_MULTIWOZ_ID_FIELD.search(file.text))

    @override
    def create_dialogue(
        self, record: ConvlabRecord, split: str, builder: CorpusBuilder
    ) -> Dialogue:
        original_id = str(record.original_id or record.dialogue_id)
        if not _MULTIWOZ_ID.fullmatch(original_id):
            return super().create_dialogue(record, split, builder)
        dialogue = _create_multiwoz_dialogue(original_id, split, builder)
        builder.id_aliases[dialogue.id] = record.dialogue_id
        goal = record.goal or ConvlabGoal()
        dialogue.description = strip_html_tags(goal.description)
        dialogue.goals = {
            domain: _convert_convlab_goal(inform, goal.request.get(domain, {}))
            for domain, inform in goal.inform.items()
            if inform or goal.request.get(domain)
        }
        return dialogue


class _Multiwoz22Reader(SchemaGuidedReader):
    def __init__(self, annotations: _Annotations) -> None:
        self._annotations = annotations

    @override
    def matches_format(self, file: LogFile, context: ReadContext) -> bool:
        return super().matches_format(file, context) and bool(_MULTIWOZ_ID_FIELD.search(file.text))

    @override
    def create_dialogue(
        self, record: SchemaGuidedRecord, split: str, builder: CorpusBuilder
    ) -> Dialogue:
        if not _MULTIWOZ_ID.fullmatch(record.dialogue_id):
            return super().create_dialogue(record, split, builder)
        return _create_multiwoz_dialogue(record.dialogue_id, split, builder)

    @override
    def add_references(
        self, dialogue: Dialogue, record: SchemaGuidedRecord, builder: CorpusBuilder
    ) -> None:
        annotations, schema = self._annotations.get(record.dialogue_id, {}), builder.builtin_schema
        agent_indices = (index for index, turn in enumerate(record.turns) if not turn.is_user)
        for turn, index in zip(dialogue.turns, agent_indices, strict=False):
            if schema and index in annotations:
                text, spans = record.turns[index].utterance, annotations[index].span_info
                turn.reference_response = delexicalize_spans(text, spans, schema)


def _create_multiwoz_dialogue(original_id: str, split: str, builder: CorpusBuilder) -> Dialogue:
    """Return a dialogue without turns, and make `builder` use the MultiWOZ schema."""
    builder.builtin_schema = builder.builtin_schema or load_multiwoz_schema()
    return Dialogue(normalize_dialogue_id(original_id), split, [])


def _read_annotations(source: FileSource) -> _Annotations:
    """Read the spans in MultiWOZ 2.2's `dialog_acts.json`, if `source` has one."""
    annotations: _Annotations = {}
    for name in source.find_by_name("dialog_acts.json"):
        if _MULTIWOZ_ID.search(source.read_head(name).decode(errors="replace")):
            data, path = source.read_file(name), source.get_path(name)
            annotations |= decode_json(data, _Annotations, path, "a MultiWOZ 2.2 act file")
    return annotations


def _convert_convlab_goal(inform: Mapping[str, Any], request: Mapping[str, Any]) -> Goal:
    """Convert a goal. ConvLab puts booking details in `inform`, and writes `failing|final`."""
    values = {slot: str(value).rpartition("|")[2] for slot, value in inform.items()}
    booking = {slot: value for slot, value in values.items() if slot.startswith("book ")}
    constraints = {slot: value for slot, value in values.items() if slot not in booking}
    return Goal(constraints, (*request, REFERENCE_SLOT) if booking else tuple(request), booking)
