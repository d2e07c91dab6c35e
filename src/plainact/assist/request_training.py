"""Split logged conversations into requests, and train the request model on them.

A request starts with a customer's message, and lasts while the agent asks for details or reads
them back. It asks for the last tool that is called in it, if any.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import fmean

import numpy as np
from sklearn.linear_model import LogisticRegression

from plainact.assist.config import StepClass
from plainact.assist.context import AssistContext, Observation
from plainact.assist.inventory import InventoryEntry
from plainact.assist.inventory_building import QUESTION_ACTS
from plainact.assist.paraphrases import compute_reply_id
from plainact.assist.problems import list_content_terms
from plainact.assist.request_model import (
    CENTROIDS_KEY,
    IDF_KEY,
    WEIGHTS_KEY,
    RequestConfig,
    WordVectorizer,
    build_features,
    find_offer,
)
from plainact.assist.signatures import format_identifier
from plainact.induction.steps.features import MIN_CONVERSATION_COUNT, Float32Array, SentenceEncoder

L2_PENALTY = 0.1
MAX_ITERATIONS = 200
# A question about a result resembles a request, and is none only because a result precedes it.
TOOL_NAME_WEIGHT, NO_REQUEST_WEIGHT, FOLLOW_UP_WEIGHT = 3, 0.5, 0.1
MIN_INNER_FRACTION, MIN_EARLIER_FRACTION = 0.3, 0.6  # of a tool's requests, for a preceding tool
MIN_QUESTION_PRECISION = 0.5


@dataclass
class LoggedRequest:
    """The request that the redacted `text` opens in the conversation `row`.

    Attributes:
        earlier_tools: Those that were called before it.
        tools: Those that are called in it.
        questions: The reply id of each question, and the index of the event that answers it.
    """

    row: int
    text: str
    earlier_tools: list[str]
    tools: list[str] = field(default_factory=list)
    questions: list[tuple[str, int]] = field(default_factory=list)


def train_request_model(
    contexts: Sequence[AssistContext],
    step_labels: Sequence[Mapping[int, int]],
    supplied_parameters: Mapping[tuple[int, int], Collection[str]],
    entries: Sequence[InventoryEntry],
    encoder: SentenceEncoder | None,
) -> tuple[RequestConfig | None, dict[str, Float32Array]]:
    """Return the config and the arrays of a request model, or None if no request recurs.

    Args:
        contexts: The training conversations.
        step_labels: For each, the step class of its observations, by index.
        supplied_parameters: By the indices of a conversation and of a user's event, the tool
            parameters whose values that event gives.
        entries: The reply inventory.
        encoder: The sentence encoder, or None.
    """
    language_code, requests_by_tool = contexts[0].language_code, defaultdict(list)
    texts_by_row = defaultdict[int, list[str]](list)
    requests = [
        request
        for row, context in enumerate(contexts)
        for request in _split_requests(row, context, step_labels[row])
    ]
    for request in requests:
        texts_by_row[request.row].append(request.text)
        if request.tools:
            requests_by_tool[request.tools[-1]].append(request)
    tools = sorted(
        name
        for name, items in requests_by_tool.items()
        if len({item.row for item in items}) >= MIN_CONVERSATION_COUNT
    )
    if not tools:
        return None, {}
    documents = [" ".join(texts) for texts in texts_by_row.values()]
    vectorizer = WordVectorizer.fit(documents, language_code, encoder)
    texts, previous_tools, labels, sample_weights = zip(
        *_iterate_examples(requests, tools), strict=True
    )
    vectors, targets = vectorizer.vectorize_texts(texts), np.array(labels)
    # A tool that is seldom asked for is as likely to be meant by a new wording as any other.
    totals = np.bincount(targets, sample_weights)
    class_weights = np.append(totals[:-1].mean() / totals[:-1], 1)
    classifier = LogisticRegression(
        alpha=L2_PENALTY, fit_intercept=False, max_iter=MAX_ITERATIONS
    ).fit(
        build_features(vectors, previous_tools, tools),
        targets,
        class_weights[targets] * sample_weights,
    )
    weights = classifier.coef_ if len(tools) > 1 else [0 * classifier.coef_[0], classifier.coef_[0]]
    question_ids = {entry.id for entry in entries if entry.function == "question"}
    config = RequestConfig(
        tuple(tools),
        tuple(vectorizer.terms),
        {name: _find_preceding_tools(requests_by_tool[name]) for name in tools},
        _find_questions(requests, supplied_parameters, question_ids),
        _find_public_keys(contexts),
    )
    centroids = [vectors[targets == index].mean(axis=0) for index in range(len(tools))]
    arrays = {IDF_KEY: vectorizer.idf, WEIGHTS_KEY: np.transpose(weights), CENTROIDS_KEY: centroids}
    return config, {key: np.ascontiguousarray(item, np.float32) for key, item in arrays.items()}


def _split_requests(
    row: int, context: AssistContext, step_labels: Mapping[int, int]
) -> list[LoggedRequest]:
    """Return the requests of `context`, the conversation `row`."""
    observations = context.observations
    requests, tools, agent_turn = list[LoggedRequest](), list[str](), list[Observation]()
    is_read_back = False
    for is_user, group in groupby(enumerate(observations), lambda item: item[1].role == "user"):
        indices, turn = zip(*group, strict=True)
        if not is_user:
            agent_turn = [*turn]
            is_read_back = any(step_labels.get(index) == StepClass.READ_BACK for index in indices)
            tools += (names := [item.text for item in turn if item.role == "tool"])
            if requests:
                requests[-1].tools += names
            continue
        text = " ".join(item.text for item in turn)
        if requests and (is_read_back or _is_answer(text, agent_turn, context.language_code)):
            reply_id = compute_reply_id(agent_turn[-1].text)
            requests[-1].questions.append((reply_id, turn[0].event_index))
        else:
            text = f"{find_offer(agent_turn)} {text}".strip()
            requests.append(LoggedRequest(row, text, [*tools]))
    return requests


def _is_answer(text: str, agent_turn: Sequence[Observation], language_code: str) -> bool:
    """Return whether the message `text` continues the request to which `agent_turn` responded."""
    has_call = any(item.role == "tool" for item in agent_turn)
    is_report = any(item.value_keys for item in (agent_turn if has_call else agent_turn[-1:]))
    if is_report or find_offer(agent_turn):
        return False
    clauses = (item.clause for item in agent_turn if item.clause and item.clause.has_content)
    if any(clause.act in QUESTION_ACTS or "?" in clause.text for clause in clauses):
        return True
    return not (has_call or list_content_terms(text, language_code))  # "Okay" after "One moment"


def _iterate_examples(
    requests: Sequence[LoggedRequest], tools: Sequence[str]
) -> Iterator[tuple[str, str | None, int, float]]:
    """Yield texts, each with the tool that was called last, its class and its weight.

    Each is also yielded with no such tool, so that a request is recognized in any order.
    """
    yield "", None, len(tools), 1
    for label, name in enumerate(tools):
        yield format_identifier(name), None, label, TOOL_NAME_WEIGHT
    for request in requests:
        is_known = request.tools and request.tools[-1] in tools
        label = tools.index(request.tools[-1]) if is_known else len(tools)
        previous_tool = request.earlier_tools[-1] if request.earlier_tools else None
        yield request.text, previous_tool, label, 1 if is_known else NO_REQUEST_WEIGHT
        if previous_tool:
            yield request.text, None, label, 1 if is_known else FOLLOW_UP_WEIGHT


def _find_public_keys(contexts: Sequence[AssistContext]) -> tuple[str, ...]:
    """Return the keys whose values agents quote, with no other reading, in several `contexts`."""
    counts = Counter[str]()
    for context in contexts:
        key_sets = (keys for item in context.observations for keys in item.value_keys)
        counts.update({key for keys in key_sets if len(keys) == 1 for key in keys})
    return tuple(sorted(key for key in counts if counts[key] >= MIN_CONVERSATION_COUNT))


def _find_preceding_tools(requests: Sequence[LoggedRequest]) -> list[str]:
    """Return the tools that agents call in `requests`, unless they have, before the last one."""
    positions = defaultdict[str, list[int]](list)
    for request in requests:
        for name in dict.fromkeys(request.tools):
            positions[name].append(request.tools.index(name))
    del positions[requests[0].tools[-1]]
    return [
        name
        for name in sorted(positions, key=lambda name: fmean(positions[name]))
        if len(positions[name]) >= MIN_INNER_FRACTION * len(requests)
        if fmean(name in item.earlier_tools + item.tools for item in requests)
        >= MIN_EARLIER_FRACTION
    ]


def _find_questions(
    requests: Sequence[LoggedRequest],
    supplied_parameters: Mapping[tuple[int, int], Collection[str]],
    question_ids: Collection[str],
) -> dict[str, dict[str, list[str]]]:
    """Return by tool and parameter those of `question_ids` that are most often answered with it."""
    counts, positions = Counter[tuple[str, str]](), defaultdict[str, list[int]](list)
    answer_counts = defaultdict[tuple[str, str], Counter[str]](Counter)
    for request in requests:
        for position, (reply_id, event_index) in enumerate(request.questions):
            names = sorted(supplied_parameters.get((request.row, event_index), ()))
            for name in names:
                positions[name].append(position)
            for tool_name in dict.fromkeys(request.tools) if reply_id in question_ids else ():
                counts[tool_name, reply_id] += 1
                answer_counts[tool_name, reply_id].update(names)
    questions: dict[str, dict[str, list[str]]] = {}
    for (tool_name, reply_id), count in counts.most_common():
        (name, best_count), (_, next_count) = [
            *answer_counts[tool_name, reply_id].most_common(2),
            *[("", 0)] * 2,
        ][:2]
        if best_count > next_count and best_count >= max(2, MIN_QUESTION_PRECISION * count):
            questions.setdefault(tool_name, {}).setdefault(name, []).append(reply_id)
    return {
        tool_name: dict(sorted(ids.items(), key=lambda item: fmean(positions[item[0]])))
        for tool_name, ids in questions.items()
    }
