import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import BOOKING_MESSAGE, SEARCH_MESSAGE, RecordingBackend, run_server
from server_helpers import raise_timeout

import plainact
from plainact.server.session import REPLY_CACHE_SIZE


def test_reply_has_tracked_state(client, conversation_url):
    reply = client.post(f"{conversation_url}/messages", json={"text": SEARCH_MESSAGE}).json()
    assert reply["state"] == {"class": {"subject": "pottery", "area": "east"}}


def test_force_replies_with_requested_action(client, conversation_url):
    client.post(f"{conversation_url}/messages", json={"text": SEARCH_MESSAGE})
    reply = client.post(f"{conversation_url}/force", json={"action": ["[price]"]}).json()
    assert reply["action"] == ["[price]"]


def test_repeated_request_id_returns_cached_reply(client, conversation_url):
    request_body = {"text": SEARCH_MESSAGE, "request_id": "1"}
    first_reply = client.post(f"{conversation_url}/messages", json=request_body).json()
    client.post(f"{conversation_url}/force", json={"action": ["[price]"]}).raise_for_status()
    assert client.post(f"{conversation_url}/messages", json=request_body).json() == first_reply


def test_deleted_conversation_is_not_found(client, conversation_url):
    assert client.delete(conversation_url).status_code == 204
    response = client.post(f"{conversation_url}/messages", json={"text": SEARCH_MESSAGE})
    assert response.status_code == 404


def test_running_server_applies_edits(sample_model, sample_corpus, copy_model):
    editable_model = copy_model(sample_model)
    app = plainact.make_app(plainact.load(editable_model.directory), sample_corpus)
    with run_server(app) as client:
        url = f"/api/conversations/{client.post('/api/conversations').json()['id']}"
        original_explorer_page = client.get("/explorer").text

        def get_action(text):
            return client.post(f"{url}/messages", json={"text": text}).json()["action"]

        get_action(SEARCH_MESSAGE)
        assert "[price]" in (price_action := get_action("What is the price?"))
        editable_model.forbid(["[price]"])
        assert client.post(f"{url}/force", json={"action": price_action}).status_code == 400
        assert "[price]" not in get_action("What is the price?")
        assert "[price]" not in client.get("/api/actions").text
        assert client.get("/explorer").text != original_explorer_page
        editable_model.reset_edits()
        assert client.post(f"{url}/force", json={"action": price_action}).status_code == 200


def make_unlimited_backend():
    backend = RecordingBackend()
    backend.timeout, backend.max_concurrent_calls = 120, 100
    return backend


def start_booking(client):
    """Return the messages URL of a conversation whose request "read-back" asked for a yes."""
    url = f"/api/conversations/{client.post('/api/conversations').json()['id']}/messages"
    client.post(url, json={"text": SEARCH_MESSAGE})
    client.post(url, json={"text": BOOKING_MESSAGE, "request_id": "read-back"})
    return url


def test_repeated_request_id_retries_failure_with_same_key(live_client, backend):
    url, confirmation = (
        start_booking(live_client),
        {"text": "Yes", "request_id": "yes", "reply_to": "read-back"},
    )
    make_result, backend.make_result = backend.make_result, raise_timeout
    assert live_client.post(url, json=confirmation).json()["handoff"] == "back end failed"
    backend.make_result = make_result
    for _ in range(2):
        assert live_client.post(url, json=confirmation).json()["bookings"]
    assert backend.keys == [backend.keys[0]] * 2


def test_reply_to_earlier_request_is_rejected(live_client, backend):
    url = start_booking(live_client)
    live_client.post(url, json={"text": "Make it 3 people."})
    assert live_client.post(url, json={"text": "Yes", "reply_to": "read-back"}).status_code == 409
    assert backend.keys == []


def test_repeat_of_evicted_request_is_rejected(client, conversation_url):
    statuses = [
        client.post(
            f"{conversation_url}/messages", json={"text": "Hello", "request_id": str(index)}
        ).status_code
        for index in (*range(REPLY_CACHE_SIZE + 1), 0)
    ]
    assert statuses[-2:] == [200, 409]


@pytest.mark.parametrize("backend", [make_unlimited_backend()], ids=["unlimited"])
def test_hung_calls_do_not_block_other_conversations(live_client, backend):
    hung_call_count = 45  # Starlette's shared pool has 40 threads
    call_started, backend_released = threading.Semaphore(0), threading.Event()

    def wait_for_release():
        call_started.release()
        backend_released.wait(60)

    urls = [start_booking(live_client) for _ in range(hung_call_count)]
    backend.make_result = wait_for_release
    with ThreadPoolExecutor(hung_call_count) as executor:
        futures = [executor.submit(live_client.post, url, json={"text": "Yes"}) for url in urls]
        try:
            assert all(call_started.acquire(timeout=20) for _ in urls)
            start_booking(live_client)
            assert not any(future.done() for future in futures)
        finally:
            backend_released.set()
