"""Keep the personal keys of tool payloads out of a model, which stores each recurring key."""

from collections.abc import Iterator, Set
from typing import Any

from msgspec.structs import replace

from plainact.data.corpus import Corpus, Dialogue, ToolCall, Turn
from plainact.ontology.schema import normalize_key
from plainact.preprocessing.redaction.fitting import RedactionLexicon
from plainact.preprocessing.redaction.identifiers import is_personal_key
from plainact.preprocessing.redaction.redactor import Redactor
from plainact.progress import logger


def remove_personal_keys(corpus: Corpus, language_code: str) -> Corpus:
    """Return `corpus` without the tool arguments, result fields and slots whose key is personal.

    `language_code` selects the word lists. `corpus` is not modified.
    """
    keys = {
        key
        for dialogue in corpus.dialogues
        for call in dialogue.tool_calls
        for key in _iterate_keys([call.arguments, call.result])
    }
    if corpus.is_public or not keys:
        return corpus
    schema = corpus.schema
    redactor = Redactor(RedactionLexicon(language_code), schema.keep, schema.redact)
    personal_keys = {normalize_key(key) for key in keys if is_personal_key(redactor, key)}
    if not personal_keys:
        return corpus
    logger.info("Tool keys that hold personal data, and are not learned: %d", len(personal_keys))
    return replace(
        corpus,
        dialogues=[_filter_dialogue(dialogue, personal_keys) for dialogue in corpus.dialogues],
        schema=replace(schema, slots=_remove_keys(schema.slots, personal_keys)),
    )


def _iterate_keys(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = [*value.values()]
    if isinstance(value, list):
        for child in value:
            yield from _iterate_keys(child)


def _remove_keys(value: Any, normalized_keys: Set[str]) -> Any:
    """Return the JSON `value` without `normalized_keys`, at any depth.

    An object under such a key is kept under a numbered one, since its fields can fill arguments.
    """
    if isinstance(value, list):
        return [_remove_keys(child, normalized_keys) for child in value]
    if not isinstance(value, dict):
        return value
    entries = {}
    for index, (key, child) in enumerate(value.items()):
        is_personal = normalize_key(key) in normalized_keys
        if not is_personal or isinstance(child, dict):
            entries[f"entry_{index}" if is_personal else key] = _remove_keys(child, normalized_keys)
    return entries


def _filter_dialogue(dialogue: Dialogue, normalized_keys: Set[str]) -> Dialogue:
    def filter_call(call: ToolCall) -> ToolCall:
        arguments, result = _remove_keys([call.arguments, call.result], normalized_keys)
        return replace(call, arguments=arguments, result=result)

    def filter_turn(turn: Turn) -> Turn:
        return replace(
            turn,
            state=_remove_keys(turn.state, normalized_keys),
            tool_calls=tuple(map(filter_call, turn.tool_calls)),
            tool_results=tuple(
                (key, value)
                for key, value in turn.tool_results
                if normalize_key(key) not in normalized_keys
            ),
        )

    return replace(
        dialogue,
        turns=[*map(filter_turn, dialogue.turns)],
        trailing_tool_calls=tuple(map(filter_call, dialogue.trailing_tool_calls)),
    )
