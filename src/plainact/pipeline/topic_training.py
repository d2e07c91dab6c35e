"""Learn the topics, and count how the steps and topics are used."""

from collections.abc import Iterable, Sequence
from dataclasses import replace as replace_fields

from msgspec.structs import replace

from plainact.induction.transcript import build_transcript
from plainact.methods.base import TrainingContext
from plainact.ontology.acts import is_placeholder
from plainact.pipeline.components import ModelComponents
from plainact.pipeline.overrides import ActionOverrides
from plainact.pipeline.usage import Usage, UsageKind, compare_usage
from plainact.preprocessing.annotations import AnnotatedDialogue, subsample_dialogues

MAX_USAGE_TURNS = 50_000


def add_topics(
    components: ModelComponents,
    context: TrainingContext,
    previous_components: ModelComponents | None,
    overrides: ActionOverrides,
) -> ModelComponents:
    """Return `components` with a topic model of the train and dev dialogues of `context`.

    The topics of `previous_components` keep their names, and the changes are recorded under
    the names that `overrides` give.
    """
    from plainact.induction.topics.training import train_topic_model

    dialogues = [*context.dialogues, *context.dev_dialogues]
    labels = [dialogue.source.topic for dialogue in dialogues]
    topic_model = train_topic_model(
        [*map(build_transcript, dialogues)],
        context.encoder,
        context.language_code,
        context.trainer.seed,
        previous_components.topic_model if previous_components else None,
        labels if any(labels) else None,
    )
    components = replace_fields(components, topic_model=topic_model)
    usage = _count_usage(components, subsample_dialogues(context.dialogues, MAX_USAGE_TURNS))
    changes = []
    if previous_components and previous_components.config.usage:

        def get_displayed_name(kind: UsageKind, name: str) -> str:
            names = {"step": overrides.names, "tool": {}}.get(kind, overrides.topic_names)
            return names.get(name, name)

        changes = compare_usage(previous_components.config.usage, usage, get_displayed_name)
    components.config = replace(
        components.config, topics=topic_model.config, usage=usage, changes=changes
    )
    return components


def _count_usage(components: ModelComponents, dialogues: Sequence[AnnotatedDialogue]) -> Usage:
    def list_steps(dialogue: AnnotatedDialogue) -> Iterable[str]:
        words = (word for turn in dialogue.turns for word in turn.action)
        return (word for word in words if not is_placeholder(word))

    assignments = filter(None, components.assign_topics(dialogues))
    return Usage.count(
        {
            "step": list_steps(dialogue),
            "tool": [call.name for call in dialogue.source.tool_calls],
            "topic": [topic],
            "subtopic": [subtopic],
        }
        for dialogue, (topic, subtopic, _) in zip(dialogues, assignments, strict=True)
    )
