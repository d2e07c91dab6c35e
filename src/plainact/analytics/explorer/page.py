"""Assemble and render the explorer page."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from plainact.analytics.explorer.failures import Diagnosis, diagnose_predictions
from plainact.analytics.explorer.labels import LabelIndex, LearnedLabels, extract_labels
from plainact.analytics.explorer.page_data import Conversation, Failure, PageData, PredictedTurn
from plainact.analytics.explorer.transcripts import (
    Transcripts,
    measure_time,
    select_filter_columns,
)
from plainact.api.model import Model
from plainact.data.corpus import Corpus
from plainact.evaluation.predictions import Predictions, read_predictions
from plainact.io_utils import StrPath
from plainact.loader import Data
from plainact.pipeline.labeling import label_dialogues
from plainact.pipeline.overrides import ActionOverrides
from plainact.web.html_renderer import render_bundle


def explore(
    model: Model,
    data: Data,
    predictions: Predictions | StrPath | None = None,
    *,
    unredacted: bool = False,
) -> str:
    """Return the explorer, as one HTML page that works offline.

    Args:
        model: Labels the conversations.
        data: The logs.
        predictions: Predictions for `data`, or their file. The page lists those that failed.
        unredacted: Show the text as logged, personal data included.
    """
    if not isinstance(predictions, dict | None):
        predictions = read_predictions(predictions)
    explorer = Explorer(model, model.read(data), predictions, unredacted=unredacted)
    return render_bundle("explorer", explorer.build_page_data())


class Explorer:
    """Builds the page data of `corpus`, again after each edit of `model`. See `explore`.

    Labeling and redaction are slow, so their results are kept. Only a definition relabels.
    """

    def __init__(
        self,
        model: Model,
        corpus: Corpus,
        predictions: Predictions | None = None,
        *,
        unredacted: bool = False,
    ) -> None:
        self._model, self._corpus = model, corpus
        self._is_redacted = not (unredacted or corpus.is_public)
        self._diagnoses = None
        if predictions is not None:
            self._diagnoses = [*diagnose_predictions(corpus, predictions)]
        self._definitions: ActionOverrides | None = None
        self._labels: list[LearnedLabels] = []

    def build_page_data(self) -> PageData:
        """Return the page data under the model's current edits."""
        overrides = self._model.overrides
        self._update_labels(overrides)
        index = LabelIndex(self._labels, overrides)
        failures = None
        if self._diagnoses is not None:
            failures = [*map(self._build_failure, self._diagnoses)]
        return PageData(
            corpus_name=Path(self._corpus.name).name,
            is_redacted=self._is_redacted,
            has_learned_topics=self._model.components.topic_model is not None,
            steps=index.list_steps(),
            topics=index.list_topics(),
            workflow=index.build_workflow(),
            conversations=[*self._build_conversations(index)],
            changes=self._model.changes,
            failures=failures,
        )

    @cached_property
    def _transcripts(self) -> Transcripts:
        corpus, preprocessor = self._corpus, self._model.components.preprocessor
        return Transcripts(
            corpus.dialogues,
            preprocessor.with_redactor(corpus) if self._is_redacted else None,
            [diagnosis.dialogue_index for diagnosis in self._diagnoses or ()],
        )

    def _update_labels(self, overrides: ActionOverrides) -> None:
        definitions = ActionOverrides(
            defined_actions=overrides.defined_actions, defined_topics=overrides.defined_topics
        )
        if definitions != self._definitions:
            corpus, components = self._corpus, self._model.components
            subtopics = components.config.topics.subtopics if components.config.topics else ()
            learned_topics = {subtopic.topic for subtopic in subtopics}
            sources = self._transcripts.redact_topics(corpus.dialogues, learned_topics)
            dialogues = label_dialogues(components, definitions, corpus, sources)
            self._labels = [extract_labels(dialogue, corpus.is_annotated) for dialogue in dialogues]
            self._definitions = definitions

    def _build_conversations(self, index: LabelIndex) -> Iterator[Conversation]:
        dialogues = self._corpus.dialogues
        all_metadata = [
            labels.turns[0].metadata if self._is_redacted else dialogue.metadata
            for dialogue, labels in zip(dialogues, self._labels, strict=True)
        ]
        columns = select_filter_columns(all_metadata)
        for row, (dialogue, metadata) in enumerate(zip(dialogues, all_metadata, strict=True)):
            turn_topics = index.turn_topics[row]
            yield Conversation(
                self._transcripts.ids[row],
                index.topic_indices[row],
                index.turn_events[row],
                turn_topics if len(set(turn_topics)) > 1 else None,
                *measure_time(dialogue),
                {column: metadata[column] for column in metadata if column in columns} or None,
                self._transcripts.messages.get(row),
            )

    def _build_failure(self, diagnosis: Diagnosis) -> Failure:
        failure = Failure(diagnosis.dialogue_index, diagnosis.stage, diagnosis.failure_reasons)
        if diagnosis.dialogue_index in self._transcripts.messages:
            failure.turns = [
                PredictedTurn(self._transcripts.redact_text(turn.response), turn.action or [])
                for turn in diagnosis.turns
            ]
        return failure
