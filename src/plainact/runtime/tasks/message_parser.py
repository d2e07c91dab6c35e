"""Apply a message to the task state, and report what it asks of each domain."""

from dataclasses import dataclass, field
from datetime import date
from itertools import starmap

from plainact.lang.en import task_cues, task_messages, value_cues
from plainact.lang.en.relevance_cues import ATTRIBUTE_QUESTION, SEARCH_QUESTION
from plainact.lang.en.repair_cues import CONFIRMATION_WORDS
from plainact.preprocessing.tokenizer import tokenize
from plainact.runtime.calls import CallLog
from plainact.runtime.repair import is_acceptance
from plainact.runtime.tasks.adjustments import read_reversal, read_schedule_shift, read_shift
from plainact.runtime.tasks.catalog import TaskCatalog
from plainact.runtime.tasks.domains import TaskDomain
from plainact.runtime.tasks.frame import Act, Frame, TaskState, Update
from plainact.runtime.tasks.intent_classifier import classify_intent
from plainact.runtime.tasks.mention_finder import split_message
from plainact.runtime.tasks.mentions import Mention, Segment
from plainact.runtime.tasks.non_constraints import read_dont_care_slots, split_checked_values
from plainact.runtime.tasks.quantity_reader import read_ranking
from plainact.runtime.tasks.references import find_implied_values
from plainact.runtime.tasks.relevance import (
    count_unfamiliar_words,
    is_digression,
    remove_aside_values,
)
from plainact.runtime.tasks.routing import route_sentences
from plainact.runtime.tasks.short_answers import parse_short_answer
from plainact.runtime.tasks.slot_filling import SlotFiller
from plainact.runtime.tasks.unknown_names import find_unknown_locations, find_unknown_name
from plainact.runtime.tasks.unserved_requests import RequestChecker
from plainact.runtime.tasks.user_acts import (
    ENDING_ACTS,
    WEAK_ACTS,
    detect_acts,
    find_disputed_slots,
    find_requested_slots,
    infer_acts,
)
from plainact.runtime.tasks.value_collector import ValueCollector

# After an ending act, a time or a number is a detail only if a continuing act comes with it.
CONTINUING_ACTS = {"alternative", "book", "explicit change", "replace"}


@dataclass
class ParsedMessage:
    """What a message says.

    Attributes:
        updates: One for each domain that it says something about, in order.
        notices: Sentences that the reply must start with.
        refusals: Sentences that decline the requests that no task serves.
        has_unanswered_question: Whether no part of one of its questions is understood.
        has_unused_value: Whether it has a number, a time or a name that fits no slot.
        has_inferred_act: Whether the intent classifier has corrected what its cues ask for.
        unchecked_segments: Those that may say more than is understood, each with its domain.
        needs_domain: Whether it has values and nothing tells their domain.
        may_request_person: Whether the intent classifier takes a sentence for a request for staff.
    """

    updates: list[Update] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    has_unanswered_question: bool = False
    has_unused_value: bool = False
    has_inferred_act: bool = False
    unchecked_segments: list[tuple[Segment, TaskDomain | None]] = field(default_factory=list)
    needs_domain: bool = False
    may_request_person: bool = False

    @property
    def has_unexplained_words(self) -> bool:
        """Whether a clause says something that is not understood."""
        return any(starmap(_has_unexplained_words, self.unchecked_segments))

    def get_update(self, domain: str) -> Update | None:
        """Return the update of `domain`, if there is one."""
        return next((item for item in self.updates if item.domain.name == domain), None)


class MessageParser:
    """Applies one message to `state`, with `catalog`, the calls of `log` and `today`."""

    def __init__(self, catalog: TaskCatalog, state: TaskState, log: CallLog, today: date) -> None:
        self._catalog, self._state, self._log, self._today = catalog, state, log, today
        self._updates: dict[str, Update] = {}
        self._collectors: dict[str, ValueCollector] = {}
        self._previous_acts: set[Act] = set()  # of the last segment
        self._unused_mentions: list[Mention] = []  # of the current segment
        self._result = ParsedMessage()

    def parse_message(self, text: str) -> ParsedMessage:
        """Update the frames from the message `text`, and return what it says."""
        catalog, state = self._catalog, self._state
        sentences = split_message(text, catalog, self._today)
        self._result.may_request_person = "person" in map(classify_intent, sentences)
        if catalog.schema.bookings:  # a lookup alone does no harm with a value too many
            is_booking = state.active_frame.has_open_request
            relevant_sentences = remove_aside_values(sentences, catalog, is_booking=is_booking)
            self._result.has_unused_value = relevant_sentences != sentences
            sentences = relevant_sentences
        result, understood_domains = self._result, dict[str, None]()
        for name, segment in route_sentences(sentences, catalog, state, self._log):
            domain = catalog.domains.get(name or "")
            result.needs_domain |= not domain and bool(segment.mentions)
            is_understood, refusals = (
                self._parse_segment(segment, domain) if domain else (False, [])
            )
            if is_understood and name:
                understood_domains[name] = None
            elif segment.is_question and not _is_filler(segment, catalog):
                result.has_unanswered_question = True
                refusals = refusals or [task_messages.UNANSWERED_PART]
            result.refusals = [*dict.fromkeys((*result.refusals, *refusals))]
            if name == state.domain or not is_understood:
                result.unchecked_segments.append((segment, domain))
        if understood_domains:
            self._apply_final_retraction(sentences[-1], [*understood_domains][-1])
        question = self._state.question
        if question and question.domain and self._read_short_answer(text, understood_domains):
            understood_domains = {question.domain: None} | understood_domains
        if value_cues.ALL_BOOKINGS.search(text.lower()) and len(understood_domains) == 1:
            understood_domains |= self._extend_to_all_bookings(*understood_domains)
        for name in understood_domains:
            self._collectors[name].apply_values()
            result.updates.append(self._updates[name])
        self._state.frames = {
            name: frame
            for name, frame in self._state.frames.items()
            if name in understood_domains or frame != Frame()
        }
        return result

    def _apply_final_retraction(self, sentence: Segment, domain_name: str) -> None:
        """Drop the request in `domain_name`, whatever its values, if `sentence` retracts it."""
        update, clause = self._updates[domain_name], sentence.split_clauses()[-1]
        frame = self._state.frames[domain_name]
        if clause.mentions or not (frame.intent or "book" in update.acts):
            return
        acts = detect_acts(clause, update.domain) if sentence.mentions else self._previous_acts
        is_retracted = task_cues.RETRACTION.search(clause.masked_text) or "withdraw" in acts
        if is_retracted or (update.stated_slots and acts & ENDING_ACTS and not frame.target):
            update.acts = update.acts - {"cancel", "withdraw"} | {"defer"}

    def _extend_to_all_bookings(self, domain_name: str) -> dict[str, None]:
        """Apply a cancellation or a status request in `domain_name` to every booked domain."""
        acts = self._updates[domain_name].acts & {"cancel", "status"}
        names = dict.fromkeys(record.call.name for record in self._log.get_bookings() if acts)
        for name in names:
            self._get_update(self._catalog.domains[name])[0].acts |= acts
        return names

    def _get_update(self, domain: TaskDomain) -> tuple[Update, ValueCollector, Frame]:
        if domain.name not in self._updates:
            self._state.activate_frame(domain.name)
            update = self._updates[domain.name] = Update(domain)
            self._collectors[domain.name] = ValueCollector(update, self._state)
        name = domain.name
        return self._updates[name], self._collectors[name], self._state.frames[name]

    def _parse_segment(self, segment: Segment, domain: TaskDomain) -> tuple[bool, list[str]]:
        """Return whether `domain` serves any of `segment`, and the refusals of the rest."""
        self._unused_mentions = []
        cued_acts, frame = detect_acts(segment, domain), self._state.frames.get(domain.name)
        acts = infer_acts(segment, domain, frame or Frame(), cued_acts)
        self._result.has_inferred_act |= acts != cued_acts
        if acts != cued_acts and acts & {*ENDING_ACTS, "inquire"}:
            return self._read_segment(segment, domain, acts), []
        is_relevant = not is_digression(segment, self._catalog, domain)
        is_understood = is_relevant and self._read_segment(segment, domain, acts)
        checker = RequestChecker(self._catalog, domain, self._unused_mentions, self._today)
        refusals = [*checker.decline_requests(segment)]
        if is_understood and refusals and ATTRIBUTE_QUESTION.match(segment.masked_text):
            self._updates[domain.name].acts.add("ask")  # so that its values imply no booking
        return is_understood, refusals

    def _read_segment(self, segment: Segment, domain: TaskDomain, acts: set[Act]) -> bool:
        """Apply `segment` and its `acts` to `domain`. Return whether anything was understood."""
        update, collector, frame = self._get_update(domain)
        previously_stated_slots = {*update.stated_slots}
        if task_cues.BARE_OBJECT.fullmatch(segment.masked_text):  # "cancel the hotel and the taxi"
            acts |= self._previous_acts & {"cancel", "withdraw"}
        if (frame.intent or frame.target) and task_cues.DETAIL_QUESTION.search(segment.text):
            acts = {"status"}
        self._previous_acts = acts
        self._select_booking(segment, update, frame)
        mentions = read_shift(segment, collector, self._state)
        checked_slots, mentions = split_checked_values(segment, mentions, collector)
        all_acts = acts | update.acts
        if all_acts & ENDING_ACTS and not all_acts & CONTINUING_ACTS:
            mentions = [mention for mention in mentions if mention.value_candidates]
        is_restated = self._read_values(segment, mentions, collector)
        dont_care_slots = read_dont_care_slots(segment, collector)
        read_schedule_shift(segment, collector)
        read_ranking(segment, collector)
        new_slots = update.stated_slots - previously_stated_slots
        requests = [
            slot
            for slot in find_requested_slots(segment, domain)
            if slot not in new_slots | dont_care_slots
            and not (slot == domain.key and frame.entity and not segment.is_question)
        ]
        if domain.key in new_slots and task_cues.ELLIPTICAL_QUESTION.fullmatch(segment.masked_text):
            requests += frame.answered_slots
        frame.requests = [*dict.fromkeys((*frame.requests, *checked_slots, *requests))]
        update.unanswered_slots += (*checked_slots, *requests)
        if requests and "hesitate" in acts:  # "how much for 3?"
            update.acts.add("ask")
        acts |= update.acts & {"recommend", "alternative"}
        if "book" in acts:  # "Never mind. Book it anyway."
            update.acts -= {"abandon", "retract"}
        update.acts |= acts
        disputed_slots = [*find_disputed_slots(segment, domain, frame)]
        update.disputed_slots += disputed_slots if frame.intent or frame.target else []
        return bool(
            acts - WEAK_ACTS - {"ask"}
            or new_slots
            or requests
            or checked_slots
            or update.disputed_slots
            or _is_opening(segment, domain, frame)
            or (is_restated and not segment.is_question)
            or task_cues.RESUMPTION.search(segment.text)
        )

    def _select_booking(self, segment: Segment, update: Update, frame: Frame) -> None:
        """Return to the booking whose entity `segment` names, if the frame has moved on from it."""
        domain = update.domain
        names = {
            candidate.value
            for mention in segment.mentions
            for candidate in mention.value_candidates
        }
        for record in self._log.get_bookings(domain.name):
            details = record.call.arguments
            if details.get(domain.key or "") in names and record != frame.target:
                frame.target = record
                frame.values |= {slot: (value,) for slot, value in details.items()}

    def _read_values(
        self, segment: Segment, mentions: list[Mention], collector: ValueCollector
    ) -> bool:
        """Collect `mentions` and the values that `segment` implies. Return whether one is used."""
        domain, state, catalog = collector.update.domain, self._state, self._catalog
        has_locations = bool(domain.get_input_slots("location"))
        for location in find_unknown_locations(segment, catalog) if has_locations else ():
            span = range(location.start, location.end)
            mentions = [*(item for item in mentions if item.start not in span), location]
        slot_filler = SlotFiller(collector, segment, state, catalog, self._today)
        unused_mentions = slot_filler.read_mentions(mentions)
        self._result.has_unused_value |= any(
            mention.type != "keyword" and not value_cues.PRONOUN_ONE.match(mention.text)
            for mention in unused_mentions
        )
        self._unused_mentions = unused_mentions
        read_reversal(segment, collector)
        implied_values = [*find_implied_values(segment, collector, state, catalog)]
        if domain.key and (name := find_unknown_name(segment, catalog)):
            implied_values.append((domain.key, name))
        for slot_name, value in implied_values:
            if not collector.has_value(slot_name):
                collector.set_value(slot_name, value)
        return len(unused_mentions) < len(mentions)

    def _read_short_answer(self, text: str, understood_domains: dict[str, None]) -> bool:
        """Read `text` as a yes, a no, a part of the day or free text, if the question takes one."""
        question = self._state.question
        assert question is not None
        domain = self._catalog.domains[question.domain]
        if question.kind == "booking":
            has_other_domain = any(name != domain.name for name in understood_domains)
            is_yes = is_acceptance(text) and not task_cues.FAREWELL.search(text.lower())
            is_explicit = task_cues.EXPLICIT_YES.match(text.lower())
            if not is_yes or (understood_domains and not is_explicit):
                return False
            update, _, _ = self._get_update(domain)
            if update.acts & {"defer", "alternative", "abandon"}:
                return False
            update.acts.add("book")
            return not has_other_domain or bool(is_explicit)
        if not question.slots or understood_domains:
            return False
        is_statement = not self._result.has_unanswered_question
        if answer := parse_short_answer(text, question, domain, allow_free_text=is_statement):
            self._get_update(domain)[1].set_value(*answer)
        return answer is not None


def _has_unexplained_words(segment: Segment, domain: TaskDomain | None) -> bool:
    """Return whether `segment` has a word that is no value, slot name or courtesy."""
    if domain is None:
        return True
    text = segment.masked_text
    is_request = any(find_requested_slots(segment, domain)) or detect_acts(segment, domain)
    if "?" in text and not is_request:
        return True  # "is it for 4 people?" doubts the details that it restates
    words = {token for token in tokenize(segment.remove_topics(domain)) if token[0].isalnum()}
    return not words <= CONFIRMATION_WORDS | task_cues.FOLLOW_UP_WORDS


def _is_opening(segment: Segment, domain: TaskDomain, frame: Frame) -> bool:
    """Return whether `segment` asks for `domain` by its keyword, and not about `frame`'s entity."""
    return any(
        mention.is_keyword(domain)
        and not task_cues.ENTITY_QUESTION.search(segment.masked_text)
        and not (frame.entity and (segment.is_question or mention.is_definite))
        for mention in segment.mentions
    ) and not (frame.entity and task_cues.THANKS.search(segment.text))


def _is_filler(segment: Segment, catalog: TaskCatalog) -> bool:
    """Return whether `segment`, a part of a question, asks nothing of its own."""
    words = {token for token in tokenize(segment.masked_text) if token[0].isalnum()}
    is_connective = words <= CONFIRMATION_WORDS | task_cues.CONNECTIVES
    is_repetition = SEARCH_QUESTION.search(segment.text) and not count_unfamiliar_words(
        segment, catalog
    )
    return bool(is_connective or is_repetition or task_cues.FILLER_QUESTION.search(segment.text))
