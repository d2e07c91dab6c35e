"""Inform and Success (Nekvinda and Dušek 2021).

Everything that does not depend on the responses is computed once per dialogue, so that
reinforcement learning can evaluate many sets of responses cheaply.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from plainact.data.corpus import Dialogue, Goal
from plainact.evaluation.response_normalization import get_slot_class
from plainact.ontology.database import Database, RowBitset
from plainact.ontology.schema import REFERENCE_SLOT
from plainact.ontology.state import State

SlotClassesByTurn = Sequence[Collection[str]]  # the classes of each response's placeholders


class TaskOutcome(NamedTuple):
    """Whether a matching entity was offered (`inform`), and all requests were met (`success`)."""

    inform: bool
    success: bool


class MissedGoal(NamedTuple):
    """A part of the goal in `domain` that the responses do not meet.

    Attributes:
        domain: The goal's domain.
        problem: No entity was offered, one outside the goal was, or a request got no answer.
        slot_class: The slot that offers the entity, or that was requested.
        turn_index: The turn of the wrong offer, or in which the slot was due.
    """

    domain: str
    problem: Literal["no offer", "wrong offer", "no answer"]
    slot_class: str
    turn_index: int


class _DomainTurn(NamedTuple):
    """A turn in which a goal's domain is active."""

    turn_index: int
    matching_rows: RowBitset
    is_booked: bool


class _DomainGoal(NamedTuple):
    turns: list[_DomainTurn]
    offer_class: str | None  # the slot class that offers an entity; None if no offer is needed
    is_offer_optional: bool
    goal_rows: RowBitset
    requested_classes: set[str]


class TaskSuccessEvaluator:
    """Evaluates responses to `dialogue`, given each turn's `states` and active `domains`.

    Attributes:
        requested_classes: The requestable slot classes that the goal requests in any domain.
        unrequested_classes: The other requestable slot classes in the schema of `database`.
    """

    def __init__(
        self,
        dialogue: Dialogue,
        states: Sequence[State],
        domains: Sequence[Collection[str | None]],
        database: Database,
    ) -> None:
        schema = database.schema
        self._reference_class = get_slot_class(REFERENCE_SLOT, schema)
        self._requestable_classes = {
            get_slot_class(name, schema)
            for name, slot in schema.slots.items()
            if slot.is_requestable
        }
        self.requested_classes = self._requestable_classes & {
            get_slot_class(slot, schema)
            for goal in dialogue.goals.values()
            for slot in goal.requests
        }
        self.unrequested_classes = self._requestable_classes - self.requested_classes
        self._goals: dict[str, _DomainGoal] = {}
        for domain, goal in dialogue.goals.items():
            turns = [
                _DomainTurn(
                    index,
                    _match_state(database, domain, states[index]),
                    is_booked=domain in turn.bookings,
                )
                for index, turn in enumerate(dialogue.turns)
                if domain in domains[index]
            ]
            self._goals[domain] = self._compile_goal(domain, goal, turns, database)

    def evaluate_domains(self, slot_classes: SlotClassesByTurn) -> dict[str, TaskOutcome]:
        """Return the outcome in each goal domain of responses that contain `slot_classes`."""
        outcomes = {}
        for domain, goal in self._goals.items():
            inform = _is_offer_correct(goal, slot_classes)
            success = inform and self._are_requests_answered(goal, slot_classes)
            outcomes[domain] = TaskOutcome(inform, success)
        return outcomes

    def find_missed_goals(
        self, slot_classes: SlotClassesByTurn, gold_classes: SlotClassesByTurn
    ) -> Iterator[MissedGoal]:
        """Yield why responses with `slot_classes` fail.

        A slot is due where the logged responses, with `gold_classes`, first give it, and otherwise
        in the last turn of its domain.
        """

        def find_expected_turn_index(goal: _DomainGoal, slot_class: str) -> int:
            indices = [turn.turn_index for turn in goal.turns] or range(len(slot_classes))
            return next(
                (index for index in indices if slot_class in gold_classes[index]), indices[-1]
            )

        for domain, goal in self._goals.items():
            if goal.offer_class and not _is_offer_correct(goal, slot_classes):
                if offer := _find_offer(goal, slot_classes):
                    yield MissedGoal(domain, "wrong offer", goal.offer_class, offer.turn_index)
                else:
                    expected_turn_index = find_expected_turn_index(goal, goal.offer_class)
                    yield MissedGoal(domain, "no offer", goal.offer_class, expected_turn_index)
            for slot_class in sorted(goal.requested_classes):
                if not self._is_request_answered(goal, slot_class, slot_classes):
                    expected_turn_index = find_expected_turn_index(goal, slot_class)
                    yield MissedGoal(domain, "no answer", slot_class, expected_turn_index)

    def find_requestable_classes(self, slot_classes: SlotClassesByTurn) -> set[str]:
        """Return the requestable classes that occur in any turn of `slot_classes`."""
        return self._requestable_classes & set().union(*slot_classes)

    def _compile_goal(
        self, domain: str, goal: Goal, turns: list[_DomainTurn], database: Database
    ) -> _DomainGoal:
        schema = database.schema
        requested_classes = {get_slot_class(slot, schema) for slot in goal.requests}
        scored_classes, offer_class, is_offer_optional = self._requestable_classes, None, False
        if domain_schema := schema.domains.get(domain):
            offer_class = get_slot_class(domain_schema.key, schema)
            if domain_schema.offer_only_if_asked:
                scored_classes = {offer_class}
                is_offer_optional = offer_class not in requested_classes
            elif domain_schema.key in goal.constraints:  # the user names the entity
                offer_class = None
        return _DomainGoal(
            turns,
            offer_class,
            is_offer_optional,
            database.match_rows(domain, goal.constraints),
            requested_classes & {self._reference_class, *scored_classes},
        )

    def _are_requests_answered(self, goal: _DomainGoal, slot_classes: SlotClassesByTurn) -> bool:
        return all(
            self._is_request_answered(goal, requested_class, slot_classes)
            for requested_class in goal.requested_classes
        )

    def _is_request_answered(
        self, goal: _DomainGoal, requested_class: str, slot_classes: SlotClassesByTurn
    ) -> bool:
        return any(
            requested_class in slot_classes[turn_index]
            and (is_booked or requested_class != self._reference_class)
            for turn_index, _, is_booked in goal.turns
        )


def combine_outcomes(outcomes: Collection[TaskOutcome]) -> TaskOutcome:
    """Return a dialogue's outcome, which is the conjunction of its domains' `outcomes`."""
    return TaskOutcome(
        all(outcome.inform for outcome in outcomes), all(outcome.success for outcome in outcomes)
    )


def _match_state(database: Database, domain: str, state: State) -> RowBitset:
    return database.match_rows(domain, state[domain]) if domain in state else 0


def _is_offer_correct(goal: _DomainGoal, slot_classes: SlotClassesByTurn) -> bool:
    if goal.offer_class is None:
        return True
    offer = _find_offer(goal, slot_classes)
    return not offer.matching_rows & ~goal.goal_rows if offer else goal.is_offer_optional


def _find_offer(goal: _DomainGoal, slot_classes: SlotClassesByTurn) -> _DomainTurn | None:
    """Return the turn whose offer stands at the end, unless it has no matching rows."""
    offer = None
    for turn in goal.turns:
        needs_new_offer = offer is None or offer.matching_rows & ~turn.matching_rows
        if needs_new_offer and goal.offer_class in slot_classes[turn.turn_index]:
            offer = turn if turn.matching_rows else None
    return offer
