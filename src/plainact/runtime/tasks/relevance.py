"""Find the parts of a message that are irrelevant to its task, so that they change no value.

A word that the training logs' users seldom said is the evidence.
"""

from collections.abc import Sequence
from dataclasses import replace

from plainact.lang.en import relevance_cues as cues
from plainact.preprocessing.tokenizer import tokenize
from plainact.runtime.tasks.catalog import TaskCatalog
from plainact.runtime.tasks.domains import TaskDomain
from plainact.runtime.tasks.intent_classifier import classify_intent
from plainact.runtime.tasks.mentions import Mention, Segment
from plainact.runtime.tasks.routing import has_location_cue
from plainact.runtime.tasks.user_acts import find_requested_slots

MIN_DIGRESSION_WORDS = 3  # unfamiliar ones, in a sentence with no cue of a digression


def count_unfamiliar_words(segment: Segment, catalog: TaskCatalog) -> int:
    """Return the number of words of `segment`, apart from its values, that `catalog` finds rare."""
    return sum(map(catalog.is_unfamiliar_word, tokenize(segment.masked_text)))


def is_digression(segment: Segment, catalog: TaskCatalog, domain: TaskDomain) -> bool:
    """Return whether `segment` has words that `catalog` finds rare, and none of `domain`."""
    if any(mention.value_candidates for mention in segment.mentions):
        return False
    word_count = count_unfamiliar_words(segment, catalog)
    if not word_count or (segment.is_question and any(find_requested_slots(segment, domain))):
        return False
    if cues.DIGRESSION.search(segment.masked_text):
        return True
    return word_count >= MIN_DIGRESSION_WORDS and not (
        cues.TASK_WORD.search(segment.text) or cues.REQUEST.search(segment.masked_text)
    )


def remove_aside_values(
    sentences: Sequence[Segment], catalog: TaskCatalog, *, is_booking: bool
) -> list[Segment]:
    """Return `sentences` without the mentions that only an aside has, such as "my son is 7".

    A name always stays, and a date or a count if a request of the message lacks one. Any other
    word of `catalog` stays unless it is background, or a booking is in progress (`is_booking`).
    """
    off_topic_sentences = [item for item in sentences if _is_off_topic(item, catalog)]
    clauses = [
        clause
        for sentence in sentences
        if sentence not in off_topic_sentences
        for clause in ([sentence] if _is_plain_question(sentence) else sentence.split_clauses())
    ]
    asides = [clause for clause in clauses if clause.mentions and _is_aside(clause, catalog)]
    asides += off_topic_sentences
    other_clauses = [clause for clause in clauses if clause not in asides]
    has_request = any(cues.REQUEST.search(clause.masked_text) for clause in other_clauses)
    stated_types = {mention.type for clause in other_clauses for mention in clause.mentions}

    def is_relevant(mention: Mention, clause: Segment) -> bool:
        is_off_topic = clause in off_topic_sentences and (
            clause.is_question or not mention.value_candidates
        )
        is_background = is_off_topic or _is_background(clause)
        if mention.value_candidates:
            return mention.is_name or mention.is_negated or not (is_background or is_booking)
        is_count = mention.type == "number" and not cues.CLAUSE_END.match(mention.suffix)
        is_needed = has_request and mention.type not in stated_types
        is_detail = (
            mention.type == "date" or is_count or any(item.is_name for item in clause.mentions)
        )
        return is_needed and is_detail and not is_background

    removed_starts = {
        mention.start
        for clause in asides
        for mention in clause.mentions
        if not is_relevant(mention, clause)
    }
    return [
        replace(
            sentence,
            mentions=tuple(item for item in sentence.mentions if item.start not in removed_starts),
        )
        for sentence in sentences
    ]


def _is_background(clause: Segment) -> bool:
    patterns = cues.BACKGROUND, cues.PERSON_DESCRIPTION
    return any(pattern.search(clause.masked_text) for pattern in patterns)


def _is_off_topic(sentence: Segment, catalog: TaskCatalog) -> bool:
    """Return whether the intent classifier and a word that `catalog` finds rare mark `sentence`."""
    if cues.SHORT_ANSWER.fullmatch(sentence.masked_text):
        return False
    return bool(count_unfamiliar_words(sentence, catalog)) and classify_intent(sentence) == "aside"


def _is_plain_question(sentence: Segment) -> bool:
    text = sentence.masked_text
    return bool(sentence.is_question and cues.SUBJECT.match(text) and not cues.REQUEST.search(text))


def _is_search(clause: Segment, catalog: TaskCatalog) -> bool:
    """Return whether `clause` has a keyword of `catalog` that is indefinite or has a route."""
    return any(
        not keyword.is_definite or any(has_location_cue(item, domain) for item in clause.mentions)
        for domain in catalog.domains.values()
        for keyword in clause.mentions
        if keyword.is_keyword(domain) and not keyword.is_comparison
    )


def _is_aside(clause: Segment, catalog: TaskCatalog) -> bool:
    """Return whether `clause` is a whole clause about something other than a task."""
    text = clause.masked_text
    if _is_background(clause) or cues.TRAVEL_PLAN.search(clause.delexicalize_text()):
        return True
    if clause.is_question and _is_search(clause, catalog):
        return False
    if not any(mention.value_candidates for mention in clause.mentions):
        if cues.SHORT_ANSWER.fullmatch(text):
            return False
        subject = cues.THIRD_PARTY_SUBJECT.match(text)
        if subject and catalog.is_unfamiliar_word(subject["noun"]):
            return True
        event = clause.mentions[-1].type == "time" and cues.EVENT_TIME.search(text)
        if event and catalog.is_unfamiliar_word(event["noun"]) and not cues.TASK_WORD.search(text):
            return True
    is_statement = cues.SUBJECT.match(text) and not cues.REQUEST.search(text)
    return bool(is_statement and count_unfamiliar_words(clause, catalog))
