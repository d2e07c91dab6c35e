"""The policy of a model with an assistant. It keeps the transcript, and delegates to a planner.

The results in the transcript come only from the manager's call records.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

from plainact.assist.context import AssistContext
from plainact.assist.customer_facts import is_negative
from plainact.assist.events import Event
from plainact.assist.inventory import InventoryEntry
from plainact.assist.problems import list_content_terms
from plainact.assist.signatures import has_any_word
from plainact.assist.tool_results import classify_result, is_failure_echoed
from plainact.data.corpus import ToolCall
from plainact.dst.rule_tracker import add_mentions
from plainact.errors import PlainactError
from plainact.lang.en import assistant_messages, messages, repair_cues, request_cues
from plainact.lang.en.workflow_cues import ABANDONMENT, SIDE_QUESTION, VAGUE_REQUEST
from plainact.runtime.backend import Backend
from plainact.runtime.call_formatter import format_data
from plainact.runtime.calls import Call, CallRecord
from plainact.runtime.policy import Decision, DialogueContext, Policy, PolicyState
from plainact.runtime.repair import is_plain_confirmation
from plainact.runtime.tools.call_builder import CallBuilder, CallInputs
from plainact.runtime.tools.message_kinds import (
    is_final_message,
    is_information_question,
    names_other_product,
)
from plainact.runtime.tools.placeholder_log import PlaceholderLog
from plainact.runtime.tools.requests.tracker import RequestTracker
from plainact.runtime.tools.result_formatter import format_refusal
from plainact.runtime.tools.session import ToolResources, ToolSession
from plainact.runtime.tools.step_planner import StepPlanner
from plainact.runtime.tools.workflows.tracker import WorkflowTracker

__all__ = ["ToolPolicy", "ToolResources"]


class ToolPolicy(Policy):
    """The policy of one conversation, with the model's `resources` and any `backend`."""

    def __init__(self, resources: ToolResources, backend: Backend | None) -> None:
        self._session = session = ToolSession(resources, PlaceholderLog(backend))
        self._calls = CallBuilder(session)
        self._steps = StepPlanner(session)
        assistant = resources.assistant
        call_balance = sum(
            -tool.call_count if tool.parameters else tool.call_count
            for tool in assistant.tools.values()
        )
        follows_workflows = assistant.workflows and call_balance > 0
        self._workflow = WorkflowTracker(session, self._calls) if follows_workflows else None
        tracks_requests = assistant.requests and not follows_workflows
        self._requests = (
            RequestTracker(session, self._calls, self._steps) if tracks_requests else None
        )
        self._turn_start: AssistContext | None = None  # before the last plan, for `force`
        self._proposal: Call | None = None  # that this turn's reply reads back
        self._unconfirmed_call: Call | None = None  # that the last reply read back
        self._read_back: str | None = None
        self._used_answer_ids: set[str] = set()
        self._is_planned = False

    def handle_message(self, text: str, context: DialogueContext) -> Decision:
        """Return the steps that follow the user's message `text`."""
        session, calls, workflow = self._session, self._calls, self._workflow
        transcript = session.transcript
        transcript.today = context.today
        if not transcript.events and not self._steps.expects_user():
            session.append_agent_text(messages.GREETING)  # as in the logs
        self._append_user_message(text)
        self._start_plan()
        if self._requests and (
            decision := self._requests.handle_message(text, self._find_answer_text, context)
        ):
            return self._complete_decision(decision, context)
        request, calls.request = calls.request, None
        if request:  # a workflow's
            calls.inputs.values |= calls.read_arguments(text, [request.tool_name], request)
            return self._complete_decision(calls.propose_call(request.tool_name), context)
        is_prompted = bool(workflow and workflow.open_exchange)
        components = session.resources.components
        user = components.preprocessor.annotate_text(text)
        if not (
            is_prompted
            or (self._unconfirmed_call and workflow)
            or (workflow and workflow.expects_message(text))
            or components.config.ood_detector.is_in_domain(user.delexicalized_tokens)
            or session.assistant.has_known_words(transcript)
        ):
            if self._requests:
                return self._requests.handle_unmatched_message(text, is_in_domain=False)
            self._turn_start = None
            return Decision(handoff="not understood")
        if not session.assistant.tools:
            session.state = add_mentions(session.state, None, user)
        if unconfirmed_call := self._unconfirmed_call:
            calls.inputs.values |= calls.read_arguments(text, [unconfirmed_call.name])
        is_mid_task = is_prompted or unconfirmed_call is not None
        text = workflow.problems.defer_further_request(text) if workflow else text
        redacted_text = session.redact_text(text)
        # "I have no order, I only want to know the policy" corrects the bot's choice of workflow.
        is_open = not is_mid_task or (is_negative(text) and self._is_request_open())
        if is_open and (entry := self._find_answer(redacted_text)):
            session.append_agent_text(reply := f"{entry.text} {messages.FOLLOW_UP_QUESTION}")
            if workflow:
                workflow.problems.record_answer(redacted_text)
            decision = Decision(text=reply, action=session.label_entries([entry]), rule="answer")
            return self._complete_decision(decision, context)
        if workflow:
            side_reply = self._answer_side_question(redacted_text) if is_mid_task else ""
            if unconfirmed_call and is_information_question(text) and not side_reply:
                side_reply = assistant_messages.QUESTION_DECLINED
            decision = workflow.handle_message(text, unconfirmed_call, context)
            if not decision.handoff:
                decision = decision.prepend_texts(side_reply)
        elif self._requests:
            decision = self._requests.handle_unmatched_message(text, is_in_domain=True)
        else:
            decision = self._steps.plan_steps()
        return self._complete_decision(decision, context)

    def handle_confirmation(self, text: str, call: Call, context: DialogueContext) -> bool:
        """Return whether the yes `text` only echoes the read-back of `call`."""
        if call.arguments:
            is_cancellation = has_any_word(call.name, request_cues.CANCELLING_VERBS)
            plain_text = request_cues.COMMITTING_VERB.sub("", text)
            return not is_cancellation and is_plain_confirmation(plain_text, call)
        language_code = self._session.transcript.language_code
        known_text = " ".join([call.title, *repair_cues.CONFIRMATION_WORDS])
        response = ABANDONMENT.sub("", text.lower())  # as in "Yes, bye"
        terms = {*list_content_terms(response, language_code)}
        if self._workflow:
            terms -= self._workflow.list_restated_terms(call)
        is_echo = terms <= {*list_content_terms(known_text, language_code)}
        return is_echo and "?" not in text

    def handle_result(self, record: CallRecord, context: DialogueContext) -> Decision:
        """Return the steps that report `record` and follow it."""
        session, calls, call = self._session, self._calls, record.call
        self._read_back = None
        calls.inputs = CallInputs()
        session.use_counts.clear()
        session.transcript.append(
            Event("tool", call=ToolCall(call.name, call.arguments, record.result))
        )
        self._start_plan()
        is_check = self._workflow is not None and session.is_check(call)
        if classify_result(record.result, is_check=is_check) != "success":
            decision = self._requests and self._requests.handle_failure(record, context)
            return self._complete_decision(
                decision or self._report_unsuccessful_call(record), context
            )
        tracker = self._workflow or self._requests
        assert tracker
        decision = tracker.handle_result(call, context)
        return self._complete_decision(decision, context)

    def handle_rejection(self, call: Call, context: DialogueContext) -> None:
        """End the request or the task of `call`, so that it is not proposed again."""
        if self._requests:
            self._requests.finish_request()
        if self._workflow:
            self._workflow.finish_task()

    def record_turn(self, user_text: str, agent_text: str) -> None:
        """Add a turn that the manager answered to the transcript.

        A read-back is added only if no call follows it, since most logs have none before a call.
        """
        if self._proposal:
            self._read_back = agent_text
        elif not self._is_planned and user_text:
            self._turn_start = None
            self._append_user_message(user_text)
            self._session.append_agent_text(agent_text)
        self._unconfirmed_call, self._proposal, self._is_planned = self._proposal, None, False

    def replay_turn(self, user_text: str, agent_text: str, context: DialogueContext) -> None:
        """Add the unverified `user_text` and `agent_text` to the transcript."""
        self.record_turn(user_text, agent_text)
        if self._requests:
            self._requests.replay_turn(user_text)

    def get_state(self) -> PolicyState:
        """Return the values that the user has given, and the conversation's topic."""
        state = self._session.state
        topic = self._requests and self._requests.describe_requests()
        return PolicyState(values=state, domain=topic or next(iter(state), None))

    def force_action(self, words: Sequence[str], context: DialogueContext) -> Decision:
        """Return the likeliest sentence with the action `words`, in place of the last reply."""
        if self._turn_start is None:
            raise PlainactError("There is no reply to change yet.")
        session, previous_transcript = self._session, self._session.transcript
        session.overrides = session.resources.load_overrides()
        session.transcript = deepcopy(self._turn_start)
        if decision := self._steps.select_sentence(words):
            self._calls.request, self._read_back, self._is_planned = None, None, True
            if self._workflow:
                self._workflow.drop_prompt()
            return decision
        session.transcript = previous_transcript
        raise PlainactError(
            f"{' '.join(words)!r} is no action of the bot's, is forbidden, or cannot be said "
            "truthfully here."
        )

    def _start_plan(self) -> None:
        session = self._session
        session.overrides, self._is_planned = session.resources.load_overrides(), True
        self._turn_start = deepcopy(session.transcript)

    def _append_user_message(self, text: str) -> None:
        if self._read_back:
            self._session.append_agent_text(self._read_back)
        self._read_back = None
        self._session.transcript.append(Event("user", text))

    def _complete_decision(self, decision: Decision, context: DialogueContext) -> Decision:
        """Return `decision` with any deferred request, and remember a call to be read back."""
        if self._workflow:
            decision = self._workflow.problems.start_deferred_request(decision, context)
        call = decision.call
        is_read_back = call and call.needs_confirmation and context.gateway.supports_call(call)
        self._proposal = call if is_read_back else None
        return decision

    def _is_request_open(self) -> bool:
        """Return whether the last reply asked for an identifier or a name."""
        exchange = self._workflow and self._workflow.open_exchange
        return bool(exchange and exchange.prompt.has_items and not exchange.prompt.is_polar)

    def _find_answer(self, text: str) -> InventoryEntry | None:
        """Return the general answer to the redacted `text`, unless it has none or was given."""
        session, workflows = self._session, self._session.assistant.workflows
        if workflows is None or is_final_message(text) or VAGUE_REQUEST.search(text.lower()):
            return None
        earlier_texts = self._workflow.unexplained_texts if self._workflow else ()
        reply_id = workflows.find_answer([text, *earlier_texts])
        if reply_id is None or reply_id in self._used_answer_ids:
            return None
        self._used_answer_ids.add(reply_id)
        entry = session.find_neutral_entry(reply_id)
        return None if entry and names_other_product(entry.text, text) else entry

    def _find_answer_text(self, question: str) -> str:
        entry = self._find_answer(self._session.assistant.redact_text(question))
        return entry.text if entry else ""

    def _answer_side_question(self, text: str) -> str:
        """Return the answer to a question that `text` asks during a workflow, a refusal, or ""."""
        if not (question := SIDE_QUESTION.search(text.lower())):
            return ""
        exchange = self._workflow and self._workflow.open_exchange
        entry = self._find_answer(question[0])
        if not entry and exchange and exchange.prompt.explanation_id:
            entry = self._session.find_neutral_entry(exchange.prompt.explanation_id)
        return entry.text if entry else assistant_messages.QUESTION_DECLINED

    def _report_unsuccessful_call(self, record: CallRecord) -> Decision:
        call, is_empty = record.call, classify_result(record.result) == "empty"
        if self._workflow:
            if decision := self._workflow.retry_lookup(call):
                return decision
            self._workflow.record_refusal()
        if is_empty and call.is_read_only:
            text = f"{assistant_messages.EMPTY_RESULT} {messages.FOLLOW_UP_QUESTION}"
            self._session.append_agent_text(text)
            return Decision(text=text, action=[call.name], rule="empty result")
        if not is_empty and (refusal := format_refusal(record.result)):
            self._session.declined_tools.add(call.name)
            decision = self._session.say(refusal, messages.FOLLOW_UP_QUESTION, action=[call.name])
            return replace(decision, rule="refusal")
        is_ambiguous = call.needs_confirmation and is_failure_echoed(
            record.result, f"{call.title} {format_data(call.arguments)}"
        )
        if is_ambiguous or (is_empty and record.result != []):
            return Decision(text=messages.OUTCOME_UNKNOWN, handoff="not confirmed")
        return Decision(handoff="not confirmed", action=[call.name])
