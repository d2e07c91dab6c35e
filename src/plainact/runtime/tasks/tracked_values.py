"""Validate what the tracker predicts for the slots that no task fills."""

from datetime import date

from plainact.lang.en.typed_values import find_typed_values
from plainact.ontology.schema import DONT_CARE, Slot
from plainact.ontology.state import State
from plainact.runtime.tasks.catalog import TaskCatalog


def validate_tracked_values(values: State, catalog: TaskCatalog) -> State:
    """Return the valid ones of `values`, without the slots of the tasks of `catalog`."""
    valid_values: State = {}
    for domain, slots in values.items():
        task_slots = catalog.domains[domain].slots if domain in catalog.domains else {}
        for slot, value in slots.items():
            if slot not in task_slots and _is_valid_value(value, catalog.schema.get_slot(slot)):
                valid_values.setdefault(domain, {})[slot] = value
    return valid_values


def _is_valid_value(value: str, slot: Slot) -> bool:
    if value == DONT_CARE or slot.kind == "flag":
        return True
    typed_values = find_typed_values(value, date.today())
    if slot.kind != "text" and not any(item.type == slot.kind for item in typed_values):
        return False
    return all(item.value is not None for item in typed_values if item.type in ("time", "date"))
