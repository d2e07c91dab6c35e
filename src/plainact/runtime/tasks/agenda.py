"""Join the steps of several domains into one reply, and resume the tasks that were postponed."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from plainact.assist.signatures import format_identifier
from plainact.lang.en import task_messages as messages
from plainact.runtime.repair import Repair
from plainact.runtime.tasks.frame import TaskState
from plainact.runtime.tasks.step import Step

DomainStep = tuple[str, Step]


def schedule_steps(
    steps: Sequence[DomainStep],
    state: TaskState,
    resume_task: Callable[[str], Step],
    *,
    is_task_finished: bool,
) -> Step:
    """Return `steps` as one step, and update the active domain and the agenda of `state`.

    Only one step may await the user, so the others go on the agenda. If none does and
    `is_task_finished`, `resume_task` gives the step of the agenda's next domain.
    """
    steps, agenda = [*steps], [*state.agenda]
    if state.domain and state.active_frame.has_open_request:
        agenda.append(state.domain)
    agenda = [name for name in dict.fromkeys(agenda) if name not in dict(steps)]
    while agenda and is_task_finished and not any(step.is_blocking for _, step in steps):
        step = resume_task(name := agenda.pop(0))
        if step.is_blocking:
            step.statements.insert(0, messages.RESUMPTION.format(domain=format_identifier(name)))
            step.rule = Repair.RESUME
            steps.append((name, step))
    (state.domain, main_step), *postponed_steps = [
        pair for pair in steps if pair[1].is_blocking
    ] or steps[-1:]
    statements = [text for _, step in steps if step is not main_step for text in step.statements]
    for name, step in postponed_steps:
        agenda.append(name)
        statements.append(messages.POSTPONEMENT.format(format_identifier(name)))
        if step.call and step.call.kind == "cancel":
            state.frames[name].intent = "cancel"
    state.agenda = agenda
    is_unlabeled = main_step.is_blocking and not (main_step.statements or main_step.call)
    if statements and is_unlabeled and not postponed_steps:
        statements.append(messages.RESUMPTION.format(domain=format_identifier(state.domain)))
    joined_step = replace(main_step, statements=[*statements, *main_step.statements])
    joined_step.add_words(*(word for _, step in steps for word in step.action))
    if handoff := next((step.handoff for _, step in steps if step.handoff), None):
        return replace(joined_step, question=None, call=None, handoff=handoff)
    return joined_step
