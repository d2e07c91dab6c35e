"""Train the argument filler on the logged calls."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from plainact.assist.argument_candidates import (
    ABSENT_VALUE,
    WORD_SEPARATOR,
    CandidateLister,
    canonicalize_argument,
)
from plainact.assist.argument_filler import ArgumentFillerConfig, expand_features
from plainact.assist.context import AssistContext
from plainact.assist.events import UNDATED_DAY
from plainact.assist.mentions import find_typed_mentions, fold_case
from plainact.assist.signatures import Parameter, ToolSignature
from plainact.assist.text_spans import find_free_text_spans
from plainact.assist.tool_results import list_records
from plainact.data.corpus import ToolCall
from plainact.induction.steps.features import MIN_CONVERSATION_COUNT

MAX_EXAMPLES = 8000
MIN_ALIAS_PRECISION = 0.7
MIN_SOURCE_FRACTION = 0.05
L2_PENALTY = 0.5
MAX_ITERATIONS = 80
LOWERCASE_INTERVAL = 4  # one conversation in this many is lowercased, as many customers type


class LoggedArgument(NamedTuple):
    """The `canonical_value` of `parameter` in a call of `tool_name`.

    The call is the event `event_index` of the conversation `dialogue_index`.
    """

    dialogue_index: int
    event_index: int
    tool_name: str
    parameter: Parameter
    canonical_value: str


class _Example(NamedTuple):
    """After `event_count` events, with `hidden_value` removed, `argument` is `gold_value`."""

    argument: LoggedArgument
    event_count: int
    gold_value: str
    hidden_value: str = ""


def list_logged_arguments(
    contexts: Sequence[AssistContext], signatures: Mapping[str, ToolSignature]
) -> list[LoggedArgument]:
    """Return every parameter of each call in `contexts` of one of `signatures`, given or not."""
    return [
        LoggedArgument(
            dialogue_index,
            event_index,
            event.call.name,
            parameter,
            canonicalize_argument(event.call.arguments.get(parameter.name)),
        )
        for dialogue_index, context in enumerate(contexts)
        for event_index, event in enumerate(context.events)
        if event.call and event.call.name in signatures
        for parameter in signatures[event.call.name].parameters
    ]


def find_source_event_index(context: AssistContext, argument: LoggedArgument) -> int | None:
    """Return the index of the user's message in `context` that first gives `argument`, if any.

    An agent who names an enum's value only lists the choices.
    """
    value, parameter = argument.canonical_value, argument.parameter
    for index, event in enumerate(context.events[: argument.event_index]):
        if event.call:
            records = (event.call.arguments, *list_records(event.call.result))
            is_source = any(value in map(canonicalize_argument, item.values()) for item in records)
        elif event.role == "agent" and parameter.is_enum:
            continue
        elif parameter.value_type == "text":
            is_source = value in fold_case(event.text)
        else:
            mentions = find_typed_mentions(event.text, context.today)
            is_source = any(mention.value == value for mention in mentions)
        if is_source and value != ABSENT_VALUE:
            return index if event.role == "user" else None
    return None


def count_quoted_arguments(
    call: ToolCall, context: AssistContext, event_indices: Iterable[int]
) -> int:
    """Return how many values of `call` the events `event_indices` of `context` quote."""
    text = " ".join(context.events[index].text for index in event_indices)
    typed_values = {mention.value for mention in find_typed_mentions(text, context.today)}
    values = {canonicalize_argument(value) for value in call.arguments.values()}
    return sum(
        value in typed_values or (len(value) > 2 and value in fold_case(text)) for value in values
    )


def train_argument_filler(
    contexts: Sequence[AssistContext],
    arguments: Sequence[LoggedArgument],
    is_storable: Callable[[str], bool],
) -> tuple[ArgumentFillerConfig, NDArray[np.float32]]:
    """Return the config and the weights of a filler of the logged `arguments` of `contexts`.

    A word of the logs is kept only if `is_storable`.
    """
    arguments = arguments[:: math.ceil(len(arguments) / MAX_EXAMPLES) or 1]
    is_storable = cache(is_storable)
    source_keys = _find_source_keys(contexts, arguments)
    aliases = _find_aliases(contexts, arguments, is_storable)
    feature_ids: dict[str, int] = {}
    dialogue_counts, last_dialogues = Counter[int](), dict[int, int]()
    columns, row_starts, group_starts, gold_rows = list[int](), [0], [], []
    lister_key, lister = None, None
    for argument, event_count, gold_value, hidden_value in _iterate_examples(contexts, arguments):
        dialogue_index, parameter = argument.dialogue_index, argument.parameter
        if lister is None or lister_key != (dialogue_index, event_count, hidden_value):
            lister_key, context = (
                (dialogue_index, event_count, hidden_value),
                contexts[dialogue_index],
            )
            texts = _edit_messages(context, dialogue_index % LOWERCASE_INTERVAL == 0, hidden_value)
            lister = CandidateLister(context, event_count, aliases, texts)
        keys = source_keys.get(parameter.name, [])
        candidates = lister.list_candidates(argument.tool_name, parameter, keys)
        if gold_value not in candidates:
            continue
        values = sorted(candidates)
        group_starts.append(len(row_starts) - 1)
        gold_rows.append(group_starts[-1] + values.index(gold_value))
        for value in values:
            features = expand_features(sorted(candidates[value].features), parameter)
            ids = [feature_ids.setdefault(feature, len(feature_ids)) for feature in features]
            for feature_id in ids:
                if last_dialogues.get(feature_id) != dialogue_index:
                    last_dialogues[feature_id] = dialogue_index
                    dialogue_counts[feature_id] += 1
            columns += ids
            row_starts.append(len(columns))
    kept_features = {
        feature: feature_id
        for feature, feature_id in feature_ids.items()
        if dialogue_counts[feature_id] >= MIN_CONVERSATION_COUNT
        if WORD_SEPARATOR not in feature or is_storable(feature.rpartition(WORD_SEPARATOR)[2])
    }
    future_dates = _find_future_dates(contexts, arguments)
    config = ArgumentFillerConfig(source_keys, aliases, tuple(kept_features), future_dates)
    if not kept_features:
        return config, np.zeros(0, np.float32)
    matrix = sparse.csr_array((np.ones(len(columns), np.float32), columns, row_starts))
    return config, _fit_ranker(matrix[:, [*kept_features.values()]], group_starts, gold_rows)


def _edit_messages(
    context: AssistContext, is_lowercased: bool, hidden_value: str
) -> dict[int, str]:
    """Return by event index the user's messages in `context`, without `hidden_value`."""
    pattern = re.compile(re.escape(hidden_value), re.IGNORECASE)
    return {
        index: pattern.sub("", fold_case(event.text) if is_lowercased else event.text)
        for index, event in enumerate(context.events)
        if event.role == "user"
    }


def _iterate_examples(
    contexts: Sequence[AssistContext], arguments: Sequence[LoggedArgument]
) -> Iterator[_Example]:
    """Yield the examples of `arguments` in `contexts`.

    A bot fills arguments before it reads them back, so that point of the conversation is an example
    too. The points just before and after the user supplied a value teach when to ask for it, and so
    does an opening message with that value removed.
    """
    for argument in arguments:
        yield _Example(argument, argument.event_index, argument.canonical_value)
    for argument in arguments:
        context, index = contexts[argument.dialogue_index], argument.event_index - 2
        call = context.events[argument.event_index].call
        roles = [event.role for event in context.events[max(0, index - 1) : index + 2]]
        is_read_back = call and roles == ["user", "agent", "user"]
        if call and is_read_back and count_quoted_arguments(call, context, [index]):
            yield _Example(argument, index, argument.canonical_value)
    for argument in arguments:
        context = contexts[argument.dialogue_index]
        if (source_index := find_source_event_index(context, argument)) is None:
            continue
        if source_index + 1 < argument.event_index:
            yield _Example(argument, source_index + 1, argument.canonical_value)
        has_earlier_value = any(
            event.call and argument.parameter.name in event.call.arguments
            for event in context.events[:source_index]
        )
        if not argument.parameter.is_required or has_earlier_value:
            continue
        is_requested = source_index and context.events[source_index - 1].role == "agent"
        if source_index:
            yield _Example(
                argument, source_index - 1 if is_requested else source_index, ABSENT_VALUE
            )
        if argument.parameter.is_free_text and source_index <= 1:
            yield _Example(argument, source_index + 1, ABSENT_VALUE, argument.canonical_value)


def _fit_ranker(
    matrix: sparse.csr_array, group_starts: Sequence[int], gold_rows: Sequence[int]
) -> NDArray[np.float32]:
    """Return the weights that maximize the softmax likelihood of `gold_rows` in their groups.

    `matrix` is (candidates, features), and a group's rows start at one of `group_starts`.
    """
    starts, gold_indices = np.array(group_starts), np.array(gold_rows)
    sizes = np.diff(starts, append=matrix.shape[0])

    def compute_loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = matrix @ weights
        scores -= np.logaddexp.reduceat(scores, starts).repeat(sizes)
        residuals = np.exp(scores)
        residuals[gold_indices] -= 1
        loss = L2_PENALTY / 2 * weights @ weights - scores[gold_indices].sum()
        return loss, residuals @ matrix + L2_PENALTY * weights

    solution = optimize.minimize(
        compute_loss,
        np.zeros(matrix.shape[1]),
        jac=True,
        method="L-BFGS-B",
        options={"maxiter": MAX_ITERATIONS},
    )
    return np.asarray(solution.x, np.float32)


def _find_source_keys(
    contexts: Sequence[AssistContext], arguments: Sequence[LoggedArgument]
) -> dict[str, list[str]]:
    """Return by parameter name the keys under which earlier calls often had its value."""

    @cache
    def index_values(dialogue_index: int, event_index: int) -> dict[str, set[str]]:
        call, keys_by_value = contexts[dialogue_index].events[event_index].call, defaultdict(set)
        for record in (call.arguments, *list_records(call.result)) if call else ():
            for key, value in record.items():
                keys_by_value[canonicalize_argument(value)].add(key)
        return keys_by_value

    dialogues_by_source = defaultdict[tuple[str, str], set[int]](set)
    dialogues_by_parameter = defaultdict[str, set[int]](set)
    for dialogue_index, event_index, _, parameter, canonical_value in arguments:
        dialogues_by_parameter[parameter.name].add(dialogue_index)
        for index in range(event_index):
            for key in index_values(dialogue_index, index).get(canonical_value, ()):
                dialogues_by_source[parameter.name, key].add(dialogue_index)
    source_keys = {name: [name] for name in dialogues_by_parameter}
    for (name, key), indices in sorted(dialogues_by_source.items()):
        min_count = max(
            MIN_CONVERSATION_COUNT, MIN_SOURCE_FRACTION * len(dialogues_by_parameter[name])
        )
        if key != name and len(indices) >= min_count:
            source_keys[name].append(key)
    return source_keys


def _find_future_dates(
    contexts: Sequence[AssistContext], arguments: Sequence[LoggedArgument]
) -> tuple[str, ...]:
    """Return the names of the date parameters that are never before their conversation's day."""
    is_future: dict[str, bool] = {}
    for dialogue_index, _, _, parameter, canonical_value in arguments:
        today = contexts[dialogue_index].today
        if parameter.value_type == "date" and canonical_value and today != UNDATED_DAY:
            is_past = canonical_value < today.isoformat()
            is_future[parameter.name] = is_future.get(parameter.name, True) and not is_past
    return tuple(name for name in is_future if is_future[name])


def _find_aliases(
    contexts: Sequence[AssistContext],
    arguments: Sequence[LoggedArgument],
    is_storable: Callable[[str], bool],
) -> dict[str, str]:
    """Return the users' phrases that reliably stand for a known value that they do not spell."""
    values_by_dialogue = defaultdict[int, set[str]](set)
    known_values, seen_keys = set[str](), set[tuple[int, str]]()
    for dialogue_index, event_index, _, parameter, canonical_value in arguments:
        is_known = parameter.value_type == "text" and canonical_value in parameter.known_values
        if (
            is_known
            and not parameter.is_enum
            and (dialogue_index, canonical_value) not in seen_keys
        ):
            seen_keys.add((dialogue_index, canonical_value))
            known_values.add(canonical_value)
            earlier_calls = [event.call for event in contexts[dialogue_index].events[:event_index]]
            if canonical_value not in str(earlier_calls).lower():
                values_by_dialogue[dialogue_index].add(canonical_value)
    phrase_counts, pair_counts = Counter[str](), Counter[tuple[str, str]]()
    for dialogue_index, values in values_by_dialogue.items():
        context = contexts[dialogue_index]
        texts = [event.text for event in context.events if event.role == "user"]
        phrases = {
            fold_case(text[start:end])
            for text in texts
            for start, end in find_free_text_spans(text, context.language_code)
        }
        user_text = fold_case(" ".join(texts))
        phrase_counts.update(phrases)
        pair_counts.update(
            (phrase, value) for value in values if value not in user_text for phrase in phrases
        )
    return {
        phrase: value
        for (phrase, value), count in sorted(pair_counts.items(), key=lambda item: item[::-1])
        if count >= max(MIN_CONVERSATION_COUNT, MIN_ALIAS_PRECISION * phrase_counts[phrase])
        if phrase not in known_values and is_storable(phrase)
    }
