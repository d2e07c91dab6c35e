"""Serve a customer's requests for tools that take arguments, one at a time.

The request model says which tool is asked for. The bot then calls the tools that precede it and
asks only for the arguments that are missing, so that the order of the logs does not matter.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from plainact.assist.customer_facts import has_identifier, is_negative
from plainact.assist.problems import get_terms
from plainact.assist.signatures import format_identifier
from plainact.assist.tool_results import classify_result
from plainact.data.corpus import ToolCall
from plainact.lang.en import assistant_messages, messages
from plainact.lang.en import request_cues as cues
from plainact.runtime.calls import Call, CallRecord
from plainact.runtime.policy import Decision, DialogueContext
from plainact.runtime.repair import is_affirmative, is_sign_off
from plainact.runtime.tools.call_builder import ArgumentRequest, CallBuilder
from plainact.runtime.tools.message_kinds import is_final_message
from plainact.runtime.tools.requests.offers import RequestOffers
from plainact.runtime.tools.requests.parser import ParsedMessage, RequestParser
from plainact.runtime.tools.requests.questions import (
    quote_fields,
    report_status,
    restate_record,
)
from plainact.runtime.tools.requests.queue import Request, RequestQueue, has_same_values
from plainact.runtime.tools.requests.result_browsing import Choice, read_choice
from plainact.runtime.tools.result_formatter import (
    format_pending_status,
    format_refusal,
    format_result,
)
from plainact.runtime.tools.session import MAX_REQUESTS, ToolSession
from plainact.runtime.tools.step_planner import StepPlanner

MIN_SILENT_PROBABILITY = 0.6  # below it, the bot names the tool before it asks for details


class RequestTracker:
    """Tracks the requests of `session`, with calls from `calls` and sentences from `steps`."""

    def __init__(self, session: ToolSession, calls: CallBuilder, steps: StepPlanner) -> None:
        self._session, self._calls, self._steps = session, calls, steps
        self._parser, self._queue = RequestParser(session), RequestQueue(session, calls)
        self._offers = RequestOffers(session, self._parser, self._queue)
        self._has_asked_again = False  # since the last progress of a request

    def handle_message(
        self, text: str, find_answer: Callable[[str], str], context: DialogueContext
    ) -> Decision | None:
        """Return the step after the message `text`, or None if it is about no request.

        `find_answer` returns the general answer to a question, or "".
        """
        session, queue = self._session, self._queue
        message = self._parser.parse_message(text)
        question, self._calls.request = self._calls.request, None
        if decision := self._offers.apply_answer(message):
            return decision
        if queue.is_change_unsupported(message):
            return Decision(text=assistant_messages.CHANGE_UNSUPPORTED, handoff="not supported")
        earlier_requests = [*queue.requests]
        choice = read_choice(message, session, self._calls)
        is_withdrawn = not choice and queue.apply_withdrawal(message, is_read_back=not question)
        has_progress = queue.apply_segments(message, None if is_withdrawn else question)
        if choice:
            decision = self._present_choice(choice, context)
            return decision.prepend_texts(*_decline_requests(message))
        if not (queue.requests or is_withdrawn):
            return self._handle_follow_up(message, context)
        if has_progress:
            session.use_counts.clear()
            self._has_asked_again = False
        texts = [assistant_messages.CALL_DROPPED] if is_withdrawn else []
        texts += self._answer_side_clauses(message, find_answer, context)
        decision = self._continue_request(texts, context)
        request = queue.requests[0] if self._calls.request else None
        if (
            request
            and request not in earlier_requests
            and 0 < request.probability < MIN_SILENT_PROBABILITY
        ):
            title = session.get_title(request.tool_name)
            return decision.prepend_texts(assistant_messages.REQUEST_PREFACE.format(title=title))
        if question and question == self._calls.request and not (texts or has_progress):
            return decision.prepend_texts(_format_reason(text, question))
        return decision

    def handle_unmatched_message(self, text: str, *, is_in_domain: bool) -> Decision:
        """Return the step after the message `text`, which no request or general answer fits.

        That is a fact of the latest result, an offer, or what agents would say if the message
        `is_in_domain`. Failing those, the user gets one more attempt before a hand-off.
        """
        session, is_question = self._session, cues.FACT_QUESTION.match(text)
        if is_final_message(text):
            decision = self._steps.plan_steps() if is_in_domain else None
            return decision if decision and not decision.handoff else session.say(messages.FAREWELL)
        requests = self._offers.rank_requests(text)
        report = quote_fields(text, session)
        if report and (not requests or session.find_follow_up_tool()):
            return session.say(report, messages.FOLLOW_UP_QUESTION)
        if requests:
            is_unanswered = is_question and not session.is_lookup(requests[0].tool_name)
            report = assistant_messages.QUESTION_DECLINED if is_unanswered else ""
            return self._offers.make_offer(requests, report)
        if is_question and (report := restate_record(session)):
            return session.say(report)
        decision = self._steps.plan_steps() if is_in_domain else Decision(handoff="not understood")
        if not decision.handoff or self._has_asked_again:
            return decision
        self._has_asked_again = True
        if is_question:
            return session.say(assistant_messages.FOLLOW_UP_DECLINED)
        return session.say(assistant_messages.DETAIL_REQUEST)

    def handle_result(self, call: Call, context: DialogueContext) -> Decision:
        """Return the step that reports the successful `call`, and goes on with the requests."""
        session, request = self._session, self._get_request(call)
        is_search = session.list_identifying_keys(call.name, request.tool_name)
        if is_search and session.is_lookup(request.tool_name):  # the user has yet to choose
            request.tool_name = call.name
        if call.name != request.tool_name:
            request.inputs.values |= call.arguments
            report = "" if call.is_read_only else format_result(call, session, expects_facts=False)
            if is_search:
                report = self._steps.plan_steps(call, is_turn_end=False).text
            return self._continue_request([report], context)
        request.is_done = True
        self.finish_request()
        report = format_pending_status(session.transcript.calls[-1].result)
        if report and not session.is_lookup(call.name):
            return self._continue_request([report], context)
        decision = self._steps.plan_steps(call, is_turn_end=not self._queue.requests)
        if decision.handoff or not self._queue.requests:
            return decision
        return self._continue_request([decision.text], context)

    def handle_failure(self, record: CallRecord, context: DialogueContext) -> Decision | None:
        """Return the step after the unsuccessful `record`, or None if nothing can follow it.

        A preceding tool that says no, as to a mistyped zip code, gets one more attempt.
        """
        call, request = record.call, self._get_request(record.call)
        report = self._steps.find_failure_report(record)
        if call.name == request.tool_name:
            self.finish_request()
            if self._queue.requests:
                report = report or format_refusal(record.result)
            return self._continue_request([report], context) if report else None
        failure_count = sum(
            item.name == call.name and classify_result(item.result) != "success"
            for item in self._session.transcript.calls
        )
        if not report or failure_count >= MAX_REQUESTS:
            self.finish_request()
            return None
        parameters = self._session.assistant.tools[request.tool_name].parameters
        own_names = call.arguments.keys() - {parameter.name for parameter in parameters}
        request.inputs.values |= dict.fromkeys(own_names or call.arguments)
        return self._continue_request([report], context)

    def finish_request(self) -> None:
        """End the current request, if there is one."""
        self._queue.finish_request()

    def replay_turn(self, user_text: str) -> None:
        """Restore the requests of the replayed `user_text`, if the agent then asked for more."""
        segments = self._parser.parse_message(user_text).segments
        if requests := [Request(item.tool_name) for item in segments if item.tool_name]:
            self._queue.requests = requests
        last_sentences = self._session.transcript.observations[-1:]
        clauses = (item.clause for item in last_sentences if item.clause)
        if not any(clause.has_content and "?" in clause.text for clause in clauses):
            self._queue.requests = []

    def describe_requests(self) -> str:
        """Return the open requests in words, or else the last one."""
        requests = self._queue.requests or filter(None, [self._queue.last_request])
        return ", ".join(format_identifier(request.tool_name) for request in requests)

    def _get_request(self, call: Call) -> Request:
        """Return the request of `call`, which is new if a replayed turn has replaced it."""
        requests = self._queue.requests
        if not requests or not (
            call.name in self._queue.list_tools(requests[0].tool_name)
            or self._session.list_identifying_keys(call.name, requests[0].tool_name)
        ):
            requests.insert(0, Request(call.name))
        return requests[0]

    def _present_choice(self, choice: Choice, context: DialogueContext) -> Decision:
        """Return the text of `choice`, and the step or the offer that takes its record."""
        session, requests = self._session, self._queue.requests
        if choice.record_index is None:
            if requests and requests[0].tool_name == session.find_follow_up_tool():
                self.finish_request()  # its read-back would name a record that is not chosen
            return Decision(text=f"{choice.text} {assistant_messages.OPTION_QUESTION}")
        session.append_agent_text(choice.text)
        if not requests and (tool_name := session.find_follow_up_tool()):
            self._queue.apply_record(offer := Request(tool_name), choice.record_index)
            return self._offers.make_offer([offer], choice.text)
        for request in requests[:1]:
            self._queue.apply_record(request, choice.record_index)
        return self._continue_request([choice.text], context)

    def _answer_side_clauses(
        self, message: ParsedMessage, find_answer: Callable[[str], str], context: DialogueContext
    ) -> list[str]:
        """Return an answer or a refusal for each question and unknown request of `message`."""
        session, texts = self._session, list[str]()
        has_lookup = any(map(session.is_lookup, message.tool_names))
        for question in message.questions:
            if has_lookup and len(get_terms(question)) <= 1:  # "My bill, how high is it?"
                continue
            texts.append(
                report_status(question, context.log)
                or quote_fields(question, session)
                or find_answer(question)
                or assistant_messages.QUESTION_DECLINED
            )
        return [*texts, *_decline_requests(message)]

    def _handle_follow_up(
        self, message: ParsedMessage, context: DialogueContext
    ) -> Decision | None:
        """Return the reply to `message`, which opens no request, if it is about an earlier one."""
        text, question = "", " ".join(message.questions)
        if any(map(cues.STATUS_QUESTION.match, message.questions)):
            text = report_status(question, context.log) or quote_fields(question, self._session)
            if text in ("", messages.OUTCOME_UNKNOWN) and not self._session.find_follow_up_tool():
                return Decision(text=text, handoff="no fitting action")
        elif message.unknown_requests or cues.NO_LONGER_NEEDED.search(message.text):
            return None
        elif question:
            text = quote_fields(question, self._session)
        elif message.withdrawn_tools and not is_sign_off(message.text):
            has_remainder = any(get_terms(segment.text) for segment in message.segments)
            text = "" if has_remainder else messages.ACKNOWLEDGMENT
        return self._continue_request([text], context) if text else None

    def _continue_request(self, texts: Sequence[str], context: DialogueContext) -> Decision:
        """Return `texts`, and the next question or call of the current request, if there is one."""
        session, requests = self._session, self._queue.requests
        if not requests:
            session.append_agent_text(messages.FOLLOW_UP_QUESTION)
            decision = Decision(text=messages.FOLLOW_UP_QUESTION)
        elif (tool_name := self._select_tool(request := requests[0], context)) is None:
            decision = Decision(text=messages.NOT_SUPPORTED, handoff="not supported")
            self.finish_request()
        else:
            decision = self._calls.propose_call(tool_name, request.inputs)
            if decision.call and context.gateway.mode == "draft":
                if tool_name == request.tool_name:
                    self.finish_request()
                note = session.append_draft_call(decision.call)
                return self._continue_request([*texts, note], context)
            if decision.call and decision.call.needs_confirmation:  # a side question changes none
                request.inputs.values = decision.call.arguments | request.inputs.values
            decision = replace(decision, probability=request.probability)
        return decision.prepend_texts(*texts)

    def _select_tool(self, request: Request, context: DialogueContext) -> str | None:
        """Return the next tool to call for `request`, or None if the owner's edits forbid it.

        An earlier call counts only if it agrees with the request: verifying one account does not
        open another.
        """
        edits = self._session.overrides.assistant
        final_call = self._calls.build_call(request.tool_name, request.inputs)[0]
        values = final_call.arguments | request.inputs.values
        calls = [
            ToolCall(call.name, result=True) if context.gateway.mode == "draft" else call
            for call in {call.name: call for call in self._session.transcript.calls}.values()
            if has_same_values(call, values)
        ]
        done_names = {call.name for call in calls if classify_result(call.result) == "success"}
        names = self._queue.list_tools(request.tool_name)
        name = next((item for item in names if item not in done_names), request.tool_name)
        next_name = edits.find_next_required_tool(name, calls)
        is_allowed = next_name in names and {*names}.isdisjoint(edits.forbidden_tools)
        if is_allowed and next_name == request.tool_name and context.gateway.mode != "draft":
            return self._queue.find_search(request) or next_name
        return next_name if is_allowed else None


def _decline_requests(message: ParsedMessage) -> list[str]:
    """Return a refusal of each request of `message` that no tool serves."""
    quotes = (cues.ADDITION.sub("", item).strip(" ,.?!") for item in message.unknown_requests)
    return [assistant_messages.REQUEST_DECLINED.format(text=item) for item in quotes]


def _format_reason(text: str, question: ArgumentRequest) -> str:
    """Return why `question` is asked again after the response `text`."""
    if has_identifier(text):
        name = format_identifier(question.parameter.name)
        return assistant_messages.INVALID_VALUE.format(name=name)
    is_polar_answer = is_negative(text) or is_affirmative(text)
    return assistant_messages.ANSWER_NEEDED if is_polar_answer else messages.CLARIFICATION
