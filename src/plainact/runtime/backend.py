"""The interface from a conversation to the user's own systems."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from plainact.ontology.schema import REFERENCE_SLOT, Schema
from plainact.ontology.state import State

SlotValues = Mapping[str, str]


class DeferredCall(Exception):  # noqa: N818
    """Raised by `Backend.call_tool` to leave the call to whoever receives `Reply.tool_call`."""


class Backend:
    """Override what your systems can do. An error or a timeout hands the conversation off.

    A method with a `key` is called only once the user has confirmed its arguments, unless it is a
    read-only tool. A retry has the same `key`, so do the work once for each key.

    Attributes:
        timeout: The limit of one call in seconds, or None for no limit.
        max_concurrent_calls: The limit of one method's calls in flight, timed-out ones included.
        is_mock: Whether its bookings have no effect, which replies then state.
    """

    timeout: float | None = 5.0
    max_concurrent_calls = 32
    is_mock = False

    def find(self, domain: str, constraints: SlotValues) -> Sequence[SlotValues] | None:
        """Return the entities of `domain` that match `constraints`, best first.

        Return None to use the model's tables.
        """
        return None

    def book(self, domain: str, details: SlotValues, key: str) -> SlotValues | None:
        """Book `details` in `domain`, once for each `key`.

        Return the values of the booking, such as `ref`, or None if it is not available.
        """
        raise NotImplementedError("this back end makes no bookings")

    def change(
        self, domain: str, booking: SlotValues, details: SlotValues, key: str
    ) -> SlotValues | None:
        """Give the `booking` in `domain` the whole new set of `details`, once for each `key`.

        `booking` is what `book` or the last `change` returned. Return as `book` does.
        """
        raise NotImplementedError("this back end changes no bookings")

    def cancel(self, domain: str, booking: SlotValues, key: str) -> bool:
        """Cancel the `booking` in `domain`, once for each `key`. Return whether it is cancelled."""
        raise NotImplementedError("this back end cancels no bookings")

    def call_tool(self, name: str, arguments: Mapping[str, Any], key: str) -> Any:
        """Call the tool `name` with `arguments`, once for each `key`, and return JSON data."""
        raise NotImplementedError("this back end has no tools")

    def perform(self, action: Sequence[str], state: State, key: str) -> SlotValues | None:
        """Execute an `action` that needs confirmation, with `state`, once for each `key`.

        Return the values for its reply, or None to refuse it.
        """
        raise NotImplementedError("this back end performs no actions")


class MockBackend(Backend):
    """Accepts every booking of `schema` and makes none."""

    timeout, is_mock = None, True

    def __init__(self, schema: Schema) -> None:
        self._schema = schema

    def book(self, domain: str, details: SlotValues, key: str) -> SlotValues:
        """Return the mock result of `domain` with a reference from `key`, for any `details`."""
        number = int(hashlib.sha256(key.encode()).hexdigest(), 16) % 10_000
        return {REFERENCE_SLOT: f"DEMO{number:04}", **self._schema.bookings[domain].mock_result}

    def change(self, domain: str, booking: SlotValues, details: SlotValues, key: str) -> SlotValues:
        """Return `booking` unchanged, for any `domain`, `details` and `key`."""
        return booking

    def cancel(self, domain: str, booking: SlotValues, key: str) -> bool:
        """Return True, for any `domain`, `booking` and `key`."""
        return True
