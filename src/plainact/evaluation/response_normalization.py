"""Convert responses to the standard scorer's form: lower case, with upper-case slot classes."""

import re
from typing import NamedTuple

from plainact.datasets.multiwoz.scorer_conventions import remove_suffix_markers
from plainact.ontology.acts import PLACEHOLDER_PATTERN, format_placeholder
from plainact.ontology.schema import Schema, normalize_key

# A plural suffix (group 2) must end at a word boundary, so "[name]-style" keeps its "-s".
_WORD_BOUNDED_PLACEHOLDER = re.compile(rf"{PLACEHOLDER_PATTERN.pattern}(?(2)\b)")
# The standard scorer tokenizes and detokenizes with Moses, which only moves the spaces around
# punctuation. These rules do the same a hundred times faster; a test compares the two.
_SPACING_RULES = [
    (re.compile(r"[?!;:%)]|,(?!\d)|(?<!\d),"), r"\g<0> "),
    (re.compile(r"[/#&*+=@_\"]"), r" \g<0> "),
    (re.compile(r"\s+(?=[.,?!;:%)])|(?<=[($£])\s+"), ""),
]


class NormalizedResponse(NamedTuple):
    """A response in the form that is scored.

    Attributes:
        text: The response in lower case, with a slot class in place of each placeholder.
        slot_classes: The class of each placeholder, in order.
        unknown_placeholders: The placeholders that the schema lacks. `text` omits them.
    """

    text: str
    slot_classes: list[str]
    unknown_placeholders: list[str]


class ResponseNormalizer:
    """Normalizes responses by `schema`, with the MultiWOZ suffix rules if `is_multiwoz`."""

    def __init__(self, schema: Schema, *, is_multiwoz: bool = False) -> None:
        self._is_multiwoz = is_multiwoz
        self._slot_classes_by_key = {
            key: get_slot_class(slot, schema) for key, slot in schema.slot_names_by_key.items()
        }

    def __call__(self, response: str) -> NormalizedResponse:
        """Return the normalized form of the delexicalized `response`."""
        slot_classes, unknown_placeholders = [], []

        def replace_placeholder(match: re.Match[str]) -> str:
            # Systems write [slot], [domain_slot] or [value_slot].
            for spelling in (match[1], match[1].partition("_")[2]):
                if slot_class := self._slot_classes_by_key.get(normalize_key(spelling)):
                    slot_classes.append(slot_class)
                    return slot_class
            unknown_placeholders.append(format_placeholder(match[1]))
            return ""

        text = response.lower()
        if self._is_multiwoz:
            text = remove_suffix_markers(PLACEHOLDER_PATTERN.sub(replace_placeholder, text))
        else:
            text = _WORD_BOUNDED_PLACEHOLDER.sub(replace_placeholder, text)
        return NormalizedResponse(normalize_spacing(text), slot_classes, unknown_placeholders)


def get_slot_class(slot: str, schema: Schema) -> str:
    """Return the class that the placeholder of `slot` is scored as, according to `schema`."""
    return schema.get_slot(slot).scored_as or slot.upper()


def normalize_spacing(text: str) -> str:
    """Return `text` with the spacing that Moses tokenization and detokenization produce."""
    text = " ".join(text.split())
    for pattern, replacement in _SPACING_RULES:
        text = pattern.sub(replacement, text)
    return " ".join(text.split())
