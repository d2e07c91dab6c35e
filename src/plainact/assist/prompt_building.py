"""Learn the prompts of the workflows: the requests and the advice that a customer responds to."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from msgspec.structs import replace

from plainact.assist.context import AssistContext, Observation
from plainact.assist.customer_facts import find_elapsed_days, has_identifier, is_negative
from plainact.assist.inventory import InventoryEntry
from plainact.assist.inventory_building import Location, find_topic_terms, format_sentence
from plainact.assist.outcomes import classify_sentence
from plainact.assist.paraphrases import (
    MAX_CLUSTERED_TEXTS,
    cluster_paraphrases,
    compute_reply_id,
    sort_by_centrality,
)
from plainact.assist.problems import VALUE_PATTERN, TextVectorizer, list_content_terms
from plainact.assist.workflows import Prompt
from plainact.induction.steps.clauses import Clause, get_speech_act_rules
from plainact.induction.steps.features import MIN_CONVERSATION_COUNT, Float32Array, compute_centroid
from plainact.lang.en import repair_cues
from plainact.lang.en import workflow_cues as cues
from plainact.lang.speech_acts import SpeechAct
from plainact.preprocessing.segmentation import segment_words
from plainact.preprocessing.tokenizer import tokenize

MIN_SIMILARITY = 0.5
MIN_SYNONYM_SIMILARITY, MAX_SYNONYM_OVERLAP = 0.7, 0.25
MIN_PROMPT_WORDS = 4
MIN_ALTERNATIVE_FRACTION = 0.35
MAX_OUTCOME_DELAY = 3  # in messages of the user
MIN_VALUE_FRACTION, MIN_TIME_FRACTION = 0.7, 0.35
MIN_SHARED_TERM_FRACTION = 0.25  # a rarer word of a wording belongs to one customer's case


class _Usage(NamedTuple):
    location: Location
    text: str
    clause: Clause
    items: tuple[str, ...]
    response: Observation  # the user's next message
    has_time_response: bool
    has_outcome: bool  # whether the user then said that it helped, or that the problem remains


class LearnedPrompt(NamedTuple):
    """A `prompt`, its inventory `entry`, and the `locations` of its paraphrases."""

    prompt: Prompt
    entry: InventoryEntry
    locations: list[Location]


def build_prompts(
    contexts: Sequence[AssistContext],
    locations: Sequence[Location],
    vectorizer: TextVectorizer,
    common_words: Set[str],
) -> list[LearnedPrompt]:
    """Return the prompts that recur among the sentences at `locations` in `contexts`.

    Requests for the same items are one prompt, and other sentences are clustered by `vectorizer`.
    A prompt is worded as its most central sentence that has only `common_words`.
    """
    language_code = contexts[0].language_code
    usages_by_items = defaultdict[tuple[str, ...], list[_Usage]](list)
    for row, index in locations:
        if usage := _describe_usage(contexts[row], (row, index)):
            usages_by_items[usage.items].append(usage)
    clusters: list[list[_Usage]] = []
    other_usages = usages_by_items.pop((), [])
    for usages in usages_by_items.values():
        if len({usage.location[0] for usage in usages}) < MIN_CONVERSATION_COUNT:
            other_usages += usages
            continue
        vectors = vectorizer.vectorize_texts([usage.clause.text for usage in usages])
        clusters.append([usages[i] for i in sort_by_centrality(range(len(usages)), vectors)])
    other_usages = other_usages[:MAX_CLUSTERED_TEXTS]
    vectors = vectorizer.vectorize_texts([usage.clause.text for usage in other_usages])
    rows = [usage.location[0] for usage in other_usages]
    for indices in cluster_paraphrases(vectors, rows, MIN_SIMILARITY):
        clusters.append([other_usages[index] for index in indices])
    topic_terms = find_topic_terms(contexts)
    prompts = (
        _build_prompt(usages, common_words, topic_terms, language_code) for usages in clusters
    )
    return _merge_synonyms([*filter(None, prompts)], contexts, vectorizer)


def _merge_synonyms(
    prompts: Sequence[LearnedPrompt], contexts: Sequence[AssistContext], vectorizer: TextVectorizer
) -> list[LearnedPrompt]:
    """Return `prompts` with one wording and one item for each thing that is requested.

    Two requests are synonyms if they are similar, and agents seldom make both in one conversation.
    """
    rows = defaultdict[str, set[int]](set)
    for learned in prompts:
        for item in learned.prompt.items:
            rows[item].update(row for row, _ in learned.locations)
    requests = [
        item for item in prompts if len(item.prompt.items) == 1 and not item.prompt.is_advice
    ]
    requests.sort(key=lambda item: (not item.prompt.has_items, -len(item.locations)))
    centroids, synonyms = dict[str, Float32Array](), dict[str, str]()
    leaders = dict[str, LearnedPrompt]()
    for learned in requests:
        item = learned.prompt.items[0]
        texts = [contexts[row].observations[index].encoder_text for row, index in learned.locations]
        centroid = compute_centroid(vectorizer.vectorize_texts(texts), range(len(texts)))
        similarities = {
            other: float(centroid @ centroids[other])
            for other in centroids
            if len(rows[item] & rows[other]) <= MAX_SYNONYM_OVERLAP * len(rows[item])
        }
        if max(similarities.values(), default=0) >= MIN_SYNONYM_SIMILARITY:
            synonyms[item] = max(similarities, key=similarities.__getitem__)
            leaders[synonyms[item]].locations.extend(learned.locations)
        else:
            centroids[item], leaders[item] = centroid, learned
    return [
        learned._replace(prompt=replace(learned.prompt, items=tuple(sorted(items))))
        for learned in prompts
        if learned.prompt.is_advice or learned not in requests or learned in leaders.values()
        if (items := {synonyms.get(item, item) for item in learned.prompt.items})
    ]


def _is_majority(flags: Iterable[bool]) -> bool:
    return statistics.fmean(flags) > 0.5


def _is_polar_response(text: str) -> bool:
    message = " ".join(tokenize(text))
    is_yes_or_no = repair_cues.AFFIRMATION.match(message) or is_negative(text)
    return bool(is_yes_or_no) and not has_identifier(text)


def _describe_usage(context: AssistContext, location: Location) -> _Usage | None:
    """Return the sentence at `location`, if it is a prompt to which the user responded."""
    observation, *later_observations = context.observations[location[1] :]
    response = next((item for item in later_observations if item.role == "user"), None)
    clause = observation.clause
    if not (response and clause and list_content_terms(clause.text, context.language_code)):
        return None
    if not clause.has_content or clause.act not in (SpeechAct.ASK, SpeechAct.INSTRUCT):
        return None
    if cues.OPEN_QUESTION.search(clause.text):
        return None  # the bot has been told the problem before it follows a workflow
    identifier_nouns = get_speech_act_rules(context.language_code).identifier_nouns
    items = [
        " ".join(terms if identifier_nouns.issuperset(terms) else terms[:1])
        for item in clause.items
        if (terms := list_content_terms(" ".join(item), context.language_code))
    ]
    items = [
        f"{cues.NEW_ITEM} {item}" if f"{cues.NEW_ITEM} {item}" in clause.text else item
        for item in items
    ]
    items = items[:1] if cues.ALTERNATIVE_ITEMS.search(clause.text) else items
    days = find_elapsed_days(context.events[response.event_index].text)
    has_time = days is not None or "[date]" in response.text
    later_texts = [item.text.lower() for item in later_observations if item.role == "user"]
    has_outcome = any(
        pattern.search(text)
        for text in later_texts[:MAX_OUTCOME_DELAY]
        for pattern in (cues.SOLVED_PROBLEM, cues.PERSISTENCE)
    )
    sorted_items = tuple(sorted({*items}))
    return _Usage(location, observation.text, clause, sorted_items, response, has_time, has_outcome)


def _build_prompt(
    usages: Sequence[_Usage], common_words: Set[str], topic_terms: Set[str], language_code: str
) -> LearnedPrompt | None:
    """Return the prompt of the paraphrases `usages`, unless none of their wordings is usable."""
    is_advice = _is_majority(item.clause.act is SpeechAct.INSTRUCT for item in usages)
    if is_advice and not _is_majority(item.has_outcome for item in usages):
        return None  # an instruction for later, such as "Call us when it arrives"
    # "Your PIN or your security answer" also serves a customer who has only the second.
    alternatives = [item for item in usages if cues.ALTERNATIVE_ITEMS.search(item.clause.text)]
    if usages[0].items and len(alternatives) >= MIN_ALTERNATIVE_FRACTION * len(usages):
        usages = sorted(usages, key=lambda item: item not in alternatives)
    term_sets = [{*list_content_terms(usage.clause.text, language_code)} for usage in usages]
    min_term_count = max(2, MIN_SHARED_TERM_FRACTION * len(usages))
    for usage, terms in zip(usages, term_sets, strict=True):
        text = format_sentence(usage.text, usage.clause, language_code)
        words = segment_words(text.lower())
        if (
            len(words) < MIN_PROMPT_WORDS
            or not common_words >= {*words}
            or cues.CONTINUATION.match(text.lower())
            or cues.ANNOUNCEMENT.search(text.lower())
            or cues.CONTEXTUAL_QUESTION.search(text.lower())
            or classify_sentence(text, language_code) != "neutral"
            or any(sum(term in other for other in term_sets) < min_term_count for term in terms)
        ):
            continue
        reply_id, rows = compute_reply_id(text), {item.location[0] for item in usages}
        responses = [item.response.text.lower() for item in usages]
        value_count = sum(bool(VALUE_PATTERN.search(response)) for response in responses)
        expects_time = (
            statistics.fmean(item.has_time_response for item in usages) >= MIN_TIME_FRACTION
        )
        prompt = Prompt(
            reply_id,
            usage.items or (reply_id,),
            is_advice=is_advice,
            expects_value=value_count >= MIN_VALUE_FRACTION * len(usages) and not expects_time,
            expects_time=expects_time,
            is_polar=_is_majority(map(_is_polar_response, responses))
            or (not usage.items and bool(cues.YES_NO_QUESTION.match(text.lower()))),
        )
        entry = InventoryEntry(
            reply_id,
            text,
            len(rows),
            None,
            "neutral",
            topic_terms=tuple(sorted(terms & topic_terms)),
            function="question",
        )
        return LearnedPrompt(prompt, entry, [item.location for item in usages])
    return None
