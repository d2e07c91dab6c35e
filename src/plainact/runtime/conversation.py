"""The public handle of one chat."""

import uuid
from collections.abc import Sequence
from copy import deepcopy
from datetime import date
from typing import Any

from cachetools import LRUCache

from plainact.errors import PlainactError
from plainact.runtime.backend import Backend
from plainact.runtime.gateway import BackendError, BackendGateway
from plainact.runtime.manager import DialogueManager
from plainact.runtime.policy import DialogueContext, Policy
from plainact.runtime.reply import Mode, Reply

MAX_MESSAGE_CHARACTERS = 2000
REPLY_CACHE_SIZE = 8


class Conversation:
    """One chat. It is not thread-safe, but separate conversations can run concurrently.

    Args:
        policy: Decides each step. It belongs to this conversation alone.
        backend: The user's systems, or None for drafts.
        id: The conversation's name. None generates a random one.
        today: The date that relative days count from. None uses the system's.
    """

    def __init__(
        self,
        policy: Policy,
        backend: Backend | None = None,
        id: str | None = None,
        today: date | None = None,
    ) -> None:
        gateway = BackendGateway(backend)
        self.id = id or uuid.uuid4().hex
        self.mode: Mode = gateway.mode
        self._manager = DialogueManager(policy, DialogueContext(gateway, today))
        self._reply_cache: LRUCache[tuple[str, str], Reply] = LRUCache(REPLY_CACHE_SIZE)
        self._failed_request: tuple[str | None, str] | None = None  # if it is the last one

    def say(self, text: str, request_id: str | None = None) -> Reply:
        """Return the bot's reply to the user's message `text`.

        A recent message that is sent again with its `request_id` gets the same reply. If it is the
        last message and the back end failed, the call is retried with its idempotency key.
        """
        _check_length(text)
        if request_id is not None:
            if (request_id, text) == self._failed_request:
                return self.retry()
            if reply := self._reply_cache.get((request_id, text)):
                return reply
        return self._run_request(request_id, text, is_retry=False)

    def retry(self) -> Reply:
        """Run the last message again after its back end failed. A call keeps its key."""
        if self._failed_request is None:
            raise PlainactError("There is no failed message to retry.")
        return self._run_request(*self._failed_request, is_retry=True)

    def submit_tool_result(self, id: str, result: Any) -> Reply:
        """Return the reply to `result`, the JSON data of the last reply's `tool_call` with `id`."""
        return self._manager.submit_result(id, result)

    def replay_turn(self, user_text: str, agent_text: str) -> None:
        """Append an earlier turn of `user_text` and `agent_text`, which a client has supplied.

        It gives values and the entity on offer, and never a booking, a result or a confirmation.
        """
        _check_length(user_text)
        _check_length(agent_text)
        self._failed_request = None
        try:
            self._manager.replay_turn(user_text, agent_text)
        except BackendError as error:
            raise PlainactError("The back end did not answer. Try again.") from error

    def clear_confirmation(self) -> None:
        """Drop the pending confirmation, so that a yes makes no call."""
        self._manager.clear_confirmation()

    def force(self, action: Sequence[str]) -> Reply:
        """Replace the last reply with one that takes `action`. What was booked stays booked."""
        reply = self._manager.force_action(action.split() if isinstance(action, str) else action)
        self._failed_request = None
        return reply

    def copy(self) -> Conversation:
        """Return an independent snapshot, in which a pending confirmation has the same key."""
        return deepcopy(self)

    def _run_request(self, request_id: str | None, text: str, *, is_retry: bool) -> Reply:
        self._failed_request = None
        reply = self._manager.run_turn(text, is_retry=is_retry)
        if reply.handoff == "back end failed":
            self._failed_request = request_id, text
        if request_id is not None:
            self._reply_cache[request_id, text] = reply
        return reply


def _check_length(text: str) -> None:
    if len(text) > MAX_MESSAGE_CHARACTERS:
        raise PlainactError(f"A message is limited to {MAX_MESSAGE_CHARACTERS} characters.")
