"""A trained assistant: its step predictor, argument filler and reply inventory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plainact.assist.argument_filler import ArgumentFiller
from plainact.assist.config import AssistantConfig, StepClass
from plainact.assist.context import AssistContext
from plainact.assist.context_cache import ContextCache
from plainact.assist.events import Event
from plainact.assist.inventory import InventoryEntry
from plainact.assist.overrides import AssistantOverrides
from plainact.assist.request_model import RequestModel
from plainact.assist.step_predictor import StepPredictor
from plainact.assist.workflows import WorkflowModel
from plainact.induction.steps.clauses import get_speech_act_rules
from plainact.induction.steps.features import SentenceEncoder
from plainact.preprocessing.redaction.redactor import Redactor

ARGUMENT_WEIGHTS_KEY = "filler"
MAX_RANKED_GROUPS = 40
REPEATED_QUESTION_WEIGHT = 0.1  # the network's pooled views blur what has been asked

type Probabilities = NDArray[np.float32]


class Sentence(NamedTuple):
    """An inventory `entry` as edited, and its `text` with a conversation's values."""

    entry: InventoryEntry
    text: str


class Assistant:
    """The assistant of `config` and `arrays`, with the `redactor` and `encoder` of its training.

    Attributes:
        tools: The signatures, by name.
        filler: Fills their arguments.
        entries: The reply inventory, by id.
        workflows: Predicts the steps that a problem takes, and answers general questions.
        requests: Predicts the tool that a message asks for.
    """

    def __init__(
        self,
        config: AssistantConfig,
        arrays: Mapping[str, NDArray[np.float32]],
        redactor: Redactor | None,
        encoder: SentenceEncoder | None,
    ) -> None:
        self.config, self.arrays, self._redactor = config, dict(arrays), redactor
        self.tools = {signature.name: signature for signature in config.tools}
        self.filler = ArgumentFiller(config.filler, arrays[ARGUMENT_WEIGHTS_KEY])
        self._vocabulary = frozenset(config.vocabulary)
        self._predictor = StepPredictor(config, arrays, encoder)
        self._context_cache = ContextCache(partial(AssistContext, redactor, config.language_code))
        self._reply_classes = config.reply_classes
        self.entries = {entry.id: entry for entry in config.entries}
        self.workflows = (
            WorkflowModel(config.workflows, arrays, config.language_code, encoder)
            if config.workflows
            else None
        )
        self.requests = (
            RequestModel(config.requests, arrays, config.language_code, encoder)
            if config.requests
            else None
        )
        self._question_terms = {
            group: frozenset(entries[0].question_terms)
            for group, entries in enumerate(self._reply_classes)
            if entries[0].question_terms
        }

    def create_context(self, today: date, events: Iterable[Event] = ()) -> AssistContext:
        """Return a conversation that takes place on `today` and starts with `events`."""
        return self._context_cache.build_context(today, [*events])

    def redact_text(self, text: str) -> str:
        """Return `text`, a part of a message, as the training texts were redacted."""
        return self._redactor.redact_text(text) if self._redactor else text

    def has_known_words(self, context: AssistContext) -> bool:
        """Return whether training users wrote half of the content words that end `context`."""
        function_words = get_speech_act_rules(context.language_code).function_words
        terms = {term for term in context.observations[-1].terms - function_words if term.isalpha()}
        return 2 * sum(f"u:{term}" in self._vocabulary for term in terms) >= len(terms)

    def predict_steps(self, contexts: Sequence[AssistContext]) -> Probabilities:
        """Return the distribution of what follows `contexts`, (contexts, step classes + groups)."""
        return self._predictor.predict_steps([context.observations for context in contexts])

    def rank_tools(
        self, context: AssistContext, overrides: AssistantOverrides
    ) -> list[tuple[str, float]]:
        """Return the names and probabilities of the next tool in `context`, likeliest first.

        A tool whose precondition in `overrides` is unmet gives its probability to the tool due.
        """
        totals = defaultdict[str, float](float)
        for name, probability in self._predictor.predict_tools(context.observations).items():
            if name not in overrides.forbidden_tools:
                totals[overrides.find_next_required_tool(name, context.calls) or name] += (
                    probability
                )
        return sorted(totals.items(), key=lambda item: -item[1])

    def is_tool_allowed(
        self, name: str, context: AssistContext, overrides: AssistantOverrides
    ) -> bool:
        """Return whether `overrides` let the tool `name` be called at the end of `context`."""
        is_permitted = name in self.tools and name not in overrides.forbidden_tools
        return is_permitted and overrides.find_next_required_tool(name, context.calls) == name

    def iterate_sentences(
        self,
        steps: Probabilities,
        context: AssistContext,
        overrides: AssistantOverrides,
        is_usable: Callable[[InventoryEntry], bool],
    ) -> Iterator[tuple[Sentence, float]]:
        """Yield a sentence of each likely group with its probability in `steps`, likeliest first.

        It is the group's commonest that `overrides` allow, that passes `is_usable`, and that
        neither lacks a value in `context` nor names a topic that has not come up there.
        """
        probabilities = steps[len(StepClass) :].copy()
        for group, terms in self._question_terms.items():
            if terms <= context.asked_terms:
                probabilities[group] *= REPEATED_QUESTION_WEIGHT
        for group in np.argsort(-probabilities)[:MAX_RANKED_GROUPS].tolist():
            for entry in self._reply_classes[group]:
                if not overrides.is_reply_allowed(entry.id):
                    continue
                entry = overrides.apply_to_entry(entry, self.config.language_code)
                is_relevant = context.source_terms.issuperset(entry.topic_terms)
                if is_relevant and is_usable(entry) and (text := entry.render_text(context)):
                    yield Sentence(entry, text), float(probabilities[group])
                    break
