"""Infer each tool's signature from its logged calls."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import permutations
from statistics import fmean
from typing import Any, Literal

from msgspec import Struct

from plainact.assist.mentions import ValueType, canonicalize_scalar
from plainact.assist.tool_results import Scalar
from plainact.data.corpus import ToolCall
from plainact.induction.steps.features import MIN_CONVERSATION_COUNT
from plainact.preprocessing.redaction.rules import classify_key, convert_key_to_snake_case

type JsonType = Literal["string", "integer", "number", "boolean", "array", "object"]
type TextFormat = Literal["email", "digits", "alphanumeric", "identifier"]

MIN_REQUIRED_FRACTION = 0.95
MIN_TYPE_FRACTION = 0.9
MAX_ENUM_SIZE = 8
MIN_ENUM_COVERAGE = 0.97
MAX_KNOWN_VALUES = 300
MIN_CODE_DIGITS = 4  # numbers that all have this length, or a greater one, are codes
NAME_STEM_LENGTH = 4  # identifiers abbreviate, so less of a word is compared than in sentences
_TEXT_FORMATS: dict[TextFormat, re.Pattern[str]] = {  # the narrowest first
    "email": re.compile(r"[^\s@]+@[^\s@.]+\.[^\s@]+"),
    "digits": re.compile(r"\d+"),
    "alphanumeric": re.compile(r"(?=\D*\d)(?=.*[^\W\d_])[^\s@]+"),
    "identifier": re.compile(r"(?=\D*\d)[^\s@]+"),
}
_NON_POSITIVE_NUMBER = re.compile(r"-.*|[0.]+")
_JSON_TYPES: dict[type, JsonType] = {
    str: "string",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "array",
    dict: "object",
}


class Parameter(Struct, frozen=True, omit_defaults=True):
    """One argument of a tool.

    Attributes:
        name: Its key.
        value_type: What its values mean. "json" is a list or an object.
        json_type: How they are encoded.
        is_required: Whether nearly every logged call has it.
        known_values: The recurring values that are not personal, by their canonical spelling.
        is_enum: Whether `known_values` are all that it takes.
        decimal_count: The digits after the point of a number in a string, if that is constant.
        text_format: The form that nearly all its logged texts have, and that a new one needs.
        digit_count: The length of a numeric code, such as a zip code, if that is constant.
        is_positive: Whether all its logged numbers are over 0, as a new one must be.
    """

    name: str
    value_type: ValueType
    json_type: JsonType
    is_required: bool
    known_values: dict[str, Scalar] = {}
    is_enum: bool = False
    decimal_count: int | None = None
    text_format: TextFormat | None = None
    digit_count: int | None = None
    is_positive: bool = False

    @property
    def is_free_text(self) -> bool:
        """Whether it takes any text, such as a name."""
        return self.value_type == "text" and not (self.is_enum or self.text_format)

    def encode_value(self, canonical_value: str, spelling: object) -> Scalar | None:
        """Return the value `canonical_value`, seen as `spelling`, as the logs would write it.

        Return None if it is not of this parameter's type.
        """
        if canonical_value in self.known_values:
            return self.known_values[canonical_value]
        value_type = canonicalize_scalar(canonical_value)[0]
        if self.value_type == "text":
            if self.text_format and not _TEXT_FORMATS[self.text_format].fullmatch(canonical_value):
                return None
            if self.is_free_text and value_type == "number":  # an amount is not a name
                return None
            if self.digit_count not in (None, len(canonical_value)):
                return None
            is_integer = self.json_type == "integer" and canonical_value.isdecimal()
            return int(canonical_value) if is_integer else str(spelling)
        if value_type != self.value_type or (
            self.json_type == "integer" and "." in canonical_value
        ):
            return None
        if self.is_positive and float(canonical_value) <= 0:
            return None
        if self.json_type == "boolean":
            return canonical_value == "true"
        if self.json_type != "string":
            return float(canonical_value) if "." in canonical_value else int(canonical_value)
        if self.decimal_count:
            return f"{float(canonical_value):.{self.decimal_count}f}"
        return canonical_value


class ToolSignature(Struct, frozen=True):
    """The tool `name`, its `parameters`, and its `call_count` in the training logs.

    `date_range` names the parameters of a period's first and last day, if it has them.
    """

    name: str
    parameters: tuple[Parameter, ...]
    call_count: int
    date_range: tuple[str, str] | None = None


def split_identifier(identifier: str) -> list[str]:
    """Return the lowercase words of `identifier`, the name of a tool or of a field."""
    return [*filter(None, convert_key_to_snake_case(identifier).split("_"))]


def format_identifier(identifier: str) -> str:
    """Return `identifier`, the name of a tool or of a field, as lowercase words."""
    return " ".join(split_identifier(identifier))


def has_any_word(identifier: str, words: Collection[str]) -> bool:
    """Return whether `identifier`, the name of a tool or of a field, has one of `words`."""
    return any(word in words for word in split_identifier(identifier))


def list_name_stems(identifier: str) -> set[str]:
    """Return the first NAME_STEM_LENGTH letters of each word of `identifier`, except initials."""
    return {word[:NAME_STEM_LENGTH] for word in split_identifier(identifier) if len(word) > 1}


def infer_signatures(
    calls_by_dialogue: Iterable[Sequence[ToolCall]], is_storable: Callable[[str], bool]
) -> list[ToolSignature]:
    """Return the signatures of the tools in `calls_by_dialogue`, the most called first.

    A tool, a key or a value is kept only if it recurs, and a value only if `is_storable`.
    """
    calls_by_name = defaultdict[str, list[tuple[int, ToolCall]]](list)
    for dialogue_index, calls in enumerate(calls_by_dialogue):
        for call in calls:
            calls_by_name[call.name].append((dialogue_index, call))
    signatures = []
    for name, indexed_calls in calls_by_name.items():
        values_by_key = defaultdict[str, list[tuple[int, Any]]](list)
        for dialogue_index, call in indexed_calls:
            for key, value in call.arguments.items():
                if value not in (None, ""):
                    values_by_key[key].append((dialogue_index, value))
        parameters = tuple(
            _infer_parameter(key, values, len(indexed_calls), is_storable)
            for key, values in values_by_key.items()
            if _is_recurring(values)
        )
        if _is_recurring(indexed_calls):
            date_range = _find_date_range(parameters, [call for _, call in indexed_calls])
            signatures.append(ToolSignature(name, parameters, len(indexed_calls), date_range))
    return sorted(signatures, key=lambda signature: (-signature.call_count, signature.name))


def _find_date_range(
    parameters: Sequence[Parameter], calls: Sequence[ToolCall]
) -> tuple[str, str] | None:
    """Return the two dates among `parameters`, if `calls` nearly always have them in one order."""
    names = [item.name for item in parameters if item.value_type == "date"]
    for start, end in permutations(names) if len(names) == 2 else ():
        pairs = [(call.arguments.get(start), call.arguments.get(end)) for call in calls]
        is_ordered = [str(first) <= str(last) for first, last in pairs if first and last]
        if is_ordered and fmean(is_ordered) >= MIN_REQUIRED_FRACTION:
            return start, end
    return None


def _is_recurring(indexed_items: Iterable[tuple[int, object]]) -> bool:
    return len({index for index, _ in indexed_items}) >= MIN_CONVERSATION_COUNT


def _infer_parameter(
    name: str,
    indexed_values: Sequence[tuple[int, Any]],
    call_count: int,
    is_storable: Callable[[str], bool],
) -> Parameter:
    values = [value for _, value in indexed_values]
    json_types = Counter(_JSON_TYPES[type(value)] for value in values)
    json_type = json_types.most_common(1)[0][0]
    json_type = "number" if json_type == "integer" and "number" in json_types else json_type
    is_required = len(values) >= MIN_REQUIRED_FRACTION * call_count
    if json_type in ("array", "object"):
        return Parameter(name, "json", json_type, is_required)
    value_types = Counter(canonicalize_scalar(value)[0] for value in values)
    value_type, type_count = value_types.most_common(1)[0]
    value_type = value_type if type_count >= MIN_TYPE_FRACTION * len(values) else "text"
    digit_count = _find_digit_count(values)
    value_type = "text" if digit_count else value_type

    occurrences = defaultdict[str, list[tuple[int, Any]]](list)
    for dialogue_index, value in indexed_values:
        if not isinstance(value, list | dict):
            occurrences[canonicalize_scalar(value)[1]].append((dialogue_index, value))

    def is_value_storable(canonical_value: str, spelling: object) -> bool:
        if value_type == "text":
            return not classify_key(name) and is_storable(str(spelling))
        return value_type == "boolean" or (value_type == "number" and len(canonical_value) == 1)

    known_values = {
        canonical_value: Counter(value for _, value in items).most_common(1)[0][0]
        for canonical_value, items in sorted(occurrences.items(), key=lambda item: -len(item[1]))
        if _is_recurring(items) and is_value_storable(canonical_value, items[0][1])
    }
    known_values = dict([*known_values.items()][:MAX_KNOWN_VALUES])
    coverage = sum(len(occurrences[canonical_value]) for canonical_value in known_values) / len(
        values
    )
    decimal_counts = {len(str(value).partition(".")[2]) for value in values}
    has_fixed_point = value_type == "number" and len(decimal_counts) == 1
    text_formats = (
        text_format
        for text_format, pattern in _TEXT_FORMATS.items()
        if sum(bool(pattern.fullmatch(str(value))) for value in values)
        >= MIN_ENUM_COVERAGE * len(values)
    )
    return Parameter(
        name,
        value_type,
        json_type,
        is_required,
        known_values,
        is_enum=len(known_values) <= MAX_ENUM_SIZE and coverage >= MIN_ENUM_COVERAGE,
        decimal_count=decimal_counts.pop() or None if has_fixed_point else None,
        text_format=next(text_formats, None) if value_type == "text" else None,
        digit_count=digit_count,
        is_positive=value_type == "number"
        and not any(_NON_POSITIVE_NUMBER.fullmatch(str(value)) for value in values),
    )


def _find_digit_count(values: Sequence[Any]) -> int | None:
    """Return the length of `values` if they are numeric codes. Amounts are often round."""
    texts = [str(value) for value in values]
    length = Counter(map(len, texts)).most_common(1)[0][0]
    code_count = sum(text.isdecimal() and len(text) == length for text in texts)
    is_round = 2 * sum(text.endswith("0") for text in texts) > len(texts)
    is_code = length >= MIN_CODE_DIGITS and code_count >= MIN_ENUM_COVERAGE * len(texts)
    return length if is_code and not is_round else None
