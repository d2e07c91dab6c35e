"""The policy of a model with a planner: tasks where its schema has any, and learned replies."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from plainact.assist.signatures import format_identifier
from plainact.errors import PlainactError
from plainact.lang.en import messages, task_messages
from plainact.ontology.acts import Action, get_informed_slots
from plainact.runtime.calls import Call, CallLog, CallRecord
from plainact.runtime.gateway import BackendError
from plainact.runtime.learned_responder import get_echo_values, iterate_responses
from plainact.runtime.planner import ModelResources, Planner
from plainact.runtime.policy import Decision, DialogueContext, Policy, PolicyState
from plainact.runtime.repair import Repair, is_affirmative, is_denial
from plainact.runtime.tasks.catalog import TaskCatalog
from plainact.runtime.tasks.confirmation import is_call_unchanged, retain_unconfirmed_call
from plainact.runtime.tasks.explanation import explain_step, format_candidate
from plainact.runtime.tasks.frame import Act, Frame, TaskState, Update
from plainact.runtime.tasks.message_parser import MessageParser, ParsedMessage
from plainact.runtime.tasks.runner import TaskRunner, count_bookings
from plainact.runtime.tasks.small_talk import (
    COURTESIES,
    SmallTalk,
    classify_small_talk,
    is_person_request,
    select_question,
    select_statements,
)
from plainact.runtime.tasks.step import Step

MAX_CLARIFICATIONS = 2  # in a row; the next is a hand-off


class TaskPolicy(Policy):
    """Runs the tasks of `catalog`, with the networks of `resources`."""

    def __init__(self, resources: ModelResources, catalog: TaskCatalog) -> None:
        self._catalog, self._planner = catalog, Planner(resources)
        self._runner, self._log = TaskRunner(catalog, self._planner), CallLog()
        self._action: Action = ()  # the current reply's
        self._proposed_call: Call | None = None
        self._follow_up = ParsedMessage()  # what a confirmation said beside its yes
        self._unrouted_text = ""  # a message whose domain has been asked for
        self._clarification_count = 0
        self._decisions_by_call: dict[str, tuple[Action, Decision]] = {}  # by the name of the call

    def get_state(self) -> PolicyState:
        """Return the current state. A slot's alternatives are joined by "|"."""
        domain = self._runner.state.domain or self._runner.get_belief_state().domain
        frame = self._runner.state.frames.get(domain or "", Frame())
        return PolicyState(
            values=self._runner.get_values(join_alternatives=True),
            domain=domain,
            matches=self._runner.matches.get(domain or ""),
            entity=frame.entity,
        )

    def handle_message(self, text: str, context: DialogueContext) -> Decision:
        """Return the step after the message `text`, in `context`."""
        self._runner.user_text, self._log, planner = text, context.log, self._planner
        planner.reload_overrides()
        unconfirmed_call, self._proposed_call = self._proposed_call, None
        full_text, self._unrouted_text = f"{text}\n{self._unrouted_text}", ""
        if unconfirmed_call and context.log.is_unresolved(unconfirmed_call):
            # It was confirmed and may have been made, so only a new request proposes it again.
            if frame := self._runner.state.frames.get(unconfirmed_call.name):
                frame.rejected_details = unconfirmed_call.arguments
            unconfirmed_call = None
        if unconfirmed_call and is_denial(text):
            self._runner.reject_call(unconfirmed_call, context.log)
        parsed_message = self._parse_message(full_text, self._runner.state, context)
        kind = classify_small_talk(text, parsed_message, self._runner.state)
        is_unexplained = kind in (SmallTalk.UNCLEAR, SmallTalk.OTHER_QUESTION) or (
            not self._catalog.schema.bookings and kind is SmallTalk.DOMAIN_MISSING
        )
        if is_person_request(text, parsed_message, kind):
            if unconfirmed_call:
                self._runner.reject_call(unconfirmed_call, context.log)
            return Decision(handoff="person requested", rule=Repair.PERSON)
        is_in_progress = unconfirmed_call or self._runner.state.active_frame.has_open_request
        is_unexplained &= not (parsed_message.updates or is_in_progress)
        if is_unexplained and not planner.is_in_domain(planner.annotate_message(text)):
            return Decision(handoff="not understood")
        self._runner.track_values(text)
        if parsed_message.updates:
            self._clarification_count = 0
            if unconfirmed_call and (frame := self._runner.state.frames.get(unconfirmed_call.name)):
                domain = self._catalog.domains[unconfirmed_call.name]
                retain_unconfirmed_call(unconfirmed_call, text, parsed_message, domain, frame)
            return self._build_decision(self._runner.run_tasks(parsed_message, context))
        if self._catalog.schema.bookings:
            return self._handle_small_talk(kind, parsed_message, unconfirmed_call, context)
        decision = self._generate_learned_response(context)
        if decision.handoff and self._catalog.domains and kind in COURTESIES:
            return self._handle_small_talk(kind, parsed_message, unconfirmed_call, context)
        return decision

    def handle_confirmation(self, text: str, call: Call, context: DialogueContext) -> bool:
        """Return whether `text` only restates `call`, or adds requests that `context` can serve."""
        if call.name not in self._runner.state.frames:
            return False
        state = deepcopy(self._runner.state)
        parsed_message = self._parse_message(text, state, context)
        if not is_call_unchanged(call, parsed_message, state):
            return False
        parsed_message.updates = [
            item for item in parsed_message.updates if item.domain.name != call.name
        ]
        self._runner.state, self._follow_up, self._runner.user_text = state, parsed_message, text
        return True

    def handle_result(self, record: CallRecord, context: DialogueContext) -> Decision:
        """Return the step that reports `record`, and goes on with any other task in `context`."""
        self._proposed_call, self._log, self._clarification_count = None, context.log, 0
        follow_up, self._follow_up = self._follow_up, ParsedMessage()
        self._planner.reload_overrides()
        if record.call.kind == "perform":
            return self._report_action_result(record)
        step = self._runner.report_result(record, context)
        try:
            return self._build_decision(self._runner.run_tasks(follow_up, context, step))
        except BackendError:  # a lookup for the next task must not hide this outcome
            text = " ".join((*step.statements, messages.BACKEND_FAILED))
            return Decision(text=text, handoff="back end failed")

    def handle_rejection(self, call: Call, context: DialogueContext) -> None:
        """Stop proposing `call` in `context`, until the user asks again or changes a value."""
        self._proposed_call, self._log, self._runner.state.question = None, context.log, None
        self._runner.reject_call(call, context.log)

    def record_turn(self, user_text: str, agent_text: str) -> None:
        """Append `user_text` and `agent_text` to the networks' context window."""
        bookings = count_bookings(self._log)
        self._planner.append_turn(
            user_text or self._runner.user_text,
            agent_text,
            self._runner.get_belief_state(),
            self._action,
            bookings,
        )
        self._runner.user_text, self._action = "", ()

    def replay_turn(self, user_text: str, agent_text: str, context: DialogueContext) -> None:
        """Take the values of `user_text`, and the entity that `agent_text` names, in `context`."""
        state = self._runner.state
        state.question = self._proposed_call = None
        self._runner.track_values(user_text)
        updates = self._parse_message(user_text, state, context).updates
        if not updates and state.domain and is_affirmative(user_text):
            state.activate_frame(state.domain).intent = None
        self._runner.replay_updates(updates, agent_text, context)
        self.record_turn(user_text, agent_text)

    def force_action(self, words: Sequence[str], context: DialogueContext) -> Decision:
        """Return a step with the action `words` that replaces the last, in `context`."""
        self._planner.reload_overrides()
        planner, candidate = self._planner, self._planner.find_candidate(words)
        step = self._runner.render_action(candidate.action)
        if step is None and not planner.overrides.needs_confirmation(candidate.action):
            values = self._get_echo_values()
            is_fillable = values.keys() >= {*get_informed_slots(candidate.action)}
            if not (text := is_fillable and planner.generate_text(candidate.action, values)):
                raise PlainactError(f"{' '.join(words)!r} cannot be said truthfully here.")
            step = Step([text])
        self._runner.user_text, self._proposed_call = planner.remove_last_turn(), None
        if step and step.entity and self._runner.state.domain:
            self._runner.state.activate_frame(self._runner.state.domain).entity = step.entity
        step = replace(step or Step(), action=candidate.action, rule="forced")
        return self._build_decision(step)

    def _parse_message(
        self, text: str, state: TaskState, context: DialogueContext
    ) -> ParsedMessage:
        if not self._catalog.domains:
            return ParsedMessage()
        return MessageParser(self._catalog, state, context.log, context.today).parse_message(text)

    def _handle_small_talk(
        self,
        kind: SmallTalk,
        parsed_message: ParsedMessage,
        unconfirmed_call: Call | None,
        context: DialogueContext,
    ) -> Decision:
        """Answer `parsed_message`, of `kind`, which leaves `unconfirmed_call` as it is."""
        runner, state = self._runner, self._runner.state
        frame = state.active_frame

        def build_reply(text: str, rule: Repair) -> Decision:
            return Decision(text=" ".join((*parsed_message.refusals, text)), rule=rule)

        def continue_task(*acts: Act) -> Decision:
            parsed_message.updates = [Update(self._catalog.domains[state.domain or ""], {*acts})]
            return self._build_decision(runner.run_tasks(parsed_message, context))

        if kind is SmallTalk.DOMAIN_MISSING:
            self._unrouted_text = runner.user_text
            options = ", ".join(map(format_identifier, self._catalog.domains))
            text = task_messages.DOMAIN_CHOICE_QUESTION.format(options=options)
            return Decision(text=text, rule=Repair.CLARIFY)
        if kind is SmallTalk.DENIAL and frame.has_open_request and not unconfirmed_call:
            return continue_task("abandon")
        if kind in (SmallTalk.FAREWELL, SmallTalk.DENIAL) and unconfirmed_call:
            runner.reject_call(unconfirmed_call, context.log)
            text = messages.CALL_REJECTED if kind is SmallTalk.DENIAL else messages.CALL_NOT_MADE
            return build_reply(text, Repair.REJECT)
        if kind is SmallTalk.FAREWELL:
            state.question = None
            return build_reply(messages.FAREWELL, Repair.GREET)
        if kind in (SmallTalk.UNCLEAR, SmallTalk.OTHER_QUESTION):
            self._clarification_count += 1
            if self._clarification_count > MAX_CLARIFICATIONS:
                return Decision(handoff="looping", rule=Repair.LOOP)
        statements = select_statements(kind, parsed_message)
        if parsed_message.has_unanswered_question and (entity := frame.entity):
            statements.append(runner.get_formatter(state.domain or "").list_known_slots(entity))
        step = Step(statements, call=unconfirmed_call, rule=Repair.CLARIFY)
        if not unconfirmed_call:
            question = select_question(kind, state)
            if frame.has_open_request and question.kind == "open":
                return continue_task()
            if state.agenda and question.kind == "open":
                return self._build_decision(runner.run_tasks(ParsedMessage(), context, step))
            step.question = question
        return self._build_decision(step)

    def _generate_learned_response(self, context: DialogueContext) -> Decision:
        """Take the likeliest action that can be said with no result behind it."""
        candidates = self._runner.rank_actions(context, self._runner.state.domain)
        values = self._get_echo_values()
        if not (responses := [*iterate_responses(self._planner, candidates, values)]):
            return Decision(handoff="no fitting action")
        (candidate, text), *other_responses = responses
        rule = None if candidate is candidates[0] else "no result"
        step = Step([text] if text else [], action=candidate.action, rule=rule)
        decision = self._build_decision(step)
        return replace(
            decision,
            alternatives=[format_candidate(item, self._planner) for item, _ in other_responses],
        )

    def _build_decision(self, step: Step) -> Decision:
        """Return `step` with its explanation, or propose its action if that needs confirmation."""
        overrides, action = self._planner.overrides, step.action
        self._runner.state.question, self._proposed_call, self._action = (
            step.question,
            step.call,
            action,
        )
        decision = explain_step(step, self._planner, self._runner.has_template)
        is_report = step.rule == "report result"
        if not overrides.needs_confirmation(action) or step.call or step.handoff or is_report:
            return decision
        names = (name for name, entry in self._decisions_by_call.items() if entry[0] == action)
        name = next(names, " ".join(decision.action))  # so that a rename keeps a retry's key
        self._decisions_by_call[name] = action, decision
        return replace(decision, text="", call=Call("perform", name, self._runner.get_values()))

    def _report_action_result(self, record: CallRecord) -> Decision:
        action, decision = self._decisions_by_call[record.call.name]
        if record.status != "done":
            return Decision(handoff="not confirmed")
        self._action, text = action, decision.text
        if not text and self._planner.ranking:
            values = self._get_echo_values() | record.result
            text = self._planner.generate_text(action, values, is_allowed=bool) or ""
        return replace(decision, text=text or messages.CALL_DONE, alternatives=())

    def _get_echo_values(self) -> dict[str, str]:
        return get_echo_values(self._runner.get_belief_state(), self._catalog.schema)
