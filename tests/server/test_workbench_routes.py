import pytest
from explorer_helpers import extract_page_data, make_support_corpus
from helpers import run_server

import plainact
from plainact.pipeline.overrides import ActionOverrides

OWNER_HEADERS = {"X-Plainact-Owner": "owner-secret"}
RENAME = {"kind": "rename", "name": "name?", "new_name": "who?"}
UNDO_RENAME = {"description": "Renamed name? to who?"}


@pytest.fixture
def model(bank_model, copy_model):
    return copy_model(bank_model)


@pytest.fixture
def owner_client(model, export_path):
    corpus = make_support_corpus(plainact.read(export_path))
    with run_server(plainact.make_app(model, corpus, owner_token="owner-secret")) as client:
        client.headers.update(OWNER_HEADERS)
        yield client


@pytest.mark.parametrize(
    ("owner_token", "credential"), [("owner-secret", "chat"), ("owner-secret", ""), (None, "")]
)
def test_chat_token_cannot_edit(model, export_path, owner_token, credential):
    app = plainact.make_app(model, export_path, token="chat", owner_token=owner_token)
    headers = {"Authorization": "Bearer chat", "X-Plainact-Owner": credential}
    with run_server(app) as client:
        for route, body in (("/api/edits", RENAME), ("/api/edits/undo", UNDO_RENAME)):
            assert client.post(route, json=body, headers=headers).status_code == 403
    assert model.overrides == ActionOverrides()


def test_page_omits_owner_token(owner_client):
    page = owner_client.get("/explorer").text
    assert "owner-secret" not in page + str(extract_page_data(page))


def test_undo_restores_each_edit_in_reverse_order(owner_client, model):
    topic = next(iter(model.topics))
    edits = [
        RENAME,
        {"kind": "merge", "name": "pin?", "new_name": "who?"},
        {"kind": "rename", "name": topic, "new_name": "Lost cards", "is_topic": True},
        {"kind": "define", "name": "wish-well", "examples": ["Goodbye and take care."]},
        {"kind": "forbid", "words": ["who?"]},
        {"kind": "allow", "words": ["who?"]},
    ]
    versions = []
    for edit in edits:
        versions.append(model.overrides)
        assert owner_client.post("/api/edits", json=edit).status_code == 204
    history = extract_page_data(owner_client.get("/explorer").text)["workbench"]["history"]
    for description, version in zip(reversed(history), reversed(versions), strict=True):
        owner_client.post("/api/edits/undo", json={"description": description})
        assert model.overrides == version


def test_undo_keeps_edit_from_elsewhere(owner_client, model):
    owner_client.post("/api/edits", json=RENAME)
    plainact.load(model.directory).rename("pin?", "code?")
    response = owner_client.post("/api/edits/undo", json=UNDO_RENAME)
    assert "edited elsewhere" in response.json()["error"]["message"]
    assert model.overrides.names == {"name?": "who?", "pin?": "code?"}


def test_repeated_undo_keeps_earlier_edit(owner_client, model):
    for edit in ({**RENAME, "name": "pin?", "new_name": "code?"}, RENAME):
        owner_client.post("/api/edits", json=edit)
    responses = [owner_client.post("/api/edits/undo", json=UNDO_RENAME) for _ in range(2)]
    assert [response.status_code for response in responses] == [204, 400]
    assert model.overrides.names == {"pin?": "code?"}


def test_explorer_without_logs_names_option(model):
    with run_server(plainact.make_app(model)) as client:
        assert "--data" in client.get("/explorer").json()["error"]["message"]
