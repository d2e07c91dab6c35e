"""Access control and the request size limit."""

import base64
import ipaddress
import re
import secrets
from collections.abc import Collection
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plainact.errors import PlainactError
from plainact.server.error_responses import get_route_path, make_error_response

TOKEN_VARIABLE = "PLAINACT_TOKEN"
MAX_BODY_KIBIBYTES = 256
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
SECURITY_HEADERS = {"x-frame-options": "DENY", "x-content-type-options": "nosniff"}
# The routes that an allowed origin may call. The logs and the owner's routes are not among them.
CHAT_PATH_PREFIXES = ("/api/conversations", "/api/suggest", "/webhooks/", "/v1/", "/health")
ORIGIN_PATTERN = re.compile(r"[a-z][a-z0-9+.-]*://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?")
DEFAULT_PORT_SUFFIXES = {"http": ":80", "https": ":443"}


def is_loopback(host: str) -> bool:
    """Return whether `host`, a name or an IP address, is a loopback interface."""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def format_url_host(host: str) -> str:
    """Return `host` as a URL spells it, which is in brackets for an IPv6 address."""
    return f"[{host}]" if ":" in host else host


def normalize_origin(origin: str) -> str:
    """Return `origin` as a browser sends it, or raise PlainactError if it is not one origin."""
    normalized_origin = origin.strip().lower().removesuffix("/")
    if not ORIGIN_PATTERN.fullmatch(normalized_origin):
        raise PlainactError(
            f"{origin!r} is not an origin. Give a scheme and a host, with no path or wildcard, "
            "such as https://shop.example.com."
        )
    scheme = normalized_origin.partition(":")[0]
    return normalized_origin.removesuffix(DEFAULT_PORT_SUFFIXES.get(scheme, ""))


class SecurityMiddleware:
    """Rejects cross-origin and oversized requests to `app`, and those without `token`.

    If `token` is None, the Host header must be loopback instead, which prevents DNS rebinding.
    Pages from `allowed_origins` may call the chat routes.
    """

    def __init__(
        self, app: ASGIApp, token: str | None, allowed_origins: Collection[str] = ()
    ) -> None:
        self._app: ASGIApp = RequestBodyLimitMiddleware(app, MAX_BODY_KIBIBYTES << 10)
        self._token = token
        self._cors = CORSMiddleware(
            self._authorize_request, allowed_origins, allow_methods=["*"], allow_headers=["*"]
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Handle the ASGI connection `scope`, with its channels `receive` and `send`."""
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        origin, path = headers.get("origin"), get_route_path(scope)
        if origin is None or origin.partition("://")[2] == headers.get("host", ""):
            await self._authorize_request(scope, receive, send)
        elif self._cors.is_allowed_origin(origin) and path.startswith(CHAT_PATH_PREFIXES):
            await self._cors(scope, receive, send)  # a preflight request has no token
        else:
            message = "Requests from other sites' pages are refused. See --allow-origin."
            await make_error_response(403, message)(scope, receive, send)

    async def _authorize_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass the request `scope` on if its token, Host and size are valid."""
        if not self._has_access(scope):
            rejection = make_error_response(401, "Send the token as `Authorization: Bearer TOKEN`.")
            await rejection(scope, receive, send)
            return
        replacement: JSONResponse | None = None

        async def send_message(message: Message) -> None:
            nonlocal replacement
            if message["type"] == "http.response.start":
                if replacement := _convert_starlette_error(message):
                    await replacement(scope, receive, send)
                MutableHeaders(scope=message).update(SECURITY_HEADERS)
            if replacement is None:
                await send(message)

        app = self._app
        if self._token is None:
            app = TrustedHostMiddleware(app, _get_allowed_hosts(scope), www_redirect=False)
        await app(scope, receive, send_message)

    def _has_access(self, scope: Scope) -> bool:
        """Return whether the request `scope` has the token or needs none."""
        if self._token is None or get_route_path(scope) == "/health":
            return True
        credential = _parse_credential(Headers(scope=scope).get("authorization", ""))
        return secrets.compare_digest(credential, self._token.encode())


def _get_allowed_hosts(scope: Scope) -> tuple[str, ...]:
    """Return the loopback names, and the local address of `scope` if it is loopback.

    Starlette matches names, not networks, so it cannot be given the whole of 127.0.0.0/8.
    """
    local_address, _port = scope.get("server") or ("", None)
    if is_loopback(local_address):
        return (*LOOPBACK_HOSTS, format_url_host(local_address))
    return LOOPBACK_HOSTS


def _convert_starlette_error(start_message: Message) -> JSONResponse | None:
    """Return a JSON error if `start_message` begins a rejection by Starlette's middleware.

    Its responses are plain text, and it has no option to change them.
    """
    if start_message["status"] == 413:
        return make_error_response(413, f"A request is limited to {MAX_BODY_KIBIBYTES} KiB.")
    content_type = Headers(scope=start_message).get("content-type", "")
    if start_message["status"] == 400 and content_type.startswith("text/plain"):
        return make_error_response(403, f"Without {TOKEN_VARIABLE}, the Host must be localhost.")
    return None


def _parse_credential(authorization: str) -> bytes:
    """Return the bearer token or the basic password in the header value `authorization`."""
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.encode("latin-1")
