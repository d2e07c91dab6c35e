from dataclasses import asdict

import pytest
from helpers import SEARCH_MESSAGE

MESSAGES = [{"role": "user", "content": SEARCH_MESSAGE}]


def test_route_returns_model_suggestions(client, sample_model):
    response = client.post("/api/suggest", json={"messages": MESSAGES, "count": 2})
    expected_suggestions = [*map(asdict, sample_model.suggest(MESSAGES, count=2))]
    assert expected_suggestions
    assert response.json() == {"suggestions": expected_suggestions}


@pytest.mark.parametrize(
    ("request_body", "expected_status"),
    [({"messages": MESSAGES, "count": 0}, 422), ({"messages": [{"content": 1}]}, 400)],
)
def test_invalid_request_gets_error_message(client, request_body, expected_status):
    response = client.post("/api/suggest", json=request_body)
    assert response.status_code == expected_status
    assert response.json()["error"]["message"]
