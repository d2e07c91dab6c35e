"""Word any action of the planner from templates, for `force` and a reply's alternatives."""

from collections.abc import Sequence

from plainact.lang.en import task_messages as messages
from plainact.ontology.acts import Action, ActKind, DialogueAct, get_informed_slots
from plainact.ontology.database import UNKNOWN_VALUE
from plainact.ontology.schema import MATCH_COUNT_SLOT
from plainact.runtime.backend import SlotValues
from plainact.runtime.tasks.formatter import DomainFormatter, format_match_count
from plainact.runtime.tasks.frame import Frame, Question
from plainact.runtime.tasks.step import Step


def render_action(
    action: Action, frame: Frame, matches: Sequence[SlotValues], formatter: DomainFormatter
) -> Step | None:
    """Return `action` in `formatter`, or None if `frame` and `matches` do not have its values."""
    domain, entity = formatter.domain, frame.entity or next(iter(matches), None)
    values = {**(entity or {}), **frame.get_booking_result(domain)}
    input_slots = (*domain.search_slots, *domain.booking_slots)
    acts = map(DialogueAct.parse, action)
    requests = [act.slot for act in acts if act.kind is ActKind.REQUEST and act.slot in input_slots]
    slots, step = get_informed_slots(action), Step()
    if MATCH_COUNT_SLOT in slots and len(matches) > 1:
        slots.remove(MATCH_COUNT_SLOT)
        step.statements.append(format_match_count(len(matches)))
    if any(values.get(slot, UNKNOWN_VALUE) == UNKNOWN_VALUE for slot in slots):
        return None
    if entity and slots and (domain.key in slots or frame.entity is None):
        step.entity = entity
        step.statements.append(messages.RECOMMENDATION.format(entity=formatter.format_name(entity)))
    step.statements += [
        formatter.format_value_statement(slot, values, frame)
        for slot in slots
        if slot != domain.key
    ]
    if requests:
        text = formatter.format_question(requests)
        step.question = Question("slot", text, domain.name, tuple(requests))
    return step if step.statements or requests else None
