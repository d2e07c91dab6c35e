"""Build the reply inventory from the agents' sentences, and assign each sentence to a group."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import batched
from typing import NamedTuple

import numpy as np

from plainact.assist.context import VALUE_SLOT, AssistContext, Observation, get_question_terms
from plainact.assist.inventory import InventoryEntry, SentenceFunction
from plainact.assist.mentions import fold_case
from plainact.assist.outcomes import Occurrence, classify_sentence, infer_supporting_results
from plainact.assist.paraphrases import compute_reply_id, normalize_wording
from plainact.assist.signatures import NAME_STEM_LENGTH, list_name_stems
from plainact.induction.steps.clauses import Clause, get_speech_act_rules
from plainact.induction.steps.features import (
    MIN_CONVERSATION_COUNT,
    Float32Array,
    SentenceEncoder,
    extract_ngrams,
    normalize_rows,
    select_vocabulary,
    vectorize_clauses,
)
from plainact.lang.en.outcomes import FRAGMENT, POLARITY_WORDS, VOCATIVE
from plainact.lang.speech_acts import SpeechAct
from plainact.ontology.acts import PLACEHOLDER_PATTERN, format_placeholder
from plainact.preprocessing.segmentation import segment_words

MAX_ENTRIES = 3000
MAX_NGRAMS = 2000
MIN_KEY_AGREEMENT = 0.9
MIN_REQUEST_FRACTION = 0.4
MIN_QUOTED_KEY_FRACTION = 0.4
MIN_ECHO_FRACTION = 0.7
MAX_TOPIC_TERM_FRACTION = 0.25
BATCH_SIZE = 2048
# The similarities with an encoder; n-grams alone are less similar by LEXICAL_MARGIN.
GROUP_SIMILARITY, FORMULA_SIMILARITY, ASSIGNMENT_SIMILARITY, LEXICAL_MARGIN = 0.7, 0.4, 0.52, 0.15
QUESTION_ACTS = (SpeechAct.ASK, SpeechAct.OFFER, SpeechAct.CONFIRM)
_FUNCTIONS_BY_FORMULA: dict[str, SentenceFunction] = {
    "offer-help": "question",
    "ask-to-wait": "filler",
    "still-there?": "filler",
    "say-goodbye": "closing",
}

type Location = tuple[int, int]  # the indices of a conversation and of one of its observations


class Inventory(NamedTuple):
    """The `entries`, commonest first, and the `groups` of the logged sentences that have one."""

    entries: list[InventoryEntry]
    groups: dict[Location, int]


def build_inventory(
    contexts: Sequence[AssistContext],
    locations: Iterable[Location],
    supplied_parameters: Mapping[tuple[int, int], Collection[str]],
    encoder: SentenceEncoder | None,
) -> Inventory:
    """Return the inventory of the sentences at `locations` in `contexts`.

    Args:
        contexts: The training conversations.
        locations: The agents' sentences that may be learned.
        supplied_parameters: By the indices of a conversation and of a user's event, the tool
            parameters whose values that event gives.
        encoder: The sentence encoder, or None.
    """
    language_code = contexts[0].language_code
    locations_by_key = defaultdict[str, list[Location]](list)
    for dialogue_index, index in locations:
        text = VOCATIVE.sub("", contexts[dialogue_index].observations[index].text)
        locations_by_key[normalize_wording(text)].append((dialogue_index, index))

    def get_observations(key: str) -> list[Observation]:
        return [contexts[row].observations[index] for row, index in locations_by_key[key]]

    counts = {key: len({row for row, _ in items}) for key, items in locations_by_key.items() if key}
    texts = {
        key: spelling
        for key in select_vocabulary(counts, MAX_ENTRIES)
        if (spelling := _select_text(get_observations(key)))
    }
    if not texts:
        return Inventory([], {})
    clauses = {key: clause for key in counts if (clause := get_observations(key)[0].clause)}
    groups = _group_sentences(clauses, texts, counts, encoder)
    topic_terms = find_topic_terms(contexts)
    entries = []
    for key, text in texts.items():
        kind, clause = classify_sentence(text, language_code), clauses[key]
        usages = [(row, contexts[row], index) for row, index in locations_by_key[key]]
        occurrences = [_describe_occurrence(context, index) for _, context, index in usages]
        is_opening = all(
            context.observations[index].event_index == 0 for _, context, index in usages
        )
        kind = "neutral" if is_opening and kind == "report" else kind
        is_question = clause.act in QUESTION_ACTS
        answers = Counter(
            name
            for row, context, index in usages
            for name in supplied_parameters.get(
                (row, context.observations[index].event_index + 1), ()
            )
            if is_question
        )
        new_record_count = sum(item.introduces_record for item in get_observations(key))
        entries.append(
            InventoryEntry(
                compute_reply_id(key),
                text,
                counts[key],
                groups[key],
                kind,
                ()
                if kind == "neutral"
                else infer_supporting_results(text, kind, occurrences, language_code),
                tuple(
                    sorted(
                        name
                        for name in answers
                        if answers[name] >= MIN_REQUEST_FRACTION * len(usages)
                    )
                ),
                tuple(sorted(get_question_terms(clause, language_code))),
                tuple(sorted(topic_terms.intersection(clause.terms))),
                introduces_record=2 * new_record_count > len(usages) and "[" in text,
                function=_classify_function(clause),
            )
        )
    return Inventory(
        entries, {location: groups[key] for key in groups for location in locations_by_key[key]}
    )


def find_quoted_keys(contexts: Sequence[AssistContext]) -> dict[str, list[str]]:
    """Return by tool the keys of its results that agents usually quote in `contexts`."""
    call_counts, dialogues = Counter[str](), defaultdict[tuple[str, str], set[int]](set)
    for row, context in enumerate(contexts):
        call_counts.update({call.name for call in context.calls})
        call = None
        for observation in context.observations:
            if observation.role != "agent":
                call = context.events[observation.event_index].call
            elif call:
                for key in frozenset[str]().union(*observation.value_keys) - call.arguments.keys():
                    dialogues[call.name, key].add(row)
    quoted_keys = defaultdict(list)
    for (name, key), rows in sorted(dialogues.items()):
        if len(rows) >= max(MIN_CONVERSATION_COUNT, MIN_QUOTED_KEY_FRACTION * call_counts[name]):
            quoted_keys[name].append(key)
    return dict(quoted_keys)


def format_sentence(text: str, clause: Clause, language_code: str) -> str:
    """Return the sentence `text`, parsed as `clause`, without its lead-in or form of address."""
    markers = get_speech_act_rules(language_code).discourse_markers
    text = VOCATIVE.sub("", text) or text
    match = markers and markers.match(fold_case(text))
    return _punctuate_sentence(text[match.end() if match else 0 :] or text, clause)


def _classify_function(clause: Clause) -> SentenceFunction:
    for formula in clause.formulas:
        if formula in _FUNCTIONS_BY_FORMULA:
            return _FUNCTIONS_BY_FORMULA[formula]
    if not clause.has_content:
        return "question" if any(word.endswith("?") for word in clause.formulas) else "courtesy"
    return "question" if clause.act in QUESTION_ACTS or "?" in clause.text else "statement"


def _select_text(observations: Sequence[Observation]) -> str | None:
    """Return the usual spelling of a sentence, or None if a placeholder of it cannot be filled."""
    spellings = Counter(VOCATIVE.sub("", observation.text) for observation in observations)
    text = max(
        spellings, key=lambda text: (not text[-1].isalnum(), text[0].isupper(), spellings[text])
    )
    slots = [match[1] for match in PLACEHOLDER_PATTERN.finditer(text)]
    if FRAGMENT.fullmatch(text.lower()) or any(slot != VALUE_SLOT for slot in slots):
        return None
    words = {word[:NAME_STEM_LENGTH] for word in segment_words(text.lower())}
    for position in range(len(slots)):
        key_counts = Counter(
            key for item in observations for keys in item.value_keys[position:][:1] for key in keys
        )
        min_count = MIN_KEY_AGREEMENT * len(observations)
        keys = [key for key in sorted(key_counts) if key_counts[key] >= min_count]
        if len(keys) > 1:  # they had equal values, so only the sentence can tell which is meant
            keys = [key for key in keys if words & list_name_stems(key)]
        if len(keys) != 1 or not re.fullmatch(r"\w+", keys[0]):
            return None
        text = text.replace(format_placeholder(VALUE_SLOT), f"[\0{keys[0]}]", 1)
    return _punctuate_sentence(text.replace("\0", ""), observations[0].clause)


def _punctuate_sentence(text: str, clause: Clause | None) -> str:
    text = text.rstrip(",;:>/ ") or text
    if text[-1].isascii() and (text[-1].isalnum() or text[-1] == "]"):
        text += "?" if clause and clause.act in QUESTION_ACTS else "."
    return text[0].upper() + text[1:]


def _group_sentences(
    clauses: Mapping[str, Clause],
    entry_texts: Mapping[str, str],
    counts: Mapping[str, int],
    encoder: SentenceEncoder | None,
) -> dict[str, int]:
    """Return the group of each key of `entry_texts`, and of the other `clauses` that are close.

    The entries are clustered around the commonest, which come first.
    """
    ngram_counts = Counter[str]()
    for key, clause in clauses.items():
        ngram_counts.update(dict.fromkeys(extract_ngrams(clause), counts[key]))
    vocabulary = select_vocabulary(ngram_counts, MAX_NGRAMS)
    margin = 0 if encoder else LEXICAL_MARGIN

    def vectorize_keys(keys: Iterable[str]) -> Float32Array:
        vectors = vectorize_clauses([clauses[key] for key in keys], vocabulary, encoder)
        return vectors * np.float32(0.5**0.5) if encoder else vectors

    def get_signature(key: str) -> object:
        clause, slots = clauses[key], PLACEHOLDER_PATTERN.findall(entry_texts[key])
        items = {item[0] for item in clause.items if item}
        polarity = POLARITY_WORDS.intersection(clause.words)
        return clause.formulas or clause.act, sorted(slots), items, polarity

    keys = [*entry_texts]
    vectors, signatures = vectorize_keys(keys), [*map(get_signature, keys)]
    similarities = normalize_rows(vectors) @ normalize_rows(vectors).T
    groups: dict[str, int] = {}
    leader_indices: list[int] = []
    for row, key in enumerate(keys):
        is_fixed = not clauses[key].has_content or clauses[key].items
        threshold = (FORMULA_SIMILARITY if is_fixed else GROUP_SIMILARITY) - margin
        matches = [
            group
            for group in np.flatnonzero(similarities[row, leader_indices] >= threshold).tolist()
            if signatures[leader_indices[group]] == signatures[row]
        ]
        groups[key] = matches[0] if matches else len(leader_indices)
        if not matches:
            leader_indices.append(row)
    for batch in batched(
        (key for key in clauses if key not in entry_texts), BATCH_SIZE, strict=False
    ):
        for key, scores in zip(batch, vectorize_keys(batch) @ vectors.T, strict=True):
            if scores.max() >= ASSIGNMENT_SIMILARITY - margin:
                groups[key] = groups[keys[scores.argmax()]]
    return groups


def _describe_occurrence(context: AssistContext, observation_index: int) -> Occurrence:
    events = context.events[: context.observations[observation_index].event_index]
    other_events = [event for event in events if event.role != "agent"]
    call = next((event.call for event in reversed(other_events) if event.call), None)
    return Occurrence(call, bool(other_events) and other_events[-1].role == "tool")


def find_topic_terms(contexts: Sequence[AssistContext]) -> set[str]:
    """Return the uncommon words that agents seldom use before the customer or a tool has."""
    function_words = get_speech_act_rules(contexts[0].language_code).function_words
    agent_counts, echo_counts, source_counts = Counter[str](), Counter[str](), Counter[str]()
    for context in contexts:
        source_terms, agent_terms = set[str](), set[str]()
        for observation in context.observations:
            if observation.clause:
                new_terms = {*observation.clause.terms} - agent_terms - function_words
                agent_counts.update(new_terms)
                echo_counts.update(new_terms & source_terms)
                agent_terms |= new_terms
            else:
                source_terms |= observation.terms
        source_counts.update(source_terms)
    return {
        term
        for term, count in echo_counts.items()
        if count >= max(MIN_CONVERSATION_COUNT, MIN_ECHO_FRACTION * agent_counts[term])
        if source_counts[term] <= MAX_TOPIC_TERM_FRACTION * len(contexts) and term.isalpha()
    }
