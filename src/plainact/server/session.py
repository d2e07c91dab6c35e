"""One open conversation: its requests run in order, and a repeated request takes effect once."""

import asyncio
import uuid
from collections import deque
from collections.abc import Callable, Hashable

from anyio import CapacityLimiter, to_thread
from cachetools import LRUCache
from starlette.exceptions import HTTPException

from plainact.runtime.conversation import Conversation
from plainact.runtime.reply import Reply

REPLY_CACHE_SIZE = 8
REQUEST_HISTORY_SIZE = 256


class Session:
    """Runs the requests to `conversation` one at a time, in order of arrival.

    Attributes:
        last_reply: The reply that was generated last.
        last_request_id: The id of the request that generated `last_reply`, if it had one.
    """

    def __init__(self, conversation: Conversation) -> None:
        self.conversation = conversation
        self.last_reply: Reply | None = None
        self.last_request_id: str | None = None
        self._lock = asyncio.Lock()
        # With a shared limiter, conversations that wait for a back end would hold every thread.
        self._thread_limiter = CapacityLimiter(1)
        self._replies: LRUCache[int, Reply] = LRUCache(REPLY_CACHE_SIZE)
        self._request_hashes: deque[int] = deque(maxlen=REQUEST_HISTORY_SIZE)

    def fork(self) -> Session:
        """Return an independent copy with a new id. No confirmation may be pending."""
        session = Session(self.conversation.copy())
        session.conversation.id = uuid.uuid4().hex
        session.last_reply, session.last_request_id = self.last_reply, self.last_request_id
        return session

    async def run_request(
        self,
        generate_reply: Callable[[], Reply],
        request_id: str | None = None,
        payload: Hashable = None,
    ) -> Reply:
        """Return the result of `generate_reply`, which runs in a worker thread.

        A request that repeats a `request_id` and its `payload` gets the earlier reply. If that
        reply is the last one and reports a back-end failure, its turn is retried instead.
        """
        request_hash = hash((request_id, payload))
        async with self._lock:
            if reply := self._replies.get(request_hash):
                if reply is not self.last_reply or reply.handoff != "back end failed":
                    return reply
                generate_reply = self.conversation.retry
            elif request_hash in self._request_hashes:  # as a new message, a yes could confirm
                raise HTTPException(409, "This request was answered too long ago to be repeated.")
            reply = await to_thread.run_sync(generate_reply, limiter=self._thread_limiter)
            self.last_reply, self.last_request_id = reply, request_id
            if request_id is not None:
                self._replies[request_hash] = reply
                self._request_hashes.append(request_hash)
            return reply
