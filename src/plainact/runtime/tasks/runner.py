"""Run the tasks of one conversation: hold their state, and join their steps into one."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from plainact.lang.en import messages
from plainact.lang.en import task_cues as cues
from plainact.ontology.acts import Action
from plainact.ontology.comparison import compute_value_key
from plainact.ontology.state import BeliefState, State
from plainact.runtime.backend import SlotValues
from plainact.runtime.calls import Call, CallLog, CallRecord
from plainact.runtime.planner import ActionCandidate, Planner
from plainact.runtime.policy import DialogueContext
from plainact.runtime.repair import Repair
from plainact.runtime.tasks.action_templates import render_action
from plainact.runtime.tasks.agenda import schedule_steps
from plainact.runtime.tasks.booking import Booking
from plainact.runtime.tasks.catalog import TaskCatalog
from plainact.runtime.tasks.flow import TaskFlow
from plainact.runtime.tasks.formatter import DomainFormatter
from plainact.runtime.tasks.frame import Question, TaskState, Update
from plainact.runtime.tasks.lookup import EntityLookup
from plainact.runtime.tasks.message_parser import ParsedMessage
from plainact.runtime.tasks.step import Step
from plainact.runtime.tasks.tracked_values import validate_tracked_values

ALTERNATIVE_SEPARATOR = "|"


class TaskRunner:
    """Advances the tasks of `catalog`, with `planner`.

    Attributes:
        state: The tasks.
        matches: By domain, the result of its last lookup.
        user_text: The current message.
    """

    def __init__(self, catalog: TaskCatalog, planner: Planner) -> None:
        self._catalog, self._planner = catalog, planner
        self.state, self.user_text = TaskState(), ""
        self.matches: dict[str, Sequence[SlotValues] | None] = {}
        self._tracked_values: State = {}  # of the slots that no task has

    def get_values(self, *, join_alternatives: bool = False) -> State:
        """Return each slot's first value, or all of them if `join_alternatives`."""
        values = {domain: dict(slots) for domain, slots in self._tracked_values.items()}
        for domain, frame in self.state.frames.items():
            for slot, options in frame.values.items():
                value = ALTERNATIVE_SEPARATOR.join(options) if join_alternatives else options[0]
                values.setdefault(domain, {})[slot] = value
        return values

    def get_belief_state(self) -> BeliefState:
        """Return the values as the networks read them."""
        return self._planner.advance_state(self.get_values(), self.state.domain)

    def get_formatter(self, domain: str) -> DomainFormatter:
        """Return the templates of `domain`."""
        return DomainFormatter(self._catalog.domains[domain], self._catalog.config.casings)

    def track_values(self, text: str) -> None:
        """Run the tracker on `text`, unless the schema's bookings make every value a task's."""
        if not self._catalog.schema.bookings:
            tracked_values = self._planner.track_state(self._planner.annotate_message(text))
            self._tracked_values = validate_tracked_values(tracked_values, self._catalog)

    def run_tasks(
        self,
        parsed_message: ParsedMessage,
        context: DialogueContext,
        first_step: Step | None = None,
    ) -> Step:
        """Advance the tasks of `parsed_message` in `context`, after the active `first_step`."""
        state, lookup = self.state, EntityLookup(self._catalog, context.gateway)
        last_question, state.question = state.question, None

        def advance_task(update: Update) -> Step:
            flow = self._create_flow(update, context, lookup)
            step = flow.advance_task(lookup, last_question)
            self.matches[update.domain.name] = flow.matches
            return step

        steps = [(state.domain or "", first_step)] if first_step else []
        steps += [(update.domain.name, advance_task(update)) for update in parsed_message.updates]
        step = schedule_steps(
            steps,
            state,
            lambda name: advance_task(Update(self._catalog.domains[name])),
            is_task_finished=bool(first_step) or steps[-1][1].rule == Repair.CANCEL,
        )
        step.statements = [*parsed_message.notices, *step.statements, *parsed_message.refusals]
        if not step.is_blocking and not step.question:
            is_closing = cues.FAREWELL.search(self.user_text.lower())
            text = messages.FAREWELL if is_closing else messages.FOLLOW_UP_QUESTION
            step.question = Question("open", text)
        if not first_step and not self._planner.is_ranking_current:
            self.rank_actions(context, state.domain, lookup)
        return step

    def report_result(self, record: CallRecord, context: DialogueContext) -> Step:
        """Return the step that reports `record` in `context`, and make its domain active."""
        self.state.domain = record.call.name
        update = Update(self._catalog.domains[record.call.name])
        return self._create_flow(update, context).report_result(record)

    def reject_call(self, call: Call, log: CallLog) -> None:
        """Stop proposing `call`. A change or a cancellation reverts to the booking in `log`."""
        if frame := self.state.frames.get(call.name):
            frame.rejected_details = call.arguments
            if call.kind != "book":
                update, formatter = (
                    Update(self._catalog.domains[call.name]),
                    self.get_formatter(call.name),
                )
                Booking(update, frame, Step(), formatter, log).abandon_intent()

    def replay_updates(
        self, updates: Sequence[Update], agent_text: str, context: DialogueContext
    ) -> None:
        """Restore the intents of `updates`, and the entity that `agent_text` names in `context`."""
        state, text_key = self.state, compute_value_key(agent_text)
        for update in updates:
            domain, frame = update.domain, state.frames[update.domain.name]
            state.domain = domain.name
            frame.requests.clear()
            frame.intent = "book" if "book" in update.acts else frame.intent
            if key := domain.key:
                matches = EntityLookup(self._catalog, context.gateway).find_matches(domain, frame)
                offers = (
                    item for item in matches if compute_value_key(item.get(key, "")) in text_key
                )
                frame.entity = next(offers, frame.entity if frame.entity in matches else None)

    def rank_actions(
        self, context: DialogueContext, domain: str | None, lookup: EntityLookup | None = None
    ) -> list[ActionCandidate]:
        """Return the planner's candidates for `domain` in `context`, which may reuse `lookup`."""
        state = self._planner.advance_state(self.get_values(), domain)
        lookup = lookup or EntityLookup(self._catalog, context.gateway)
        user = self._planner.annotate_message(self.user_text)
        return self._planner.rank_actions(user, state, count_bookings(context.log), lookup)

    def render_action(self, action: Action) -> Step | None:
        """Return `action` in the active domain's templates, or None if it lacks the values."""
        if (name := self.state.domain) is None:
            return None
        frame, matches = self.state.active_frame, self.matches.get(name) or ()
        return render_action(action, frame, matches, self.get_formatter(name))

    def has_template(self, action: Action) -> bool:
        """Return whether templates can word all of `action` now."""
        domain = self._catalog.domains.get(self.state.domain or "")
        return bool(
            domain and domain.action_words.issuperset(action) and self.render_action(action)
        )

    def _create_flow(
        self, update: Update, context: DialogueContext, lookup: EntityLookup | None = None
    ) -> TaskFlow:
        name = update.domain.name
        return TaskFlow(
            update,
            self.state.activate_frame(name),
            context.log,
            self.get_formatter(name),
            self._planner,
            cache(lambda: self.rank_actions(context, name, lookup)),
        )


def count_bookings(log: CallLog) -> Counter[str]:
    """Return the number of standing bookings in `log`, by domain."""
    return Counter(record.call.name for record in log.get_bookings())
