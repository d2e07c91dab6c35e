"""Find the names in one message. A name is a range of word indices.

The stronger the context, the less a word must look like a name. After "my name is", a capitalized
dictionary word is a name; after "thanks", a word that is also a given name is; with no cue, only
a word that is neither in the dictionary nor in the corpus's vocabulary is.
"""

import re
from collections.abc import Iterator

from plainact.preprocessing.redaction.dictionary import WordClass
from plainact.preprocessing.redaction.message_words import MessageWords
from plainact.preprocessing.redaction.spans import SpanKind
from plainact.preprocessing.redaction.unspaced_names import (
    read_contextual_unspaced_name,
    read_cued_unspaced_name,
)

MAX_NAME_WORDS = 4
MAX_PARTICLE_LENGTH = 3  # "San", "Van", "New"
MAX_SURNAME_FREQUENCY = 5e-5  # a commoner homograph that starts a sentence is taken for a word

_COMMON, _GIVEN, _SURNAME = WordClass.COMMON, WordClass.GIVEN_HOMOGRAPH, WordClass.SURNAME_HOMOGRAPH
_PROPER_CLASSES = (WordClass.NAME, WordClass.UNKNOWN)
_CLAUSE_START = re.compile(r"^|[,.;:!\n]|(?<=0) ")  # zeros stand for a value
_SIGNATURE_START = re.compile(r"(?:\n\s*-*|\s--?|~) ?$")


def find_introduced_names(message: MessageWords) -> Iterator[range]:
    """Yield the names in `message` that follow a cue such as "my name is"."""
    for cue in message.cues.name_cue.finditer(message.text.lower()):
        if name := _read_cued_name(message, cue.end(), is_certain=True):
            yield name


def find_answered_names(message: MessageWords, *, is_certain: bool) -> Iterator[range]:
    """Yield the names that start a clause of `message`, the answer to a request for a name.

    Args:
        message: The user's message.
        is_certain: Whether nothing but a name was requested.
    """
    offset = -1
    for clause in _CLAUSE_START.finditer(message.text):
        if clause.end() > offset:
            offset = message.cues.skip_answer_prefix(message.text, clause.end())
            is_first = clause.start() == 0
            if name := _read_cued_name(message, offset, is_certain=is_certain and is_first):
                yield name


def find_contextual_names(message: MessageWords) -> Iterator[range]:
    """Yield the names in `message` that a greeting, a signature, a suffix or a surname shows."""
    end = 0
    for index in message.candidates:
        if index < end:
            continue
        name = None
        if message.words[index].is_unspaced:
            name = read_contextual_unspaced_name(message, index)
        elif _is_name_in_context(message, index):
            name = _extend_name(message, index, is_cued=True)
        if name:
            end = name.stop
            yield name


def find_unknown_words(message: MessageWords) -> Iterator[tuple[range, SpanKind]]:
    """Yield the runs of words in `message` that are hidden for their spelling, with their kinds."""
    end = 0
    for index in message.candidates:
        if index >= end and (kind := _classify_candidate(message, index)):
            run = range(index, index + 1)
            if kind is SpanKind.PROPER_NAME:
                run = _extend_name(message, index, is_cued=False)
            end = run.stop
            yield run, kind


def is_used_as_name(message: MessageWords, index: int) -> bool:
    """Return whether the word at `index`, a name elsewhere in the conversation, is one here."""
    word = message.words[index]
    if not word.is_known_word:
        return word.is_title or word.word_class is not _COMMON or not message.is_common_use(index)
    if message.is_verb(index):
        return False
    is_homograph = word.word_class in (_GIVEN, _SURNAME) and not word.is_function
    return message.is_capitalized(index) or (is_homograph and not message.has_product_cue(index))


def _read_cued_name(message: MessageWords, offset: int, *, is_certain: bool) -> range | None:
    """Return the name that starts at `offset`, where a cue or a request leads one to expect it."""
    index = message.find_word_at(offset)
    if index is None or (word := message.words[index]).is_code:
        return None
    if word.is_unspaced:
        return read_cued_unspaced_name(message, index)
    name = _extend_name(message, index, is_cued=True)
    ends_clause = message.ends_clause(name[-1])
    has_no_case = not word.key.islower()
    if word.word_class is _GIVEN or word.key in message.dictionary.month_names:
        is_name = (is_certain and not word.is_function) or not message.is_verb(index)
    elif word.is_function:
        is_name = False
    elif word.is_known_word:
        has_surname = any(
            message.words[other_index].word_class is not _COMMON for other_index in name
        )
        is_name = is_certain and (message.is_capitalized(index) or (has_surname and ends_clause))
    elif is_certain and (word.word_class is _SURNAME or has_no_case):
        is_name = True
    elif word.word_class is _COMMON:
        is_name = message.is_capitalized(index) or (ends_clause and (word.is_rare or word.is_title))
    else:
        is_name = word.word_class in _PROPER_CLASSES or word.is_title or ends_clause
    return name if is_name else None


def _is_name_in_context(message: MessageWords, index: int) -> bool:
    word = message.words[index]
    if word.word_class is _GIVEN:
        is_plausible = not (word.is_known_word and message.is_verb(index))
    elif word.word_class is _COMMON:
        is_plausible = word.is_title and word.is_rare
    else:
        is_plausible = word.is_title or (word.word_class in _PROPER_CLASSES and not word.is_code)
    if not is_plausible or message.has_product_cue(index):
        return False

    last_index = _extend_name(message, index, is_cued=False)[-1]
    ends_clause, has_suffix = message.ends_clause(last_index), message.has_name_suffix(last_index)
    if word.word_class is _GIVEN and last_index > index:  # a given name and a surname
        last_word = message.words[last_index]
        is_surname = (
            last_word.word_class in (_SURNAME, WordClass.NAME) and not last_word.is_known_word
        )
        # "will smith", but not "will cook it".
        if word.is_title or not word.is_function or (is_surname and (ends_clause or has_suffix)):
            return True
    if has_suffix and not (word.word_class is _COMMON and message.starts_sentence(index)):
        return word.is_title or not word.is_known_word or (index == 0 and not word.is_function)
    if message.has_weak_name_cue(index):
        return word.is_title or ends_clause or not word.is_known_word
    is_last = last_index + 1 == len(message.words)
    return is_last and word.is_title and message.is_preceded_by(_SIGNATURE_START, index)


def _classify_candidate(message: MessageWords, index: int) -> SpanKind | None:
    """Return the kind under which the word at `index` is hidden with no cue, if it is."""
    word = message.words[index]
    if word.word_class is _GIVEN:
        is_month = word.key in message.dictionary.month_names
        is_marked = not word.is_known_word or (message.is_capitalized(index) and not is_month)
        is_name = is_marked and not message.is_common_use(index)
    elif word.is_known_word:
        is_name = False
    elif word.word_class is WordClass.UNKNOWN and not word.is_title:
        return SpanKind.CODE if word.is_code else SpanKind.RARE_WORD
    elif word.word_class is _SURNAME:
        is_uncommon = message.dictionary.get_frequency(word.key) < MAX_SURNAME_FREQUENCY
        is_name = message.is_capitalized(index) or (word.is_title and is_uncommon)
    elif word.word_class is _COMMON:
        is_name = word.is_rare and message.is_capitalized(index)
    else:
        is_name = word.word_class in _PROPER_CLASSES or message.is_capitalized(index)
    return SpanKind.PROPER_NAME if is_name else None


def _extend_name(message: MessageWords, index: int, *, is_cued: bool) -> range:
    """Return the name that has the word at `index`, with its other names and initials."""
    end = index + 1
    while (
        end < index + MAX_NAME_WORDS
        and message.adjoins_previous(end)
        and _continues_name(message, index, end, is_cued=is_cued)
    ):
        end += 1
    has_prefix = message.adjoins_previous(index) and _starts_name(message, index - 1)
    return range(index - 1 if has_prefix else index, end)


def _starts_name(message: MessageWords, index: int) -> bool:
    """Return whether the word at `index` belongs to the name that follows it."""
    word = message.words[index]
    is_particle = len(word.key) <= MAX_PARTICLE_LENGTH and message.is_capitalized(index)
    is_initial_or_rare = word.is_title and (len(word.key) == 1 or word.is_rare)
    is_given_name = word.word_class is _GIVEN and not word.is_known_word
    return not word.is_function and (is_particle or is_initial_or_rare or is_given_name)


def _continues_name(message: MessageWords, start: int, index: int, *, is_cued: bool) -> bool:
    """Return whether the word at `index` belongs to the name that begins at `start`."""
    first_word, word = message.words[start], message.words[index]
    if word.is_function or word.is_unspaced or word.is_code:
        return False
    if len(word.key) == 1:
        return word.is_title
    is_homograph, is_second = word.word_class in (_GIVEN, _SURNAME), index == start + 1
    expects_surname = is_second and (is_cued or not first_word.is_known_word)
    if word.is_known_word:  # "Tom Price", "john white lost his card"
        is_marked = word.is_title or message.has_name_suffix(index)
        is_last = expects_surname and message.ends_clause(index)
        return is_homograph and is_second and (is_marked or is_last)
    is_short_name = word.word_class is WordClass.INFORMAL and message.dictionary.is_personal_name(
        word.key
    )
    if word.is_title or word.word_class is WordClass.NAME or is_short_name:
        return True
    if is_homograph or word.word_class is WordClass.UNKNOWN:
        return is_cued or not first_word.is_title or message.ends_clause(index)
    # "joseph banter", but not "Joseph cancelled".
    is_unusual = word.is_rare or word.word_class is WordClass.INFORMAL
    if first_word.is_title:
        return is_second and is_cued and is_unusual and message.ends_clause(index)
    return expects_surname and (is_unusual or is_cued)
