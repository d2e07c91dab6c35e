"""Choose the next step of the workflow that agents took for the customer's problem.

It serves tools whose calls have no arguments, so that only the agents' questions show what a call
needs. It says prompts and notices, which are neutral, and the reports that it is given.
"""

from collections.abc import Sequence
from dataclasses import replace

from plainact.assist.signatures import format_identifier
from plainact.assist.tool_profiles import find_value
from plainact.assist.tool_results import format_result_values
from plainact.lang.en import assistant_messages, messages
from plainact.runtime.policy import Decision, DialogueContext
from plainact.runtime.reply import HandoffReason
from plainact.runtime.tools.call_builder import CallBuilder
from plainact.runtime.tools.session import ToolSession
from plainact.runtime.tools.workflows.call_titles import format_call_title
from plainact.runtime.tools.workflows.decisions import WorkflowDecisions
from plainact.runtime.tools.workflows.prompter import WorkflowPrompter
from plainact.runtime.tools.workflows.task import Exchange, WorkflowTask


class WorkflowPlanner:
    """Plans the steps of one `task` of `session`, with calls from `calls`.

    Attributes:
        prompter: Asks the prompts of `task`.
    """

    def __init__(self, session: ToolSession, calls: CallBuilder, task: WorkflowTask) -> None:
        self._session, self._calls, self.task = session, calls, task
        self.prompter = WorkflowPrompter(session, task)

    def decide_steps(self) -> WorkflowDecisions:
        """Return what the paths decide, as the task's evidence now weights them."""
        return WorkflowDecisions(self._session, self.task)

    def hand_off(self, text: str, reason: HandoffReason = "not supported") -> Decision:
        """End the task with a hand-off for `reason`, which says `text`.

        A customer who has been served may not want a person just for a further question.
        """
        task = self.task
        is_optional = (
            task.is_follow_up_question and not task.answers and reason != "person requested"
        )
        task.discard_task()
        if is_optional:
            task.is_follow_up_question, task.is_review_offered = False, True
            return self._session.say(
                assistant_messages.FOLLOW_UP_DECLINED, messages.FOLLOW_UP_QUESTION
            )
        return replace(self._session.say(text), handoff=reason)

    def plan_steps(self, context: DialogueContext, reports: Sequence[str] = ()) -> Decision:
        """Return the texts `reports` and any notices, then a prompt, call, closing or hand-off."""
        session, task, texts = self._session, self.task, [*reports]
        decisions = self.decide_steps()
        workflow = decisions.workflow
        for step in decisions.select_steps():
            decision = None
            if step in session.assistant.tools:
                edits = session.overrides.assistant
                name = edits.find_next_required_tool(step, session.transcript.calls)
                if name is None or name in edits.forbidden_tools:
                    break
                decision = self.prompter.ask_condition(workflow, name)
                if not decision and not decisions.is_call_decided(name):
                    break
                is_new = not (decision or task.list_answers(name) or decisions.is_record(name))
                decision = decision or self.prompter.request_items(workflow, name)
                title = session.get_profile(name).title
                if decision and is_new and task.is_optional and title not in decision.text:
                    texts.append(assistant_messages.NEXT_CHANGE.format(title=title))
                call, missing_parameters = self._calls.build_call(name)
                if not (decision or missing_parameters) and context.gateway.mode == "draft":
                    task.taken_steps.add(step)
                    task.is_resolved |= session.get_profile(name).is_resolving
                    texts.append(session.append_draft_call(call))
                    continue
                decision = decision or self._propose_call(name, decisions)
            elif advice := workflow.model.advice.get(step):
                task.taken_steps.add(step)
                decision = self.prompter.ask_prompt(advice, step)
            elif decisions.is_notice_due(step) and (entry := session.find_neutral_entry(step)):
                task.taken_steps.add(step)
                texts.append(session.say(entry.text).text)
            if decision:
                return decision.prepend_texts(*texts)
        return self._close_task(decisions).prepend_texts(*texts)

    def plan_alternative(self, exchange: Exchange, context: DialogueContext) -> Decision | None:
        """Return what agents do if the customer lacks the items of `exchange`, if anything."""
        session, task, decisions = self._session, self.task, self.decide_steps()
        workflow, steps = decisions.workflow, decisions.select_steps()
        tool_names = [name for name in steps if name in session.assistant.tools]
        # A lookup that the paths now omit may be a verification, and so is not skipped.
        is_lookup = exchange.step in session.overrides.assistant.read_only_tools
        is_postponed = exchange.step in tool_names[1:] or not (
            is_lookup or exchange.step in tool_names
        )
        has_answer = exchange.prompt.reply_id and task.list_answers(exchange.step)
        is_known_to_backend = (
            is_lookup
            and exchange.step
            and session.get_profile(exchange.step).values
            and not exchange.prompt.expects_value
        )
        if not (has_answer or is_postponed or is_known_to_backend):
            decision = self.prompter.request_alternative(workflow, exchange)
            if decision or not (is_lookup and self.prompter.has_identifier_for(workflow, exchange)):
                return decision
        task.open_exchange = None
        return self.plan_steps(context)

    def _propose_call(self, tool_name: str, decisions: WorkflowDecisions) -> Decision:
        """Return the call of `tool_name`, whose read-back quotes what the customer gave for it."""
        decision, self.task.is_started = self._calls.propose_call(tool_name), True
        if not (call := decision.call) or call.arguments or call.is_read_only:
            return decision
        profile, values = self._session.get_profile(tool_name), decisions.get_values(tool_name)
        title = format_call_title(call.title, profile, values, self.task.description)
        return replace(decision, call=replace(call, title=title))

    def _close_task(self, decisions: WorkflowDecisions) -> Decision:
        """Return a last condition, or else finish the task with a closing or a hand-off."""
        session, task = self._session, self.task
        if decisions.is_complete():
            return self._finish_task(is_refused=task.is_contradicted)
        if decision := self.prompter.ask_condition(decisions.workflow, None):
            return decision
        if task.is_unfinished:
            return self.hand_off(assistant_messages.WORKFLOW_UNFINISHED)
        if decisions.lacks_facts():
            return self.hand_off(assistant_messages.NO_FACTS)
        if not (changes := decisions.find_declined_changes()):
            return self.hand_off(assistant_messages.DECISION_NEEDED)
        session.declined_tools.update(changes)
        title = session.get_profile(changes[0]).title or assistant_messages.UNTITLED_STEP
        text = assistant_messages.CHANGE_DECLINED.format(title=title, facts=self._format_facts())
        return self._finish_task(text, is_refused=True)

    def _format_facts(self) -> str:
        """Return the logged values among the results of the task's lookups, in parentheses."""
        session = self._session
        facts = {
            assistant_messages.CASE_FACT.format(
                name=format_identifier(call.name), value=value
            ): None
            for call in session.transcript.calls
            if call.name in self.task.evidence.results and session.is_lookup(call.name)
            if (
                value := find_value(
                    format_result_values(call.result), session.get_profile(call.name).values
                )
            )
        }
        return assistant_messages.CASE_FACTS.format(facts=", ".join(facts)) if facts else ""

    def _finish_task(self, text: str = "", *, is_refused: bool) -> Decision:
        self.task.is_finished, self.task.is_review_offered = True, is_refused
        offer = assistant_messages.REVIEW_OFFER if is_refused else ""
        action = [] if text else ["anything-else?"]
        return self._session.say(text, offer, messages.FOLLOW_UP_QUESTION, action=action)
