"""Decide which problem a customer's description is about: the current one, the last, or another."""

from dataclasses import replace

from plainact.assist.customer_facts import (
    find_elapsed_days,
    find_lost_terms,
    normalize_message,
)
from plainact.assist.paths import Evidence
from plainact.assist.problems import get_terms, is_description
from plainact.lang.en import assistant_messages, messages
from plainact.lang.en.request_cues import STATUS_QUESTION
from plainact.lang.en.workflow_cues import OWN_CASE, POLITE_REQUEST, VAGUE_REQUEST
from plainact.runtime.policy import Decision, DialogueContext
from plainact.runtime.repair import Repair
from plainact.runtime.tools.call_builder import CallBuilder
from plainact.runtime.tools.message_kinds import (
    is_information_question,
    is_redirection,
    split_second_request,
)
from plainact.runtime.tools.session import MAX_REQUESTS, ToolSession
from plainact.runtime.tools.workflows.planner import WorkflowPlanner
from plainact.runtime.tools.workflows.task import WorkflowTask

# Of the leading problem.
MIN_CLEAR_PROBABILITY, MIN_PROBABILITY = 0.7, 0.55  # before and after more details
MIN_SWITCH_PROBABILITY = 0.8  # in place of the current one, or from a very short message
MIN_CERTAIN_PROBABILITY = 0.95
MAX_SHORT_TERMS = 2  # content words, as in "check my order"
PROBLEM_KEY, FURTHER_KEY = "problem", "further request"  # in the state, and so in a summary


class ProblemTracker:
    """Tracks the problems of `session`, whose workflows take their calls from `calls`.

    Attributes:
        planner: That of the current problem, or else of the last.
    """

    def __init__(self, session: ToolSession, calls: CallBuilder) -> None:
        self._session, self._calls = session, calls
        self.planner = WorkflowPlanner(session, calls, WorkflowTask())
        self._deferred_texts: list[str] = []

    def handle_description(self, text: str, context: DialogueContext) -> Decision:
        """Return the step after `text`, which describes a new problem or adds to the last one."""
        if self.planner.task.is_finished:
            return self._handle_follow_up(text, context)
        self._add_description(text)
        task = self.planner.task
        if not (texts := task.evidence.problem_texts):
            return self._request_details(messages.OPEN_QUESTION)
        is_vague = not self._is_clear(texts) or VAGUE_REQUEST.search(normalize_message(text))
        if is_vague and not (task.retry_count or task.is_started):
            return self._request_details(assistant_messages.DETAIL_REQUEST)
        if len(texts) > 1 and not self._is_clear(texts) and self._is_clear(texts[-1:]):
            del texts[:-1]  # the first attempt only obscures the second
        self._reopen_final_lookup()
        if self._is_clear(texts, MIN_PROBABILITY) and self.planner.decide_steps().is_reachable():
            return self.planner.plan_steps(context)
        if is_information_question(text):
            return self.planner.hand_off(messages.NO_FITTING_ACTION, "no fitting action")
        return self.planner.hand_off(messages.NOT_SUPPORTED)

    def record_answer(self, question_text: str) -> None:
        """Replace the task with a finished one, whose redacted `question_text` was answered."""
        task = self._start_task()
        task.evidence.problem_texts.append(question_text)
        task.is_answered = task.is_finished = True

    def switch_problem(self, text: str, context: DialogueContext) -> Decision | None:
        """Return the first step of another problem, if `text` rejects the current one for it."""
        if not (is_redirection(text) and self._is_other_problem(text)):
            return None
        if self._is_general([self._session.redact_text(text)]) and "?" not in text:
            return None  # "Not that one, the blue jacket" only names a product
        self._start_task()
        return replace(self.handle_description(text, context), rule=Repair.CORRECT)

    def resume_task(self, text: str, context: DialogueContext) -> Decision:
        """Return the step after `text`, which asks for more on the problem that was closed."""
        planner, task = self.planner, self.planner.task
        task.is_follow_up_question = False
        if is_information_question(text):
            return self._restate_report()
        if task.is_review_offered and not task.evidence.verdicts:
            return planner.hand_off(assistant_messages.DECISION_NEEDED)  # it disputes a refusal
        request_texts = [self._session.redact_text(text)]
        task.is_unfinished = True
        task.is_finished = task.is_resolved = task.is_reported = False
        if self._is_clear(request_texts, MIN_SWITCH_PROBABILITY):
            task.evidence.problem_texts += request_texts
        task.requested_change = planner.decide_steps().find_requested_change(request_texts)
        if task.requested_change is None:
            return planner.hand_off(assistant_messages.WORKFLOW_UNFINISHED)
        return planner.plan_steps(context)

    def defer_further_request(self, text: str) -> str:
        """Return the message `text` without a second request, which is kept for later."""
        first_text, further_text = split_second_request(text)
        redacted_texts = [self._session.redact_text(further_text)]
        is_clear = self._is_description(further_text) and self._is_clear(redacted_texts)
        if not (is_clear or POLITE_REQUEST.search(normalize_message(further_text))):
            return text
        current_texts = self.planner.task.evidence.problem_texts or [
            self._session.redact_text(first_text)
        ]
        if is_clear and self._is_same_problem(current_texts, redacted_texts):
            return text
        self._deferred_texts.append(further_text)
        self._session.update_values({FURTHER_KEY: " ".join(self._deferred_texts)})
        return first_text

    def start_deferred_request(self, decision: Decision, context: DialogueContext) -> Decision:
        """Return `decision`, and the first step of a deferred request if it closes a task."""
        if not (self._deferred_texts and decision.text.endswith(messages.FOLLOW_UP_QUESTION)):
            return decision
        self._start_task()
        step = self.handle_description(self._deferred_texts.pop(0), context)
        report = decision.text.removesuffix(messages.FOLLOW_UP_QUESTION)
        return replace(step, text=f"{report}{assistant_messages.NEXT_PROBLEM} {step.text}".strip())

    def add_facts(self, text: str) -> None:
        """Add to the evidence the duration that `text` states, and the items that it calls lost."""
        evidence, prompts = self.planner.task.evidence, self._session.workflows.config.prompts
        evidence.elapsed_days = find_elapsed_days(text) or evidence.elapsed_days
        items = {item for prompt in prompts for item in prompt.items}
        evidence.answers |= dict.fromkeys(items & find_lost_terms(text), False)

    def _handle_follow_up(self, text: str, context: DialogueContext) -> Decision:
        """Return the step after `text`, which follows a finished task."""
        last_task, is_question = self.planner.task, is_information_question(text)
        last_texts = last_task.evidence.problem_texts
        is_request = (
            "?" in text or POLITE_REQUEST.search(text.lower()) or self._is_description(text)
        )
        is_related = is_request and not self._is_other_problem(text)
        is_general = last_task.is_answered or self._is_general(last_texts)
        if last_task.is_resolved and STATUS_QUESTION.match(text):
            return self._restate_report()
        if is_related and last_task.is_started and not is_general:
            return self.resume_task(text, context)
        task = self._start_task()
        task.is_follow_up_question = is_question and bool(last_task.reports or is_general)
        is_impersonal = is_question and not OWN_CASE.search(normalize_message(text))
        if is_general and (is_related or is_impersonal):  # "Is that the same in Ohio?"
            task.evidence.problem_texts += last_texts[-1:]
            if is_impersonal and not self._is_general(
                [*last_texts[-1:], self._session.redact_text(text)]
            ):
                return self.planner.plan_steps(context)  # the lookups for the last question
        return self.handle_description(text, context)

    def _add_description(self, text: str) -> None:
        """Add `text` to the problem's description and evidence."""
        task = self.planner.task
        if self._is_description(text):
            task.description = f"{task.description} {text}".strip()
            task.evidence.problem_texts.append(self._session.redact_text(text))
            self._session.update_values({PROBLEM_KEY: task.description})
        self.add_facts(text)

    def _is_description(self, text: str) -> bool:
        return is_description(
            self._session.redact_text(text), self._session.transcript.language_code
        )

    def _is_clear(self, problem_texts: list[str], min_probability: float | None = None) -> bool:
        is_short = len(get_terms(" ".join(problem_texts))) <= MAX_SHORT_TERMS
        default_probability = MIN_SWITCH_PROBABILITY if is_short else MIN_CLEAR_PROBABILITY
        problem = self._session.workflows.find_problem(problem_texts)
        return problem.probability >= (min_probability or default_probability)

    def _is_general(self, problem_texts: list[str]) -> bool:
        return self._session.workflows.plan_initial_workflow(problem_texts).is_general()

    def _is_same_problem(self, problem_texts: list[str], other_texts: list[str]) -> bool:
        find_problem = self._session.workflows.find_problem
        return find_problem(problem_texts).resembles_problem(find_problem(other_texts))

    def _is_other_problem(self, text: str) -> bool:
        """Return whether `text` clearly describes a problem other than the task's."""
        texts = [self._session.redact_text(text)]
        current_texts = self.planner.task.evidence.problem_texts
        is_clear = self._is_description(text) and self._is_clear(texts, MIN_SWITCH_PROBABILITY)
        if self.planner.task.is_review_offered:  # most likely an objection to the refusal
            is_clear = is_clear and self._is_clear(texts, MIN_CERTAIN_PROBABILITY)
        if not is_clear or self._is_same_problem(current_texts, texts):
            return False
        # "That took hours" resembles some problem, but changes nothing beside the current one.
        joint_texts = [*current_texts, *texts]
        is_remark = self._is_clear(joint_texts, MIN_CERTAIN_PROBABILITY) and self._is_same_problem(
            current_texts, joint_texts
        )
        return self._is_clear(texts, MIN_CERTAIN_PROBABILITY) or not is_remark

    def _start_task(self) -> WorkflowTask:
        """Start a task that keeps the advice and what the lookups of the customer established."""
        session, task = self._session, self.planner.task
        results = {
            name: terms
            for name, terms in task.evidence.results.items()
            if name in session.overrides.assistant.read_only_tools
            if name not in task.reports and not session.get_profile(name).is_opaque
        }
        next_task = WorkflowTask(
            Evidence(results=results),
            taken_steps={*results} | (task.taken_steps - session.assistant.tools.keys()),
            known_items={item: name for item, name in task.known_items.items() if name in results},
        )
        self.planner = WorkflowPlanner(session, self._calls, next_task)
        return next_task

    def _reopen_final_lookup(self) -> None:
        """Allow an earlier lookup again, if its facts are all that the new problem needs."""
        session, task = self._session, self.planner.task
        if task.taken_steps and not task.is_started:
            steps = session.workflows.plan_initial_workflow(
                task.evidence.problem_texts
            ).list_steps()
            tool_names = [name for name in steps if name in session.assistant.tools]
            if task.taken_steps.issuperset(tool_names):
                task.taken_steps.difference_update(tool_names[-1:])

    def _restate_report(self) -> Decision:
        """Answer a question on the closed problem with its last result, or decline it, once."""
        task = self.planner.task
        if task.is_restated or not (task.reports or task.is_review_offered):
            return self.planner.hand_off(messages.NO_FITTING_ACTION, "no fitting action")
        task.is_restated, text = True, assistant_messages.FOLLOW_UP_DECLINED
        if not task.is_review_offered:
            text = assistant_messages.RESTATED_REPORT.format(report=[*task.reports.values()][-1])
        return replace(self._session.say(text, messages.FOLLOW_UP_QUESTION), rule=Repair.REPEAT)

    def _request_details(self, question: str) -> Decision:
        self.planner.task.retry_count += 1
        if self.planner.task.retry_count < MAX_REQUESTS:
            return replace(self._session.say(question), rule=Repair.CLARIFY)
        return self.planner.hand_off(messages.NO_FITTING_ACTION, "no fitting action")
