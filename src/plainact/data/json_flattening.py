"""Flatten the JSON of tool calls and tool results into keys and values."""

from collections.abc import Iterator

from plainact.errors import PlainactError
from plainact.ontology.schema import normalize_key

MAX_NESTING_DEPTH = 32


def flatten_json(
    value: object, key: str, location: str, depth: int = 0
) -> Iterator[tuple[str, str]]:
    """Yield each non-empty scalar in `value` as text, with its innermost key.

    Args:
        value: Decoded JSON.
        key: The key of the scalars that are in no object.
        location: The source location, for error messages.
        depth: The nesting depth of `value`.
    """
    if depth > MAX_NESTING_DEPTH:
        raise PlainactError(
            f"{location}: is nested deeper than the limit of {MAX_NESTING_DEPTH} levels."
        )
    if isinstance(value, dict):
        for child_key, child in value.items():
            yield from flatten_json(child, child_key, location, depth + 1)
    elif isinstance(value, list):
        for child in value:
            yield from flatten_json(child, key, location, depth + 1)
    elif value not in (None, "") and normalize_key(key):
        is_currency_amount = isinstance(value, float) and round(value, 2) == value
        yield key, f"{value:.2f}" if is_currency_amount else str(value)
