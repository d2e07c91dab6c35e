"""The only caller of a back end: it bounds each call's time and concurrency, and checks results."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from copy import deepcopy
from typing import Any

import msgspec

from plainact.progress import logger
from plainact.runtime.backend import Backend, DeferredCall, SlotValues
from plainact.runtime.calls import Call, CallRecord, create_record
from plainact.runtime.reply import Mode
from plainact.runtime.shared_resource import SharedResource

# Short, since a caller that waits for a hung back end holds one of the server's threads.
QUEUE_TIMEOUT_SECONDS = 0.1


class BackendError(Exception):
    """A back end's method raised an exception, timed out or returned the wrong type."""


class BackendBusyError(BackendError):
    """A call was not sent, since `Backend.max_concurrent_calls` were in flight."""


class BackendGateway(SharedResource):
    """Calls `backend`, which is None for drafts."""

    def __init__(self, backend: Backend | None) -> None:
        self._backend = backend
        self.mode: Mode = "draft" if backend is None else "practice" if backend.is_mock else "live"

    def supports_call(self, call: Call) -> bool:
        """Return whether the back end overrides the method of `call`."""
        return self._overrides_method("call_tool" if call.kind == "tool" else call.kind)

    def find_entities(self, domain: str, constraints: SlotValues) -> list[SlotValues] | None:
        """Return the back end's matches of `constraints` in `domain`, or None to use the tables."""
        if not self._overrides_method("find"):
            return None
        return self._invoke_method("find", _convert_entities, domain, constraints)

    def execute_call(self, call: Call, key: str) -> CallRecord:
        """Send `call` with the idempotency `key`. Raise BackendBusyError if it is not sent."""
        try:
            result = self._dispatch_call(call, key)
        except BackendBusyError:
            raise
        except BackendError as error:
            logger.warning("The back end failed in %s", error)
            return CallRecord(call, key, "unknown")
        return create_record(call, key, result)

    def _dispatch_call(self, call: Call, key: str) -> Any:
        name, arguments = call.name, call.arguments
        booking = call.target.result if call.target else None
        match call.kind:
            case "book":
                return self._invoke_method("book", _convert_values, name, arguments, key)
            case "change":
                return self._invoke_method("change", _convert_values, name, booking, arguments, key)
            case "cancel":
                return self._invoke_method("cancel", _convert_boolean, name, booking, key)
            case "perform":
                action = tuple(name.split())
                return self._invoke_method("perform", _convert_values, action, arguments, key)
            case "tool":
                return self._invoke_method("call_tool", _convert_json, name, arguments, key)

    def _overrides_method(self, name: str) -> bool:
        if self._backend is None:
            return False
        method = getattr(self._backend, name)
        return getattr(method, "__func__", method) is not getattr(Backend, name)

    def _invoke_method[T](self, name: str, convert: Callable[[Any], T], *arguments: object) -> T:
        """Return the result of the method `name` for a copy of `arguments`, after `convert`."""
        backend, future = self._backend, Future[T]()
        assert backend is not None
        # It is stored on the back end, so that the limit applies across conversations.
        semaphore = vars(backend).setdefault(
            f"_{name}_semaphore", threading.Semaphore(backend.max_concurrent_calls)
        )
        if not semaphore.acquire(timeout=QUEUE_TIMEOUT_SECONDS):
            raise BackendBusyError(f"{name}: {backend.max_concurrent_calls} calls are in flight")

        def run_method() -> None:
            try:
                future.set_result(convert(getattr(backend, name)(*deepcopy(arguments))))
            except Exception as error:
                future.set_exception(error)
            finally:
                semaphore.release()

        if backend.timeout is None:
            run_method()
        else:  # a daemon thread, since a call that hangs must not block the process's exit
            threading.Thread(target=run_method, daemon=True).start()
        try:
            return future.result(backend.timeout)
        except DeferredCall:
            raise
        except Exception as error:
            raise BackendError(f"{name}: {error!r}") from error


def _convert_values(result: object) -> SlotValues | None:
    if result is None:
        return None
    if not isinstance(result, Mapping):
        raise TypeError(f"expected a mapping or None, got {type(result).__name__}")
    return {str(slot): str(value) for slot, value in result.items() if value is not None}


def _convert_entities(result: object) -> list[SlotValues] | None:
    if result is None:
        return None
    if isinstance(result, str) or not isinstance(result, Sequence):
        raise TypeError(f"expected a sequence or None, got {type(result).__name__}")
    return [entity for entity in map(_convert_values, result) if entity]


def _convert_boolean(result: object) -> bool:
    if not isinstance(result, bool):
        raise TypeError(f"expected a boolean, got {type(result).__name__}")
    return result


def _convert_json(result: object) -> Any:
    return msgspec.json.decode(msgspec.json.encode(result))
