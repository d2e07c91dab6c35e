import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import BOOKING_MESSAGE, SEARCH_MESSAGE

ROUTE = "/webhooks/rest/webhook"


def post_webhook(client, sender, message):
    return client.post(ROUTE, json={"sender": sender, "message": message}).json()


def test_concurrent_conversations_are_isolated(client, sample_corpus):
    def request_phone_number(entity):
        search_message = f"I want a {entity['subject']} class in the {entity['area']}."
        post_webhook(client, entity["name"], search_message)
        return post_webhook(client, entity["name"], "What is their phone number?")

    entities = sample_corpus.tables["class"]
    with ThreadPoolExecutor(20) as executor:
        responses = [*executor.map(request_phone_number, entities)]
    for entity, (reply,) in zip(entities, responses, strict=True):
        assert reply["recipient_id"] == entity["name"]
        assert entity["phone"] in reply["text"]


@pytest.mark.parametrize("intent", ["/restart", "/session_start", '/session_start{"a": 1}'])
def test_restart_clears_state(client, intent):
    assert post_webhook(client, "kim", SEARCH_MESSAGE)[0]["custom"]["state"]
    assert post_webhook(client, "kim", intent) == []
    assert "pottery" not in str(post_webhook(client, "kim", "Hello.")[0]["custom"]["state"])


@pytest.mark.parametrize("sender", [0, 42])
def test_numeric_sender_equals_its_text(client, sender):
    assert post_webhook(client, sender, SEARCH_MESSAGE)[0]["recipient_id"] == str(sender)
    assert post_webhook(client, str(sender), "What is the price?")[0]["custom"]["state"]


def test_clients_without_sender_are_isolated_by_cookie(client):
    (message,) = client.post(ROUTE, json={"message": SEARCH_MESSAGE}).json()
    assert message["recipient_id"] == "default"
    assert "pottery" in str(post_webhook(client, None, "What is the price?")[0]["custom"]["state"])
    client.cookies.clear()
    assert "pottery" not in str(post_webhook(client, None, "Hello.")[0]["custom"]["state"])


def test_stream_has_one_json_message_per_line(client):
    response = client.post(f"{ROUTE}?stream=true", json={"sender": "a", "message": SEARCH_MESSAGE})
    assert response.headers["content-type"].startswith("text/event-stream")
    line, remainder = response.text.split("\n")
    assert (json.loads(line)["recipient_id"], remainder) == ("a", "")


def test_yes_button_confirms_booking(live_client, backend):
    assert "buttons" not in post_webhook(live_client, "kim", SEARCH_MESSAGE)[0]
    yes_button, _no_button = post_webhook(live_client, "kim", BOOKING_MESSAGE)[0]["buttons"]
    assert post_webhook(live_client, "kim", yes_button["payload"])[0]["custom"]["bookings"]
    assert len(backend.keys) == 1
