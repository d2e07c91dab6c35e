"""What the logs show of each tool's role: how to name it, and what its results are good for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, NamedTuple

from msgspec import Struct

from plainact.assist.context import AssistContext, Observation
from plainact.assist.customer_facts import list_amounts
from plainact.assist.mentions import find_typed_mentions
from plainact.assist.outcomes import classify_sentence
from plainact.assist.problems import list_content_terms
from plainact.assist.signatures import split_identifier
from plainact.assist.tool_results import format_result_values
from plainact.induction.steps.features import MIN_CONVERSATION_COUNT
from plainact.lang.en import assistant_messages, workflow_cues
from plainact.lang.en.speech_acts import SPEECH_ACT_RULES
from plainact.lang.speech_acts import SpeechAct
from plainact.preprocessing.segmentation import segment_words

MIN_FINAL_FRACTION = 0.4
MIN_REPORT_FRACTION = 0.35
MIN_REPORT_WORDS = 4
MIN_TEMPLATE_FRACTION = 0.8
MAX_VALUE_WORDS = 4
_VERB_LEMMAS = {**SPEECH_ACT_RULES.verb_lemmas, **workflow_cues.TOOL_VERBS}
_VERBS = {*_VERB_LEMMAS.values()} | workflow_cues.VAGUE_VERBS | workflow_cues.CLERICAL_VERBS


class ToolProfile(Struct, frozen=True, omit_defaults=True):
    """The role of one tool.

    Attributes:
        title: The verb phrase of its read-back, or "" if neither its name nor results have a verb.
        is_resolving: Whether it solves a problem, and so tends to be the last call.
        is_opaque: Whether agents then report facts that its logged results do not hold.
        is_quoted: Whether agents pass on words of its text results.
        has_records: Whether its logged results are data, whose keys agents may quote.
        template_terms: The words that most of its text results have.
        values: The phrases that recur between the fixed start and end of its results.
        standard_amounts: The amounts of money that recur in its results, and that agents chose.
    """

    title: str = ""
    is_resolving: bool = False
    is_opaque: bool = False
    is_quoted: bool = False
    has_records: bool = False
    template_terms: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    standard_amounts: tuple[str, ...] = ()


class _Usage(NamedTuple):
    row: int  # the index of the conversation
    result: Any
    words: list[str]
    terms: set[str]  # of the redacted result, if that is text
    is_last: bool
    is_followed_by_report: bool
    is_quoted: bool
    agent_amount: str


def list_result_words(observation: Observation, context: AssistContext) -> list[str]:
    """Return the lowercase words of the result of `observation`, a call of `context`.

    A word that the redaction hides is "".
    """
    call = context.events[observation.event_index].call
    visible_words = {*segment_words(" ".join(observation.terms).lower())}
    words = segment_words(format_result_values(call and call.result).lower())
    return [word if word in visible_words else "" for word in words]


def find_value(text: str, values: Iterable[str]) -> str:
    """Return the longest of the phrases `values` that `text` contains, or ""."""
    padded_text = f" {' '.join(segment_words(text.lower()))} "
    return max((value for value in values if f" {value} " in padded_text), key=len, default="")


def is_followed_by_report(context: AssistContext, call_index: int) -> bool:
    """Return whether the agent states a fact after the observation `call_index` of `context`."""
    return any(
        item.clause
        and item.clause.act in (SpeechAct.INFORM, SpeechAct.REFUSE)
        and len(item.clause.words) >= MIN_REPORT_WORDS
        and classify_sentence(item.text, context.language_code) != "claim"
        for item in _list_replies(context, call_index)
    )


def find_agent_amount(context: AssistContext, call_index: int) -> str:
    """Return the amount in the result at `call_index` of `context`, unless the user stated it."""
    *earlier_events, event = context.events[: context.observations[call_index].event_index + 1]
    amounts = list_amounts(format_result_values(event.call and event.call.result))
    user_text = " ".join(item.text for item in earlier_events if item.role == "user")
    numbers = {item.value for item in find_typed_mentions(user_text, date.max)}
    return next((text for text in amounts if str(amounts[text]) not in numbers), "")


def build_tool_profiles(
    contexts: Sequence[AssistContext], tool_names: Iterable[str]
) -> dict[str, ToolProfile]:
    """Return the profile of each of `tool_names`, from its calls in `contexts`."""
    usages = defaultdict[str, list[_Usage]](list)
    for row, context in enumerate(contexts):
        for index, observation in enumerate(context.observations):
            if observation.role == "tool":
                usages[observation.text].append(_describe_usage(row, context, index))
    return {name: _build_profile(name, usages[name]) for name in tool_names}


def _list_replies(context: AssistContext, call_index: int) -> list[Observation]:
    """Return the agent's first statements and questions between one call and the next."""
    replies: list[Observation] = []
    for observation in context.observations[call_index + 1 :]:
        if observation.role == "tool" or (observation.role == "user" and replies):
            break
        if observation.clause and observation.clause.has_content:
            replies.append(observation)
    return replies


def _describe_usage(row: int, context: AssistContext, call_index: int) -> _Usage:
    """Describe the call at the observation `call_index` of `context`, the conversation `row`."""
    observations = context.observations
    call = context.events[observations[call_index].event_index].call
    words, result = list_result_words(observations[call_index], context), call and call.result
    text = " ".join(filter(str.isalpha, words)) if isinstance(result, str) else ""
    terms = {*list_content_terms(text, context.language_code)}
    new_terms = terms.difference(*(item.terms for item in observations[:call_index]))
    reply_terms = set[str]().union(*(item.terms for item in _list_replies(context, call_index)))
    return _Usage(
        row,
        result,
        words,
        terms,
        is_last=all(item.role != "tool" for item in observations[call_index + 1 :]),
        is_followed_by_report=is_followed_by_report(context, call_index),
        is_quoted=len(new_terms & reply_terms) > 1,
        agent_amount=find_agent_amount(context, call_index),
    )


def _build_profile(name: str, usages: Sequence[_Usage]) -> ToolProfile:
    def is_usual(values: Iterable[object], min_fraction: float = 0.5) -> bool:
        return sum(map(bool, values)) >= min_fraction * len(usages)

    texts = [usage.result.lower() for usage in usages if isinstance(usage.result, str)]
    participles = [
        match[1] for text in texts if (match := workflow_cues.RESULT_PARTICIPLE.search(text))
    ]
    participle = Counter(participles).most_common(1)[0][0] if is_usual(participles) else ""
    verb, noun = _split_tool_name(name, _VERB_LEMMAS.get(participle, ""))
    is_indefinite = is_usual(f" a {noun}" in f" {text}" for text in texts)
    template = (
        assistant_messages.INDEFINITE_OBJECT
        if is_indefinite
        else assistant_messages.DEFINITE_OBJECT
    )
    occurrences = {(usage.row, term) for usage in usages for term in usage.terms}
    counts = Counter(term for _, term in occurrences)
    template_terms = [
        term
        for term in sorted(counts)
        if counts[term] >= MIN_CONVERSATION_COUNT
        and is_usual(term in item.terms for item in usages)
    ]
    is_quoted = is_usual(usage.is_quoted for usage in usages)
    has_no_outcome = is_usual(texts) and not participle and not is_quoted
    return ToolProfile(
        title=template.format(verb=verb, noun=noun) if verb and noun else "",
        is_resolving=is_usual((usage.is_last for usage in usages), MIN_FINAL_FRACTION)
        and not has_no_outcome
        and verb not in workflow_cues.CLERICAL_VERBS,
        is_opaque=has_no_outcome
        and is_usual((usage.is_followed_by_report for usage in usages), MIN_REPORT_FRACTION),
        is_quoted=is_quoted,
        has_records=any(isinstance(usage.result, dict | list) for usage in usages),
        template_terms=tuple(template_terms),
        values=_find_values(usages),
        standard_amounts=_select_recurring_values((item.row, item.agent_amount) for item in usages),
    )


def _find_values(usages: Sequence[_Usage]) -> tuple[str, ...]:
    """Return the unredacted phrases that recur between the usual first and last words."""
    word_lists = [usage.words for usage in usages]
    for end in (0, -1):
        while counts := Counter(words[end] for words in word_lists if words):
            if max(counts.values()) < MIN_TEMPLATE_FRACTION * len(usages):
                break
            word_lists = [words[:-1] if end else words[1:] for words in word_lists]
    return _select_recurring_values(
        (usage.row, " ".join(words))
        for usage, words in zip(usages, word_lists, strict=True)
        if len(words) <= MAX_VALUE_WORDS and all(map(str.isalpha, words))
    )


def _select_recurring_values(occurrences: Iterable[tuple[int, str]]) -> tuple[str, ...]:
    """Return the non-empty values that several conversations have, given (row, value) pairs."""
    counts = Counter(value for _, value in {*occurrences} if value)
    return tuple(sorted(value for value in counts if counts[value] >= MIN_CONVERSATION_COUNT))


def _split_tool_name(name: str, result_verb: str) -> tuple[str, str]:
    """Return the verb and the object of the tool `name`, whose results have `result_verb` or ""."""
    words = split_identifier(name)
    verb = words.pop(0) if words and words[0] in _VERBS else ""
    if not workflow_cues.PARTICLES.isdisjoint(words):
        return verb, ""  # a phrasal verb, whose object is unclear
    is_vague = not verb or verb in workflow_cues.VAGUE_VERBS
    return (result_verb or verb) if is_vague else verb, " ".join(words)
