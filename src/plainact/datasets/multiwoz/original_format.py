"""Read MultiWOZ 2.0, 2.1 and converted 2.2: `data.json`, two lists of ids, and entity tables."""

import hashlib
import re
from typing import Any

import msgspec
from msgspec import Raw, Struct

from plainact.data.builder import FINGERPRINT_LENGTH
from plainact.data.corpus import Corpus, Dialogue, Goal, Turn
from plainact.data.file_source import FileSource
from plainact.data.options import ReadOptions
from plainact.data.readers.annotated_dialogues import EMPTY_VALUES
from plainact.datasets.multiwoz.schema import load_multiwoz_schema
from plainact.datasets.multiwoz.scorer_conventions import normalize_dialogue_id, select_first_value
from plainact.datasets.multiwoz.span_alignment import SpanAnnotation, delexicalize_spans
from plainact.datasets.multiwoz.tables import TABLE_DOMAINS, read_multiwoz_tables
from plainact.errors import PlainactError
from plainact.io_utils import decode_json
from plainact.literals import Split
from plainact.ontology.database import Tables
from plainact.ontology.schema import REFERENCE_SLOT, Schema
from plainact.ontology.state import State, normalize_slots

_SPLIT_LIST_STEMS = {"dev": "valListFile", "test": "testListFile"}
_GOAL_DOMAINS = (*TABLE_DOMAINS, "taxi")
_DIALOGUE_START = re.compile(rb'\W*\{\s*"[^"]+"\s*:\s*\{\s*"(?:goal|new_goal|log)"')
_ID_OR_DIALOGUE_START = re.compile(rb'\W*\{\s*"[^"]+\.json"\s*:|' + _DIALOGUE_START.pattern)


class _DomainState(Struct, gc=False):
    semi: dict[str, Any] = {}
    book: dict[str, Any] = {}


class _MultiwozMessage(Struct, gc=False):
    text: str
    metadata: dict[str, Raw] = {}
    span_info: list[SpanAnnotation] | None = None


class _MultiwozGoal(Struct):
    info: dict[str, Any] = {}
    requests: list[str] | dict[str, Any] = msgspec.field(default_factory=list, name="reqt")
    book: dict[str, Any] | None = None


class _MultiwozRecord(Struct, gc=False):
    log: list[_MultiwozMessage]
    goal: dict[str, Raw] = {}


def find_multiwoz_file(source: FileSource) -> str | None:
    """Return the name of the MultiWOZ data file in `source`, if it has one."""
    candidates = source.names if source.is_single_file else source.find_by_name("data.json")
    pattern = _ID_OR_DIALOGUE_START
    if not candidates and source.find_by_name("testListFile.txt"):
        # The 2.2 converter takes any output name, so the content has to be conclusive.
        candidates, pattern = source.find_by_suffix(".json"), _DIALOGUE_START
    names = [name for name in candidates if pattern.match(source.read_head(name))]
    if len(names) > 1:
        raise PlainactError(f"{source.path}: holds several corpora ({', '.join(names)}); name one.")
    return names[0] if names else None


def read_multiwoz(source: FileSource, data_name: str, split: Split, options: ReadOptions) -> Corpus:
    """Read the file `data_name` of `source` with `options`, parsing only the given `split`."""
    if options.schema:
        raise PlainactError(f"{source.path}: MultiWOZ has a built-in schema; drop --schema.")
    schema = load_multiwoz_schema()
    data, path = source.read_file(data_name), source.get_path(data_name)
    records = decode_json(data, dict[str, Raw], path, "a MultiWOZ data file")
    splits_by_id = {
        dialogue_id: listed_split
        for listed_split in _SPLIT_LIST_STEMS
        for dialogue_id in _read_split_ids(source, data_name, listed_split)
    }
    tables = _read_sibling_tables(source, data_name, options, schema)
    parser, dialogues = _DialogueParser(schema), []
    for key, record in records.items():
        dialogue_id, location = normalize_dialogue_id(key), f"{path}, dialogue {key}"
        dialogue_split = splits_by_id.get(dialogue_id, "train")
        if split in (dialogue_split, "all"):
            dialogues.append(parser.parse_dialogue(record, dialogue_id, dialogue_split, location))
    digest = hashlib.sha256(data)
    digest.update(msgspec.json.encode([splits_by_id, tables], order="sorted"))
    return Corpus(
        name=str(source.path),
        format="multiwoz",
        fingerprint=digest.hexdigest()[:FINGERPRINT_LENGTH],
        dialogues=dialogues,
        schema=schema,
        tables={domain: table for domain, table in tables.items() if table},
        is_public=True,
        is_multiwoz=True,
        is_annotated=True,
    )


def strip_html_tags(description: str) -> str:
    """Return the goal `description` without its markup."""
    return re.sub(r"<[^<>]*>", "", description)


def _read_split_ids(source: FileSource, data_name: str, split: str) -> list[str]:
    stem = _SPLIT_LIST_STEMS[split]
    for suffix in (".txt", ".json"):
        if name := source.find_sibling(data_name, stem + suffix):
            text = source.read_file(name).decode("utf-8-sig", errors="replace")
            return [*map(normalize_dialogue_id, re.findall(r"[\w.-]+", text))]
    raise PlainactError(
        f"{source.path}: {stem}.txt, the list of {split} ids, is missing. "
        f"Copy it from the MultiWOZ 2.1 release to the directory of {data_name}."
    )


def _read_sibling_tables(
    source: FileSource, data_name: str, options: ReadOptions, schema: Schema
) -> Tables:
    names = {
        domain: source.find_sibling(data_name, f"{domain}_db.json") for domain in TABLE_DOMAINS
    }
    tables = read_multiwoz_tables(source, filter(None, names.values()), options, schema)
    for domain in schema.domains:
        if not (tables[domain] or names[domain]):
            raise PlainactError(
                f"{source.path}: the table {domain}_db.json is missing. "
                "Pass it, or its directory, with --db."
            )
    return tables


class _DialogueParser:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        # Most turns repeat most domains' states byte for byte, so each is parsed once.
        self._state_cache: dict[bytes, tuple[dict[str, str], int]] = {}

    def parse_dialogue(self, data: Raw, dialogue_id: str, split: str, location: str) -> Dialogue:
        record = decode_json(data, _MultiwozRecord, location, "a MultiWOZ dialogue")
        # Speakers go by position, as in the standard scorer, even where the metadata disagrees.
        message_pairs = zip(record.log[::2], record.log[1::2], strict=False)
        turns = [self._parse_turn(user, agent, location) for user, agent in message_pairs]
        goals = {}
        for domain, goal_data in record.goal.items():
            if domain in _GOAL_DOMAINS:
                goal = decode_json(
                    goal_data, _MultiwozGoal, location, "a dialogue with a valid goal"
                )
                if goal != _MultiwozGoal():
                    goals[domain] = self._convert_goal(goal)
        message = msgspec.json.decode(record.goal.get("message", b"[]"))
        description = " ".join(map(str, message)) if isinstance(message, list) else str(message)
        return Dialogue(dialogue_id, split, turns, goals, strip_html_tags(description))

    def _convert_goal(self, goal: _MultiwozGoal) -> Goal:
        requests = tuple(map(self._schema.resolve_slot_name, goal.requests))
        booking = {
            slot: value for slot, value in (goal.book or {}).items() if not isinstance(value, bool)
        }
        return Goal(
            normalize_slots(goal.info, self._schema),
            requests if goal.book is None else (*requests, REFERENCE_SLOT),
            normalize_slots(booking, self._schema),
        )

    def _parse_turn(self, user: _MultiwozMessage, agent: _MultiwozMessage, location: str) -> Turn:
        state: State = {}
        bookings = {}
        for domain, state_data in agent.metadata.items():
            if (key := bytes(state_data)) not in self._state_cache:
                self._state_cache[key] = self._parse_domain_state(state_data, location)
            slots, booking_count = self._state_cache[key]
            if slots:
                state[domain] = slots
            if booking_count:
                bookings[domain] = booking_count
        turn = Turn(user.text, agent.text, state, bookings)
        if agent.span_info is not None:
            turn.reference_response = delexicalize_spans(agent.text, agent.span_info, self._schema)
        return turn

    def _parse_domain_state(self, data: Raw, location: str) -> tuple[dict[str, str], int]:
        """Return the slot values in `data`, and its number of confirmed bookings."""
        state = decode_json(data, _DomainState, location, "a dialogue with valid states")
        bookings = state.book.pop("booked", None) or ()
        slots = {
            slot: value
            for slot, spellings in (state.semi | state.book).items()
            if (value := select_first_value(spellings)) not in EMPTY_VALUES
        }
        return normalize_slots(slots, self._schema), len(bookings)
