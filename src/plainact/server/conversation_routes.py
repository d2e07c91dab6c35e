"""The JSON API under /api, which the chat page uses."""

from collections.abc import Callable, Hashable
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path
from pydantic import BaseModel, Field

from plainact.api.model import Model
from plainact.runtime.conversation import Conversation
from plainact.runtime.reply import Mode, Reply
from plainact.server.field_types import Identifier, MessageText
from plainact.server.session import Session
from plainact.server.session_store import SessionStore

CHANNEL = "api"

ConversationId = Annotated[str, Path(alias="id")]


class CreateConversationResponse(BaseModel):
    """The `id` and `mode` of a new conversation."""

    id: str
    mode: Mode


class TurnRequest(BaseModel):
    """A request with an optional `request_id` for retries, and a precondition `reply_to`."""

    request_id: Identifier | None = Field(
        None, description="Sent again, it gets the same reply, or retries a back-end failure."
    )
    reply_to: Identifier | None = Field(
        None, description="Refuses the request unless this `request_id` produced the last reply."
    )


class SendMessageRequest(TurnRequest):
    """The `text` of a user's message."""

    text: MessageText


class ForceActionRequest(TurnRequest):
    """The words of the `action` that the bot must take."""

    action: Annotated[tuple[Identifier, ...], Field(max_length=32)]


def build_conversation_router(
    model: Model, session_store: SessionStore, start_conversation: Callable[[], Conversation]
) -> APIRouter:
    """Return the routes of `model`, with results of `start_conversation` in `session_store`."""
    router = APIRouter(prefix="/api", tags=["plainact"])

    async def run_turn[T: Hashable](
        conversation_id: str,
        request: TurnRequest,
        method: Callable[[Conversation, T], Reply],
        payload: T,
    ) -> Reply:
        session = session_store.get_session(CHANNEL, conversation_id)
        if session is None:
            raise HTTPException(404, "This conversation has ended or expired. Start a new one.")

        def generate_reply() -> Reply:
            if request.reply_to not in (None, session.last_request_id):
                raise HTTPException(409, "Nothing was done: the conversation has a later reply.")
            return method(session.conversation, payload)

        return await session.run_request(generate_reply, request.request_id, payload)

    @router.get("/actions")
    async def list_actions() -> list[tuple[str, ...]]:
        """Return the actions that the bot may plan, most frequent first."""
        return model.actions

    @router.post("/conversations", status_code=201)
    async def create_conversation() -> CreateConversationResponse:
        """Start a conversation."""
        conversation = start_conversation()
        session_store.add_session(CHANNEL, conversation.id, Session(conversation))
        return CreateConversationResponse(id=conversation.id, mode=conversation.mode)

    @router.post("/conversations/{id}/messages")
    async def send_message(conversation_id: ConversationId, request: SendMessageRequest) -> Reply:
        """Return the bot's reply to `text`."""
        return await run_turn(conversation_id, request, Conversation.say, request.text)

    @router.post("/conversations/{id}/force")
    async def force_action(conversation_id: ConversationId, request: ForceActionRequest) -> Reply:
        """Replace the last reply with one that takes `action`."""
        return await run_turn(conversation_id, request, Conversation.force, request.action)

    @router.delete("/conversations/{id}", status_code=204)
    async def delete_conversation(conversation_id: ConversationId) -> None:
        """End the conversation `id`."""
        session_store.pop_session(CHANNEL, conversation_id)

    return router
