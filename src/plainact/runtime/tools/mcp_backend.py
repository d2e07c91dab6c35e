"""A back end whose tools are those of a Model Context Protocol server. It needs the `mcp` extra."""

import shlex
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import msgspec
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, ConnectionClosedError, StdioServerParameters
from mcp.types import CallToolResult, TextContent

from plainact.errors import PlainactError
from plainact.runtime.backend import Backend

IDEMPOTENCY_KEY_FIELD = "plainact/idempotencyKey"  # in the request's `_meta`
REQUEST_TIMEOUT_SECONDS = 30


class McpBackend(Backend):
    """Calls the tools of `server`, with a client that runs in the event loop of `portal`."""

    timeout = REQUEST_TIMEOUT_SECONDS

    def __init__(self, server: str, portal: BlockingPortal) -> None:
        self._server, self._portal = server, portal
        self._lock, self._connection = threading.Lock(), ExitStack()
        self._client: Client | None = self._open_client()

    def call_tool(self, name: str, arguments: Mapping[str, Any], key: str) -> Any:
        """Call the server's tool `name` with `arguments`, and send `key` as metadata.

        If the connection closes, the call fails, and the next one connects again.
        """
        with self._lock:
            client = self._client = self._client or self._open_client()
        meta: Any = {IDEMPOTENCY_KEY_FIELD: key}
        try:
            result = self._portal.call(partial(client.call_tool, name, dict(arguments), meta=meta))
        except ConnectionClosedError:
            with self._lock:
                if self._client is client:
                    self.close_client()
            raise
        return _convert_result(result)

    def close_client(self) -> None:
        """Close the connection, and end the server's process if it has one."""
        self._client = None
        self._connection.close()

    def _open_client(self) -> Client:
        try:
            target: str | StdioServerParameters = self._server
            if not (is_url := self._server.startswith(("http://", "https://"))):
                command, *arguments = shlex.split(self._server)
                target = StdioServerParameters(command=command, args=arguments)
            client = Client(
                target,
                read_timeout_seconds=REQUEST_TIMEOUT_SECONDS,
                keep_open_on_network_error=is_url,
            )
            return self._connection.enter_context(self._portal.wrap_async_context_manager(client))
        except Exception as error:
            raise PlainactError(
                f"Cannot connect to the MCP server {self._server!r}: {error!r}"
            ) from error


@contextmanager
def connect_mcp(server: str) -> Iterator[McpBackend]:
    """Yield a back end over `server`: an HTTP URL, or a command that speaks on standard I/O."""
    with start_blocking_portal() as portal:
        backend = McpBackend(server, portal)
        try:
            yield backend
        finally:
            backend.close_client()


def _convert_result(result: CallToolResult) -> Any:
    """Return `result` as JSON data, or as text if it is none."""
    text = "\n".join(block.text for block in result.content if isinstance(block, TextContent))
    if result.is_error:
        return {"error": text or "the tool failed"}
    if (data := result.structured_content) is not None:
        # Servers wrap a value that is not an object.
        return data["result"] if isinstance(data, dict) and [*data] == ["result"] else data
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        return text
