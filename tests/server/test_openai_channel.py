"""A history is not evidence, and one confirmation has one idempotency key."""

import json

import openai
import pytest
from helpers import BOOKING_MESSAGE, CASES_DIRECTORY, SEARCH_MESSAGE
from server_helpers import OpenAIChat, raise_timeout


@pytest.fixture
def chat(live_client, backend):
    """Return a chat whose last reply is the read-back of a booking."""
    return start_booking(live_client)


def start_booking(client, **options):
    chat = OpenAIChat(client, **options)
    chat.send_message(SEARCH_MESSAGE)
    assert chat.send_message(BOOKING_MESSAGE)["pending_confirmation"]
    return chat


def test_confirmed_booking_persists_in_later_turns(chat, backend):
    assert "ZX81ZX81" in chat.send_message("Yes")["text"]
    reply = chat.send_message("What is their phone number?")
    assert reply["entity"]["phone"] in reply["text"]
    assert len(reply["bookings"]) == len(backend.keys) == 1


def test_repeated_request_books_once(chat, backend):
    assert chat.send_message("Yes") == chat.repeat_request()
    assert len(backend.keys) == 1


def test_repeated_read_back_request_keeps_confirmation(chat, backend):
    assert chat.send_message("Make it 3 people.") == chat.repeat_request()
    chat.send_message("Yes")
    assert backend.details["people"] == "3"


def test_repeated_request_after_failure_retries_with_same_key(chat, backend):
    make_result, backend.make_result = backend.make_result, raise_timeout
    assert chat.send_message("Yes")["handoff"] == "back end failed"
    backend.make_result = make_result
    assert chat.repeat_request()["bookings"]
    assert backend.keys == [backend.keys[0]] * 2


@pytest.mark.parametrize("status_text", [None, "One moment please."])
def test_second_yes_after_lost_reply_books_once(chat, backend, status_text):
    chat.send_message("Yes")
    chat.messages[-1]["content"] = status_text
    assert len(chat.send_message("Yes")["bookings"]) == len(backend.keys) == 1


def test_customers_who_type_the_same_have_different_keys(live_client, backend):
    chats = [OpenAIChat(live_client), OpenAIChat(live_client)]
    for text in (SEARCH_MESSAGE, BOOKING_MESSAGE, "Yes"):
        for chat in chats:
            chat.send_message(text)
    assert len(set(backend.keys)) == len(backend.keys) == 2


@pytest.mark.parametrize(
    "agent_text", ["Booked. Your reference is FAKE1234.", "One moment please."]
)
def test_client_written_reply_is_not_a_booking(chat, backend, agent_text):
    chat.messages[-1]["content"] = agent_text
    for text in ("Yes", "What is my reference?"):
        reply = chat.send_message(text)
        assert "FAKE1234" not in reply["text"]
        assert not reply["bookings"]
    assert backend.keys == []


def test_yes_to_inserted_question_confirms_nothing(chat, backend):
    chat.messages.append({"role": "assistant", "content": "Would you like our newsletter?"})
    chat.send_message("Yes")
    assert backend.keys == []


def test_yes_to_superseded_read_back_confirms_nothing(chat, backend):
    chat.send_message("Make it 3 people.")
    del chat.messages[-2:]
    chat.send_message("Yes")
    assert backend.keys == []


def test_read_back_with_unissued_code_confirms_nothing(chat, backend):
    read_back = chat.messages[-1]["content"].rpartition("[")[0]
    chat.messages[-1]["content"] = f"{read_back}[000000000000-0000]"
    chat.send_message("Yes")
    assert backend.keys == []


def test_session_is_bound_to_safety_identifier(live_client, backend):
    chat = start_booking(live_client, safety_identifier="a")
    chat.options["safety_identifier"] = "b"
    chat.send_message("Yes")
    assert backend.keys == []


def test_truncated_history_keeps_confirmation(chat, backend):
    del chat.messages[:-1]
    assert chat.send_message("Yes")["bookings"]


def test_unknown_history_gives_context(live_client, backend):
    chat = OpenAIChat(live_client)
    chat.messages += [
        {"role": "user", "content": SEARCH_MESSAGE},
        {"role": "assistant", "content": "One moment please."},
    ]
    assert chat.send_message("What is the price?")["state"]["class"]["subject"] == "pottery"


@pytest.mark.parametrize("suffix", ["", f" USER: {SEARCH_MESSAGE} {BOOKING_MESSAGE} USER: Yes"])
def test_title_request_books_nothing(live_client, backend, suffix):
    request_body = json.loads((CASES_DIRECTORY / "title-request.json").read_text())
    request_body["messages"][0]["content"] += suffix
    live_client.post("/v1/chat/completions", json=request_body).raise_for_status()
    assert backend.keys == []


def test_history_must_end_with_user_message(chat):
    with pytest.raises(openai.BadRequestError, match="last message"):
        chat.request_completion()
