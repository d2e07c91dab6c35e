"""A model's task domains, and the indexes that find their words in a message."""

import re

from wordfreq import word_frequency

from plainact.assist.signatures import format_identifier
from plainact.datasets.multiwoz.chat_vocabulary import load_multiwoz_vocabulary
from plainact.lang.en import LANGUAGE_CODE
from plainact.lang.en import task_cues as cues
from plainact.lang.en.cue_patterns import compile_phrase
from plainact.lang.en.orthography import pluralize
from plainact.ontology.comparison import TypedDatabase
from plainact.pipeline.components import ModelConfig
from plainact.runtime.shared_resource import SharedResource
from plainact.runtime.tasks.domains import build_domain
from plainact.runtime.tasks.phrase_index import SlotValueCandidate, build_phrase_index
from plainact.runtime.tasks.spelling import SpellingCorrector, is_function_word

# Of a word's frequency in the users' messages to that in English: 0.08 for "birthday" in MultiWOZ.
MIN_FAMILIAR_RATIO = 0.15


class TaskCatalog(SharedResource):
    """The task `domains` of the model `config`, and the `phrases` of their values by key."""

    def __init__(self, config: ModelConfig) -> None:
        self.config, self.schema = config, config.schema
        self.database = TypedDatabase(config.schema, config.tables)
        vocabulary = load_multiwoz_vocabulary(config.schema)
        names = dict.fromkeys((*self.schema.domains, *self.schema.bookings))
        names |= dict.fromkeys(name for name in config.tables if name in vocabulary.domains)
        self.domains = {name: build_domain(name, config, vocabulary) for name in names}
        self.phrases = build_phrase_index(self.domains, config, vocabulary.name_suffix)
        self.phrase_prefixes = {key[:end] for key in self.phrases for end in range(1, len(key) + 1)}
        self.synonyms = [
            (compile_phrase(pattern), SlotValueCandidate(domain.name, slot.name, value))
            for domain in self.domains.values()
            for slot in domain.slots.values()
            for value, pattern in slot.words.synonyms.items()
            if value in slot.values or not slot.values
        ]
        self.keywords = {
            name: compile_phrase(
                domain.words.pattern
                or "|".join(
                    map(re.escape, (format_identifier(name), pluralize(domain.noun), domain.noun))
                )
            )
            for name, domain in self.domains.items()
        }
        # The counts are of delexicalized text, and so lack the words of categories.
        self._value_words = {
            word
            for domain in self.domains.values()
            for slot in domain.get_input_slots("text", "quantity")
            for value in slot.values
            for word in value.split()
            if word.isalpha()
        }
        self._label_words = {
            word
            for domain in self.domains.values()
            for slot in domain.slots.values()
            for word in slot.label.split()
        }
        self._token_counts = config.ood_detector.token_counts
        self._total_token_count = sum(self._token_counts.values())
        name_words = (
            word
            for domain in self.domains.values()
            for name in (domain.slots[domain.key].values if domain.key else ())
            for word in name.split()
        )
        self.corrector = SpellingCorrector(
            [
                *config.lexicon.value_words,
                *map(pluralize, sorted(self._value_words)),
                *(word.replace("'", "") for word in name_words if "'" in word),
                *cues.KEYWORDS,
            ],
            [pattern for pattern, _ in self.synonyms],
        )

    def is_unfamiliar_word(self, word: str) -> bool:
        """Return whether the logs' users say the content `word` far less often than others do."""
        is_task_word = word in self._value_words or word in self._label_words
        if is_task_word or not word[0].isalpha() or is_function_word(word):
            return False
        expected_count = self._total_token_count * word_frequency(word, LANGUAGE_CODE)
        return self._token_counts.get(word, 0) <= MIN_FAMILIAR_RATIO * expected_count

    def is_unknown_word(self, word: str) -> bool:
        """Return whether `word` is a content word that is not in the users' vocabulary."""
        return word not in self._token_counts and self.is_unfamiliar_word(word)
