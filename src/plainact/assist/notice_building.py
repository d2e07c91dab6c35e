"""Learn the notices: the rules that agents explain unasked, in the course of a workflow."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from itertools import compress
from typing import NamedTuple

import numpy as np

from plainact.assist.context import AssistContext
from plainact.assist.explanations import build_entry, is_general_statement, read_statement
from plainact.assist.inventory import InventoryEntry
from plainact.assist.inventory_building import Location
from plainact.assist.outcomes import classify_sentence
from plainact.assist.paraphrases import MAX_CLUSTERED_TEXTS, cluster_paraphrases
from plainact.assist.problems import TextVectorizer
from plainact.assist.tool_profiles import ToolProfile
from plainact.assist.workflows import Prompt
from plainact.induction.steps.features import MIN_CONVERSATION_COUNT, normalize_rows
from plainact.lang.en import LANGUAGE_CODE
from plainact.lang.en.workflow_cues import GENERIC_STATEMENT, PERMISSION

MIN_SIMILARITY, MIN_WORDING_SIMILARITY = 0.55, 0.45  # to the other paraphrases, and to the one said
TOOL_WEIGHT = 0.35  # the share of the conversations' tools in the similarity of two paraphrases
MIN_ADVICE_SIMILARITY = 0.7
MIN_STEP_COUNT = 5  # a rarer notice may hold for only some of the customers with that problem


class LearnedNotices(NamedTuple):
    """The inventory `entries` of the notices.

    Attributes:
        reply_ids: By the location of a paraphrase, its notice, if that is a step of its own.
        explanation_ids: By the reply id of a prompt, the notice that explains that prompt.
    """

    entries: list[InventoryEntry]
    reply_ids: dict[Location, str]
    explanation_ids: dict[str, str]


def build_notices(
    contexts: Sequence[AssistContext],
    locations: Sequence[Location],
    prompts: Mapping[Location, Prompt],
    profiles: Mapping[str, ToolProfile],
    vectorizer: TextVectorizer,
    common_words: Set[str],
) -> LearnedNotices:
    """Return the notices among the sentences at `locations` in `contexts`.

    Paraphrases are found with `vectorizer`, and a notice has only `common_words`. A sentence after
    a tool that `profiles` mark as opaque may be its finding, and is left out. One that
    mostly follows the same of `prompts` explains it.
    """
    learned = LearnedNotices([], {}, {})
    if contexts[0].language_code != LANGUAGE_CODE:
        return learned
    advice = {key: prompt.reply_id for key, prompt in prompts.items() if prompt.is_advice}
    advice_vectors = vectorizer.vectorize_texts(
        [contexts[row].observations[index].text for row, index in advice]
    )
    locations = [
        (row, index) for row, index in locations if _is_candidate(contexts[row], index, profiles)
    ][:MAX_CLUSTERED_TEXTS]
    statements = [
        read_statement(row, contexts[row], contexts[row].observations[index])
        for row, index in locations
    ]
    advice_rows = {row for row, _ in advice}
    vectors = vectorizer.vectorize_texts([item.text for item in statements])
    rows = [item.row for item in statements]
    # Similar words state different rules in workflows with different tools.
    tool_vectors = np.array(
        [
            [any(call.name == name for call in contexts[row].calls) for name in profiles]
            for row in rows
        ],
        np.float32,
    ).reshape(len(rows), len(profiles))
    joint_vectors = np.hstack(
        [vectors * (1 - TOOL_WEIGHT) ** 0.5, normalize_rows(tool_vectors) * TOOL_WEIGHT**0.5]
    )
    for indices in cluster_paraphrases(normalize_rows(joint_vectors), rows, MIN_SIMILARITY):
        members = [[statements[index]] for index in indices]
        if not (entry := build_entry(members, vectorizer, common_words, _is_rule)):
            continue
        vector = vectorizer.vectorize_texts([entry.text])[0]
        is_close = vectors[indices] @ vector >= MIN_WORDING_SIMILARITY
        cluster = [locations[index] for index in compress(indices, is_close)]
        prompt_ids = Counter(_find_open_prompt(contexts, key, prompts) for key in cluster)
        prompt_id, count = next(iter(prompt_ids.most_common(1)), ("", 0))
        similar_ids = {*compress(advice.values(), advice_vectors @ vector >= MIN_ADVICE_SIMILARITY)}
        if similar_ids and prompt_id not in similar_ids:
            continue  # it is another piece of advice, worded as a statement
        if prompt_id and count >= max(len(cluster) / 2, MIN_CONVERSATION_COUNT):
            learned.explanation_ids.setdefault(prompt_id, entry.id)
        elif len(cluster) >= MIN_STEP_COUNT and _is_rule(PERMISSION.sub("", entry.text.lower())):
            learned.reply_ids.update(
                {key: entry.id for key in cluster if key[0] not in advice_rows}
            )
        learned.entries.append(entry)
    return learned


def _is_candidate(context: AssistContext, index: int, profiles: Mapping[str, ToolProfile]) -> bool:
    names = [item.text for item in context.observations[:index] if item.role == "tool"]
    is_finding = any(profiles[name].is_opaque for name in names[-1:] if name in profiles)
    return not is_finding and is_general_statement(context.observations[index])


def _find_open_prompt(
    contexts: Sequence[AssistContext], location: Location, prompts: Mapping[Location, Prompt]
) -> str:
    """Return the reply id of the one of `prompts` that is still open at `location`, or ""."""
    row, end = location
    for index in reversed(range(end)):
        if prompt := prompts.get((row, index)):
            has_call = any(item.role == "tool" for item in contexts[row].observations[index:end])
            return prompt.reply_id if prompt.is_advice or not has_call else ""
    return ""


def _is_rule(text: str) -> bool:
    is_generic = GENERIC_STATEMENT.search(text.lower())
    return bool(is_generic) and classify_sentence(text, LANGUAGE_CODE) != "claim"
