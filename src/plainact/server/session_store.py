"""The server's open conversations, bounded in number and in idle time."""

from collections.abc import Hashable

from cachetools import TTLCache

from plainact.server.session import Session

MAX_SESSIONS = 2000  # beyond it, the least recently used session is evicted
IDLE_TIMEOUT_SECONDS = 30 * 60


class SessionStore:
    """Sessions by channel and id."""

    def __init__(self) -> None:
        self._sessions: TTLCache[tuple[str, Hashable], Session] = TTLCache(
            MAX_SESSIONS, IDLE_TIMEOUT_SECONDS
        )

    def add_session(self, channel: str, session_id: Hashable, session: Session) -> None:
        """Store `session` as `session_id` of `channel`."""
        self._sessions[channel, session_id] = session

    def get_session(self, channel: str, session_id: Hashable) -> Session | None:
        """Return the session `session_id` of `channel`, if any, and restart its idle timeout."""
        if session := self._sessions.get((channel, session_id)):
            self.add_session(channel, session_id, session)
        return session

    def pop_session(self, channel: str, session_id: Hashable) -> Session | None:
        """Remove and return the session `session_id` of `channel`, if there is one."""
        return self._sessions.pop((channel, session_id), None)
