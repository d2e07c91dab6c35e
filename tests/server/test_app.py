import socket
from unittest.mock import Mock

import pytest
import schemathesis
from helpers import run_server
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

import plainact

WEBHOOK_ROUTE, COMPLETIONS_ROUTE = "/webhooks/rest/webhook", "/v1/chat/completions"
JSON_KEYS = st.sampled_from(["text", "action", "sender", "message", "messages", "role", "content"])
JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.text(max_size=9) | st.sampled_from(["user", "assistant"]),
    lambda children: st.lists(children, max_size=3) | st.dictionaries(JSON_KEYS, children),
)


def create_conversation(client):
    return client.post("/api/conversations").json()["id"]


def test_draft_mode_is_marked_on_every_channel(bank_model):
    text = "I lost my card!"
    with run_server(plainact.make_app(bank_model)) as client:
        messages = [{"role": "user", "content": text}]
        completion = client.post(COMPLETIONS_ROUTE, json={"messages": messages}).json()
        (rasa_reply,) = client.post(WEBHOOK_ROUTE, json={"sender": "a", "message": text}).json()
        messages_url = f"/api/conversations/{create_conversation(client)}/messages"
        api_reply = client.post(messages_url, json={"text": text}).json()
    assert completion["choices"][0]["message"]["content"].startswith("(Draft")
    assert rasa_reply["text"].startswith("(Draft")
    assert api_reply["mode"] == "draft"


@pytest.mark.parametrize(
    ("route", "body", "expected_status"),
    [
        (WEBHOOK_ROUTE, b"{", 422),
        (WEBHOOK_ROUTE, b"[" * 100_000, 400),
        (WEBHOOK_ROUTE, b" " * 300_000, 413),
        (WEBHOOK_ROUTE, b'{"sender": "a", "message": "%b"}' % (b"x" * 2001), 422),
        (WEBHOOK_ROUTE, rb'{"sender": "a", "message": "\ud800"}', 422),
        (COMPLETIONS_ROUTE, b"{", 400),
    ],
    ids=["truncated", "nested", "oversized", "long-message", "surrogate", "truncated-completion"],
)
def test_invalid_body_gets_error_message(client, route, body, expected_status):
    response = client.post(route, content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == expected_status
    assert response.json()["error"]["message"]


def test_app_without_token_rejects_foreign_host(client):
    assert client.get("/health", headers={"Host": "example.org"}).status_code == 403


@given(JSON_VALUES)
def test_arbitrary_json_causes_no_server_error(client, body):
    url = f"/api/conversations/{create_conversation(client)}"
    for route in (f"{url}/messages", f"{url}/force", WEBHOOK_ROUTE, COMPLETIONS_ROUTE):
        assert client.post(route, json=body).status_code < 500


def test_responses_conform_to_openapi_document(client):
    schema = schemathesis.openapi.from_dict(client.get("/openapi.json").json())
    conversation_id = create_conversation(client)

    @settings(max_examples=300)
    @given(st.one_of(*(schema.as_strategy(generation_mode=mode) for mode in GenerationMode)))
    def check_response(case):
        if case.method == "POST" and case.path_parameters:  # or each would end at a 404
            case.path_parameters["id"] = conversation_id
        response = case.call(base_url=str(client.base_url))
        assert response.status_code < 500
        case.validate_response(
            response, checks=[status_code_conformance, response_schema_conformance]
        )

    check_response()


def test_non_loopback_address_requires_token(sample_model, monkeypatch):
    monkeypatch.delenv("PLAINACT_TOKEN", raising=False)
    monkeypatch.setattr(socket, "create_server", Mock(side_effect=AssertionError("listening")))
    with pytest.raises(plainact.PlainactError, match="PLAINACT_TOKEN"):
        plainact.serve(sample_model, host="0.0.0.0")


def test_only_health_route_is_exempt_from_token(sample_model):
    with run_server(plainact.make_app(sample_model, token="secret")) as client:
        statuses = [client.get(route).status_code for route in ("/", "/v1/models", "/health")]
        assert statuses == [401, 401, 200]
        assert client.get("/", headers={"Authorization": "Bearer secret"}).status_code == 200
