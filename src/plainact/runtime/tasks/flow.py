"""One domain's step: repair, then search, then answers, then the booking."""

from collections.abc import Callable, Sequence
from itertools import starmap

from plainact.lang.en import task_messages as messages
from plainact.ontology.acts import format_request
from plainact.ontology.schema import REFERENCE_SLOT
from plainact.runtime.backend import SlotValues
from plainact.runtime.calls import CallLog, CallRecord
from plainact.runtime.planner import ActionCandidate, Planner
from plainact.runtime.repair import Repair
from plainact.runtime.tasks.booking import Booking
from plainact.runtime.tasks.formatter import DomainFormatter
from plainact.runtime.tasks.frame import Frame, Question, Update
from plainact.runtime.tasks.lookup import EntityLookup
from plainact.runtime.tasks.search import Search
from plainact.runtime.tasks.step import Step


class TaskFlow:
    """Builds the `step` of `frame` after `update`. The other arguments are as for `Search`.

    Attributes:
        matches: The result of the step's lookup, if it made one.
    """

    def __init__(
        self,
        update: Update,
        frame: Frame,
        log: CallLog,
        formatter: DomainFormatter,
        planner: Planner,
        rank_actions: Callable[[], list[ActionCandidate]],
    ) -> None:
        self._update, self._domain, self._frame, self._formatter = (
            update,
            update.domain,
            frame,
            formatter,
        )
        self.step = Step()
        self.matches: Sequence[SlotValues] | None = None
        self.search = Search(update, frame, self.step, formatter, planner, rank_actions)
        self.booking = Booking(update, frame, self.step, formatter, log)

    def advance_task(self, lookup: EntityLookup, last_question: Question | None) -> Step:
        """Return the step, with the matches from `lookup`, for an answer to `last_question`."""
        self._run_stages(lookup, last_question)
        labels = [
            self._domain.slots[slot].label
            for slot in self._frame.requests
            if slot in self._update.unanswered_slots and slot != self._domain.key
        ]
        if labels and not self.step.handoff and self.step.rule != "no match":
            self.step.statements.append(
                messages.POSTPONEMENT.format(messages.CONJUNCTION.join(labels))
            )
        return self.step

    def report_result(self, record: CallRecord) -> Step:
        """Return the step that reports `record`, and answers the requests that awaited it."""
        self.booking.report_result(record)
        self._answer_requests(is_introduced=True)
        return self.step

    def _run_stages(self, lookup: EntityLookup, last_question: Question | None) -> None:
        frame, step, domain = self._frame, self.step, self._domain
        is_offer_answered = bool(
            last_question and (last_question.kind, last_question.domain) == ("booking", domain.name)
        )
        self._resolve_conflicts()
        if self.booking.update_intent(is_offer_answered=is_offer_answered):
            if frame.entity or not domain.key:
                self._answer_requests(is_introduced=False)
            return
        clarification = self._find_clarification()
        previous_entity = frame.entity
        if domain.key and not (clarification and clarification.slots[0] in domain.search_slots):
            self.matches = lookup.find_matches(domain, frame)
            is_searching = self._update.changed_slots & {domain.key, *domain.search_slots}
            is_booked = frame.target and frame.entity and frame.entity not in self.matches
            # A back end may stop listing an entity once it is booked.
            if is_searching or not is_booked or "alternative" in self._update.acts:
                self.search.select_entity(self.matches)
        if frame.entity or not domain.key:
            self._answer_requests(is_introduced=frame.entity != previous_entity)
        if clarification:
            step.question, step.rule = clarification, Repair.CLARIFY
            step.add_words(format_request(clarification.slots[0]))
        elif not step.question and (frame.entity or not domain.key):
            self._advance_booking()

    def _resolve_conflicts(self) -> None:
        """Let a new name replace the search's constraints, and new constraints replace a name."""
        frame, domain, update = self._frame, self._domain, self._update
        if not domain.key:
            for group in (item.split("|") for item in domain.booking.required_slots):  # type: ignore[union-attr]
                if update.stated_slots & {*group}:
                    for slot in {*group} - update.stated_slots:
                        frame.values.pop(slot, None)
            return
        optional_slots = {*domain.search_slots} - {*domain.booking_slots}
        self._drop_contradicted_time()
        if domain.key in update.stated_slots and domain.key in frame.values:
            if len(names := frame.values[domain.key]) > 1:
                frame.listed_names = [*names]
            if not frame.entity or frame.entity.get(domain.key) not in names:
                for slot in optional_slots:
                    frame.values.pop(slot, None)
                    frame.excluded_values.pop(slot, None)
                    frame.comparisons.pop(slot, None)
        elif (update.changed_slots & {*domain.search_slots} or "alternative" in update.acts) and (
            len(frame.values.get(domain.key, ())) < 2 or frame.entity
        ):
            frame.values.pop(domain.key, None)  # among several names, a constraint only chooses
        if (
            len(update.changed_slots & {slot.name for slot in domain.get_input_slots("location")})
            > 1
        ):
            for slot in optional_slots - update.stated_slots:  # they were for another route
                frame.values.pop(slot, None)
                frame.comparisons.pop(slot, None)
            frame.asked_slots.clear()

    def _drop_contradicted_time(self) -> None:
        """Drop an earlier bound that would put a timetable's start after its end."""
        bounds = {
            slot.schema.match: (time, slot.name)
            for slot in self._domain.get_input_slots("time")
            if (time := self._frame.get_value(slot.name))
        }
        if {"at_least", "at_most"} <= bounds.keys() and bounds["at_least"][0] >= bounds["at_most"][
            0
        ]:
            for _, name in bounds.values():
                if name not in self._update.stated_slots:
                    del self._frame.values[name]

    def _find_clarification(self) -> Question | None:
        """Return the question about the first value that is invalid or has several readings."""
        update, domain, formatter = self._update, self._domain, self._formatter
        for slot in update.invalid_slots:
            invalid_notice = messages.INVALID_VALUE.format(label=domain.slots[slot].label)
            self.step.statements.append(invalid_notice)
        if slots := (*update.invalid_slots, *update.disputed_slots)[:1]:
            return Question("slot", formatter.format_question(slots), domain.name, slots)
        if value_candidates := update.slot_ambiguity:
            options = messages.DISJUNCTION.join(
                starmap(formatter.format_phrase, value_candidates.items())
            )
            text = messages.VALUE_CHOICE_QUESTION.format(options=options)
            return Question(
                "choice", text, domain.name, (*value_candidates,), (*value_candidates.values(),)
            )
        ambiguities = update.ambiguities | {
            slot: values
            for slot, values in self._frame.values.items()
            if len(values) > 1 and slot in domain.booking_slots
            if self._frame.intent or slot in domain.search_slots
        }
        for slot, values in ambiguities.items():
            options = messages.DISJUNCTION.join(
                formatter.format_value(slot, item) for item in values
            )
            text = messages.VALUE_CHOICE_QUESTION.format(options=options)
            return Question("choice", text, domain.name, (slot,), values)
        return None

    def _answer_requests(self, *, is_introduced: bool) -> None:
        frame, domain = self._frame, self._domain
        result_slots = {REFERENCE_SLOT, *(domain.booking.mock_result if domain.booking else ())}
        result, deferred_requests = frame.get_booking_result(domain), []
        if frame.intent == "book" or not result:
            deferred_requests = [slot for slot in frame.requests if slot in result_slots]
            frame.requests = [slot for slot in frame.requests if slot not in result_slots]
            if deferred_requests and not frame.has_open_request:
                self.booking.report_status()
                deferred_requests = []
        self.search.answer_requests(result, is_introduced=is_introduced)
        frame.requests = deferred_requests

    def _advance_booking(self) -> None:
        frame, step, domain = self._frame, self.step, self._domain
        if frame.intent:
            if missing_slots := self.booking.propose_call():
                self.search.request_slots(missing_slots, "missing detail")
        elif (
            domain.booking and domain.key and (not frame.is_booking_offered or not step.statements)
        ):
            is_booked = frame.target and frame.target.call.arguments == frame.get_details(domain)
            if not is_booked and "defer" not in self._update.acts:
                frame.is_booking_offered = True
                step.question = Question("booking", messages.BOOKING_OFFER, domain.name)
