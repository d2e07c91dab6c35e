"""Find the values and domain words of a message, and split it into sentences."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import product

from plainact.lang.en import task_cues, value_cues
from plainact.lang.en.orthography import AMPERSAND_WORD
from plainact.lang.en.typed_values import find_typed_values
from plainact.ontology.comparison import compute_value_key, remove_accents
from plainact.runtime.tasks.catalog import TaskCatalog
from plainact.runtime.tasks.mentions import MASK, OTHER_ENTITY, Mention, Segment
from plainact.runtime.tasks.negation import is_category_excluded
from plainact.runtime.tasks.phrase_index import SlotValueCandidate
from plainact.runtime.tasks.unknown_names import find_unlisted_values

_TOKEN = re.compile(r"\d+(?:\.\d+)+[^\W_]*|[^\W_]+(?:'s\b)?[#+]*|&")
_PHRASE_SEPARATOR = re.compile(r"[ '-]*|(?<=\b\w\w)\. ?|(?<=\b\w)\. ?")
MAX_PREFIX_LENGTH = 100


def split_message(text: str, catalog: TaskCatalog, today: date) -> list[Segment]:
    """Return the sentences of `text`, with the mentions of `catalog` and dates from `today`."""
    text = remove_accents(text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").replace(MASK, " ")
    cased_text = catalog.corrector.correct_text(re.sub(r"[^\S\n]+", " ", text).strip())
    mentions, masked_text = _find_mentions(cased_text, catalog, today)
    ends = [match.end() for match in task_cues.SENTENCE_BOUNDARY.finditer(masked_text)]
    sentences = []
    for start, end in zip([0, *ends], [*ends, len(masked_text)], strict=True):
        sentence_mentions = tuple(
            replace(
                mention,
                text=cased_text[mention.start : mention.end].lower(),
                is_name=_is_name(mention, catalog),
                prefix=masked_text[start : mention.start][-MAX_PREFIX_LENGTH:],
                suffix=masked_text[mention.end : end],
            )
            for mention in mentions
            if start <= mention.start < end
        )
        if (sentence := masked_text[start:end]).strip():
            is_question = task_cues.QUESTION.search(sentence) is not None
            sentences.append(
                Segment(start, cased_text[start:end], sentence, sentence_mentions, is_question)
            )
    return [_mark_exclusions(sentence, catalog) for sentence in sentences]


def _mark_exclusions(sentence: Segment, catalog: TaskCatalog) -> Segment:
    """Return `sentence` with `is_excluded` set on each category of `catalog`."""

    def mark_mention(mention: Mention) -> Mention:
        start, end = mention.start - sentence.start, mention.end - sentence.start
        prefix = sentence.slice_text(start - len(mention.prefix), start).delexicalize_text()
        suffix = sentence.slice_text(end, end + MAX_PREFIX_LENGTH).delexicalize_text()
        return replace(mention, is_excluded=is_category_excluded(prefix, suffix))

    mentions = (
        mark_mention(item) if _is_category(item, catalog) else item for item in sentence.mentions
    )
    return replace(sentence, mentions=tuple(mentions))


def _is_name(mention: Mention, catalog: TaskCatalog) -> bool:
    return any(item.slot == catalog.domains[item.domain].key for item in mention.value_candidates)


def _is_category(mention: Mention, catalog: TaskCatalog) -> bool:
    slots = (catalog.domains[item.domain].slots[item.slot] for item in mention.value_candidates)
    is_text = mention.type == "phrase" and all(slot.type == "text" for slot in slots)
    return is_text and not _is_name(mention, catalog)


def _find_mentions(cased_text: str, catalog: TaskCatalog, today: date) -> tuple[list[Mention], str]:
    """Return the mentions of `cased_text`, and its lower-case text with those masked."""
    text, mentions = cased_text.lower(), []

    def add_mentions(candidates: list[Mention]) -> None:
        nonlocal text
        for mention in sorted(candidates, key=lambda item: (item.start - item.end, item.start)):
            if MASK not in text[mention.start : mention.end]:
                mentions.append(mention)
                mask = MASK * (mention.end - mention.start)
                text = text[: mention.start] + mask + text[mention.end :]

    flag_topics = [
        Mention(*match.span(), "phrase", (SlotValueCandidate(domain.name, slot.name, "yes"),))
        for domain in catalog.domains.values()
        for slot in domain.get_input_slots("flag")
        for match in slot.topic.finditer(text)
    ]
    synonyms = [
        Mention(*match.span(), "phrase", (candidate,))
        for pattern, candidate in catalog.synonyms
        for match in pattern.finditer(text)
    ]
    phrases = [*synonyms, *_match_phrases(cased_text, catalog), *flag_topics]
    add_mentions(_merge_candidates([*phrases, *find_unlisted_values(text, catalog)]))
    add_mentions([*_find_ordinals(text, catalog)])
    add_mentions(
        [
            Mention(value.start, value.end, value.type, (), value.value, value.alternative)
            for value in find_typed_values(text, today)
        ]
    )
    add_mentions(
        [
            Mention(*match.span(), "keyword", (SlotValueCandidate(domain, "", ""),))
            for domain, pattern in catalog.keywords.items()
            for match in pattern.finditer(text)
        ]
    )
    return sorted(mentions, key=lambda mention: mention.start), text


def _find_ordinals(text: str, catalog: TaskCatalog) -> Iterator[Mention]:
    for index, pattern in (*value_cues.ORDINALS.items(), (OTHER_ENTITY, value_cues.OTHER_ENTITY)):
        for match in pattern.finditer(text):
            yield Mention(*match.span(), "ordinal", value=str(index))
    for index, pattern in value_cues.ORDINAL_ADJECTIVES.items():
        for match, domain in product(pattern.finditer(text), catalog.domains.values()):
            keyword = catalog.keywords[domain.name].match(text, match.end())
            if keyword and not domain.get_input_slots("location"):  # "the first train" is a time
                yield Mention(match.start(), keyword.end(), "ordinal", value=str(index))


def _merge_candidates(mentions: list[Mention]) -> list[Mention]:
    """Join `mentions` with one span. Of their readings for one slot, the first mention's count."""
    mentions_by_span: dict[tuple[int, int], Mention] = {}
    for mention in mentions:
        first_mention = mentions_by_span.setdefault((mention.start, mention.end), mention)
        domains = {candidate.domain for candidate in first_mention.value_candidates}
        new_candidates = (
            candidate for candidate in mention.value_candidates if candidate.domain not in domains
        )
        mentions_by_span[mention.start, mention.end] = replace(
            first_mention, value_candidates=(*first_mention.value_candidates, *new_candidates)
        )
    return [*mentions_by_span.values()]


def _match_phrases(cased_text: str, catalog: TaskCatalog) -> Iterator[Mention]:
    tokens = [*_TOKEN.finditer(cased_text)]
    for index, first_token in enumerate(tokens):
        key, end = "", first_token.start()
        for token in tokens[index:]:
            if not _PHRASE_SEPARATOR.fullmatch(cased_text, end, token.start()):
                break
            previous_key, end = key, token.end()
            key += compute_value_key(token[0].replace("&", AMPERSAND_WORD))
            stem = previous_key + compute_value_key(token[0].removesuffix("'s"))
            value_candidates = catalog.phrases.get(key) or catalog.phrases.get(stem)
            phrase = cased_text[first_token.start() : end]
            if value_candidates and (
                not _is_dictionary_phrase(phrase, value_candidates[0], catalog)
                or value_cues.NAMING_PREFIX.search(cased_text[: first_token.start()])
            ):
                yield Mention(first_token.start(), end, "phrase", tuple(value_candidates))
            if key not in catalog.phrase_prefixes:
                break


def _is_dictionary_phrase(phrase: str, candidate: SlotValueCandidate, catalog: TaskCatalog) -> bool:
    """Return whether `phrase` is an everyday one such as "the place", and not a name."""
    pattern = catalog.schema.get_slot(candidate.slot).exclusion_pattern
    last_word = phrase.split()[-1]
    return bool(pattern and re.fullmatch(rf"(?:[Tt]he )?(?:{pattern})", phrase)) and (
        last_word.islower()
    )
