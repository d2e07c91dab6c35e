"""The requests and responses of OpenAI's chat completions API."""

import json
import time
import uuid
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import msgspec
from fastapi import Response
from pydantic import AfterValidator, BaseModel, Field
from pydantic_core import PydanticCustomError

from plainact.runtime.reply import Reply

MODEL_ID = "plainact"
MAX_MESSAGES = 200


def _create_option_validator(*supported_values: object) -> AfterValidator:
    """Return a validator that rejects an option unless it is null or in `supported_values`."""

    def validate_option(value: object) -> object:
        if value is not None and value not in supported_values:
            supported_json = " or ".join(map(json.dumps, (*supported_values, None)))
            raise PydanticCustomError("unsupported_value", f"only {supported_json} is supported")
        return value

    return AfterValidator(validate_option)


class TextPart(BaseModel):
    """A part of a message that is `text`."""

    type: Literal["text"]
    text: str


class RefusalPart(BaseModel):
    """A part of an assistant's message that is a `refusal`."""

    type: Literal["refusal"]
    text: str = Field(alias="refusal")


class RequestMessage(BaseModel):
    """A message with a standard `role`. The bot cannot read an image, so one is rejected."""

    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[Annotated[TextPart | RefusalPart, Field(discriminator="type")]] | None = (
        None
    )
    refusal: str | None = None
    tool_call_id: str | None = None

    @property
    def text(self) -> str:
        """The text of `content`, or else `refusal`."""
        if isinstance(self.content, list):
            return " ".join(part.text for part in self.content)
        return self.content or self.refusal or ""


class FunctionDefinition(BaseModel):
    """The `name` of a function. Its parameters are those that the model learned."""

    name: str


class ToolDefinition(BaseModel):
    """A tool that the client can run. Only a `function` is ever called."""

    function: FunctionDefinition | None = None


class StreamOptions(BaseModel):
    """With `include_usage`, a stream ends with a chunk that has the token counts."""

    include_usage: bool | None = False


class ChatCompletionRequest(BaseModel):
    """The `messages` so far.

    Options that tune sampling or length have no effect, since a reply is validated as a whole.
    Options that ask for another kind of response are rejected.
    """

    messages: Annotated[list[RequestMessage], Field(min_length=1, max_length=MAX_MESSAGES)]
    model: str = MODEL_ID
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    safety_identifier: str | None = Field(None, description="Binds the chat to one customer.")
    user: str | None = Field(None, description="The earlier name of `safety_identifier`.")
    tools: list[ToolDefinition] | None = None
    n: Annotated[int | None, _create_option_validator(1)] = None
    response_format: Annotated[
        dict[str, Any] | None, _create_option_validator({"type": "text"})
    ] = None
    modalities: Annotated[list[str] | None, _create_option_validator(["text"])] = None
    logprobs: Annotated[bool | None, _create_option_validator(False)] = None
    top_logprobs: Annotated[int | None, _create_option_validator(0)] = None
    tool_choice: Annotated[
        str | dict[str, Any] | None, _create_option_validator("auto", "none")
    ] = None
    functions: Annotated[list[Any] | None, _create_option_validator([])] = None
    audio: Annotated[dict[str, Any] | None, _create_option_validator()] = None
    web_search_options: Annotated[dict[str, Any] | None, _create_option_validator()] = None
    moderation: Annotated[dict[str, Any] | None, _create_option_validator()] = None

    @property
    def customer_id(self) -> str | None:
        """The client's identifier of the end user, if it sent one."""
        return self.safety_identifier or self.user

    @property
    def tool_names(self) -> list[str]:
        """The sorted names of the functions that the client allows calls of."""
        tools = () if self.tool_choice == "none" else self.tools or ()
        return sorted(tool.function.name for tool in tools if tool.function)


def encode_response(request: ChatCompletionRequest, reply: Reply) -> Response:
    """Return `reply` as the completion, or the stream of chunks, that `request` asks for."""
    metadata = {
        "id": f"chatcmpl-{uuid.uuid4().hex}",
        "created": int(time.time()),
        "model": MODEL_ID,
    }
    message: dict[str, Any] = {"role": "assistant", "content": reply.text, "refusal": None}
    choice = {"index": 0, "logprobs": None, "finish_reason": "stop"}
    if call := reply.tool_call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        tool_call: dict[str, Any] = {"id": call.id, "type": "function", "function": function}
        if request.stream:
            tool_call["index"] = 0
        message |= {"content": reply.text or None, "tool_calls": [tool_call]}
        choice["finish_reason"] = "tool_calls"
    usage = _count_usage(request.messages, reply.text)
    if not request.stream:
        completion = {"choices": [choice | {"message": message}], "usage": usage, "plainact": reply}
        body = msgspec.json.encode(metadata | {"object": "chat.completion"} | completion)
        return Response(body, media_type="application/json")
    chunks: list[dict[str, Any]] = [
        {"choices": [choice | {"delta": message, "finish_reason": None}]},
        {"choices": [choice | {"delta": {}}], "plainact": reply},
    ]
    if request.stream_options and request.stream_options.include_usage:
        chunks = [*(chunk | {"usage": None} for chunk in chunks), {"choices": [], "usage": usage}]
    metadata["object"] = "chat.completion.chunk"
    events = [*(msgspec.json.encode(metadata | chunk) for chunk in chunks), b"[DONE]"]
    body = b"".join(b"data: %b\n\n" % event for event in events)
    return Response(body, media_type="text/event-stream")


def _count_usage(messages: Sequence[RequestMessage], completion_text: str) -> dict[str, int]:
    """Return the numbers of whitespace-separated tokens in `messages` and `completion_text`."""
    prompt_token_count = sum(len(message.text.split()) for message in messages)
    completion_token_count = len(completion_text.split())
    return {
        "prompt_tokens": prompt_token_count,
        "completion_tokens": completion_token_count,
        "total_tokens": prompt_token_count + completion_token_count,
    }
