"""Convert a conversation that is still in progress to a dialogue."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from plainact.data.builder import check_message_length, normalize_dialogue
from plainact.data.corpus import Dialogue
from plainact.data.markup import strip_markup
from plainact.data.readers.chat_parts import get_role, split_message
from plainact.data.speaker_roles import DEFAULT_ROLES
from plainact.data.tool_events import ToolEvent, ToolLinker
from plainact.data.tool_states import derive_dialogue_states
from plainact.data.turn_assembly import LoggedMessage, assemble_turns
from plainact.errors import PlainactError
from plainact.io_utils import translate_errors
from plainact.lang.en.log_formats import PROMPT_SPEAKERS
from plainact.ontology.schema import Schema


def convert_messages(
    messages: Sequence[Mapping[str, Any]], schema: Schema | None = None
) -> Dialogue:
    """Return the OpenAI-style `messages` as a dialogue, which may have no turns.

    User text that no agent text follows is its `trailing_user`, and the calls after that text are
    its `trailing_tool_calls`. With a model's `schema`, the turns get states and tool results.

    Raises:
        PlainactError: If `messages` is not a list of messages.
    """
    dialogue, skip_counts = Dialogue("live", "test", []), Counter[str]()
    with translate_errors("messages", "is not a list of chat messages", msgspec.ValidationError):
        records = msgspec.convert(messages, list[dict[str, Any]])
    assemble_turns(dialogue, _iterate_messages(records, ToolLinker(skip_counts)), skip_counts)
    if schema is not None:
        derive_dialogue_states(dialogue, schema)
        normalize_dialogue(dialogue, schema)
    return dialogue


def _iterate_messages(
    records: Sequence[Mapping[str, Any]], linker: ToolLinker
) -> Iterator[LoggedMessage]:
    for index, record in enumerate(records):
        location, role = f"messages[{index}]", get_role(record)
        if role in PROMPT_SPEAKERS:
            continue
        parts = split_message(record)
        for part in [record.get("content") or ""] if parts is None else parts:
            if isinstance(part, ToolEvent):
                yield from filter(None, [linker.convert_event(part, location)])
            elif role not in DEFAULT_ROLES:
                raise PlainactError(f"{location}: {role[:40]!r} is not a role.")
            elif not isinstance(part, str):
                raise PlainactError(f"{location}: the content is neither text nor a list of parts.")
            else:
                linker.end_call_group()
                text = strip_markup(check_message_length(part, location))
                yield LoggedMessage(DEFAULT_ROLES[role], text)
