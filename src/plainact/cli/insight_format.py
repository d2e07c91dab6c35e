"""The formatting of topics, workflows and model changes for a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from plainact.cli.console_format import remove_control_characters

if TYPE_CHECKING:
    from plainact.analytics.topics import TopicSummary
    from plainact.analytics.workflows import Departure, Workflow
    from plainact.pipeline.usage import UsageChange

MAX_VARIANTS, MAX_DEPARTURES, MAX_EXAMPLE_CHARACTERS = 5, 3, 90


def format_topics(topics: Sequence[TopicSummary]) -> str:
    """Return each of `topics` with its subtopics, and an example of each of those."""

    def format_heading(topic: TopicSummary) -> str:
        trend = f", {topic.trend}" if topic.trend else ""
        return f"{topic.name}  ({topic.conversation_count}, {topic.share:.0%}{trend})"

    lines = []
    for topic in topics:
        lines.append(format_heading(topic))
        for subtopic in topic.subtopics:
            example = subtopic.examples[0]
            lines.append(f"  {format_heading(subtopic)}")
            lines.append(f"    {example.conversation_id}: {example.text[:MAX_EXAMPLE_CHARACTERS]}")
        lines.append("")
    return _join_lines(lines)


def format_workflows(workflows: Sequence[Workflow]) -> str:
    """Return each of `workflows`, with its commonest variants and largest departures."""
    return _join_lines(line for workflow in workflows for line in _format_workflow(workflow))


def format_changes(changes: Sequence[UsageChange]) -> str:
    """Return a line for each of `changes`, with the shares of conversations before and after."""
    return _join_lines(
        f"{change.trend:10}{change.kind:9}{change.name}  "
        f"({change.previous_share:.0%} to {change.share:.0%})"
        for change in sorted(changes, key=lambda change: (change.trend, change.kind))
    )


def _format_workflow(workflow: Workflow) -> Iterator[str]:
    usual_steps = [step_share.step for step_share in workflow.usual_steps]
    yield f"{workflow.topic}  ({workflow.conversation_count} conversations)"
    shares = (f"{step_share.step} ({step_share.share:.0%})" for step_share in workflow.usual_steps)
    yield f"  usual       {' > '.join(shares) or 'no step is in half of them'}"
    for variant in workflow.variants[:MAX_VARIANTS] if usual_steps else ():
        omitted_steps = [step for step in usual_steps if step not in variant.steps]
        description = f"without {', '.join(omitted_steps)}" if omitted_steps else "all of these"
        if variant.steps != [step for step in usual_steps if step not in omitted_steps]:
            description = " > ".join(variant.steps)
        yield f"  {variant.share:4.0%}        {description}"
    if workflow.departures:
        departure_count = len(workflow.departures)
        suffix = " (--json lists them all)" if departure_count > MAX_DEPARTURES else ""
        yield f"  departures  {departure_count}{suffix}"
        yield from map(_format_departure, workflow.departures[:MAX_DEPARTURES])
    yield ""


def _format_departure(departure: Departure) -> str:
    problems = [
        f"{second_step} before {first_step}" for first_step, second_step in departure.swapped
    ]
    if departure.skipped:
        problems.insert(0, f"skips {', '.join(departure.skipped)}")
    return f"    {departure.conversation_id}: {'; '.join(problems)}"


def _join_lines(lines: Iterable[str]) -> str:
    return "\n".join(map(remove_control_characters, lines)).rstrip()
