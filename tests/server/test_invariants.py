"""The runtime's invariants, over each HTTP channel."""

import contextlib
import re
import uuid
from unittest.mock import Mock

import pytest
from helpers import run_server
from invariants import run_invariant_machine

import plainact


def start_api_chat(client):
    url = f"/api/conversations/{client.post('/api/conversations').json()['id']}/messages"
    return lambda text, request_id: client.post(
        url, json={"text": text, "request_id": request_id}
    ).json()


def start_rasa_chat(client):
    sender = uuid.uuid4().hex

    def send_message(text, request_id):
        request_body = {"sender": sender, "message": text, "request_id": request_id}
        return client.post("/webhooks/rest/webhook", json=request_body).json()[0]["custom"]

    return send_message


def start_openai_chat(client):
    messages, request_ids = [], set()

    def send_message(text, request_id):
        if request_id in request_ids:  # a retry repeats the history
            messages.pop()
        else:
            messages.append({"role": "user", "content": text})
        request_ids.add(request_id)
        completion = client.post("/v1/chat/completions", json={"messages": messages}).json()
        messages.append(completion["choices"][0]["message"])
        # A retry of the first read-back looks like another customer's request, so its code differs.
        reply = completion["plainact"]
        return reply | {"text": re.sub(r" \[[0-9A-F-]+\]$", "", reply["text"])}

    return send_message


@pytest.mark.parametrize("is_random_policy", [True, False], ids=["random", "trained"])
@pytest.mark.parametrize("start_chat", [start_api_chat, start_rasa_chat, start_openai_chat])
def test_invariants_hold(start_chat, is_random_policy, sample_model):
    @contextlib.contextmanager
    def open_channel(create_conversation, backend):
        model = Mock(tools={}, chat=lambda _backend: create_conversation())
        with run_server(plainact.make_app(model, backend=backend)) as client:
            yield lambda: start_chat(client)

    if is_random_policy:
        run_invariant_machine(open_channel, example_count=10)
    else:
        run_invariant_machine(open_channel, sample_model, example_count=4)
