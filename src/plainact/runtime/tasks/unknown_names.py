"""Find the entities, locations and categories that no table has."""

from collections.abc import Iterator

from plainact.lang.en import relevance_cues as cues
from plainact.lang.en.cue_patterns import compile_phrase
from plainact.runtime.tasks.catalog import TaskCatalog
from plainact.runtime.tasks.mentions import MASK, Mention, Segment
from plainact.runtime.tasks.phrase_index import SlotValueCandidate


def find_unknown_name(segment: Segment, catalog: TaskCatalog) -> str | None:
    """Return the name in `segment` of an entity that `catalog` lacks, if it has one."""
    for match in cues.UNKNOWN_NAME.finditer(segment.masked_text):
        words = match["phrase"].split()
        is_capitalized = segment.cased_text[match.start("phrase")].isupper()
        unknown_word_count = sum(map(catalog.is_unknown_word, words))
        if unknown_word_count >= (1 if is_capitalized or match["the"] else 2):
            return match["phrase"]
    return None


def find_unknown_locations(segment: Segment, catalog: TaskCatalog) -> Iterator[Mention]:
    """Yield the locations of `segment` that `catalog` lacks, such as a street address."""
    for match in cues.UNKNOWN_LOCATION.finditer(segment.cased_text):
        (start, end), text = match.span("phrase"), match["phrase"].lower()
        is_address = text[0].isdigit()
        is_unknown = MASK not in segment.masked_text[start:end] and any(
            map(catalog.is_unknown_word, text.split())
        )
        if is_unknown or (is_address and not text.endswith((" am", " pm"))):
            span = segment.start + start, segment.start + end
            yield Mention(*span, "phrase", text=text, prefix=segment.masked_text[:start])


def find_unlisted_values(text: str, catalog: TaskCatalog) -> Iterator[Mention]:
    """Yield the categories in the lower-case `text` that the tables of `catalog` may lack."""
    for domain in catalog.domains.values():
        for slot in domain.get_input_slots("text"):
            pattern = slot.words.unlisted
            for match in compile_phrase(pattern).finditer(text) if pattern else ():
                value = match[0].replace("-", " ")
                is_praise = cues.NO_REQUIREMENT.fullmatch(value) or cues.FILLER_WORD.fullmatch(
                    value
                )
                if " " in value or (catalog.is_unfamiliar_word(value) and not is_praise):
                    candidate = SlotValueCandidate(domain.name, slot.name, value)
                    yield Mention(*match.span(), "phrase", (candidate,))
