"""Conventions of the standard MultiWOZ scorer (Nekvinda and Dušek 2021) that scores depend on."""


def normalize_dialogue_id(dialogue_id: str) -> str:
    """Return `dialogue_id` as a predictions file spells it."""
    return dialogue_id.lower().removesuffix(".json")


def remove_suffix_markers(text: str) -> str:
    """Delete "-s" and "-ly" from `text`, even inside a word such as "4-star"."""
    return text.replace("-s", "").replace("-ly", "")


def select_first_value(value: object) -> object:
    """Return `value`, or its first spelling if the MultiWOZ 2.2 converter has listed several."""
    return next(iter(value), "") if isinstance(value, list) else value
