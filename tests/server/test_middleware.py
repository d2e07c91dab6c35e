import pytest
from fastapi import FastAPI, Request
from helpers import run_server
from starlette.testclient import TestClient

from plainact.errors import PlainactError
from plainact.server.error_responses import add_error_handlers
from plainact.server.middleware import SecurityMiddleware, normalize_origin

WIDGET_ORIGIN = "https://shop.example.com"


def make_echo_app(token=None, allowed_origins=()):
    app = FastAPI()
    app.add_middleware(SecurityMiddleware, token, allowed_origins)
    add_error_handlers(app)

    @app.post("/")
    @app.post("/v1/echo")
    async def count_body_bytes(request: Request):
        return len(await request.body())

    return app


@pytest.fixture(scope="module")
def echo_client():
    with run_server(make_echo_app()) as http_client:
        yield http_client


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:8000", "127.0.0.1:80", "[::1]:8000"])
def test_loopback_host_is_accepted(echo_client, host):
    assert echo_client.post("/", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(("address", "expected_status"), [("127.0.0.2", 200), ("192.0.2.1", 403)])
def test_local_address_is_accepted_only_if_loopback(address, expected_status):
    in_process_client = TestClient(make_echo_app(), base_url=f"http://{address}")
    assert in_process_client.post("/").status_code == expected_status


@pytest.mark.parametrize(
    ("headers", "expected_message"),
    [
        ({"Host": "example.org"}, "Host must be localhost"),
        ({"Host": "localhost.example.org"}, "Host must be localhost"),
        ({"Host": "example.org@localhost"}, "Host must be localhost"),
        ({"Origin": "http://example.org"}, "other sites"),
    ],
)
def test_foreign_host_or_origin_is_forbidden(echo_client, headers, expected_message):
    response = echo_client.post("/", headers=headers)
    assert response.status_code == 403
    assert expected_message in response.json()["error"]["message"]


@pytest.mark.parametrize("is_chunked", [False, True])
def test_oversized_body_is_rejected(echo_client, is_chunked):
    body = b" " * 300_000
    response = echo_client.post("/", content=iter([body]) if is_chunked else body)
    assert response.status_code == 413
    assert "256 KiB" in response.json()["error"]["message"]


def test_response_has_security_headers(echo_client):
    headers = echo_client.post("/").headers
    assert (headers["x-frame-options"], headers["x-content-type-options"]) == ("DENY", "nosniff")


@pytest.mark.parametrize(
    ("request_options", "expected_status"),
    [
        ({}, 401),
        ({"headers": {"Authorization": "Bearer wrong"}}, 401),
        ({"headers": {"Authorization": "Bearer secret"}}, 200),
        ({"headers": {"Authorization": "Bearer secret", "Host": "example.org"}}, 200),
        ({"auth": ("", "secret")}, 200),
    ],
)
def test_token_is_required(request_options, expected_status):
    with run_server(make_echo_app("secret")) as http_client:
        assert http_client.post("/", **request_options).status_code == expected_status


@pytest.mark.parametrize(
    ("method", "path", "origin", "token", "expected_status"),
    [
        ("OPTIONS", "/v1/echo", WIDGET_ORIGIN, "", 200),
        ("POST", "/v1/echo", WIDGET_ORIGIN, "secret", 200),
        ("POST", "/v1/echo", WIDGET_ORIGIN, "wrong", 401),
        ("POST", "/", WIDGET_ORIGIN, "secret", 403),
        ("POST", "/v1/echo", "http://shop.example.com", "secret", 403),
    ],
)
def test_allowed_origin_reaches_only_chat_routes(method, path, origin, token, expected_status):
    headers = {
        "Origin": origin,
        "Authorization": f"Bearer {token}",
        "Access-Control-Request-Method": "POST",
    }
    response = TestClient(make_echo_app("secret", [WIDGET_ORIGIN])).request(
        method, path, headers=headers
    )
    assert response.status_code == expected_status
    expected_origin = None if expected_status == 403 else origin
    assert response.headers.get("access-control-allow-origin") == expected_origin


@pytest.mark.parametrize("origin", ["https://Shop.example.com/", "https://shop.example.com:443"])
def test_origin_is_normalized(origin):
    assert normalize_origin(origin) == WIDGET_ORIGIN


@pytest.mark.parametrize("origin", ["*", "null", "shop.example.com", f"{WIDGET_ORIGIN}/help"])
def test_invalid_origin_is_rejected(origin):
    with pytest.raises(PlainactError, match="is not an origin"):
        normalize_origin(origin)
