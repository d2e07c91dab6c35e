"""Find names in scripts without spaces or capitals, where a word breaker cuts a name into words."""

from plainact.preprocessing.redaction.message_words import MessageWords

MAX_HAN_NAME_LENGTH = 4
MAX_NAME_LENGTH = 14  # in kana or Thai letters


def read_cued_unspaced_name(message: MessageWords, index: int) -> range | None:
    """Return the name that starts at `index`, where a cue or a request leads one to expect it."""
    word = message.words[index]
    is_name = not word.is_known_word or word.key[0] in message.dictionary.surnames
    return _extend_name(message, index) if is_name and not word.is_function else None


def read_contextual_unspaced_name(message: MessageWords, index: int) -> range | None:
    """Return the name that starts at `index`, if an honorific, a greeting or a surname shows it."""
    word = message.words[index]
    has_surname_character = word.key[0] in message.dictionary.rules.surname_characters
    is_surname = has_surname_character or word.key in message.dictionary.surnames
    is_common_word = word.is_known_word and not (is_surname and len(word.key) == 1)
    if word.is_function or is_common_word or message.has_product_cue(index):
        return None
    name = _extend_name(message, index)
    if any(map(message.has_name_suffix, name)) or (is_surname and message.has_weak_name_cue(index)):
        return name
    has_given_name = word.is_rare or (len(word.key) == 1 and len(name) > 1)
    is_unknown = not any(message.words[other_index].is_known_word for other_index in name[1:])
    return name if has_surname_character and has_given_name and is_unknown else None


def _extend_name(message: MessageWords, start: int) -> range:
    """Return the unfamiliar words from `start` on, or the rest of the clause if it is short."""
    length = len(message.keys[start])
    max_length = MAX_HAN_NAME_LENGTH if length <= 2 else MAX_NAME_LENGTH
    index = end = start + 1
    while message.adjoins_previous(index) and not message.has_name_suffix(index - 1):
        word = message.words[index]
        length += len(word.key)
        if word.is_function or not word.is_unspaced or length > max_length:
            break
        if message.ends_clause(index) or (end == index and not word.is_known_word):
            end = index + 1
        index += 1
    return range(start, end)
