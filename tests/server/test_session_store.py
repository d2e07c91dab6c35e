from unittest.mock import Mock

from plainact.server import session_store
from plainact.server.session_store import SessionStore


def test_least_recently_used_session_is_evicted(monkeypatch):
    monkeypatch.setattr(session_store, "MAX_SESSIONS", 2)
    store = SessionStore()
    for session_id in "abc":
        store.add_session("api", session_id, Mock())
    assert [session_id for session_id in "abc" if store.get_session("api", session_id)] == [*"bc"]


def test_channels_do_not_share_sessions():
    store = SessionStore()
    store.add_session("api", "a", session := Mock())
    assert store.get_session("api", "a") is session
    assert store.get_session("rasa", "a") is None


def test_idle_session_expires(monkeypatch):
    monkeypatch.setattr(session_store, "IDLE_TIMEOUT_SECONDS", 0)
    store = SessionStore()
    store.add_session("api", "a", Mock())
    assert store.get_session("api", "a") is None
