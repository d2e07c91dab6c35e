"""Assign each message and result to the open prompt, the read-back or the problem."""

from collections.abc import Sequence
from dataclasses import replace

from plainact.assist.problems import get_terms, list_content_terms
from plainact.assist.tool_profiles import find_value
from plainact.assist.tool_results import find_verdict, format_result_values
from plainact.lang.en import assistant_messages, messages
from plainact.runtime.calls import Call
from plainact.runtime.policy import Decision, DialogueContext
from plainact.runtime.repair import Repair
from plainact.runtime.tools.call_builder import CallBuilder
from plainact.runtime.tools.message_kinds import (
    is_abandonment,
    is_acknowledgment,
    is_final_message,
    is_information_question,
    is_review_request,
    reports_solution,
)
from plainact.runtime.tools.result_formatter import format_result
from plainact.runtime.tools.session import MAX_REQUESTS, ToolSession
from plainact.runtime.tools.workflows.planner import WorkflowPlanner
from plainact.runtime.tools.workflows.problem_tracker import ProblemTracker
from plainact.runtime.tools.workflows.prompt_responses import Response
from plainact.runtime.tools.workflows.prompter import NEW_VALUE_PROMPT
from plainact.runtime.tools.workflows.read_back_responses import (
    find_correction,
    is_counter_request,
    is_refusal,
)
from plainact.runtime.tools.workflows.task import Exchange, WorkflowTask


class WorkflowTracker:
    """Follows the workflows of `session`, which take their calls from `calls`.

    Attributes:
        problems: Tracks the customer's problems, of which one is current.
    """

    def __init__(self, session: ToolSession, calls: CallBuilder) -> None:
        self._session, self.problems = session, ProblemTracker(session, calls)
        self._given_facts: set[str] = set()

    @property
    def open_exchange(self) -> Exchange | None:
        """The prompt of the last reply, if it had one."""
        return self._task.open_exchange

    @property
    def unexplained_texts(self) -> Sequence[str]:
        """The redacted messages about a problem that was too vague to start a workflow."""
        task = self._task
        return () if task.is_started or task.is_finished else task.evidence.problem_texts

    @property
    def _planner(self) -> WorkflowPlanner:
        return self.problems.planner

    @property
    def _task(self) -> WorkflowTask:
        return self._planner.task

    def is_closing_message(self, text: str) -> bool:
        """Return whether `text` ends the chat, after a finished task or in place of one."""
        task = self._task
        is_idle = task.is_finished or (task.retry_count > 0 and not task.evidence.problem_texts)
        return is_abandonment(text) or (is_idle and is_final_message(text))

    def expects_message(self, text: str) -> bool:
        """Return whether `text` may close the chat or follow up on a task, whatever its words."""
        return (
            self.is_closing_message(text)
            or bool(self._task.reports)
            or self._task.is_review_offered
        )

    def list_restated_terms(self, call: Call) -> set[str]:
        """Return the words of the problem with which a yes to `call` changes nothing."""
        values = self._planner.decide_steps().get_values(call.name)
        if values.is_amount or values.find_answered_value():
            return set()
        logged_values = self._session.get_profile(call.name).values
        return get_terms(self._task.description) - get_terms(" ".join(logged_values))

    def handle_message(
        self, text: str, unconfirmed_call: Call | None, context: DialogueContext
    ) -> Decision:
        """Return the step after `text`, which did not confirm any `unconfirmed_call`."""
        if self.is_closing_message(text):
            self.finish_task()
            dropped_text = assistant_messages.CALL_DROPPED if unconfirmed_call else ""
            return self._session.say(dropped_text, messages.FAREWELL, action=["say-goodbye"])
        if self._task.is_unfinished and self._task.is_advised and reports_solution(text):
            self.finish_task()
            return self._session.say(assistant_messages.PROBLEM_SOLVED, messages.FOLLOW_UP_QUESTION)
        if exchange := self._task.open_exchange:
            return self._handle_response(text, exchange, context)
        if unconfirmed_call:
            return self._handle_objection(text, unconfirmed_call, context)
        if self._task.is_review_offered and is_review_request(text):
            return self._planner.hand_off(messages.PERSON_REQUESTED, "person requested")
        if self._task.is_finished and is_acknowledgment(text):
            return self._session.say(messages.ACKNOWLEDGMENT, messages.FOLLOW_UP_QUESTION)
        return self.problems.handle_description(text, context)

    def handle_result(self, call: Call, context: DialogueContext) -> Decision:
        """Return the report of `call`, which succeeded, and the next step."""
        session, task = self._session, self._task
        result = session.transcript.calls[-1].result
        terms = list_content_terms(format_result_values(result), session.transcript.language_code)
        task.evidence.results[call.name] = {*terms}
        if session.is_check(call) and (verdict := find_verdict(result)) is not None:
            task.evidence.verdicts[call.name] = verdict
        task.taken_steps.add(call.name)
        is_resolving = session.get_profile(call.name).is_resolving
        task.is_resolved |= is_resolving
        decisions = self._planner.decide_steps()
        expects_facts = call.is_read_only and decisions.expects_facts(call.name)
        report = format_result(call, session, expects_facts=expects_facts)
        if not is_information_question(task.description):
            report = assistant_messages.PROBLEM_VERDICTS.get(report, report)
        precedes_change = decisions.precedes_change(call.name)
        if not report and session.is_check(call) and precedes_change:
            return self._planner.hand_off(assistant_messages.NO_FACTS)  # which the change needs
        # Facts that the customer has been told do not answer their next question.
        is_repeated = expects_facts and report in self._given_facts
        task.is_reported = expects_facts and bool(report)
        if report and (expects_facts or is_resolving):
            task.reports[call.name] = report
            if call.name not in task.evidence.verdicts:  # which may be about another claim
                self._given_facts.add(report)
        if is_repeated and not precedes_change:
            report = assistant_messages.RESTATED_REPORT.format(report=report)
        return self._planner.plan_steps(context, [report])

    def retry_lookup(self, call: Call) -> Decision | None:
        """Return a request for other identifiers, if those given for `call` have failed once."""
        task = self._task
        if not call.is_read_only or self._session.is_check(call) or call.name in task.retried_tools:
            return None
        task.retried_tools.add(call.name)
        return self._planner.prompter.request_again(
            self._planner.decide_steps().workflow, call.name
        )

    def record_refusal(self) -> None:
        """End the current problem with the back end's refusal, which the customer may dispute."""
        self._task.is_finished = self._task.is_review_offered = True

    def drop_prompt(self) -> None:
        """Note that the last reply was replaced, so that its prompt is still to be asked."""
        task = self._task
        if task.open_exchange:
            task.taken_steps.discard(task.open_exchange.prompt.reply_id)
            for item in task.open_exchange.prompt.items:
                task.known_items.pop(item, None)
        task.open_exchange = None

    def finish_task(self) -> None:
        """End the current problem, so that no later message resumes it."""
        self._task.discard_task()

    def _handle_objection(self, text: str, call: Call, context: DialogueContext) -> Decision:
        """Return the step after `text`, which is neither a plain yes nor a plain no to `call`."""
        session, planner, task = self._session, self._planner, self._task
        values = planner.decide_steps().get_values(call.name)
        if correction := find_correction(text, values, session.transcript.observations[-1].text):
            if values.find_standard_amount():
                return planner.hand_off(assistant_messages.DECISION_NEEDED)
            planner.prompter.record_answer(Exchange(NEW_VALUE_PROMPT, call.name, "", correction))
            return replace(planner.plan_steps(context), rule=Repair.CORRECT)
        is_other_request = task.is_optional and is_counter_request(text)
        if not (is_refusal(text) or is_other_request):
            return planner.plan_steps(context)  # reads the call back again
        decision = self.problems.switch_problem(text, context)
        if not decision and is_other_request:
            task.taken_steps.add(call.name)
            decision = self.problems.resume_task(text, context)
        if not decision and (task.reports or is_final_message(text)):
            self.finish_task()
            decision = session.say(messages.FOLLOW_UP_QUESTION)
        decision = decision or planner.hand_off(assistant_messages.WORKFLOW_UNFINISHED)
        return replace(decision.prepend_texts(assistant_messages.CALL_DROPPED), rule=Repair.REJECT)

    def _handle_response(self, text: str, exchange: Exchange, context: DialogueContext) -> Decision:
        """Return the step after the response `text` to `exchange`."""
        session, planner, task, prompt = self._session, self._planner, self._task, exchange.prompt
        step_values = (
            session.get_profile(exchange.step).values
            if exchange.step in session.assistant.tools
            else ()
        )
        may_be_objection = not (
            prompt.is_advice
            or prompt.is_polar
            or prompt.expects_time
            or find_value(text, step_values)
        )
        if may_be_objection and (decision := self.problems.switch_problem(text, context)):
            return decision
        self.problems.add_facts(text)
        response = planner.prompter.read_response(text, exchange)
        if response is Response.SOLVED:
            self.finish_task()
            return session.say(assistant_messages.PROBLEM_SOLVED, messages.FOLLOW_UP_QUESTION)
        if response is Response.DELAYED:
            return session.say(assistant_messages.WAITING)
        is_detail = not prompt.expects_value and planner.decide_steps().is_record(
            exchange.step or ""
        )
        is_optional = prompt.is_polar or prompt.expects_time or not prompt.has_items or is_detail
        if response is Response.ANSWERED or (response is Response.DENIED and is_optional):
            task.open_exchange = None
            return planner.plan_steps(context)
        task.retry_count += 1
        if response is Response.INCONCLUSIVE:
            return session.say(assistant_messages.ADVICE_CHECK)
        if prompt.is_advice:
            return session.say(assistant_messages.ADVICE_FOLLOW_UP)
        is_offer = task.is_optional or (task.reports and not prompt.reply_id)
        if response is Response.DENIED and is_offer:
            task.open_exchange = None
            if prompt.reply_id and not is_refusal(text):  # the read-back decides
                return planner.plan_steps(context)
            task.is_finished = True
            return session.say(assistant_messages.CALL_DROPPED, messages.FOLLOW_UP_QUESTION)
        if task.retry_count <= MAX_REQUESTS and response is Response.DENIED:
            if decision := planner.plan_alternative(exchange, context):
                return decision
        elif task.retry_count < MAX_REQUESTS:
            return session.say(assistant_messages.ANSWER_NEEDED, exchange.text, action=["details?"])
        return planner.hand_off(assistant_messages.ANSWER_MISSING)
