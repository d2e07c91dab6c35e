"""Plan a reply one sentence at a time, with the assistant's step network.

A sentence that reports an outcome is a candidate only if the latest result backs it.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from plainact.assist.assistant import Probabilities, Sentence
from plainact.assist.config import StepClass
from plainact.assist.context import RECORD_COUNT_KEY
from plainact.assist.inventory import InventoryEntry
from plainact.assist.tool_results import list_records
from plainact.lang.en import messages, request_cues
from plainact.ontology.acts import PLACEHOLDER_PATTERN, format_placeholder
from plainact.runtime.calls import Call, CallRecord
from plainact.runtime.policy import Decision
from plainact.runtime.repair import is_sign_off
from plainact.runtime.reply import Alternative
from plainact.runtime.tools.requests.questions import describe_record, format_position
from plainact.runtime.tools.result_formatter import format_result
from plainact.runtime.tools.session import MAX_REQUESTS, ToolSession

MAX_STEPS = 6  # sentences in one turn
MAX_CANDIDATES = 6
MIN_SENTENCE_PROBABILITY = 0.04  # below it, a hand-off is more useful than a guess
_COUNT_PLACEHOLDER = format_placeholder(RECORD_COUNT_KEY)
REQUEST_MORE_WORD, THANKS_RESPONSE_WORD = "anything-else?", "accept-thanks"


class StepPlanner:
    """Plans the sentences of `session`."""

    def __init__(self, session: ToolSession) -> None:
        self._session = session

    def select_sentence(self, words: Sequence[str]) -> Decision | None:
        """Return the likeliest true sentence with the action `words`, if there is one."""
        action = sorted({*words})
        for sentence, probability in self._rank_sentences(self._predict_steps(), None):
            if self._label_sentences([sentence]) == action:
                self._session.append_agent_text(sentence.text)
                return Decision(text=sentence.text, action=action, probability=probability)
        return None

    def plan_steps(
        self, completed_call: Call | None = None, *, is_turn_end: bool = True
    ) -> Decision:
        """Return the next sentences, which report any successful `completed_call`.

        Unless it `is_turn_end`, they are only statements.
        """
        session, sentences = self._session, list[Sentence]()
        first_candidates: list[tuple[Sentence, float]] = []
        for _ in range(MAX_STEPS):
            steps = self._predict_steps()
            candidates = self._rank_sentences(steps, MAX_CANDIDATES, sentences)
            is_report_due = completed_call and not sentences
            if completed_call and not sentences:
                reports = self._rank_reports(steps)
                candidates = [
                    item for item in reports if self._is_complete_report(item[0], completed_call)
                ]
            first_candidates = first_candidates or candidates
            is_complete = any(item.entry.function == "statement" for item in sentences)
            if is_complete and steps[StepClass.WAIT] >= sum(value for _, value in candidates):
                break
            # The user has nothing to answer yet, so the choice is among the agent's own steps.
            min_probability = MIN_SENTENCE_PROBABILITY * (1 - float(steps[StepClass.WAIT]))
            if not candidates or (candidates[0][1] < min_probability and not is_report_due):
                break
            sentence = candidates[0][0]
            is_last = sentence.entry.function in ("question", "closing")
            if is_last and not (is_turn_end or sentence.entry.backings):
                break
            sentences.append(sentence)
            session.use_counts[sentence.entry.group] += 1
            session.append_agent_text(sentence.text)
            if is_last:
                break
        sentences = [item for item in sentences if item.entry.function != "filler"]
        decision = (
            self._report_call(completed_call, sentences, is_turn_end)
            if completed_call
            else self._compose_reply(sentences)
        )
        alternatives = {
            tuple(self._label_sentences([sentence])): round(probability, 4)
            for sentence, probability in reversed(first_candidates)
        }
        alternatives.pop(tuple(decision.action), None)
        ranked_alternatives = sorted(alternatives.items(), key=lambda item: -item[1])
        return replace(
            decision,
            probability=first_candidates[0][1] if sentences else 0,
            alternatives=[
                Alternative([*action], value) for action, value in ranked_alternatives[:5] if action
            ],
        )

    def find_failure_report(self, record: CallRecord) -> str:
        """Return the agents' sentence for the no in `record`, such as `{"outage": false}`, or "".

        An error is not an answer, though the inventory does not tell the two apart.
        """
        values = [value for item in list_records(record.result) for value in item.values()]
        if not values or any(value is not False for value in values):
            return ""
        text = next((item.text for item, _ in self._rank_reports(self._predict_steps())), "")
        if text:
            self._session.append_agent_text(text)
        return text

    def expects_user(self) -> bool:
        """Return whether agents would now wait for the user, and not say or do something else."""
        steps = self._predict_steps()
        return bool(steps.argmax() == StepClass.WAIT)

    def _report_call(self, call: Call, sentences: list[Sentence], is_turn_end: bool) -> Decision:
        """Return `sentences` as the report of `call`, or fixed words if there are none."""
        session = self._session
        sentences = [
            item
            for item in sentences
            if item.entry.backings or item.entry.function not in ("courtesy", "closing")
        ]
        texts = [item.text for item in sentences]
        is_search = session.list_identifying_keys(call.name)
        if (
            is_search
            and sentences
            and not any(_COUNT_PLACEHOLDER in item.entry.text for item in sentences)
        ):
            index = sum(item.entry.function != "question" for item in sentences)
            texts.insert(index, format_position(session.record_index, session))
        if not sentences:
            report = describe_record(0, session) if is_search else ""
            report = report or format_result(call, session, expects_facts=session.is_check(call))
            if not report:
                return Decision(handoff="no fitting action")
            texts = [report]
            if is_turn_end:
                texts.append(messages.FOLLOW_UP_QUESTION)
            session.append_agent_text(" ".join(texts))
        return Decision(
            text=" ".join(filter(None, texts)),
            action=self._label_sentences(sentences) or [call.name],
        )

    def _is_complete_report(self, sentence: Sentence, call: Call) -> bool:
        """Return whether `sentence` says what the change `call` did, or names the record found.

        "It costs $20" does not confirm a change, and "It is due today" names nothing.
        """
        entry = sentence.entry
        keys = {match[1] for match in PLACEHOLDER_PATTERN.finditer(entry.text)}
        if not self._session.is_lookup(call.name):
            return entry.kind == "claim" or not keys or not keys.isdisjoint(call.arguments)
        if request_cues.PRONOUN_SUBJECT.match(entry.text):
            return False
        identifying_keys = self._session.list_identifying_keys(call.name)
        return not identifying_keys or not keys.isdisjoint(identifying_keys)

    def _compose_reply(self, sentences: Sequence[Sentence]) -> Decision:
        """Return `sentences`, or a hand-off if they are only courtesies in place of an answer."""
        is_unanswered = self._has_open_request(sentences) and all(
            map(self._is_closing_message, sentences)
        )
        is_empty = all(item.entry.function == "courtesy" for item in sentences) and not (
            sentences and self.expects_user() and self._is_reply_to_thanks(sentences)
        )
        if is_unanswered or is_empty:
            return Decision(handoff="no fitting action")
        text = " ".join(item.text for item in sentences)
        return Decision(text=text, action=self._label_sentences(sentences))

    def _has_open_request(self, sentences: Sequence[Sentence]) -> bool:
        """Return whether the user asked a question, or is not done though `sentences` close."""
        texts = (
            event.text
            for event in reversed(self._session.transcript.events)
            if event.role == "user"
        )
        text = next(texts, "").rstrip()
        is_closing = any(sentence.entry.function == "closing" for sentence in sentences)
        return text.endswith("?") or (is_closing and not is_sign_off(text))

    def _is_closing_message(self, sentence: Sentence) -> bool:
        action = self._session.resources.labeler.tag_text(
            sentence.entry.text, self._session.overrides
        )
        return sentence.entry.function in ("courtesy", "closing") or REQUEST_MORE_WORD in action

    def _is_reply_to_thanks(self, content_sentences: Sequence[Sentence]) -> bool:
        return THANKS_RESPONSE_WORD in self._label_sentences(content_sentences)

    def _rank_sentences(
        self, steps: Probabilities, count: int | None, planned_sentences: Sequence[Sentence] = ()
    ) -> list[tuple[Sentence, float]]:
        """Return the `count` likeliest true sentences in `steps` to follow `planned_sentences`."""
        session = self._session
        overrides, transcript = session.overrides, session.transcript
        read_only_tools = overrides.assistant.read_only_tools

        def is_usable(entry: InventoryEntry) -> bool:
            if entry.group is None:  # the workflow model decides when to say a prompt or an answer
                return False
            if any(sentence.entry.group == entry.group for sentence in planned_sentences):
                return False
            if count and session.assistant.requests and _asks_for_details(entry):
                return False  # only an open request could use the answer
            is_limited = count and entry.function in ("question", "statement")
            if is_limited and session.use_counts[entry.group] >= MAX_REQUESTS:
                return False
            if entry.kind != "neutral" and not entry.has_supporting_result(transcript):
                return False
            if entry.kind == "claim" and transcript.calls[-1].name in read_only_tools:
                return False
            return session.is_entry_permitted(entry)

        sentences = session.assistant.iterate_sentences(
            steps, transcript, overrides.assistant, is_usable
        )
        return [*islice(sentences, count)]

    def _rank_reports(self, steps: Probabilities) -> list[tuple[Sentence, float]]:
        """Return the sentences in `steps` that the latest result backs."""
        return [item for item in self._rank_sentences(steps, None) if item[0].entry.backings]

    def _predict_steps(self) -> Probabilities:
        steps: Probabilities = self._session.assistant.predict_steps([self._session.transcript])[0]
        return steps

    def _label_sentences(self, sentences: Sequence[Sentence]) -> list[str]:
        return self._session.label_entries(sentence.entry for sentence in sentences)


def _asks_for_details(entry: InventoryEntry) -> bool:
    """Return whether `entry` asks for a value, and not for a yes or for the next request."""
    is_open = request_cues.OPEN_QUESTION.search(entry.text) or (
        entry.requested_parameters and entry.question_terms
    )
    is_specific = entry.kind == "neutral" and not request_cues.GENERAL_OFFER.search(entry.text)
    return entry.function == "question" and is_specific and bool(is_open)
