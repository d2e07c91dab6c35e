"""Why customers write: each topic's volume, trend, subtopics and examples."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from statistics import median

from msgspec import Struct

from plainact.analytics.traces import Filters, filter_by_metadata
from plainact.api.model import Model
from plainact.errors import PlainactError
from plainact.loader import Data
from plainact.pipeline.labeling import LabeledDialogue, label_dialogues
from plainact.pipeline.usage import Trend, classify_trend

EXAMPLE_COUNT = 3
MIN_OPENING_WORDS = 5  # so that a greeting alone is not the example
MAX_EXAMPLE_CHARACTERS = 200


class TopicExample(Struct):
    """The customer's opening `text`, redacted, in the conversation `conversation_id`."""

    conversation_id: str
    text: str


class TopicSummary(Struct):
    """One topic or subtopic.

    Attributes:
        name: As displayed.
        conversation_count: Its volume.
        share: Of all the conversations.
        median_turn_count: The agent turns that a conversation takes.
        trend: From the earlier half of the dated conversations to the later half, if it changes.
        weekly_counts: Its conversations in each week, by the week's Monday.
        examples: Its most typical conversations.
        subtopics: Largest first. A subtopic has none.
    """

    name: str
    conversation_count: int
    share: float
    median_turn_count: float
    trend: Trend | None
    weekly_counts: dict[date, int]
    examples: list[TopicExample]
    subtopics: list[TopicSummary]


def summarize_topics(
    model: Model, data: Data, *, where: Filters | None = None
) -> list[TopicSummary]:
    """Return the topics that `model` finds in `data`, largest first.

    `where` keeps only the conversations with those metadata values.
    """
    if model.components.topic_model is None:
        raise PlainactError(
            f"{model.directory}: was trained without topics. Run `plainact train DATA --out NEW "
            f"--from {model.directory}`, which keeps its edits."
        )
    corpus = model.read(data)
    dialogues = label_dialogues(model.components, model.overrides, corpus, corpus.dialogues)
    dialogues = filter_by_metadata(dialogues, where)
    preprocessor = model.components.preprocessor
    if not corpus.is_public:
        preprocessor = preprocessor.with_redactor(corpus)
    dates = sorted(filter(None, map(_get_date, dialogues)))
    middle_date = dates[len(dates) // 2] if dates else date.min
    earlier_total = sum(day < middle_date for day in dates)

    def build_example(dialogue: LabeledDialogue) -> TopicExample:
        source = dialogue.annotated.source
        turns = source.turns if corpus.is_public else preprocessor.redact_dialogue(source).turns
        return TopicExample(source.id, _find_opening([turn.user for turn in turns]))

    def summarize_groups(
        members: Sequence[LabeledDialogue],
        get_name: Callable[[LabeledDialogue], str],
        is_top_level: bool,
    ) -> list[TopicSummary]:
        groups = defaultdict(list)
        for dialogue in members:
            groups[get_name(dialogue)].append(dialogue)
        summaries = []
        for name, group in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])):
            group_dates = [*filter(None, map(_get_date, group))]
            earlier_count = sum(day < middle_date for day in group_dates)
            later_counts = len(group_dates) - earlier_count, len(dates) - earlier_total
            weeks = Counter(day - timedelta(days=day.weekday()) for day in group_dates)
            typical_dialogues = sorted(group, key=lambda dialogue: -dialogue.typicality)[
                :EXAMPLE_COUNT
            ]
            summaries.append(
                TopicSummary(
                    name,
                    len(group),
                    round(len(group) / len(dialogues), 3),
                    median(len(dialogue.turns) for dialogue in group),
                    classify_trend(earlier_count, earlier_total, *later_counts)
                    if earlier_total
                    else None,
                    dict(sorted(weeks.items())),
                    [*map(build_example, typical_dialogues)],
                    summarize_groups(group, _get_subtopic, False) if is_top_level else [],
                )
            )
        return summaries

    return summarize_groups(dialogues, lambda dialogue: dialogue.turns[0].topic or "", True)


def _get_subtopic(dialogue: LabeledDialogue) -> str:
    return dialogue.turns[0].subtopic or ""


def _get_date(dialogue: LabeledDialogue) -> date | None:
    time = dialogue.turns[0].time
    return date.fromisoformat(time[:10]) if time else None


def _find_opening(messages: Sequence[str]) -> str:
    """Join the first of `messages` until they say more than a greeting."""
    opening = ""
    for message in messages:
        opening = f"{opening} {message}".strip()
        if len(opening.split()) >= MIN_OPENING_WORDS or len(opening) > MAX_EXAMPLE_CHARACTERS:
            break
    return opening[:MAX_EXAMPLE_CHARACTERS]
