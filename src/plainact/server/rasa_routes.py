"""The REST channel of Rasa."""

from collections.abc import Callable
from typing import Annotated

import msgspec
from fastapi import APIRouter, Cookie, Response
from pydantic import BaseModel, Field, StrictInt

from plainact.runtime.conversation import Conversation
from plainact.server.field_types import Identifier, MessageText
from plainact.server.session import Session
from plainact.server.session_store import SessionStore

CHANNEL = "rasa"
# Rasa gives all requests without a sender one conversation, in which one customer could confirm
# another's booking. Here a cookie tells them apart.
ANONYMOUS_CHANNEL = "rasa-anonymous"
SESSION_COOKIE = "plainact_session"
DEFAULT_SENDER = "default"
RESTART_INTENTS = ("/restart", "/session_start")
CONFIRMATION_BUTTONS = [{"title": answer, "payload": answer} for answer in ("Yes", "No")]


class WebhookRequest(BaseModel):
    """A user's `message`. Each `sender` has one conversation."""

    sender: Identifier | StrictInt | None = None
    message: MessageText
    request_id: Identifier | None = Field(None, description="For retries, as in the JSON API.")


def build_rasa_router(
    session_store: SessionStore, create_conversation: Callable[[], Conversation]
) -> APIRouter:
    """Return the routes, which keep results of `create_conversation` in `session_store`."""
    router = APIRouter(prefix="/webhooks/rest", tags=["Rasa"])

    @router.get("/")
    async def get_channel_health() -> dict[str, str]:
        """Report that the channel is running."""
        return {"status": "ok"}

    @router.post("/webhook")
    async def handle_webhook(
        request: WebhookRequest,
        stream: bool = False,
        cookie: Annotated[str, Cookie(alias=SESSION_COOKIE, include_in_schema=False)] = "",
    ) -> Response:
        """Reply to `message` with a list of messages, or with `stream` one message per line.

        The explanation is under `custom`. `/restart` and `/session_start` start a new conversation.
        """
        sender = None if request.sender is None else str(request.sender)
        channel, session_id = (CHANNEL, sender) if sender else (ANONYMOUS_CHANNEL, cookie)
        if request.message.partition("{")[0].strip() in RESTART_INTENTS:  # "{" starts its entities
            session_store.pop_session(channel, session_id)
            return _encode_messages([], stream)
        session = session_store.get_session(channel, session_id)
        if session is None:
            session = Session(create_conversation())
            session_store.add_session(channel, sender or session.conversation.id, session)
        reply = await session.run_request(
            lambda: session.conversation.say(request.message), request.request_id, request.message
        )
        message: dict[str, object] = {
            "recipient_id": sender or DEFAULT_SENDER,
            "text": reply.text,
            "custom": reply,
        }
        if reply.pending_confirmation:
            message["buttons"] = CONFIRMATION_BUTTONS
        response = _encode_messages([message], stream)
        if sender is None:
            response.set_cookie(SESSION_COOKIE, session.conversation.id, httponly=True)
        return response

    return router


def _encode_messages(messages: list[dict[str, object]], is_stream: bool) -> Response:
    """Return `messages` as JSON. Rasa labels its stream as events, but writes JSON Lines."""
    if is_stream:
        body = msgspec.json.Encoder().encode_lines(messages)
        return Response(body, media_type="text/event-stream")
    return Response(msgspec.json.encode(messages), media_type="application/json")
