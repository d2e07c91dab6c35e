"""The back end of an OpenAI client that runs the tools itself."""

from collections.abc import Collection, Mapping
from typing import Any

from plainact.runtime.backend import Backend, DeferredCall


class ClientBackend(Backend):
    """Defers each call of one of `tool_names`, whose result comes in the client's next request.

    It replaces the server's back end whole. Otherwise a result that a client made up could satisfy
    the precondition of a call that the server executes.
    """

    timeout = None

    def __init__(self, tool_names: Collection[str]) -> None:
        self._tool_names = tool_names

    def call_tool(self, name: str, arguments: Mapping[str, Any], key: str) -> Any:
        """Defer the call of `name` with `arguments` and `key`, or fail if the client lacks it."""
        if name in self._tool_names:
            raise DeferredCall
        return {"error": f"the client did not send the tool {name}"}
