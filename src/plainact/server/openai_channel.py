"""Maps the histories that OpenAI clients send to the conversations that this server keeps.

A history can be forged, edited or identical to another customer's, so it only selects a session:

- A read-back carries a random code, and a tool call's id is one too. A history with a code
  continues that session, which alone knows what is pending and what was done.
- A session that has issued no code has changed nothing. Each request whose history equals its
  transcript continues a copy of it.
- Any other history is replayed into a new session as context, with no booking or confirmation.
"""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import msgspec

from plainact.api.model import Model
from plainact.errors import PlainactError
from plainact.runtime.backend import Backend
from plainact.runtime.conversation import MAX_MESSAGE_CHARACTERS
from plainact.runtime.reply import Reply
from plainact.server.client_backend import ClientBackend
from plainact.server.openai_protocol import ChatCompletionRequest, RequestMessage
from plainact.server.session import Session
from plainact.server.session_store import SessionStore

CHANNEL = "openai"
# The first part of a code identifies the session, and the second tells its requests apart.
SESSION_CODE_LENGTH, REQUEST_CODE_LENGTH = 12, 4
CODE_PATTERN = re.compile(rf"([0-9A-F]{{{SESSION_CODE_LENGTH}}})-[0-9A-F]{{{REQUEST_CODE_LENGTH}}}")


class TurnText(NamedTuple):
    """The consecutive messages of the `user`, and those of the `agent` that follow them."""

    user: str
    agent: str


class OpenAIChannel:
    """Answers completion requests with `model` and `backend`, in sessions of `session_store`."""

    def __init__(self, model: Model, backend: Backend | None, session_store: SessionStore) -> None:
        self._model, self._backend, self._session_store = model, backend, session_store
        # It is separate, so that one-off requests cannot evict a conversation that has a booking.
        self._transcript_store = SessionStore()

    async def answer_request(self, request: ChatCompletionRequest) -> Reply:
        """Return the reply to the last message of `request`, which is a user's or a tool's."""
        *history, last_turn = turns = _group_turns(request.messages)
        session = coded_session = self._find_coded_session(request)
        if (last_message := request.messages[-1]).role == "tool":
            call_id = last_message.tool_call_id
            if session is None or call_id is None:
                raise PlainactError(
                    f"The tool call {call_id!r} is not this server's, or has expired."
                )
            request_id = _hash_values(call_id, last_message.text)
            result = _decode_result(last_message.text)
            generate_reply = partial(session.conversation.submit_tool_result, call_id, result)
        elif last_turn.agent or not last_turn.user:
            raise PlainactError("The last message must be the user's, and hold some text.")
        else:
            session = session or self._open_session(request, history)
            request_id = _hash_values(turns)
            generate_reply = partial(_continue_session, session, history, last_turn.user)
        reply = await session.run_request(generate_reply, request_id)
        if reply.tool_call or reply.pending_confirmation:
            code = reply.tool_call.id if reply.tool_call else _get_session_code(session)
            self._session_store.add_session(CHANNEL, (request.customer_id, code), session)
        elif not coded_session:
            transcript = [*history, TurnText(last_turn.user, _join_texts(reply.text))]
            self._transcript_store.add_session(
                CHANNEL, _hash_transcript(request, transcript), session
            )
        return replace(reply, text=_format_text(session, reply, request_id))

    def _find_coded_session(self, request: ChatCompletionRequest) -> Session | None:
        """Return the open session whose code is latest in the messages of `request`."""
        codes = [code for message in request.messages for code in _list_codes(message)]
        sessions = (
            self._session_store.get_session(CHANNEL, (request.customer_id, code))
            for code in reversed(codes)
        )
        return next(filter(None, sessions), None)

    def _open_session(self, request: ChatCompletionRequest, history: Sequence[TurnText]) -> Session:
        """Copy the session whose transcript is `history`, or start one for `request`."""
        if session := self._transcript_store.get_session(
            CHANNEL, _hash_transcript(request, history)
        ):
            return session.fork()
        tool_names = self._model.tools.keys() & request.tool_names
        return Session(self._model.chat(ClientBackend(tool_names) if tool_names else self._backend))


def _continue_session(session: Session, history: Sequence[TurnText], user_text: str) -> Reply:
    """Return the reply of `session` to `user_text`, which the client says follows `history`."""
    conversation = session.conversation
    if session.last_reply is None or session.last_request_id is None:
        unseen_turns = history
    else:
        last_text = _join_texts(_format_text(session, session.last_reply, session.last_request_id))
        # Its index is missing if the client edited its history or never received that reply.
        seen_indices = [index for index, turn in enumerate(history) if last_text in turn.agent]
        unseen_turns = history[seen_indices[-1] + 1 :] if seen_indices else ()
        if not history[-1].agent.endswith(last_text):  # a yes would answer something else
            conversation.clear_confirmation()
    for turn in unseen_turns:
        conversation.replay_turn(*(text[:MAX_MESSAGE_CHARACTERS] for text in turn))
    return conversation.say(user_text)


def _get_session_code(session: Session) -> str:
    return session.conversation.id[:SESSION_CODE_LENGTH].upper()


def _format_text(session: Session, reply: Reply, request_id: str) -> str:
    """Return the text of `reply`, with the code of `session` and `request_id` if it needs one."""
    if not reply.pending_confirmation:
        return reply.text
    code = f"{_get_session_code(session)}-{request_id[:REQUEST_CODE_LENGTH].upper()}"
    return f"{reply.text} [{code}]"


def _list_codes(message: RequestMessage) -> list[str]:
    if message.role == "tool" and message.tool_call_id:
        return [message.tool_call_id]
    return CODE_PATTERN.findall(message.text) if message.role == "assistant" else []


def _decode_result(text: str) -> Any:
    """Return the JSON value in a tool's `text`, or else `text`."""
    try:
        return msgspec.json.decode(text)
    except ValueError, RecursionError:
        return text


def _hash_transcript(request: ChatCompletionRequest, turns: Sequence[TurnText]) -> str:
    return _hash_values(request.customer_id, request.tool_names, turns)


def _hash_values(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()


def _join_texts(*texts: str) -> str:
    """Return `texts` joined, with whitespace normalized, since clients trim and rewrap it."""
    return " ".join(word for text in texts for word in text.split())


def _group_turns(messages: Sequence[RequestMessage]) -> list[TurnText]:
    """Return the turns of `messages`. There is at least one."""
    turns = [TurnText("", "")]
    for message in messages:
        user_text, agent_text = turns[-1]
        if message.role == "user" and agent_text:
            turns.append(TurnText(_join_texts(message.text), ""))
        elif message.role == "user":
            turns[-1] = TurnText(_join_texts(user_text, message.text), "")
        elif message.role == "assistant":
            turns[-1] = TurnText(user_text, _join_texts(agent_text, message.text))
    return turns
