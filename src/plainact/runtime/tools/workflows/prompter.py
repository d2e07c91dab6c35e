"""Ask a workflow's requests and advice, and turn the responses into evidence."""

from collections.abc import Sequence
from itertools import filterfalse

from plainact.assist.customer_facts import has_identifier, is_negative
from plainact.assist.workflows import Prompt, Workflow
from plainact.lang.en import assistant_messages
from plainact.lang.en.workflow_cues import AMOUNT_QUESTION, CHANGE_VERBS, DURATION, NEW_ITEM
from plainact.runtime.policy import Decision
from plainact.runtime.repair import is_affirmative
from plainact.runtime.tools.session import ToolSession
from plainact.runtime.tools.workflows.call_values import CallValues
from plainact.runtime.tools.workflows.prompt_responses import (
    Response,
    classify_advice_response,
    classify_amount_response,
    classify_response,
    find_amount,
    find_offered_terms,
    find_volunteered_items,
)
from plainact.runtime.tools.workflows.task import Exchange, WorkflowTask

MAX_PROMPTS_PER_TOOL = 2
VALUE_PROMPT, NEW_VALUE_PROMPT = Prompt("", ("<value>",)), Prompt("", ("<new value>",))
OPTION_PROMPT = Prompt("", ("<option>",))
AMOUNT_PROMPT = Prompt("", ("<amount>",), expects_value=True)
FIXED_PROMPT_TEXTS = {  # for values that agents have no usual request for
    VALUE_PROMPT: assistant_messages.VALUE_REQUEST,
    NEW_VALUE_PROMPT: assistant_messages.NEW_VALUE_REQUEST,
    OPTION_PROMPT: assistant_messages.OPTION_REQUEST,
    AMOUNT_PROMPT: assistant_messages.AMOUNT_REQUEST,
}


class WorkflowPrompter:
    """Asks the prompts of `task`, in `session`."""

    def __init__(self, session: ToolSession, task: WorkflowTask) -> None:
        self._session, self._task = session, task

    def ask_prompt(
        self, prompt: Prompt, step: str | None, options: Sequence[str] = ()
    ) -> Decision | None:
        """Return `prompt` for `step`, with any `options`, unless the owner's edits rule it out."""
        session, task = self._session, self._task
        if step and prompt in FIXED_PROMPT_TEXTS:
            title = session.get_profile(step).title or assistant_messages.UNTITLED_STEP
            text = FIXED_PROMPT_TEXTS[prompt].format(title=title, options=", ".join(options))
            action = ["details?"]
        elif entry := session.find_neutral_entry(prompt.reply_id):
            text, action = entry.text, session.label_entries([entry])
        else:
            return None
        if task.open_exchange is None:
            task.retry_count = 0
        task.open_exchange, task.is_started = Exchange(prompt, step, text), True
        task.known_items |= dict.fromkeys(prompt.items, step)
        if prompt.is_advice:
            task.is_advised, task.is_resolved, task.is_reported = True, False, False
        if prompt.is_advice and not text.endswith("?"):
            text += f" {assistant_messages.ADVICE_FOLLOW_UP}"
        return session.say(text, action=action)

    def ask_condition(self, workflow: Workflow, tool_name: str | None) -> Decision | None:
        """Return the next question on which agents make `tool_name`, or else the end, depend."""
        if workflow.is_general():
            return None
        has_time = self._task.has_time_answer or self._task.evidence.elapsed_days is not None
        other_items = {
            item
            for prompt in workflow.model.config.prompts
            if prompt.is_advice or not (prompt.is_polar or (prompt.expects_time and not has_time))
            for item in prompt.items
        }
        prompts = workflow.list_requests(tool_name, other_items | self._list_known_items(), set())
        return self._ask_first(prompts, tool_name)

    def request_items(self, workflow: Workflow, tool_name: str) -> Decision | None:
        """Return the next request that agents make in `workflow` before `tool_name`, if any."""
        session, task = self._session, self._task
        if workflow.is_general():
            return None
        values = CallValues(tool_name, task, workflow, session)
        self._recall_value(workflow, tool_name, values)
        if any(item.prompt in FIXED_PROMPT_TEXTS for item in task.list_answers(tool_name)):
            return self._ask_first(self._list_target_requests(values.select_value()), tool_name)
        prompts = self._list_requests(workflow, tool_name, values.list_value_items())
        if values.is_amount:
            if values.find_standard_amount() or find_amount(values.find_answered_value()):
                return None
            # A logged request may be for another amount, such as an item's price.
            prompts = [*filterfalse(self._asks_for_amount, prompts), AMOUNT_PROMPT]
        value = values.select_value()
        prompts += self._list_target_requests(value)
        if (decision := self._ask_first(prompts, tool_name)) or value:
            return decision
        is_change = tool_name not in session.overrides.assistant.read_only_tools
        if is_change and (options := values.list_options()):
            return self.ask_prompt(OPTION_PROMPT, tool_name, options)
        if session.get_profile(tool_name).is_resolving and values.has_value():
            return self.ask_prompt(
                NEW_VALUE_PROMPT if values.is_update else VALUE_PROMPT, tool_name
            )
        return None

    def request_alternative(self, workflow: Workflow, exchange: Exchange) -> Decision | None:
        """Return what agents request in `workflow` if the items of `exchange` are missing."""
        if exchange.step is None or exchange.prompt in FIXED_PROMPT_TEXTS:
            return None
        self._task.substituted_tools.add(exchange.step)
        decision = self._ask_first(self._list_alternatives(workflow, exchange.step), exchange.step)
        return decision and decision.prepend_texts(assistant_messages.ALTERNATIVE_REQUEST)

    def request_again(self, workflow: Workflow, tool_name: str) -> Decision | None:
        """Return a request for other identifiers for `tool_name`, or else for the same ones."""
        self._task.substituted_tools.add(tool_name)
        answers = reversed(self._task.list_answers(tool_name))
        prompts = [
            *self._list_alternatives(workflow, tool_name),
            *(item.prompt for item in answers),
        ]
        decision = self._ask_first([item for item in prompts if item.expects_value], tool_name)
        if decision and any(has_identifier(item.response) for item in self._task.answers):
            return decision.prepend_texts(assistant_messages.LOOKUP_FAILED)
        return decision

    def has_identifier_for(self, workflow: Workflow, exchange: Exchange) -> bool:
        """Return whether an earlier answer has an identifier that agents request for `exchange`."""
        assert exchange.step
        prompts = workflow.list_requests(exchange.step, set(), set())
        items = {item for prompt in prompts for item in prompt.items}
        answers = (item for item in self._task.answers if has_identifier(item.response))
        return any(items.intersection(answer.prompt.items) for answer in answers)

    def read_response(self, text: str, exchange: Exchange) -> Response:
        """Return the kind of the response `text` to `exchange`, and add it to the task."""
        task, prompt = self._task, exchange.prompt
        if prompt.is_advice:
            response = classify_advice_response(text, exchange.text)
            if task.is_outcome_requested and is_affirmative(text):
                response = Response.SOLVED
            elif task.retry_count and response is Response.INCONCLUSIVE:
                response = Response.DENIED
            task.is_outcome_requested = response is Response.INCONCLUSIVE
            task.is_unfinished |= response is Response.DENIED
            return response
        redacted_text = self._session.transcript.observations[-1].text
        response = classify_response(text, redacted_text, prompt)
        if prompt == AMOUNT_PROMPT:
            response = classify_amount_response(text, response)
        elif exchange.step and not prompt.reply_id and response is Response.ANSWERED:
            workflow = self._session.workflows.plan_workflow(task.evidence, task.taken_steps)
            if not CallValues(exchange.step, task, workflow, self._session).extract_value(
                text, exchange.text
            ):
                response = Response.DENIED if is_negative(text) else Response.UNRELATED
        is_answered = response is Response.ANSWERED
        if is_answered or response is Response.DENIED:
            task.evidence.answers |= dict.fromkeys(prompt.items, is_answered)
        if is_answered and prompt.expects_time:
            task.has_time_answer = True
        if is_answered and (not prompt.is_polar or has_identifier(redacted_text)):
            self.record_answer(exchange._replace(response=text))
        return response

    def record_answer(self, answer: Exchange) -> None:
        """Add `answer` to the task, and to the state that a hand-off summarizes."""
        self._task.answers.append(answer)
        if answer.step:
            responses = (item.response for item in self._task.list_answers(answer.step))
            self._session.update_values({answer.step: "; ".join(responses)})

    def _list_alternatives(self, workflow: Workflow, tool_name: str) -> list[Prompt]:
        offered_items = find_offered_terms(self._session.transcript.observations)
        prompts = workflow.list_alternatives(tool_name, self._list_known_items(), offered_items)
        return [item for item in prompts if item.has_items and not item.is_polar]

    def _list_requests(
        self, workflow: Workflow, tool_name: str, value_items: list[str]
    ) -> list[Prompt]:
        """Return the logged requests that are still due before `tool_name`, the best first.

        One of `value_items` is enough.
        """
        task, known_items = self._task, self._list_known_items()
        answers = task.list_answers(tool_name)
        answered_items = {item for answer in answers for item in answer.prompt.items}
        has_substitute = answers and tool_name in task.substituted_tools
        if has_substitute or len(answers) >= MAX_PROMPTS_PER_TOOL:
            return []
        volunteered_items = find_volunteered_items(self._session.transcript.observations)
        answered_items |= volunteered_items & workflow.list_usual_items(tool_name)
        prompts = [
            prompt
            for prompt in workflow.list_requests(tool_name, known_items, answered_items)
            if not (prompt.is_polar or prompt.expects_time)
        ]
        if known_items.isdisjoint(value_items):
            alternatives = workflow.list_alternatives(tool_name, known_items)
            prompts = [
                item
                for item in prompts
                if item.has_single_value or {*item.items}.isdisjoint(value_items)
            ]
            return prompts + [
                item
                for item in alternatives
                if item.has_single_value and item.items[0] in value_items
            ]
        return [item for item in prompts if {*item.items}.isdisjoint(value_items)]

    def _list_target_requests(self, value: str) -> list[Prompt]:
        """Return the logged request for what `value`, such as "change address", is to become."""
        verb, _, noun = value.partition(" ")
        item, transcript = f"{NEW_ITEM} {noun}", self._session.transcript
        is_given = any(f"[{noun}]" in message.text for message in transcript.observations)
        if verb not in CHANGE_VERBS or is_given or item in self._list_known_items():
            return []
        return [
            prompt for prompt in self._session.workflows.config.prompts if prompt.items == (item,)
        ]

    def _recall_value(self, workflow: Workflow, tool_name: str, values: CallValues) -> None:
        """Record the value of `tool_name` if the customer has already stated it."""
        session, task = self._session, self._task
        if any(item.prompt in FIXED_PROMPT_TEXTS for item in task.list_answers(tool_name)):
            return
        texts = [item.text for item in session.transcript.events if item.role == "user"]
        # What a resolving tool sets is often the opposite of what the customer has described.
        if session.get_profile(tool_name).is_resolving:
            texts = [item.response for item in task.list_answers(tool_name)]
        value_items = values.list_value_items()
        is_duration = any(
            prompt.expects_time and prompt.items[0] in value_items
            for prompt in workflow.model.config.prompts
        )
        for text in reversed(texts):
            durations = [*DURATION.finditer(text.lower())] if is_duration else []
            if value := durations[-1][0] if durations else values.find_stated_value(text):
                self.record_answer(Exchange(VALUE_PROMPT, tool_name, "", value))
                return

    def _list_known_items(self) -> set[str]:
        """Return the items that were requested or volunteered, or that the customer lacks."""
        items = find_volunteered_items(self._session.transcript.observations)
        return items.union(self._task.known_items, self._task.evidence.answers)

    def _asks_for_amount(self, prompt: Prompt) -> bool:
        text = self._session.assistant.entries[prompt.reply_id].text
        return bool(AMOUNT_QUESTION.search(text.lower()))

    def _ask_first(self, prompts: list[Prompt], step: str | None) -> Decision | None:
        return next(filter(None, (self.ask_prompt(item, step) for item in prompts)), None)
