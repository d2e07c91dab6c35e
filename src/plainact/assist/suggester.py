"""Suggest a human agent's next steps: tool calls, and replies found by beam search."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from plainact.assist.assistant import Assistant, Probabilities, Sentence
from plainact.assist.config import StepClass
from plainact.assist.context import AssistContext
from plainact.assist.inventory import InventoryEntry
from plainact.assist.overrides import AssistantOverrides
from plainact.assist.problems import list_problem_texts
from plainact.assist.signatures import format_identifier
from plainact.assist.suggestion import SuggestedCall, Suggestion, SuggestionKind
from plainact.lang.en.assistant_messages import READ_BACK

BEAM_WIDTH = 10
MAX_SENTENCES = 3
MAX_QUESTION_MESSAGES = 3  # the user's latest messages, in which a question is looked for
MIN_EXTENSION_RATIO = 0.03  # of a longer reply's probability to that of the likeliest sentence
MIN_READ_BACK_PROBABILITY, MIN_ANSWER_PROBABILITY = 0.05, 0.02
COURTESY_WEIGHT = 0.3  # a bare "Thanks." is likely, and saves the agent nothing

# By the function of a sentence, those of the sentences that it may not follow in one reply.
_EXCLUDING_FUNCTIONS = {"filler": ("question", "closing"), "question": ("closing",)}
_get_probability = attrgetter("probability")


class _Hypothesis(NamedTuple):
    probability: float
    sentences: tuple[Sentence, ...]
    context: AssistContext  # before the last of `sentences`


class Suggester:
    """Suggests steps with `assistant`, as edited by `overrides`.

    `label_text` returns the action words of a reply, or None if that action is forbidden.
    """

    def __init__(
        self,
        assistant: Assistant,
        overrides: AssistantOverrides,
        label_text: Callable[[str], list[str] | None],
    ) -> None:
        self._assistant, self._overrides, self._label_text = assistant, overrides, label_text
        self._answer_ids = assistant.config.answer_ids

    def suggest_steps(
        self, context: AssistContext, count: int, kind: SuggestionKind | None
    ) -> list[Suggestion]:
        """Return up to `count` steps of `kind`, or of both kinds, that follow `context`."""
        steps = self._assistant.predict_steps([context])[0]
        steps[StepClass.WAIT] = 0
        steps /= steps.sum().clip(min=1e-9)
        suggestions = []
        if kind != "tool_call":
            suggestions += self._suggest_replies(context, steps, max(count, BEAM_WIDTH))
        call_probability = 0 if kind == "reply" else float(steps[StepClass.CALL])
        read_back_probability = 0 if kind == "tool_call" else float(steps[StepClass.READ_BACK])

        def is_outranked(tool_probability: float) -> bool:
            """Ranking the tools and filling the arguments are slow, so this is checked first."""
            upper_bound = tool_probability * max(call_probability, read_back_probability)
            return sum(item.probability > upper_bound for item in suggestions) >= count

        tools = () if is_outranked(1) else self._iterate_allowed_tools(context)
        for name, probability in islice(tools, count):
            if is_outranked(probability):
                break
            call = self._fill_call(name, context)
            if kind != "reply":
                suggestions.append(
                    Suggestion(
                        tool_call=call, action=[name], probability=probability * call_probability
                    )
                )
            suggestions += self._suggest_read_back(call, probability * read_back_probability)
        return heapq.nlargest(count, suggestions, _get_probability)

    def _iterate_allowed_tools(self, context: AssistContext) -> Iterator[tuple[str, float]]:
        for name, probability in self._assistant.rank_tools(context, self._overrides):
            if self._assistant.is_tool_allowed(name, context, self._overrides):
                yield name, probability

    def _fill_call(self, name: str, context: AssistContext) -> SuggestedCall:
        signature = self._assistant.tools[name]
        arguments, missing_parameters = self._assistant.filler.fill_arguments(signature, context)
        # A nested value belongs to an earlier call, which is cached.
        return SuggestedCall(name, deepcopy(arguments), [item.name for item in missing_parameters])

    def _suggest_read_back(self, call: SuggestedCall, probability: float) -> Iterator[Suggestion]:
        """Yield the read-back of `call`, if that is complete and `probability` is high enough."""
        is_complete = call.arguments and not call.missing_arguments
        if is_complete and probability >= MIN_READ_BACK_PROBABILITY:
            arguments = ", ".join(
                f"{format_identifier(name)}: {value}" for name, value in call.arguments.items()
            )
            text = READ_BACK.format(tool=format_identifier(call.name), arguments=arguments)
            if (action := self._label_text(text)) is not None:
                yield Suggestion(text=text, action=action, probability=probability)

    def _suggest_replies(
        self, context: AssistContext, first_steps: Probabilities, beam_width: int
    ) -> list[Suggestion]:
        """Return replies that differ in more than courtesies and wording.

        They share the probability of a reply, including that of sentences outside the inventory.
        """
        variants = defaultdict[frozenset[object], dict[tuple[Sentence, ...], float]](dict)
        for sentences, probability in self._search_replies(context, first_steps, beam_width):
            content_key = frozenset(self._iterate_contents(sentences))
            variants[content_key][sentences] = probability * (1 if content_key else COURTESY_WEIGHT)
        total = sum(sum(probabilities.values()) for probabilities in variants.values())
        scale = float(first_steps[StepClass.UNLISTED :].sum()) / max(total, 1e-12)
        suggestions = []
        for probabilities in variants.values():
            sentences = max(probabilities, key=probabilities.__getitem__)
            actions = [self._label_text(sentence.entry.text) or [] for sentence in sentences]
            suggestions.append(
                Suggestion(
                    text=" ".join(sentence.text for sentence in sentences),
                    action=sorted(set[str]().union(*actions)),
                    probability=scale * sum(probabilities.values()),
                    reply_ids=[sentence.entry.id for sentence in sentences],
                )
            )
        return suggestions

    def _iterate_contents(self, sentences: Iterable[Sentence]) -> Iterator[object]:
        """Yield what `sentences` do, apart from courtesies."""
        for entry, _ in sentences:
            if entry.function == "question":
                yield from self._label_text(entry.text) or [entry.id]
            elif entry.function == "statement":
                yield entry.id
            elif entry.function != "courtesy":
                yield entry.function

    def _search_replies(
        self, context: AssistContext, first_steps: Probabilities, beam_width: int
    ) -> Iterator[tuple[tuple[Sentence, ...], float]]:
        """Yield each reply of a beam search, with the probability that it is the whole reply."""
        extensions, min_probability = [self._iterate_extensions(1, (), context, first_steps)], 0.0
        for _ in range(MAX_SENTENCES):
            ranked_hypotheses = heapq.merge(*extensions, key=_get_probability, reverse=True)
            beam = [
                item
                for item in islice(ranked_hypotheses, beam_width)
                if item.probability >= min_probability
            ]
            if not beam:
                return
            min_probability = min_probability or MIN_EXTENSION_RATIO * beam[0].probability
            contexts = [item.context.extend_with_sentence(item.sentences[-1].text) for item in beam]
            extensions = []
            for (probability, sentences, _), next_context, steps in zip(
                beam, contexts, self._assistant.predict_steps(contexts), strict=True
            ):
                yield sentences, probability * float(steps[StepClass.WAIT] + steps[StepClass.CALL])
                if probability * steps[len(StepClass) :].max() >= min_probability:
                    extensions.append(
                        self._iterate_extensions(probability, sentences, next_context, steps)
                    )

    def _iterate_extensions(
        self,
        probability: float,
        sentences: tuple[Sentence, ...],
        context: AssistContext,
        steps: Probabilities,
    ) -> Iterator[_Hypothesis]:
        """Yield `sentences`, which have `probability` and end `context`, with one more of `steps`.

        The likeliest comes first.
        """
        functions = {entry.function for entry, _ in sentences}
        used_groups = {entry.group for entry, _ in sentences}
        # The answers, if there are any, are the last class. Retrieving one is slow.
        is_answer_likely = probability * steps[-1] >= MIN_ANSWER_PROBABILITY
        answer_id = self._find_answer(context) if is_answer_likely else None

        def is_usable(entry: InventoryEntry) -> bool:
            # The agent vouches for an outcome that no tool could back.
            is_supported = not entry.backings or entry.has_supporting_result(context)
            is_in_order = functions.isdisjoint(_EXCLUDING_FUNCTIONS.get(entry.function, ()))
            needs_retrieval = entry.group is None and entry.id in self._answer_ids
            return (
                is_supported
                and is_in_order
                and entry.group not in used_groups
                and (entry.id == answer_id or not needs_retrieval)
                and self._label_text(entry.text) is not None
            )

        for sentence, sentence_probability in self._assistant.iterate_sentences(
            steps, context, self._overrides, is_usable
        ):
            yield _Hypothesis(probability * sentence_probability, (*sentences, sentence), context)

    def _find_answer(self, context: AssistContext) -> str | None:
        """Return the reply id of the answer to the user's latest question in `context`, if any."""
        workflows = self._assistant.workflows
        texts = list_problem_texts(context.observations, context.language_code)
        for text in reversed(texts[-MAX_QUESTION_MESSAGES:]):
            if workflows and (reply_id := workflows.find_answer([text])):
                return reply_id
        return None
