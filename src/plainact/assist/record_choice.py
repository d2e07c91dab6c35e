"""Tell which record of a result a message picks out: by name, by position or by comparison."""

from collections.abc import Sequence, Set
from datetime import date

from plainact.assist.mentions import (
    canonicalize_scalar,
    find_literal_spans,
    find_typed_mentions,
    fold_case,
)
from plainact.assist.signatures import has_any_word
from plainact.assist.tool_results import Record
from plainact.lang.en import request_cues as cues
from plainact.lang.en.value_cues import ORDINALS

MIN_NAME_LENGTH = 4


def find_chosen_record_index(
    records: Sequence[Record], text: str, current_index: int, today: date
) -> int | None:
    """Return the index of the one of `records` that the user's `text` chooses, if there is one.

    "The later one" counts from `current_index`, and is that index if there is no later one.
    """
    if len(records) < 2:
        return None
    folded_text = cues.NEGATED_CLAUSE.sub("", fold_case(text))
    mentions = find_typed_mentions(folded_text, today)
    date_ends = {item.end for item in mentions if item.value_type == "date"}
    times = {item.value for item in mentions if item.value_type == "time"}
    positions = [
        index % len(records)
        for index, pattern in ORDINALS.items()
        if -len(records) <= index < len(records)
        if (match := pattern.search(folded_text)) and match.end() not in date_ends  # "the 3rd"
    ]
    for indices in (_find_named_records(records, folded_text, times), positions):
        if len(indices) == 1:
            return indices[0]
    return _find_ranked_record(records, folded_text, current_index)


def _find_named_records(records: Sequence[Record], folded_text: str, times: Set[str]) -> list[int]:
    """Return the indices of `records` that differ by a name in `folded_text`, or one of `times`."""
    name_parts = cues.NAME_PART.findall(folded_text)

    def is_mentioned(value_type: str, value: str) -> bool:
        if value_type != "text" or len(value) < MIN_NAME_LENGTH:
            return value in times
        has_part = any(any(find_literal_spans(part, value)) for part in name_parts)
        return has_part or any(find_literal_spans(value, folded_text))

    values = [{*map(canonicalize_scalar, record.values())} for record in records]
    shared_values = set.intersection(*values)
    return [
        index
        for index, items in enumerate(values)
        if any(is_mentioned(*item) for item in items - shared_values)
    ]


def _find_ranked_record(
    records: Sequence[Record], folded_text: str, current_index: int
) -> int | None:
    """Return the index of the one of `records` that a comparison in `folded_text` selects."""
    for pattern, key_words, is_descending in cues.RANKINGS:
        if not (match := pattern.search(folded_text)):
            continue
        for key in (key for key in records[0] if has_any_word(key, key_words.split())):
            types, texts = zip(
                *(canonicalize_scalar(record.get(key, "")) for record in records), strict=True
            )
            if {*types} not in ({"number"}, {"time"}, {"date"}) or len({*texts}) == 1:
                continue
            values = [*map(float, texts)] if "number" in types else [*texts]
            order = sorted(range(len(records)), key=values.__getitem__, reverse=is_descending)
            if not match["next"]:
                return order[0]
            better_indices = order[: order.index(current_index)]
            return (better_indices or [current_index])[-1]
    return None
