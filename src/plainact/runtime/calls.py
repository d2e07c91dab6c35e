"""Back-end calls as data, and one conversation's log of them."""

import uuid
from dataclasses import dataclass, field
from typing import Any, Literal

from plainact.assist.tool_results import classify_result, format_result_values
from plainact.lang.en.request_cues import INTERRUPTED_CALL

CallKind = Literal["book", "change", "cancel", "perform", "tool"]
# "unknown": the call was sent, and raised, timed out, reported either or had the wrong type.
CallStatus = Literal["done", "refused", "unknown"]


@dataclass(frozen=True)
class Call:
    """A back-end call that a policy proposes.

    Attributes:
        kind: Selects the `Backend` method.
        name: The domain of a booking, the words of an action, or the name of a tool.
        arguments: The booking's details, the dialogue state, or the tool's arguments.
        target: The booking that is changed or cancelled.
        is_read_only: Whether it is a tool that changes nothing, and so needs no confirmation.
        title: The verb phrase that starts the read-back. The default depends on `kind`.
        phrases: The wording of each argument in the read-back, in order.
    """

    kind: CallKind
    name: str
    arguments: dict[str, Any]
    target: CallRecord | None = None
    is_read_only: bool = False
    title: str = field(default="", compare=False)
    phrases: dict[str, str] = field(default_factory=dict, compare=False)

    @property
    def needs_confirmation(self) -> bool:
        """Whether it may change something. Only a tool can be read-only."""
        return self.kind != "tool" or not self.is_read_only


@dataclass(frozen=True)
class CallRecord:
    """A `call` that was sent with the idempotency `key`, and its `status` and `result`."""

    call: Call
    key: str
    status: CallStatus
    result: Any = None


def create_record(call: Call, key: str, result: Any) -> CallRecord:
    """Return the record of `call`, which was sent with `key` and returned `result`.

    A lookup's no is an answer, and a text may only echo the request, so neither is a refusal.
    """
    status: CallStatus = "done"
    if call.kind != "tool":
        status = "refused" if result is None or result is False else "done"
    elif call.needs_confirmation and classify_result(result) == "failure":
        if INTERRUPTED_CALL.search(format_result_values(result)):
            status = "unknown"
        elif not isinstance(result, str):
            status = "refused"
    return CallRecord(call, key, status, result)


@dataclass
class CallLog:
    """The `records` of one conversation, in order. It is the only evidence of an outcome."""

    records: list[CallRecord] = field(default_factory=list)

    def get_bookings(self, domain: str | None = None) -> list[CallRecord]:
        """Return the bookings that are not replaced or cancelled, in `domain` or in any."""
        completed_records = [record for record in self.records if record.status == "done"]
        replaced_keys = {
            record.call.target.key for record in completed_records if record.call.target
        }
        return [
            record
            for record in completed_records
            if record.call.kind in ("book", "change") and record.key not in replaced_keys
            if domain in (None, record.call.name)
        ]

    def is_unresolved(self, call: Call) -> bool:
        """Return whether `call` has been sent, and its outcome is unknown."""
        return any(record.status == "unknown" and record.call == call for record in self.records)

    def allocate_key(self, call: Call) -> str:
        """Return a new idempotency key, unless `call` retries one whose outcome is unknown."""
        unresolved_keys = (
            record.key
            for record in self.records
            if record.status == "unknown" and record.call == call
        )
        return next(unresolved_keys, uuid.uuid4().hex)

    def add_record(self, record: CallRecord) -> None:
        """Append `record`, in place of any earlier attempt with its key."""
        self.records = [
            *(other_record for other_record in self.records if other_record.key != record.key),
            record,
        ]
