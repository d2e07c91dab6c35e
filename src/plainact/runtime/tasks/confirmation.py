"""Interpret a message that answers a read-back with more than a plain yes or no."""

from plainact.lang.en import task_cues as cues
from plainact.lang.en import task_messages
from plainact.runtime.calls import Call
from plainact.runtime.repair import is_affirmative, is_denial
from plainact.runtime.tasks.domains import TaskDomain
from plainact.runtime.tasks.frame import Act, Frame, TaskState, Update
from plainact.runtime.tasks.message_parser import ParsedMessage

# The acts that a yes may have beside it and still confirm a call, by the call's kind.
_NEUTRAL_ACTS: set[Act] = {"additional", "ask", "describe", "hesitate", "replace"}
_CONSISTENT_ACTS: dict[str, set[Act]] = {
    "book": {"book"},
    "change": {"book", "change", "explicit change"},
    "cancel": {"cancel"},
}


def is_call_unchanged(call: Call, parsed_message: ParsedMessage, state: TaskState) -> bool:
    """Return whether `parsed_message`, which gave `state`, is understood and agrees with `call`."""
    if update := parsed_message.get_update(call.name):
        key = update.domain.key or ""
        names = state.frames[call.name].values.get(key)
        if (
            update.changed_slots - {key}
            or (names and names != (call.arguments.get(key),))
            or update.invalid_slots
            or update.disputed_slots
            or update.ambiguities
            or update.slot_ambiguity
            or update.acts - _NEUTRAL_ACTS - _CONSISTENT_ACTS[call.kind]
        ):
            return False
    return not (
        parsed_message.has_unused_value
        or parsed_message.has_inferred_act
        or parsed_message.has_unexplained_words
    )


def retain_unconfirmed_call(
    call: Call, text: str, parsed_message: ParsedMessage, domain: TaskDomain, frame: Frame
) -> None:
    """Amend `parsed_message` of `text`, so that `call` in `domain` and `frame` stays open."""
    if update := parsed_message.get_update(call.name):
        update.acts.discard("retract")  # it withdraws `call`, and not a booking
        is_about_call = parsed_message.has_inferred_act or call.kind == "cancel"
        if is_about_call and is_denial(text) and "withdraw" in update.acts:
            update.acts = update.acts - {"withdraw"} | {"abandon"}  # likewise
        if update.changed_slots:
            update.acts.add("correct")
    elif not frame.rejected_details:
        frame.intent = "cancel" if call.kind == "cancel" else frame.intent
        if is_affirmative(text) or cues.ACCEPTANCE.search(text.lower()):
            parsed_message.updates.insert(0, Update(domain))
        else:
            notice = task_messages.UNCONFIRMED_REQUEST.format(domain=domain.label)
            parsed_message.notices.append(notice)
