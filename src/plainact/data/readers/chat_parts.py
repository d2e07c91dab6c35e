"""Split a language-model API's message into its texts and tool events.

The shapes are those of OpenAI's Chat Completions and Responses, Anthropic's Messages, Gemini's
contents, and ShareGPT.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from plainact.data.tool_events import ToolEvent
from plainact.lang.en.log_formats import TOOL_SPEAKERS

MessagePart = str | ToolEvent
CONTENT_KEYS = ("content", "parts", "message_parts")
_CALL_KEYS = frozenset(("tool_calls", "function_call", "refusal"))
_FORMAT_KEYS = _CALL_KEYS | {"role", "from", "type", *CONTENT_KEYS}
_CALL_TYPES = ("function_call", "custom_tool_call", "mcp_call", "tool_use", "server_tool_use")
_RESULT_TYPES = ("function_call_output", "custom_tool_call_output", "tool_result")
_REASONING_TYPES = ("reasoning", "thinking", "redacted_thinking")
_ITEM_TYPES = frozenset((*_CALL_TYPES, *_RESULT_TYPES, *_REASONING_TYPES))
_SHAREGPT_CALL_ROLES = ("function_call", "tool_call")


def get_role(message: Mapping[str, Any]) -> str:
    """Return the lower-case role that `message` has in a chat format, or an empty string."""
    role = message.get("role") or message.get("from")
    return role.lower() if isinstance(role, str) else ""


def split_message(message: Mapping[str, Any]) -> list[MessagePart] | None:
    """Return the parts of `message` in order, or None if it has only plain fields."""
    if _FORMAT_KEYS.isdisjoint(message):
        return None
    role, kind = get_role(message), message.get("type")
    if isinstance(kind, str) and kind in _ITEM_TYPES:
        return [*_convert_block(message)]
    if role in TOOL_SPEAKERS and ("content" in message or "value" in message):
        content = message.get("content", message.get("value"))
        return [_create_result(message, content, message.get("tool_call_id"))]
    if role in _SHAREGPT_CALL_ROLES:
        return _parse_sharegpt_calls(message.get("value", message.get("content")))
    content = message.get("content") or message.get("parts") or message.get("message_parts")
    if not isinstance(content, list) and _CALL_KEYS.isdisjoint(message):
        return None
    blocks = content if isinstance(content, list) else [content or message.get("text")]
    calls = message.get("tool_calls")
    return [
        *(part for block in (*blocks, message.get("refusal")) for part in _convert_block(block)),
        *(
            _create_call(call)
            for call in (message.get("function_call"), *(calls if isinstance(calls, list) else ()))
            if isinstance(call, Mapping)
        ),
    ]


def _convert_block(block: object) -> Iterator[MessagePart]:
    if isinstance(block, str):
        yield from filter(None, [block])
    elif not isinstance(block, Mapping) or block.get("type") in _REASONING_TYPES:
        return
    elif block.get("type") in _CALL_TYPES:
        yield _create_call(block)
    elif block.get("type") in _RESULT_TYPES:
        call_id = block.get("tool_use_id") or block.get("call_id")
        yield _create_result(block, block.get("output", block.get("content")), call_id)
    elif isinstance(call := block.get("functionCall"), Mapping):
        yield _create_call(call)
    elif isinstance(response := block.get("functionResponse"), Mapping):
        yield _create_result(response, response.get("response"), response.get("id"))
    elif not block.get("thought"):
        text = block.get("text") or block.get("refusal")
        if isinstance(text, Mapping):
            text = text.get("value") or text.get("content")
        if text and isinstance(text, str):
            yield text


def _create_call(call: Mapping[str, Any]) -> ToolEvent:
    function = call.get("function") or call.get("custom")
    fields = function if isinstance(function, Mapping) else call
    arguments = fields.get("arguments") or fields.get("args") or fields.get("input")
    if isinstance(fields.get("input"), str):  # a custom tool takes free text
        arguments = {"input": arguments}
    call_id = call.get("call_id") or call.get("id") or ""
    return ToolEvent(str(fields.get("name") or ""), arguments, call.get("output"), str(call_id))


def _create_result(fields: Mapping[str, Any], content: object, call_id: object) -> ToolEvent:
    if isinstance(content, list) and all(
        isinstance(block, Mapping) and str(block.get("type")).endswith(("text", "image"))
        for block in content
    ):
        content = " ".join(str(block.get("text") or "") for block in content) if content else []
    name = str(fields.get("name") or "")
    return ToolEvent(name, result=content, call_id=str(call_id or ""), is_result=True)


def _parse_sharegpt_calls(value: object) -> list[MessagePart]:
    try:
        calls = msgspec.json.decode(value) if isinstance(value, str) else value
    except msgspec.DecodeError, RecursionError, UnicodeError:
        calls = value
    return [
        _create_call(call) if isinstance(call, Mapping) else ToolEvent(arguments=call)
        for call in (calls if isinstance(calls, list) else [calls])
    ]
