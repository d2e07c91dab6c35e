"""The booking in one domain: what the user intends, and the call or the report that follows."""

from plainact.lang.en import task_messages as messages
from plainact.ontology.acts import format_placeholder
from plainact.ontology.schema import REFERENCE_SLOT
from plainact.runtime.call_formatter import describe_arguments
from plainact.runtime.calls import CallLog, CallRecord
from plainact.runtime.repair import Repair
from plainact.runtime.tasks.formatter import DomainFormatter
from plainact.runtime.tasks.frame import Frame, Question, Update
from plainact.runtime.tasks.step import Step

MIN_IMPLICIT_DETAILS = 2  # given at once, they ask for a booking with no verb


class Booking:
    """Advances the booking of `frame` after `update`, and writes its part of `step`.

    Its sentences come from `formatter`, and its outcomes from `log`.
    """

    def __init__(
        self, update: Update, frame: Frame, step: Step, formatter: DomainFormatter, log: CallLog
    ) -> None:
        self._update, self._domain, self._frame, self._step = update, update.domain, frame, step
        self._formatter, self._log = formatter, log
        self._name = update.domain.label
        self._bookings = log.get_bookings(update.domain.name)
        if frame.target not in self._bookings:
            frame.target = self._bookings[-1] if self._bookings else None

    def update_intent(self, *, is_offer_answered: bool) -> bool:
        """Set the frame's intent, and return whether that completes the step.

        `is_offer_answered` tells that the last reply offered to book in this domain.
        """
        frame, update, acts = self._frame, self._update, self._update.acts
        if self._domain.booking is None:
            if acts & {"book", "cancel", "inquire"}:
                self._step.statements.append(messages.NOT_BOOKABLE.format(domain=self._name))
            return False
        if "status" in acts:
            self.report_status()
            return not update.changed_slots and not frame.requests and not frame.intent
        if "inquire" in acts:
            self._step.statements.append(messages.UNKNOWN_POLICY)
            return False
        self._resolve_withdrawal()
        if "cancel" in acts or frame.intent == "cancel":
            return self._cancel_booking()
        if "defer" in acts or ("abandon" in acts and not update.stated_slots):
            if frame.intent or is_offer_answered or "abandon" in acts:
                self.abandon_intent()
            frame.is_booking_offered = True
            return "abandon" in acts and not frame.requests
        if update.changed_slots or "book" in acts:
            frame.rejected_details = None
        if self._is_change():
            frame.intent = "change"
        elif self._is_external_booking_change():
            return self._request_handoff()
        elif self._is_new_booking(is_offer_answered=is_offer_answered):
            frame.intent = "book"
            if frame.target and not self._domain.key and len(update.changed_slots) > 1:
                self._clear_unstated_details()
        return False

    def _resolve_withdrawal(self) -> None:
        """Replace the acts that drop the task by a change, a cancellation or an abandonment."""
        frame, update, acts = self._frame, self._update, self._update.acts
        changed_details = update.changed_slots & {*self._domain.booking_slots}
        is_replaced = (
            update.changed_slots
            if "book" in acts
            else acts & {"explicit change", "replace"} and changed_details
        )
        is_booked = not frame.intent and frame.get_booking_result(self._domain)
        if acts & {"cancel", "withdraw"} and is_replaced and (frame.target or frame.intent):
            acts -= {"cancel", "abandon"}
            acts |= {"explicit change", "change"}
        elif "retract" in acts and is_booked and not update.stated_slots:
            acts.add("cancel")
        elif "withdraw" in acts and "cancel" not in acts:
            acts.add("cancel" if frame.target and not frame.intent else "abandon")

    def _is_change(self) -> bool:
        frame, domain, acts = self._frame, self._domain, self._update.acts
        changed_slots, key = self._update.changed_slots, domain.key or ""
        if not frame.target or ("additional" in acts and "explicit change" not in acts):
            return False
        if frame.intent == "book":
            return "explicit change" in acts and key in self._update.stated_slots
        if self._update.disputed_slots:
            return True
        if "change" in acts and (changed_slots or acts & {"explicit change", "alternative"}):
            return True
        is_same_entity = frame.get_details(domain).get(key) == frame.target.call.arguments.get(key)
        is_new_search = "alternative" in acts or changed_slots & {key, *domain.search_slots}
        is_new_route = not domain.key and "book" in acts
        return bool(changed_slots) and is_same_entity and not (is_new_search or is_new_route)

    def _is_external_booking_change(self) -> bool:
        """Return whether the user asks to change a booking that this conversation did not make."""
        frame, update = self._frame, self._update
        is_new_task = not (frame.target or frame.intent or frame.entity)
        is_search = update.stated_slots & {*self._domain.search_slots}
        return "explicit change" in update.acts and is_new_task and not is_search

    def _is_new_booking(self, *, is_offer_answered: bool) -> bool:
        domain, acts = self._domain, self._update.acts
        details = self._update.changed_slots & {*domain.booking_slots} - {*domain.search_slots}
        is_implied = len(details) >= MIN_IMPLICIT_DETAILS or (
            details and (is_offer_answered or "availability" in acts)
        )
        has_other_purpose = "hesitate" in acts or {*self._frame.requests} - {REFERENCE_SLOT}
        is_implied = (
            is_implied and "ask" not in acts and (is_offer_answered or not has_other_purpose)
        )
        is_open = self._frame.intent is None or "additional" in acts
        return bool("book" in acts or is_implied) and is_open

    def propose_call(self) -> list[str]:
        """Propose the intended call if it is complete. Return the slots that it lacks first."""
        frame, step, domain = self._frame, self._step, self._domain
        if missing_groups := frame.get_missing_groups(domain):
            return missing_groups[0]
        details, target = frame.get_details(domain), frame.target
        duplicate = next((item for item in self._bookings if item.call.arguments == details), None)
        if duplicate and "explicit change" in self._update.acts:
            step.question = Question("slot", messages.CHANGE_QUESTION, domain.name)
            step.rule = Repair.CHANGE
        elif duplicate and not (frame.intent == "book" and "additional" in self._update.acts):
            frame.intent = None
            self._report_existing_booking(duplicate)
        elif details != frame.rejected_details:
            if "availability" in self._update.acts and "book" not in self._update.acts:
                step.statements.append(messages.AVAILABILITY_UNKNOWN)
            if frame.intent == "change" and target:
                step.call = self._formatter.build_call("change", details, frame.entity, target)
                step.rule = Repair.CHANGE
            else:
                if self._is_unresolved():
                    step.statements.append(messages.UNRESOLVED_BOOKING.format(domain=self._name))
                elif self._bookings:
                    step.statements.append(
                        messages.EARLIER_BOOKING_UNCHANGED.format(domain=self._name)
                    )
                step.call = self._formatter.build_call("book", details, frame.entity)
                step.rule = Repair.CORRECT if "correct" in self._update.acts else "confirm"
        return []

    def report_result(self, record: CallRecord) -> None:
        """State the outcome of `record`, and bring the frame in line with it."""
        frame, step, kind = self._frame, self._step, record.call.kind
        step.rule = "report result"
        if record.status == "done":
            frame.intent = None
            template = {
                "book": messages.BOOKING_CONFIRMED,
                "change": messages.CHANGE_CONFIRMED,
            }.get(kind)
            self.report_booking(template or messages.CANCEL_CONFIRMED, record)
            frame.target, frame.is_booking_offered = record if template else None, True
        elif kind == "cancel":
            step.statements.append(messages.CANCEL_REFUSED)
            step.handoff = "not confirmed"
        else:
            if kind == "change":
                step.statements.append(messages.CHANGE_REFUSED)
                self._restore_target()
            else:
                details = describe_arguments(record.call)
                step.statements.append(messages.BOOKING_REFUSED.format(details=details))
                frame.rejected_details = record.call.arguments
            step.question = Question("slot", messages.NO_MATCH_QUESTION, self._domain.name)

    def report_booking(self, template: str, record: CallRecord) -> None:
        """State the booking of `record` with `template`, and its results."""
        self._step.statements += self._formatter.report_booking(template, record, self._frame)
        self._step.rule = self._step.rule or "report result"
        if record.call.kind != "cancel":
            self._step.add_words(*map(format_placeholder, record.result))
            self._frame.requests = [
                slot for slot in self._frame.requests if slot not in record.result
            ]

    def report_status(self) -> None:
        """State what the log holds for the domain."""
        for record in self._bookings:
            self._report_existing_booking(record)
        records = [record for record in self._log.records if record.call.name == self._domain.name]
        if self._is_unresolved():
            self._step.statements.append(messages.UNRESOLVED_BOOKING.format(domain=self._name))
        elif records and (records[-1].call.kind, records[-1].status) == ("cancel", "done"):
            self.report_booking(messages.CANCEL_CONFIRMED, records[-1])
        elif not self._bookings:
            self._step.statements.append(messages.NO_BOOKING.format(domain=self._name))

    def abandon_intent(self) -> None:
        """Drop the intended call, and say that nothing will be done."""
        frame = self._frame
        is_change = frame.target is not None and frame.intent != "book"
        template = messages.CHANGE_ABANDONED if is_change else messages.BOOKING_DEFERRED
        template = messages.UNRESOLVED_BOOKING if self._is_unresolved() else template
        self._step.statements.append(template.format(domain=self._name))
        self._step.rule = Repair.CANCEL
        if is_change:
            self._restore_target()
        frame.intent = None

    def _report_existing_booking(self, record: CallRecord) -> None:
        is_unresolved = self._is_unresolved()
        template = messages.LAST_KNOWN_BOOKING if is_unresolved else messages.EXISTING_BOOKING
        self.report_booking(template, record)

    def _is_unresolved(self) -> bool:
        records = (record for record in self._log.records if record.call.name == self._domain.name)
        return any(record.status == "unknown" for record in records)

    def _cancel_booking(self) -> bool:
        frame, step, target = self._frame, self._step, self._frame.target
        key = self._domain.key or ""
        named_entities = frame.values.get(key, ()) if key in self._update.stated_slots else ()
        is_other_entity = (
            target and named_entities and target.call.arguments[key] not in named_entities
        )
        if self._is_unresolved() and not target:
            frame.intent = None
            step.statements.append(messages.UNRESOLVED_BOOKING.format(domain=self._name))
            step.statements.append(messages.HANDOFF_NOTICE)
            step.handoff = "back end failed"
        elif frame.intent == "book" and (not target or is_other_entity or not named_entities):
            self.abandon_intent()
        elif target and not is_other_entity:
            self._restore_target()
            step.call = self._formatter.build_call("cancel", target.call.arguments, target=target)
            step.rule = Repair.CANCEL
        else:
            self._request_handoff()
        return True

    def _request_handoff(self) -> bool:
        self._frame.intent = None
        self._step.statements += [messages.EXTERNAL_BOOKING, messages.HANDOFF_NOTICE]
        self._step.handoff, self._step.rule = "not supported", Repair.CANCEL
        return True

    def _restore_target(self) -> None:
        frame = self._frame
        frame.intent = None
        if frame.target:
            arguments = frame.target.call.arguments
            for slot in self._domain.booking_slots:
                frame.values.pop(slot, None)
            frame.values |= {slot: (value,) for slot, value in arguments.items()}
            key = self._domain.key or ""
            if frame.entity and frame.entity.get(key) != arguments.get(key):
                frame.entity = None
                for slot in {*self._domain.search_slots} - arguments.keys():
                    frame.values.pop(slot, None)

    def _clear_unstated_details(self) -> None:
        for slot in {*self._domain.booking_slots} - self._update.stated_slots:
            self._frame.values.pop(slot, None)
