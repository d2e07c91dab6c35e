"""Reduce a logged conversation to its path, which has none of its text."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from plainact.assist.context import AssistContext
from plainact.assist.customer_facts import find_elapsed_days, find_lost_terms, is_denied
from plainact.assist.inventory_building import Location
from plainact.assist.paths import VOLUNTEERED_ITEM, Path, PathStep
from plainact.assist.problems import list_content_terms
from plainact.assist.tool_profiles import (
    ToolProfile,
    find_agent_amount,
    find_value,
    is_followed_by_report,
    list_result_words,
)
from plainact.assist.tool_results import format_result_values
from plainact.assist.workflows import Prompt


class _Exchange(NamedTuple):
    items: dict[str, str]  # as in `PathStep.items`
    last_item: str  # of the last prompt, unless that asks for several identifiers
    response: str  # not redacted


class PathBuilder:
    """Builds paths from the `prompts` and `notices` at their locations, and tools' `profiles`."""

    def __init__(
        self,
        prompts: Mapping[Location, Prompt],
        notices: Mapping[Location, str],
        profiles: Mapping[str, ToolProfile],
    ) -> None:
        self._prompts, self._profiles = prompts, profiles
        self._items = {item for prompt in prompts.values() for item in prompt.items}
        advice = {key: prompt.reply_id for key, prompt in prompts.items() if prompt.is_advice}
        self._reply_ids = {**notices, **advice}

    def build_path(
        self, row: int, context: AssistContext, problem_terms: Set[str], *, is_general: bool
    ) -> Path:
        """Return the first use of each step in `context`, the conversation `row`.

        A request belongs to the first call after its answer, since agents also call while they
        wait. It is saved with the one of `problem_terms` that it takes up, if any.
        """
        steps, exchanges = dict[str, PathStep](), list[_Exchange]()
        open_items, denied_items, elapsed_days = dict[str, str](), set[str](), None
        last_item, start = "", 0  # the exchanges before `start` belong to earlier calls
        for index, observation in enumerate(context.observations):
            if reply_id := self._reply_ids.get((row, index)):
                steps.setdefault(reply_id, PathStep(reply_id))
            elif prompt := self._prompts.get((row, index)):
                last_item = prompt.items[0] if prompt.has_single_value else ""
                for item in prompt.items:
                    terms = {*item.split()} if prompt.has_items else observation.terms
                    open_items[item] = min(terms & problem_terms, default="")
            elif observation.role == "user":
                text = context.events[observation.event_index].text
                elapsed_days = find_elapsed_days(text) or elapsed_days
                denied_items.update(open_items if is_denied(observation.text) else ())
                denied_items.update(self._items & find_lost_terms(observation.text))
                exchanges.append(_Exchange(open_items, last_item, text))
                open_items = {}
            elif observation.role == "tool" and observation.text in self._profiles:
                step, start = self._build_tool_step(context, index, exchanges, start)
                steps.setdefault(step.name, step)
        final_items, denials = _merge_items(exchanges[start:]), tuple(sorted(denied_items))
        return Path(tuple(steps.values()), final_items, denials, elapsed_days, is_general)

    def _build_tool_step(
        self, context: AssistContext, index: int, exchanges: list[_Exchange], start: int
    ) -> tuple[PathStep, int]:
        """Return the call at the observation `index`, and where its `exchanges` from `start` end.

        They end with the answer that its result repeats, since agents also record a value late.
        """
        observation, language_code = context.observations[index], context.language_code
        call, profile = (
            context.events[observation.event_index].call,
            self._profiles[observation.text],
        )
        terms = {*list_content_terms(format_result_values(call and call.result), language_code)}
        terms.difference_update(profile.template_terms)
        overlaps = [
            len(terms.intersection(list_content_terms(response, language_code))) if items else 0
            for items, _, response in exchanges
        ]
        overlaps = [count if 2 * count > len(terms) else 0 for count in overlaps]
        end, value_item = len(exchanges), ""
        if any(overlaps):
            first = start if any(overlaps[start:]) else 0
            source = overlaps.index(max(overlaps[first:]), first)
            value_item = exchanges[source].last_item
            end = source + 1 if source >= start else end
        value = find_value(" ".join(list_result_words(observation, context)), profile.values)
        user_texts = (item.text for item in context.observations[:index] if item.role == "user")
        if not value_item and find_value(" ".join(user_texts), [value]):
            value_item = VOLUNTEERED_ITEM
        amount = find_agent_amount(context, index)
        step = PathStep(
            observation.text,
            _merge_items(exchanges[start:end]),
            value,
            value_item,
            has_value=bool(terms),
            is_reported=is_followed_by_report(context, index),
            amount=amount if amount in profile.standard_amounts else "",
        )
        return step, end


def _merge_items(exchanges: Sequence[_Exchange]) -> dict[str, str]:
    return {item: term for exchange in exchanges for item, term in exchange.items.items()}
