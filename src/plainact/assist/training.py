"""Learn an assistant from logged dialogues."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby

from msgspec.structs import replace

from plainact.assist.argument_training import (
    count_quoted_arguments,
    find_source_event_index,
    list_logged_arguments,
    train_argument_filler,
)
from plainact.assist.assistant import ARGUMENT_WEIGHTS_KEY, Assistant
from plainact.assist.config import AssistantConfig, StepClass
from plainact.assist.context import AssistContext
from plainact.assist.events import UNDATED_DAY, get_dialogue_date, iterate_events
from plainact.assist.inventory import InventoryEntry
from plainact.assist.inventory_building import Location, build_inventory, find_quoted_keys
from plainact.assist.policy_training import train_step_predictor
from plainact.assist.request_training import train_request_model
from plainact.assist.signatures import infer_signatures
from plainact.assist.workflow_training import train_workflows
from plainact.data.corpus import Dialogue
from plainact.induction.steps.clauses import get_speech_act_rules, normalize_word
from plainact.induction.steps.features import (
    MIN_CONVERSATION_COUNT,
    SentenceEncoder,
    select_vocabulary,
)
from plainact.induction.steps.tagger import StepTagger
from plainact.lang.speech_acts import SpeechAct
from plainact.preprocessing.redaction.redactor import Redactor

MAX_TURNS = 25_000  # the size of the sample that is learned from
MAX_EVENTS = 150  # of one conversation, since pooling is quadratic in its length
MAX_VOCABULARY_SIZE = 6000


def train_assistant(
    dialogues: Sequence[Dialogue],
    redactor: Redactor | None,
    language_code: str,
    encoder: SentenceEncoder | None,
    seed: int = 0,
    tagger: StepTagger | None = None,
) -> Assistant:
    """Return an assistant that imitates the agents of `dialogues`.

    Args:
        dialogues: The training conversations, not redacted.
        redactor: Hides personal data, or is None for a public corpus.
        language_code: The wordfreq code of the logs' language.
        encoder: The sentence encoder, or None for sparse features alone.
        seed: Of the initial weights, dropout and the batches.
        tagger: Gives the action words of sentences, which are auxiliary training targets.
    """
    turn_count = sum(len(dialogue.turns) for dialogue in dialogues)
    dialogues = dialogues[:: math.ceil(turn_count / MAX_TURNS)]
    contexts = [_build_context(dialogue, redactor, language_code) for dialogue in dialogues]
    is_storable = redactor.is_storable if redactor else bool
    if encoder:  # in one call, which batches by length
        encoder.embed_sentences(
            [
                item.encoder_text
                for dialogue_context in contexts
                for item in dialogue_context.observations
            ]
        )

    feature_counts = Counter[str]()
    for context in contexts:
        feature_counts.update(set[str]().union(*(item.features for item in context.observations)))
    rules = get_speech_act_rules(language_code)

    def is_common_phrase(phrase: str) -> bool:
        """A name that is also a word is storable, but does not recur in the redacted text."""
        terms = (normalize_word(word, rules) for word in phrase.split())
        counts = (max(feature_counts[f"u:{term}"], feature_counts[f"a:{term}"]) for term in terms)
        return min(counts, default=0) >= MIN_CONVERSATION_COUNT and is_storable(phrase)

    signatures = infer_signatures((context.calls for context in contexts), is_storable)
    arguments = list_logged_arguments(contexts, {item.name: item for item in signatures})
    filler_config, filler_weights = train_argument_filler(contexts, arguments, is_common_phrase)
    supplied_parameters = defaultdict[tuple[int, int], set[str]](set)
    for argument in arguments:
        if event_index := find_source_event_index(contexts[argument.dialogue_index], argument):
            supplied_parameters[argument.dialogue_index, event_index].add(argument.parameter.name)

    tool_indices = {signature.name: index for index, signature in enumerate(signatures)}
    step_labels, tool_labels = zip(
        *(_label_prefixes(context, tool_indices) for context in contexts), strict=True
    )
    locations: list[Location] = [
        (row, index)
        for row, labels in enumerate(step_labels)
        for index, label in labels.items()
        if label == StepClass.UNLISTED
    ]
    entries, groups = build_inventory(contexts, locations, supplied_parameters, encoder)
    for (row, index), group in groups.items():
        step_labels[row][index] = len(StepClass) + group
    workflows = train_workflows(contexts, locations, [*tool_indices], encoder, seed)
    entries = _merge_entries(entries, workflows.entries)
    request_config, request_arrays = train_request_model(
        contexts, step_labels, supplied_parameters, entries, encoder
    )

    vocabulary = tuple(select_vocabulary(feature_counts, MAX_VOCABULARY_SIZE))
    config = AssistantConfig(
        language_code,
        tuple(signatures),
        tuple(entries),
        vocabulary,
        filler_config,
        find_quoted_keys(contexts),
        workflows.config,
        request_config,
    )
    arrays = train_step_predictor(config, contexts, step_labels, tool_labels, encoder, tagger, seed)
    arrays |= {ARGUMENT_WEIGHTS_KEY: filler_weights, **workflows.arrays, **request_arrays}
    return Assistant(config, arrays, redactor, encoder)


def _merge_entries(
    entries: Sequence[InventoryEntry], workflow_entries: Sequence[InventoryEntry]
) -> list[InventoryEntry]:
    """Return `entries` and the new `workflow_entries`, which are true for every customer."""
    merged_entries = {entry.id: entry for entry in entries}
    for workflow_entry in workflow_entries:
        entry = merged_entries.setdefault(workflow_entry.id, workflow_entry)
        if entry.kind == "report" and not entry.backings:  # agents also wrote it verbatim
            merged_entries[entry.id] = replace(entry, kind="neutral")
    return [*merged_entries.values()]


def _build_context(
    dialogue: Dialogue, redactor: Redactor | None, language_code: str
) -> AssistContext:
    context = AssistContext(redactor, language_code, get_dialogue_date(dialogue) or UNDATED_DAY)
    for event in [*iterate_events(dialogue)][:MAX_EVENTS]:
        context.append(event)
    return context


def _label_prefixes(
    context: AssistContext, tool_indices: Mapping[str, int]
) -> tuple[dict[int, int], dict[int, int]]:
    """Return the step class and the tool index that follow prefixes of `context`, by length."""
    step_labels: dict[int, int] = {}
    tool_labels: dict[int, int] = {}
    observations = context.observations
    for role, group in groupby(range(len(observations)), lambda index: observations[index].role):
        indices = [
            index for index in group if context.events[observations[index].event_index].is_target
        ]
        if not indices:
            continue
        if role == "user":
            step_labels[indices[0]] = StepClass.WAIT
        elif role == "tool":
            step_labels |= dict.fromkeys(indices, StepClass.CALL)
            names = {index: observations[index].text for index in indices}
            tool_labels |= {
                index: tool_indices[name] for index, name in names.items() if name in tool_indices
            }
        elif (tool_name := _find_read_back_tool(context, indices)) in tool_indices:
            step_labels[indices[0]] = StepClass.READ_BACK
            tool_labels[indices[0]] = tool_indices[tool_name]
        else:
            step_labels |= dict.fromkeys(indices, StepClass.UNLISTED)
    if observations and observations[-1].role == "agent":
        step_labels[len(observations)] = StepClass.WAIT
    return step_labels, tool_labels


def _find_read_back_tool(context: AssistContext, sentence_indices: Sequence[int]) -> str:
    """Return the tool whose arguments the sentences at `sentence_indices` read back, or ""."""
    sentences = [context.observations[index] for index in sentence_indices]
    start, end = sentences[0].event_index, sentences[-1].event_index + 1
    later_events = context.events[end:]
    call = next((event.call for event in later_events if event.call), None)
    if not call or later_events[0].call or (start and context.events[start - 1].call):
        return ""
    quoted_count = count_quoted_arguments(call, context, range(start, end))
    if any(item.clause and item.clause.act is SpeechAct.CONFIRM for item in sentences):
        return call.name if quoted_count else ""
    is_next = any(event.call for event in later_events[:2])
    return call.name if is_next and quoted_count >= max(2, len(call.arguments) / 2) else ""
