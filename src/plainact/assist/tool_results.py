"""Read a tool's result, which is JSON data or text."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal

from plainact.lang.en.outcomes import (
    ERROR_KEY,
    FAILURE_TEXT,
    STATUS_KEY,
    SUCCESS_KEY,
    SUCCESS_VALUES,
    VERDICT_KEY,
)

type Scalar = str | int | float | bool
type Record = dict[str, Scalar]
type ResultStatus = Literal["success", "empty", "failure"]

MAX_RECORDS = 50
MAX_DEPTH = 8
MAX_STATUS_CHARACTERS = 200  # longer text is a document, in which "not" reports no failure
SCALAR_RESULT_KEY = "result"


def list_records(result: Any) -> list[Record]:
    """Return the flat records of `result`: one for an object, and one for each item of a list.

    A scalar has its innermost key. A result that is plain text has no records.
    """
    if isinstance(result, str):
        return []
    return [*islice(filter(None, _iterate_records(result, SCALAR_RESULT_KEY, 0)), MAX_RECORDS)]


def format_result_values(result: Any) -> str:
    """Return the start of `result` if it is text, and else the text values of its first record."""
    values = [result] if isinstance(result, str) else next(iter(list_records(result)), {}).values()
    return " ".join(value for value in values if isinstance(value, str))[:MAX_STATUS_CHARACTERS]


def find_verdict(result: Any) -> bool | None:
    """Return the answer of a check whose `result` is a boolean, or has one as its verdict."""
    fields = result.items() if isinstance(result, dict) else ()
    if any(ERROR_KEY.fullmatch(str(key).lower()) and value for key, value in fields):
        return None
    values = (value for key, value in fields if VERDICT_KEY.fullmatch(str(key).lower()))
    return next((value for value in (result, *values) if isinstance(value, bool)), None)


def classify_result(result: Any, *, is_check: bool = False) -> ResultStatus:
    """Return whether `result` reports a success, holds nothing, or reports a failure.

    If the call `is_check`, a no is an answer like any other.
    """
    if is_check and find_verdict(result) is not None:
        return "success"
    if result is False:
        return "failure"
    if result in (None, "", [], {}):
        return "empty"
    if isinstance(result, str):
        is_failure = FAILURE_TEXT.search(result[:MAX_STATUS_CHARACTERS].lower())
        return "failure" if is_failure else "success"
    if isinstance(result, list):
        return classify_result(result[0]) if len(result) == 1 else "success"
    if not isinstance(result, dict):
        return "success"
    record = next(iter(list_records(result)), {})  # with the fields of nested objects
    fields = [*result.items(), *record.items()]
    if any(_is_failure_field(str(key).lower(), value) for key, value in fields):
        return "failure"
    flags = [value for value in record.values() if isinstance(value, bool)]
    if flags and len(flags) == len(record) and not (any(flags) or is_check):
        return "failure"  # as in {"credited": false}
    return "empty" if all(value in (None, [], {}) for value in result.values()) else "success"


def is_failure_echoed(result: Any, request_text: str) -> bool:
    """Return whether the text of `result` has words of failure, all of which `request_text` has.

    The result may then only repeat the request, as in "The reason 'not delivered' was recorded".
    """
    result_cues, request_cues = (
        {*FAILURE_TEXT.findall(text.lower())}
        for text in (format_result_values(result), request_text)
    )
    return bool(result_cues) and result_cues <= request_cues


def is_protocol_field(key: str, value: Scalar) -> bool:
    """Return whether the field `key` with `value` is private or only says how the call went."""
    is_flag = isinstance(value, bool) or str(value).lower() in SUCCESS_VALUES
    is_status = ERROR_KEY.fullmatch(key.lower()) or (is_flag and SUCCESS_KEY.fullmatch(key.lower()))
    return bool(is_status) or key.startswith("_")


def _is_failure_field(key: str, value: Any) -> bool:
    if ERROR_KEY.fullmatch(key):
        return bool(value)
    if isinstance(value, str):
        return bool(STATUS_KEY.fullmatch(key)) and classify_result(value) == "failure"
    return value is False and bool(SUCCESS_KEY.fullmatch(key))


def _iterate_records(value: Any, key: str, depth: int) -> Iterator[Record]:
    if depth > MAX_DEPTH or value in (None, ""):
        return
    if isinstance(value, list):
        for item in value:
            yield from _iterate_records(item, key, depth + 1)
    elif isinstance(value, dict):
        record: Record = {}
        nested_records: list[Record] = []
        for child_key, child in value.items():
            children = [*islice(_iterate_records(child, str(child_key), depth + 1), MAX_RECORDS)]
            if children and not isinstance(child, list) and record.keys().isdisjoint(children[0]):
                record |= children.pop(0)
            nested_records += children
        yield record
        yield from nested_records
    else:
        yield {key: value}
