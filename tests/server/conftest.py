"""Fixtures that run the server."""

import pytest
from helpers import RecordingBackend, run_server

import plainact


@pytest.fixture(scope="module")
def client(sample_model, sample_corpus):
    with run_server(plainact.make_app(sample_model, sample_corpus)) as http_client:
        yield http_client


@pytest.fixture
def conversation_url(client):
    return f"/api/conversations/{client.post('/api/conversations').json()['id']}"


@pytest.fixture
def backend():
    return RecordingBackend()


@pytest.fixture
def live_client(sample_model, backend):
    with run_server(plainact.make_app(sample_model, backend=backend)) as http_client:
        yield http_client
