"""The dialogue manager, which enforces the invariants whatever its policy decides.

- A call that changes anything is sent only from `_select_decision`, for the proposal that the
  previous reply read back. Every turn starts by removing that proposal.
- A proposal gets its idempotency key when it is read back, and a retry keeps it.
- Every turn ends in text, a read-back or a hand-off.
"""

from collections.abc import Callable, Sequence, Set
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple

from plainact.errors import PlainactError
from plainact.lang.en import messages
from plainact.progress import logger
from plainact.runtime.backend import DeferredCall
from plainact.runtime.call_formatter import build_call_report, build_summary, describe_call
from plainact.runtime.calls import Call, CallRecord, create_record
from plainact.runtime.gateway import BackendBusyError, BackendError
from plainact.runtime.policy import Decision, DialogueContext, Policy
from plainact.runtime.repair import (
    Repair,
    detect_repair,
    is_explicit_yes,
    is_plain_confirmation,
    is_retry_request,
)
from plainact.runtime.reply import FALLBACK_MESSAGES, PendingConfirmation, Reply, ToolRequest

MAX_READ_ONLY_CALLS = 4  # in one turn
MAX_IDENTICAL_REPLIES = 3  # in a row; the next is a hand-off
MAX_LISTED_MATCHES = 5


class Proposal(NamedTuple):
    """A `call` that has been read back, and the idempotency `key` that a yes sends it with."""

    call: Call
    key: str


class DialogueManager:
    """Runs the turns of one conversation with `policy`, in `context`."""

    def __init__(self, policy: Policy, context: DialogueContext) -> None:
        self._policy, self._context = policy, context
        self._proposal: Proposal | None = None
        self._failed_proposal: Proposal | None = None  # if the last turn's call failed
        self._deferred_proposal: Proposal | None = None  # if its result is awaited
        self._last_decision = Decision(text=messages.GREETING)
        self._identical_reply_count = 0

    def run_turn(self, text: str, *, is_retry: bool = False) -> Reply:
        """Return the reply to the message `text`.

        `is_retry` marks a second delivery of the last message, after the back end failed.
        """
        proposal, failed_proposal = self._proposal, self._failed_proposal
        self._proposal = self._failed_proposal = None
        if is_retry:
            proposal, failed_proposal, self._identical_reply_count = failed_proposal, None, 0
        return self._complete_turn(
            text, lambda: self._select_decision(text, proposal, failed_proposal)
        )

    def submit_result(self, key: str, result: Any) -> Reply:
        """Return the reply to `result`, which is that of the deferred call with `key`."""
        if (proposal := self._deferred_proposal) is None or proposal.key != key:
            raise PlainactError(f"No tool call with the id {key!r} is waiting for a result.")
        record = create_record(*proposal, deepcopy(result))
        return self._complete_turn("", lambda: self._report_record(record))

    def replay_turn(self, user_text: str, agent_text: str) -> None:
        """Give the policy an unverified turn of `user_text` and `agent_text`, as context only."""
        self.clear_confirmation()
        self._policy.replay_turn(user_text, agent_text, self._context)

    def clear_confirmation(self) -> None:
        """Remove the proposal, so that no message confirms it without a new read-back."""
        self._proposal = self._failed_proposal = None

    def force_action(self, words: Sequence[str]) -> Reply:
        """Return a reply with the action `words`, in place of the last one and its read-back."""
        decision = self._policy.force_action(words, self._context)
        self.clear_confirmation()
        self._identical_reply_count = 0
        return self._complete_turn("", lambda: decision)

    def _select_decision(
        self, text: str, proposal: Proposal | None, failed_proposal: Proposal | None
    ) -> Decision:
        policy, context, repair = self._policy, self._context, detect_repair(text)
        if repair is Repair.PERSON:
            if proposal:
                policy.handle_rejection(proposal.call, context)
            return Decision(handoff="person requested", rule=repair)
        if proposal and (
            is_plain_confirmation(text, proposal.call)
            or (is_explicit_yes(text) and policy.handle_confirmation(text, proposal.call, context))
        ):
            return self._send_call(proposal)
        if failed_proposal and is_retry_request(text, failed_proposal.call):
            return Decision(call=failed_proposal.call, rule=Repair.REPEAT)
        if repair is Repair.REJECT and proposal:
            policy.handle_rejection(proposal.call, context)
            return Decision(text=messages.CALL_REJECTED, rule=repair)
        if repair is Repair.REPEAT:
            return replace(self._last_decision, alternatives=(), rule=repair, planned_action=None)
        if repair is Repair.IDENTIFY:
            return Decision(text=messages.IDENTITY, rule=repair)
        if repair is Repair.GREET:
            return Decision(text=messages.GREETING, rule=repair)
        return policy.handle_message(text, context)

    def _send_call(self, proposal: Proposal) -> Decision:
        try:
            record = self._context.gateway.execute_call(*proposal)
        except DeferredCall:
            self._context.log.add_record(CallRecord(*proposal, "unknown"))
            self._deferred_proposal = proposal
            return Decision(action=[proposal.call.name])
        except BackendBusyError as error:
            logger.warning("The back end is busy in %s", error)
            self._failed_proposal = proposal if proposal.call.needs_confirmation else None
            return Decision(text=messages.CALL_NOT_SENT, handoff="back end failed")
        return self._report_record(record)

    def _report_record(self, record: CallRecord) -> Decision:
        self._context.log.add_record(record)
        if record.status != "unknown":
            return self._policy.handle_result(record, self._context)
        if not record.call.needs_confirmation:
            return Decision(handoff="back end failed")
        self._failed_proposal = Proposal(record.call, record.key)
        return Decision(text=messages.OUTCOME_UNKNOWN, handoff="back end failed")

    def _complete_turn(self, user_text: str, make_decision: Callable[[], Decision]) -> Reply:
        """Return the reply to `user_text`, whose first step is the result of `make_decision`."""
        log = self._context.log
        earlier_records, self._deferred_proposal = [*log.records], None
        try:
            decision = self._resolve_calls(make_decision())
        except BackendError as error:
            logger.warning("The back end failed in %s", error)
            decision = Decision(handoff="back end failed")
        new_records = [record for record in log.records if record not in earlier_records]
        decision = self._detect_reply_loop(decision, has_progress=bool(new_records))
        is_repeated_call = decision.call and decision.call == self._last_decision.call
        self._last_decision, text = decision, decision.text
        if decision.call:
            self._proposal = Proposal(decision.call, log.allocate_key(decision.call))
            read_back = messages.READ_BACK.format(description=describe_call(decision.call))
            text = _join_sentences(
                text, read_back, messages.YES_NO_PROMPT if is_repeated_call else ""
            )
        elif decision.handoff and not text:
            text = FALLBACK_MESSAGES[decision.handoff]
        self._policy.record_turn(user_text, text)
        completed_kinds = {record.call.kind for record in new_records if record.status == "done"}
        return self._build_reply(self._add_mode_notice(text, completed_kinds), decision, user_text)

    def _resolve_calls(self, decision: Decision) -> Decision:
        """Send the read-only calls from `decision` on, and return the step that ends the turn."""
        context = self._context
        for _ in range(MAX_READ_ONLY_CALLS + 1):
            if (call := decision.call) is None or decision.handoff:
                is_empty = not (decision.text or decision.handoff or self._deferred_proposal)
                handoff = "no fitting action" if is_empty else decision.handoff
                return replace(decision, call=None, handoff=handoff)
            if not context.gateway.supports_call(call):
                self._policy.handle_rejection(call, context)
                refusal = messages.CALL_UNSUPPORTED.format(description=describe_call(call))
                if call.kind == "perform":
                    return Decision(handoff="not confirmed")
                text = _join_sentences(decision.text, refusal)
                return Decision(text=text, handoff="not supported", rule=decision.rule)
            if call.needs_confirmation:
                return decision
            next_decision = self._send_call(Proposal(call, context.log.allocate_key(call)))
            text = next_decision.text
            if next_decision.handoff and not text:
                text = FALLBACK_MESSAGES[next_decision.handoff]
            decision = replace(next_decision, text=_join_sentences(decision.text, text))
        return Decision(handoff="looping", rule=Repair.LOOP)

    def _detect_reply_loop(self, decision: Decision, *, has_progress: bool) -> Decision:
        """Return a hand-off if `decision` repeats too often. `has_progress` restarts the count."""
        previous_decision = self._last_decision
        is_identical = (decision.text, decision.call) == (
            previous_decision.text,
            previous_decision.call,
        )
        is_repetition = is_identical and not has_progress and not decision.handoff
        self._identical_reply_count = self._identical_reply_count + 1 if is_repetition else 1
        if self._identical_reply_count > MAX_IDENTICAL_REPLIES:
            return Decision(handoff="looping", rule=Repair.LOOP)
        return decision

    def _add_mode_notice(self, text: str, completed_kinds: Set[str]) -> str:
        """Return `text` with the notice of its mode, after calls of `completed_kinds`."""
        mode = self._context.gateway.mode
        if mode == "draft":
            return messages.DRAFT_PREFIX + text
        if mode == "practice":
            results = (record.result for record in self._context.log.get_bookings())
            cites_result = any(value in text for result in results for value in result.values())
            if completed_kinds or cites_result:
                return text + messages.MOCK_BOOKING_SUFFIX
        return text

    def _build_reply(self, text: str, decision: Decision, user_text: str) -> Reply:
        state, log = self._policy.get_state(), self._context.log
        call, handoff = decision.call, decision.handoff
        domain_bookings = log.get_bookings(state.domain) if state.domain else []
        tool_call = None
        if deferred_proposal := self._deferred_proposal:
            tool_call = ToolRequest(
                deferred_proposal.key, deferred_proposal.call.name, deferred_proposal.call.arguments
            )
        # It is copied, so that the caller cannot alter the state or what a yes would send.
        shared_fields: dict[str, Any] = {
            "state": state.values,
            "booking": domain_bookings[-1].result if domain_bookings else None,
            "pending_confirmation": (
                PendingConfirmation(call.kind, call.name, call.arguments, describe_call(call))
                if call
                else None
            ),
            "bookings": [*map(build_call_report, log.get_bookings())],
            "calls": [*map(build_call_report, log.records)],
            "summary": build_summary(handoff, state, log, user_text) if handoff else None,
            "tool_call": tool_call,
        }
        return Reply(
            text=text,
            action=[*decision.action],
            probability=round(decision.probability, 4),
            alternatives=[*decision.alternatives],
            domain=state.domain,
            match_count=None if state.matches is None else len(state.matches),
            matches=[dict(match) for match in (state.matches or ())[:MAX_LISTED_MATCHES]],
            entity=dict(state.entity) if state.entity else None,
            handoff=handoff,
            mode=self._context.gateway.mode,
            rule=str(decision.rule) if decision.rule else None,
            planned_action=decision.planned_action,
            **deepcopy(shared_fields),
        )


def _join_sentences(*texts: str) -> str:
    return " ".join(filter(None, texts))
