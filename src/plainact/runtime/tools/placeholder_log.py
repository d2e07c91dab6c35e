"""Remember which lookups of a back end return only a placeholder, across its conversations."""

import time

from plainact.runtime.backend import Backend
from plainact.runtime.shared_resource import SharedResource

TTL_SECONDS = 600  # the lookup is then tried again, in case the back end has changed


class PlaceholderLog(SharedResource):
    """The lookups of `backend` whose result was the logs' fixed text, with no facts."""

    def __init__(self, backend: Backend | None) -> None:
        attributes = {} if backend is None else vars(backend)
        self._expiry_times: dict[str, float] = attributes.setdefault("_placeholder_expiries", {})

    def add_tool(self, tool_name: str) -> None:
        """Note that `tool_name` has returned a placeholder."""
        self._expiry_times[tool_name] = time.monotonic() + TTL_SECONDS

    def has_tool(self, tool_name: str) -> bool:
        """Return whether `tool_name` has recently returned a placeholder."""
        return self._expiry_times.get(tool_name, 0) > time.monotonic()
