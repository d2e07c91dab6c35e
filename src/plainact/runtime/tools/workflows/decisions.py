"""Decide from the paths' votes which steps of a task to take, to decline or to hand off."""

from plainact.assist.tool_profiles import find_value
from plainact.assist.tool_results import format_result_values
from plainact.assist.workflows import Workflow
from plainact.runtime.tools.session import ToolSession
from plainact.runtime.tools.workflows.call_values import CallValues
from plainact.runtime.tools.workflows.prompt_responses import has_condition
from plainact.runtime.tools.workflows.task import WorkflowTask

# Of a change. Below the first, agents decline it; between the first two, a person decides.
MIN_POSSIBLE_SUPPORT, MIN_DECIDED_SUPPORT, MIN_FURTHER_SUPPORT = 0.3, 0.55, 0.7
MIN_OFFERED_SUPPORT = 0.45  # of a change after a lookup's facts, as in "How much do I owe?"
MIN_CANDIDATE_SUPPORT = 0.15  # of a change that further facts or a request may select
MIN_FALLBACK_SUPPORT = 0.06  # of one that agents make only if the customer asks for more


class WorkflowDecisions:
    """What the paths decide for `task` of `session`, given its evidence so far.

    Attributes:
        workflow: The weighted paths.
    """

    def __init__(self, session: ToolSession, task: WorkflowTask) -> None:
        self._session, self._task, model = session, task, session.workflows
        self._lookups = {*session.overrides.assistant.read_only_tools}
        self.workflow: Workflow = model.plan_workflow(task.evidence, task.taken_steps)
        if task.is_unfinished and not task.is_resolved and not self.workflow.has_advice():
            self.workflow = model.plan_workflow(task.evidence, task.taken_steps, is_unfinished=True)
        self._supports = self.workflow.compute_step_supports()
        self._change_support = self.workflow.compute_change_support()

    def get_values(self, tool_name: str) -> CallValues:
        """Return the values that `tool_name` may have in the task."""
        return CallValues(tool_name, self._task, self.workflow, self._session)

    def is_reachable(self) -> bool:
        """Return whether the workflow leads to advice, to a change or to a lookup's facts."""
        session, steps = self._session, self.workflow.list_steps()
        tool_names = [name for name in steps if name in session.assistant.tools]
        edits = session.overrides.assistant
        required_names = {*tool_names}.union(*map(edits.list_prerequisites, tool_names))
        called_names = {call.name for call in session.transcript.calls} | session.declined_tools
        repeats_change = not called_names.isdisjoint(session.workflows.list_changes(steps))
        if repeats_change or not required_names.isdisjoint(edits.forbidden_tools):
            return False
        if self.workflow.has_advice():
            return True
        if self._change_support >= MIN_DECIDED_SUPPORT:
            return bool(tool_names)
        lookups = self._lookups.intersection(tool_names)
        return bool(lookups) and not any(map(session.placeholder_log.has_tool, lookups))

    def select_steps(self) -> list[str]:
        """Return the steps that the customer gains by, in order."""
        session, task, workflow = self._session, self._task, self.workflow
        tools, list_changes = session.assistant.tools, session.workflows.list_changes
        deciding_tools = [*filter(None, [self._find_decided_change()])]
        if self._change_support >= MIN_CANDIDATE_SUPPORT:  # a lookup's value may select the branch
            deciding_tools += (name for name in self._lookups if session.get_profile(name).values)
        steps = workflow.list_steps(deciding_tools)
        # Agents try advice before they change anything, and a record alone solves nothing.
        if workflow.has_advice() or (task.is_unfinished and not list_changes(steps)):
            return [name for name in steps if name not in tools or name in self._lookups]
        if task.is_advised:
            steps = [name for name in steps if not self.is_record(name)]
        # After facts or a change, the customer may have all that they asked for.
        if task.is_resolved or (task.is_reported and not task.evidence.verdicts):
            steps = [name for name in steps if name not in tools or self._should_offer_tool(name)]
            is_open = bool(list_changes(steps))
        else:
            is_open = not task.is_reported or self._change_support >= MIN_CANDIDATE_SUPPORT
        return [name for name in steps if is_open or name not in tools]

    def is_call_decided(self, tool_name: str) -> bool:
        """Return whether the evidence lets the bot call `tool_name` with no person's decision."""
        task, verdicts = self._task, self._task.evidence.verdicts
        if tool_name in self._lookups:
            return True
        if self.is_record(tool_name):  # not before a hand-off, after which a person records it
            is_undecided = MIN_POSSIBLE_SUPPORT <= self._change_support < MIN_DECIDED_SUPPORT
            has_more_facts = not self._lookups.isdisjoint(self.select_steps())
            return has_more_facts or bool(task.reports) or not is_undecided
        # Only a later result can outweigh a check that contradicted the customer.
        names = [*task.evidence.results][0 if task.is_unfinished else -1 :]
        if (
            not all(verdicts.get(name, True) for name in names)
            or self.workflow.duration_status == "unusual"
            or any(has_condition(item.response) for item in task.list_answers(tool_name))
            or tool_name in self._session.declined_tools
        ):
            return False
        support = self._supports.get(tool_name, 1)  # a precondition has none
        if task.is_resolved or not all(verdicts.values()):
            return support >= MIN_FURTHER_SUPPORT
        is_offer = task.reports and not verdicts
        min_support = MIN_OFFERED_SUPPORT if is_offer else MIN_DECIDED_SUPPORT
        return support >= min_support or tool_name == self._find_decided_change()

    def is_notice_due(self, reply_id: str) -> bool:
        """Return whether the notice `reply_id` holds for the task now.

        It presumes the customer's account of the problem, which a check may have contradicted.
        """
        return not self._task.is_contradicted and self.workflow.is_notice_due(reply_id)

    def is_complete(self) -> bool:
        """Return whether the customer has had a change or facts, and is owed no further step."""
        task = self._task
        if task.is_resolved:
            return True
        open_steps = (
            {item.step for item in task.answers if item.step} - task.taken_steps - self._lookups
        )
        is_confirmed = any(task.evidence.verdicts.values())
        is_owed = bool(open_steps) or (is_confirmed and self._change_support >= MIN_DECIDED_SUPPORT)
        return task.is_reported and not is_owed

    def lacks_facts(self) -> bool:
        """Return whether agents make no change, and the lookups gave the bot nothing to say."""
        task = self._task
        is_empty = bool(task.evidence.results) and not (task.reports or self._has_case_fact())
        return is_empty and self._change_support < MIN_POSSIBLE_SUPPORT

    def find_declined_changes(self) -> list[str]:
        """Return the changes that agents make for the problem, if its facts rule them all out."""
        task = self._task
        is_evaluated = self.workflow.duration_status == "evaluated" or not task.has_time_answer
        if self._change_support >= MIN_POSSIBLE_SUPPORT or not (
            is_evaluated and self._has_case_fact()
        ):
            return []
        changes = self._list_possible_changes(task.evidence.problem_texts)
        return [name for name in changes if name not in task.taken_steps]

    def find_requested_change(self, request_texts: list[str]) -> str | None:
        """Return the likeliest next change among those that `request_texts` alone suggest.

        If they suggest none, as a complaint does, it is one that needs no value of the customer's.
        """
        supports, problem_texts = self._supports, self._task.evidence.problem_texts
        open_changes = {name for name in supports if supports[name] >= MIN_POSSIBLE_SUPPORT}
        candidates = [
            name for name in self._list_possible_changes(request_texts) if name in open_changes
        ] or [
            name
            for name in self._list_possible_changes(problem_texts, MIN_FALLBACK_SUPPORT)
            if name in open_changes and not self.get_values(name).lacks_value()
        ]
        return max(candidates, key=supports.__getitem__, default=None)

    def precedes_change(self, tool_name: str) -> bool:
        """Return whether enough paths go on from `tool_name` to a change."""
        return self.workflow.compute_change_support(tool_name) >= MIN_POSSIBLE_SUPPORT

    def expects_facts(self, tool_name: str) -> bool:
        """Return whether the customer is due the facts of `tool_name`, which has just succeeded."""
        session = self._session
        profile, result = session.get_profile(tool_name), session.transcript.calls[-1].result
        is_branch = find_value(format_result_values(result), profile.values)
        if is_branch and self._list_possible_changes(
            self._task.evidence.problem_texts, MIN_FALLBACK_SUPPORT
        ):
            return profile.is_opaque  # a status or a tier only decides the change
        return (
            profile.is_opaque
            or self.workflow.is_usual(tool_name, lambda step: step.is_reported)
            or self._session.assistant.tools.keys().isdisjoint(self.workflow.list_steps())
        )

    def is_record(self, step: str) -> bool:
        """Return whether `step` is a tool that writes something down, and solves nothing."""
        is_change = step in self._session.assistant.tools and step not in self._lookups
        return is_change and not self._session.get_profile(step).is_resolving

    def _should_offer_tool(self, tool_name: str) -> bool:
        """Return whether to go on to `tool_name` for a customer who has had a change or facts."""
        task, values = self._task, self.get_values(tool_name)
        if task.is_resolved:
            return self._supports[tool_name] >= MIN_FURTHER_SUPPORT
        is_vague = values.is_update and not task.is_unfinished and values.lacks_value()
        return self._supports[tool_name] >= MIN_OFFERED_SUPPORT and not is_vague

    def _find_decided_change(self) -> str | None:
        """Return the requested or else the leading change, if agents agree to make one."""
        if self._task.is_resolved or self._change_support < MIN_DECIDED_SUPPORT:
            return None
        return self._task.requested_change or self.workflow.find_leading_change()

    def _list_possible_changes(
        self, problem_texts: list[str], min_support: float = MIN_CANDIDATE_SUPPORT
    ) -> list[str]:
        """Return the changes that some agents make for `problem_texts`, whatever the case."""
        model = self._session.workflows
        supports = model.plan_initial_workflow(problem_texts).compute_step_supports()
        changes = model.list_changes(supports)
        return [name for name in changes if supports[name] >= min_support]

    def _has_case_fact(self) -> bool:
        """Return whether the workflow rests on a fact of the case, beside its description."""
        task = self._task
        has_value = any(
            self._session.get_profile(name).values and task.list_answers(name)
            for name in task.evidence.results
            if self.get_values(name).list_value_items()
        )
        has_condition_answer = task.has_time_answer or any(
            prompt.is_polar and prompt.items[0] in task.evidence.answers
            for prompt in self._session.workflows.config.prompts
        )
        return has_value or has_condition_answer or self.workflow.duration_status == "evaluated"
