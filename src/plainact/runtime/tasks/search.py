"""The search in one domain: narrow it, offer an entity, and answer requests from the lookup."""

from collections import Counter
from collections.abc import Callable, Sequence

from plainact.lang.en import task_messages as messages
from plainact.ontology.acts import (
    Action,
    format_placeholder,
    format_request,
    get_informed_slots,
)
from plainact.ontology.database import UNKNOWN_VALUE
from plainact.ontology.schema import DONT_CARE, MATCH_COUNT_SLOT
from plainact.runtime.backend import SlotValues
from plainact.runtime.planner import ActionCandidate, Planner
from plainact.runtime.repair import Repair
from plainact.runtime.sentence_kinds import is_request
from plainact.runtime.tasks.formatter import DomainFormatter, format_match_count
from plainact.runtime.tasks.frame import Frame, Question, Update
from plainact.runtime.tasks.step import Step

MAX_NARROWING_QUESTIONS = 2
MAX_LISTED_ENTITIES, MAX_LISTED_VALUES = 3, 8


class Search:
    """Advances the search of `frame` after `update`, and writes its part of `step`.

    Args:
        update: What the message does in the domain.
        frame: The domain's task.
        step: The reply so far.
        formatter: The domain's templates.
        planner: Chooses between a question and an offer, and words its own questions.
        rank_actions: Returns the planner's candidates for this domain.
    """

    def __init__(
        self,
        update: Update,
        frame: Frame,
        step: Step,
        formatter: DomainFormatter,
        planner: Planner,
        rank_actions: Callable[[], list[ActionCandidate]],
    ) -> None:
        self._update, self._domain, self._frame, self._step = update, update.domain, frame, step
        self._formatter, self._planner, self._rank_actions = formatter, planner, rank_actions
        self._key = update.domain.key or ""
        # Of latent codes or words that name no slot, only the wording tells what they do.
        self._lacks_request_actions = not planner.can_request(update.domain.slots)

    def select_entity(self, matches: Sequence[SlotValues]) -> None:
        """Keep or choose the frame's entity among `matches`, or else ask a question."""
        frame, step, acts = self._frame, self._step, self._update.acts
        if "alternative" in acts and frame.entity:
            frame.rejected_entities.append(frame.entity)
        is_named = self._key in frame.values
        candidates = [item for item in matches if is_named or item not in frame.rejected_entities]
        if matches and not candidates:
            frame.rejected_entities.clear()
            frame.entity = frame.entity if frame.entity in matches else None
            step.statements.append(messages.NO_OTHER_MATCH.format(noun=self._domain.noun))
            step.question = Question("slot", messages.NO_MATCH_QUESTION, self._domain.name)
            step.rule = "no match"
            return
        is_restated = "recommend" in acts or self._update.stated_slots & {
            self._key,
            *self._domain.search_slots,
        }
        has_new_bound = any(
            self._domain.slots[slot].type in ("time", "quantity")
            and slot in self._domain.search_slots
            for slot in self._update.changed_slots
        )
        if frame.entity not in candidates or has_new_bound or self._lists_entities(candidates):
            frame.entity, frame.is_booking_offered = None, False
            self._choose_entity(candidates)
        elif "describe" in acts or (is_restated and not frame.requests and not frame.intent):
            self.offer_entity(frame.entity or {}, len(candidates))

    def offer_entity(self, entity: SlotValues, match_count: int) -> None:
        """Put `entity`, one of `match_count` matches, on offer."""
        frame, step = self._frame, self._step
        frame.entity, name = entity, entity.get(self._key, "")
        if name not in frame.listed_names:
            frame.listed_names.append(name)
        # A requested slot gets a sentence of its own.
        slots = [
            slot
            for slot in self._domain.summary_slots
            if self._can_inform_slot(slot) and slot not in frame.requests
        ]
        template = messages.SINGLE_MATCH if match_count == 1 else messages.RECOMMENDATION
        step.statements.append(
            template.format(entity=self._formatter.describe_entity(entity, slots))
        )
        step.add_words(format_placeholder(self._key))

    def answer_requests(self, booking_result: SlotValues, *, is_introduced: bool) -> None:
        """State the requested slots from the entity and `booking_result`.

        The entity is named first, unless the reply `is_introduced` with it already.
        """
        frame, step = self._frame, self._step
        values = {**(frame.entity or {}), **booking_result}
        requests, frame.requests = frame.requests, []
        frame.answered_slots = requests
        answers = [
            self._formatter.format_value_statement(
                slot, values if self._can_inform_slot(slot) else {}, frame
            )
            for slot in requests
            if not (is_introduced and slot == self._key)
        ]
        if answers and frame.entity and not is_introduced and self._key not in requests:
            name = self._formatter.format_name(frame.entity)
            answers[0] = messages.ENTITY_ANSWER.format(name=name, answers=answers[0])
        step.statements += answers
        known_slots = (
            slot for slot in requests if values.get(slot, UNKNOWN_VALUE) != UNKNOWN_VALUE
        )
        step.add_words(*map(format_placeholder, filter(self._can_inform_slot, known_slots)))
        if answers and not is_introduced:
            step.rule = step.rule or "answer request"

    def request_slots(self, slots: Sequence[str], rule: str | None) -> None:
        """Ask for any one of `slots`, because of `rule`."""
        question = self._formatter.format_question(slots)
        self._step.question = Question("slot", question, self._domain.name, tuple(slots))
        self._step.add_words(*map(format_request, slots))
        self._step.rule = rule

    def _can_inform_slot(self, slot: str) -> bool:
        return self._planner.overrides.is_allowed((format_placeholder(slot),))

    def _lists_entities(self, matches: Sequence[SlotValues]) -> bool:
        names = self._frame.values.get(self._key, ())
        is_undecided = len(names) > 1 and self._key in self._update.stated_slots
        return len(matches) > 1 and ("list" in self._update.acts or is_undecided)

    def _choose_entity(self, matches: Sequence[SlotValues]) -> None:
        frame, step, domain = self._frame, self._step, self._domain
        is_named = self._key in frame.values
        # A column that a booking requires, such as a departure station, selects among the matches.
        missing_groups = [
            group for group in frame.get_missing_groups(domain) if group[0] in domain.search_slots
        ]
        if not matches:
            constraints = self._formatter.describe_constraints(frame)
            step.statements.append(
                messages.NO_MATCH.format(noun=domain.noun, constraints=constraints)
            )
            step.question = Question("slot", messages.NO_MATCH_QUESTION, domain.name)
            step.rule = "no match"
        elif missing_groups and not (is_named and len(matches) == 1):
            frame.listed_names.clear()
            self.request_slots(missing_groups[0], "missing detail")
        elif "list" in self._update.acts and (slot := self._find_requested_category()):
            self._list_values(slot, matches)
        elif len(matches) > 1 and (
            len(frame.values.get(self._key, ())) > 1 or self._lists_entities(matches)
        ):
            if "recommend" in self._update.acts and "list" not in self._update.acts:
                self.offer_entity(matches[0], len(matches))
            else:
                self._list_entities(matches)
        elif is_named:
            self.offer_entity(matches[0], 1)
            step.rule = "named entity"
        elif self._narrow_search(matches):
            frame.listed_names.clear()  # "the first one" now means the first of these matches
        else:
            planned_action = step.action
            if self._update.changed_slots & {*domain.search_slots}:
                frame.listed_names.clear()
            self.offer_entity(matches[0], len(matches))
            step.action = planned_action or step.action

    def _find_requested_category(self) -> str | None:
        """Return a requested slot whose values would narrow the search, such as the cuisine."""
        names = (slot.name for slot in self._domain.get_input_slots("text") if slot.is_searchable)
        return next((name for name in names if name in self._frame.requests), None)

    def _list_values(self, slot: str, matches: Sequence[SlotValues]) -> None:
        counts = Counter(entity.get(slot, UNKNOWN_VALUE) for entity in matches)
        del counts[UNKNOWN_VALUE]
        phrases = (
            self._formatter.format_phrase(slot, value)
            for value, _ in counts.most_common(MAX_LISTED_VALUES)
        )
        self._step.statements.append(messages.VALUE_LIST.format(values=", ".join(phrases)))
        self._frame.requests.remove(slot)
        self.request_slots([slot], "answer request")

    def _list_entities(self, matches: Sequence[SlotValues]) -> None:
        frame, step, formatter = self._frame, self._step, self._formatter
        entities = matches[:MAX_LISTED_ENTITIES]
        frame.listed_names = [entity.get(self._key, "") for entity in entities]
        if len(matches) > len(entities):
            step.statements.append(format_match_count(len(matches)))
        requests = [*filter(self._can_inform_slot, frame.requests)]
        slots = [*filter(self._can_inform_slot, self._domain.summary_slots)]
        slots += [slot for slot in requests if slot not in (*slots, self._key)]
        descriptions = "; ".join(formatter.describe_entity(entity, slots) for entity in entities)
        step.statements.append(messages.ENTITY_LIST.format(entities=descriptions))
        step.statements += [
            messages.ENTITY_ANSWER.format(
                name=formatter.format_name(entity),
                answers=formatter.format_value_statement(slot, {}, frame),
            )
            for entity in entities
            for slot in requests
            if entity.get(slot, UNKNOWN_VALUE) == UNKNOWN_VALUE
        ]
        self._update.unanswered_slots.clear()
        if "book" in self._update.acts and self._key in self._update.stated_slots:
            step.statements.append(messages.SINGLE_BOOKING_NOTICE)
        step.question = Question("slot", messages.ENTITY_CHOICE_QUESTION, self._domain.name)
        step.add_words(format_placeholder(self._key))
        step.rule = Repair.CLARIFY

    def _narrow_search(self, matches: Sequence[SlotValues]) -> bool:
        """Ask for a constraint and return True, or else set the step's action to an offer."""
        frame, step, domain, acts = self._frame, self._step, self._domain, self._update.acts
        unfilled_slots = [
            slot
            for slot in domain.summary_slots
            if slot in domain.search_slots and slot not in (*frame.values, *frame.asked_slots)
            if len({entity.get(slot) for entity in matches}) > 1
            if self._planner.overrides.is_allowed((format_request(slot),))
        ]
        has_constraint = any(
            slot in (*frame.values, *frame.excluded_values) for slot in domain.search_slots
        )
        times = [slot.name for slot in domain.get_input_slots("time") if slot.is_searchable]
        should_offer = (
            acts & {"recommend", "alternative"}
            or (frame.requests and has_constraint)
            or frame.comparisons  # the first match is the nearest to the bound
        )
        if times:
            unfilled_slots = (
                times if {*times} <= {*unfilled_slots} and "recommend" not in acts else []
            )
        elif should_offer or len(frame.asked_slots) >= MAX_NARROWING_QUESTIONS:
            unfilled_slots = []
        should_ask = bool(unfilled_slots) and (bool(times) or not has_constraint)
        if times and unfilled_slots:
            frame.asked_slots += times
            self.request_slots(times, "missing detail")
            return True
        for candidate in self._rank_actions():
            if self._apply_planned_question(candidate.action, unfilled_slots, len(matches)):
                return True
            if not should_ask and self._is_offer(candidate.action, matches[0]):
                step.action = candidate.action
                return False
            if self._lacks_request_actions:
                break
        if should_ask:
            frame.asked_slots.append(unfilled_slots[0])
            self.request_slots(unfilled_slots[:1], "missing detail")
        else:
            step.rule = "offer"
        return should_ask

    def _is_offer(self, action: Action, entity: SlotValues) -> bool:
        if self._lacks_request_actions:
            samples = self._planner.sample_realizations(action)
            return any(self._key in get_informed_slots(tokens) for tokens in samples)
        slots = {*get_informed_slots(action)}
        is_stated = slots <= {self._key, *self._domain.summary_slots} & entity.keys()
        requests = {*map(format_request, self._domain.slots)}
        return self._key in slots and is_stated and requests.isdisjoint(action)

    def _apply_planned_question(
        self, action: Action, unfilled_slots: list[str], match_count: int
    ) -> bool:
        """Ask the question of `action`, if it requests one of `unfilled_slots` and nothing else."""
        planner, count_word = self._planner, format_placeholder(MATCH_COUNT_SLOT)
        words = tuple(word for word in action if word != count_word)
        slots = [slot for slot in unfilled_slots if words == (format_request(slot),)]
        if not (unfilled_slots if self._lacks_request_actions else slots):
            return False
        text = planner.generate_text(
            words,
            {},
            lambda tokens: is_request(tokens) and "," not in tokens,
            is_tag_checked=not self._lacks_request_actions,
        )
        if text is None and self._lacks_request_actions:
            return False
        text = text or self._formatter.format_question(slots)
        if count_word in action:
            text = f"{format_match_count(match_count)} {text}"
        self._frame.asked_slots += slots or [DONT_CARE]
        self._step.question = Question("slot", text, self._domain.name, tuple(slots))
        self._step.action = action
        return True
