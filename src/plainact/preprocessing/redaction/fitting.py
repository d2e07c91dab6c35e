"""Learn the words and proper nouns of the business from training conversations.

Frequency is not enough: a first name recurs in dozens of conversations too. So a word is accepted
only if it seldom stands where names and secrets stand.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto

from msgspec import Struct

from plainact.lang.en import LANGUAGE_CODE
from plainact.preprocessing.redaction.detector import ConversationDetector, Detection
from plainact.preprocessing.redaction.dictionary import DICTIONARY_CLASSES, Dictionary, WordClass
from plainact.preprocessing.redaction.normalization import normalize_text
from plainact.preprocessing.redaction.rules import Rules
from plainact.preprocessing.redaction.spans import RawMessage

MIN_CONVERSATIONS = 3
MAX_SAMPLE_CONVERSATIONS = 5000
MAX_VALUE_WORDS = 3  # a longer tool result is a sentence, whose words are not values
# Each share is of the conversations in which a word occurs.
MAX_CUED_FRACTION = 1 / 3
MIN_LOWERCASE_FRACTION = 1 / 3
MIN_COMMON_USE_FRACTION = 1 / 5
MIN_AGENT_FIRST_FRACTION = 1 / 10

type Conversation = Sequence[RawMessage]


class RedactionLexicon(Struct, frozen=True):
    """The saved part of a redactor. It lists only what is safe to show.

    Attributes:
        language: The wordfreq code of the logs' language.
        vocabulary: The ordinary words of the logs, in lower case without accents.
        terms: The names of products and firms, likewise.
    """

    language: str = LANGUAGE_CODE
    vocabulary: list[str] = []
    terms: list[str] = []


class _UsageKind(Enum):
    """A way in which a word or a term occurs in a conversation."""

    ANY = auto()  # but a word that a tool returned before anyone said it does not count
    CUED = auto()  # as a name or a secret
    LOWERCASE = auto()
    COMMON = auto()  # after an article, or as a verb
    AGENT_FIRST = auto()


def fit_redaction_lexicon(conversations: Sequence[Conversation], language: str) -> RedactionLexicon:
    """Learn what to spare from `conversations`, whose language has the wordfreq code `language`."""
    sample = conversations[:: math.ceil(len(conversations) / MAX_SAMPLE_CONVERSATIONS) or 1]
    rules = Rules(language)
    rules.values = values = rules.values.with_cache()
    word_counts = _count_usages(_find_word_usages(messages, rules) for messages in sample)
    vocabulary = [
        word for word, counts in word_counts if _is_dictionary_word(word, counts, rules.dictionary)
    ]
    # Where a name ends depends on the vocabulary, so terms take a second pass.
    rules = Rules(language, vocabulary)
    rules.values = values
    term_counts = _count_usages(_find_term_usages(messages, rules) for messages in sample)
    terms = [term for term, counts in term_counts if _is_business_term(counts)]
    return RedactionLexicon(language, vocabulary, terms)


def _is_dictionary_word(word: str, counts: Counter[_UsageKind], dictionary: Dictionary) -> bool:
    word_class, total_count = dictionary.classify_word(word), counts[_UsageKind.ANY]
    if word_class is WordClass.GIVEN_HOMOGRAPH:
        return _has_min_usage_fraction(counts, _UsageKind.COMMON, MIN_COMMON_USE_FRACTION)
    if word_class in DICTIONARY_CLASSES and counts[_UsageKind.COMMON] >= MIN_CONVERSATIONS:
        return True  # "a salon", however often it is part of "Todd Salon"
    if total_count - counts[_UsageKind.CUED] < MIN_CONVERSATIONS or _exceeds_cued_fraction(counts):
        return False
    is_lowercase = counts[_UsageKind.LOWERCASE] >= MIN_LOWERCASE_FRACTION * total_count
    match word_class:
        case WordClass.COMMON:
            return True
        case WordClass.UNKNOWN:  # a username recurs too, but the user says it first
            is_agent_term = _has_min_usage_fraction(
                counts, _UsageKind.AGENT_FIRST, MIN_AGENT_FIRST_FRACTION
            )
            return is_lowercase and is_agent_term
        case WordClass.NAME:
            return is_lowercase and not dictionary.is_personal_name(word)
        case _:
            return is_lowercase


def _is_business_term(counts: Counter[_UsageKind]) -> bool:
    is_product = _has_min_usage_fraction(counts, _UsageKind.COMMON, MIN_COMMON_USE_FRACTION)
    return is_product and not _exceeds_cued_fraction(counts)


def _has_min_usage_fraction(
    counts: Counter[_UsageKind], usage: _UsageKind, min_fraction: float
) -> bool:
    return counts[usage] >= max(MIN_CONVERSATIONS, min_fraction * counts[_UsageKind.ANY])


def _exceeds_cued_fraction(counts: Counter[_UsageKind]) -> bool:
    return counts[_UsageKind.CUED] >= MAX_CUED_FRACTION * counts[_UsageKind.ANY]


def _count_usages(
    usages: Iterable[dict[_UsageKind, set[str]]],
) -> list[tuple[str, Counter[_UsageKind]]]:
    """Return each word in `usages`, sorted, with its number of conversations of each usage."""
    counts: dict[str, Counter[_UsageKind]] = defaultdict(Counter)
    for conversation_usages in usages:
        for usage, words in conversation_usages.items():
            for word in words:
                counts[word][usage] += 1
    return sorted(counts.items())


def _find_word_usages(messages: Conversation, rules: Rules) -> dict[_UsageKind, set[str]]:
    usages: dict[_UsageKind, set[str]] = {usage: set() for usage in _UsageKind}
    value_keys: set[str] = set()
    for raw_message, (_, message, cued_indices, _) in _detect_messages(messages, rules):
        for _, value in raw_message.known_values:
            if value.count(" ") < MAX_VALUE_WORDS:
                value_keys.update(rules.split_message(normalize_text(value).text).keys)
        new_keys = set(message.keys) - usages[_UsageKind.ANY] - value_keys
        usages[_UsageKind.ANY] |= new_keys
        if raw_message.is_agent:
            usages[_UsageKind.AGENT_FIRST] |= new_keys
        usages[_UsageKind.CUED].update(message.keys[index] for index in cued_indices)
        for index, word in enumerate(message.words):
            if not word.is_title:
                usages[_UsageKind.LOWERCASE].add(word.key)
                if (word.is_candidate or not word.is_known_word) and message.is_common_use(index):
                    usages[_UsageKind.COMMON].add(word.key)
    usages[_UsageKind.LOWERCASE] -= usages[_UsageKind.CUED]
    return usages


def _find_term_usages(messages: Conversation, rules: Rules) -> dict[_UsageKind, set[str]]:
    usages: dict[_UsageKind, set[str]] = defaultdict(set)
    for _, (_, message, cued_indices, runs) in _detect_messages(messages, rules):
        for run in runs:
            usages[_UsageKind.ANY].add(term := message.join_keys(run))
            if run.start in cued_indices:
                usages[_UsageKind.CUED].add(term)
            elif message.has_product_cue(run.start):
                usages[_UsageKind.COMMON].add(term)
    return usages


def _detect_messages(
    messages: Conversation, rules: Rules
) -> Iterator[tuple[RawMessage, Detection]]:
    detector = ConversationDetector(rules)
    for message in messages:
        normalized_message = message._replace(text=normalize_text(message.text).text)
        yield message, detector.detect_message(normalized_message)
