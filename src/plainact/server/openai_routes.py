"""OpenAI's models and chat completions routes."""

import time
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from plainact.server.error_responses import OPENAI_PREFIX, make_error_response
from plainact.server.openai_channel import OpenAIChannel
from plainact.server.openai_protocol import (
    MODEL_ID,
    ChatCompletionRequest,
    encode_response,
)


def build_openai_router(channel: OpenAIChannel) -> APIRouter:
    """Return the routes under /v1, whose completions come from `channel`."""
    router = APIRouter(prefix=OPENAI_PREFIX, tags=["OpenAI"])
    model = {"id": MODEL_ID, "object": "model", "created": int(time.time()), "owned_by": MODEL_ID}

    @router.get("/models")
    async def list_models() -> dict[str, Any]:
        """Return the one model that this server has."""
        return {"object": "list", "data": [model]}

    @router.get("/models/{model_id}")
    async def get_model(model_id: str) -> JSONResponse:
        """Return the model `model_id`."""
        if model_id == MODEL_ID:
            return JSONResponse(model)
        message = f"The model {model_id!r} does not exist. This server has {MODEL_ID!r}."
        return make_error_response(404, message, parameter="model", code="model_not_found")

    @router.post("/chat/completions")
    async def create_completion(request: ChatCompletionRequest) -> Response:
        """Reply to the last of `messages`. The explanation is under the extra key `plainact`."""
        return encode_response(request, await channel.answer_request(request))

    return router
