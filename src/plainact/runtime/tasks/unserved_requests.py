"""Decline each request of a message that no task serves.

A clause in the form of a request is declined unless a slot, a value or an act accounts for it. So
an unknown wording is declined, and not dropped.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import filterfalse

from plainact.lang.en import relevance_cues as cues
from plainact.lang.en import task_messages as messages
from plainact.lang.en import value_cues
from plainact.lang.en.cue_patterns import compile_phrase
from plainact.preprocessing.tokenizer import tokenize
from plainact.runtime.tasks.catalog import TaskCatalog
from plainact.runtime.tasks.domains import TaskDomain
from plainact.runtime.tasks.mentions import Mention, Segment
from plainact.runtime.tasks.spelling import is_function_word
from plainact.runtime.tasks.user_acts import WEAK_ACTS, detect_acts, find_requested_slots

_QUOTABLE_TEXT = re.compile(r"[a-z' -]{1,60}", re.IGNORECASE)  # no number or address is echoed


class RequestChecker:
    """Checks requests against `domain` of `catalog`, on the date `today`.

    `unused_mentions` are the values of the message that fit no slot.
    """

    def __init__(
        self,
        catalog: TaskCatalog,
        domain: TaskDomain,
        unused_mentions: Sequence[Mention],
        today: date,
    ) -> None:
        self._catalog, self._domain, self._today = catalog, domain, today
        self._unused_mentions = unused_mentions

    def decline_requests(self, segment: Segment) -> Iterator[str]:
        """Yield a sentence for each request of `segment` that the domain does not serve."""
        clauses = segment.split_clauses(cues.ITEM_BOUNDARY)
        slot_flags = [any(find_requested_slots(clause, self._domain)) for clause in clauses]
        requirements = [*self._find_requirements(segment), *self._describe_unused_values()]
        yield from map(messages.UNSERVED_REQUIREMENT.format, requirements)
        is_direct = is_request = False
        for index, clause in enumerate(clauses):
            text = clause.masked_text
            is_item = not cues.FULL_CLAUSE.search(text)  # then it has the form of the last clause
            is_direct = bool(
                slot_flags[index]
                or cues.DIRECT_REQUEST.match(text)
                or (
                    is_item and (is_direct or _is_in_slot_list(clauses[index:], slot_flags[index:]))
                )
            )
            is_request = bool(
                is_direct or cues.INDIRECT_REQUEST.search(text) or (is_item and is_request)
            )
            is_declined = any(item in clause.text for item in requirements)
            if not is_request or is_declined or cues.REASON_END.search(text):
                continue
            if slot_flags[index] or self._is_served(clause):
                yield from map(messages.UNSERVED_REQUIREMENT.format, self._find_compounds(clause))
            elif refusal := self._decline_clause(clause, is_direct=is_direct):
                yield refusal

    def _is_served(self, clause: Segment) -> bool:
        """Return whether `clause` gives a value, asks for the domain or has an act."""
        # "Is it busy on Friday?" is not answered by taking its day.
        is_attribute = cues.ATTRIBUTE_QUESTION.match(clause.masked_text)
        return bool(
            any(
                not mention.is_definite
                if mention.type == "keyword"
                else not mention.is_name and mention not in self._unused_mentions
                for mention in clause.mentions
                if mention.value_candidates or not is_attribute
            )
            or detect_acts(clause, self._domain) - WEAK_ACTS
            or value_cues.INDIFFERENCE.search(clause.text)
            or cues.IMPLICIT_VALUE.search(clause.text)
        )

    def _decline_clause(self, clause: Segment, *, is_direct: bool) -> str | None:
        """Return the refusal of `clause`, unless its words only frame another request.

        A word that the logs' users often say counts only if the request `is_direct`.
        """
        text = clause.remove_topics(self._domain)
        if is_direct and (label := self._find_other_slot_label(text)):
            return messages.UNKNOWN_VALUE.format(label=label)
        if is_direct and all(mention.value_candidates for mention in clause.mentions):
            words = _list_content_words(text)
            words += [item.text for item in clause.mentions if item.is_attribute]
        else:
            words = [*filter(self._catalog.is_unfamiliar_word, _list_requirement_words(text))]
        if not words:
            return None
        quote = cues.CLAUSE_AFFIXES.sub("", clause.cased_text)
        is_quotable = _QUOTABLE_TEXT.fullmatch(quote)
        return messages.UNSERVED_REQUEST.format(quote) if is_quotable else messages.UNANSWERED_PART

    def _find_other_slot_label(self, text: str) -> str | None:
        """Return the label of another domain's column, if `text` has its name."""
        labels = (
            slot.label
            for domain in self._catalog.domains.values()
            for slot in domain.slots.values()
            if slot.values and slot.name not in (domain.key, *self._domain.slots)
            if (match := slot.topic.search(text)) and match[0][:4] in slot.label
        )
        label = max(labels, key=lambda label: label in text, default=None)
        # A "corkage fee" is not the entrance fee.
        return label if label and (label in text or not self._has_unknown_word(text)) else None

    def _find_compounds(self, clause: Segment) -> Iterator[str]:
        """Yield the phrases of `clause` that only start with a slot's name: "wifi password"."""
        for slot in self._domain.slots.values():
            for topic in slot.topic.finditer(clause.text) if slot.values else ():
                match = cues.COMPOUND_HEAD.match(clause.masked_text, topic.end())
                if match and self._has_unknown_word(match[0]):
                    yield clause.text[topic.start() : match.end()]

    def _find_requirements(self, segment: Segment) -> Iterator[str]:
        """Yield what `segment` requires of an entity and no slot holds, such as "gym"."""
        text, domain = segment.masked_text, self._domain
        options = "|".join(filter(None, (cues.UNSERVED_OPTION, domain.words.unserved)))
        phrases = [(match, match[0]) for match in compile_phrase(options).finditer(segment.text)]
        phrases += [
            (match, phrase)
            for pattern in cues.REQUIREMENTS
            for match in pattern.finditer(text)
            if self._has_unknown_word(phrase := match["phrase"])
            and not any(slot.topic.search(phrase) for slot in domain.slots.values())
        ]
        for match, phrase in phrases:
            if not cues.NEGATED_REQUIREMENT_PREFIX.search(text[: match.start()]):
                yield phrase

    def _describe_unused_values(self) -> Iterator[str]:
        """Yield the details that a booking cannot take, such as a taxi's day."""
        for mention in self._unused_mentions if self._domain.booking else ():
            noun = mention.type == "number" and cues.COUNTED_NOUN.match(mention.suffix)
            is_other_day = mention.type == "date" and mention.value != self._today.isoformat()
            is_amenity = mention.is_attribute and cues.AMENITY_PREFIX.search(mention.prefix)
            if noun or is_other_day or is_amenity:
                yield mention.text + (noun[0] if noun else "")

    def _has_unknown_word(self, text: str) -> bool:
        return any(map(self._catalog.is_unknown_word, _list_requirement_words(text)))


def _is_in_slot_list(clauses: Sequence[Segment], slot_flags: Sequence[bool]) -> bool:
    """Return whether `clauses` are list items up to one that `slot_flags` marks."""
    for clause, has_slot in zip(clauses, slot_flags, strict=True):
        if cues.FULL_CLAUSE.search(clause.masked_text):
            return False
        if has_slot:
            return True
    return False


def _list_content_words(text: str) -> list[str]:
    words = (word for word in tokenize(text) if word[0].isalpha() and not is_function_word(word))
    return [*filterfalse(cues.FILLER_WORD.fullmatch, words)]


def _list_requirement_words(text: str) -> list[str]:
    return [*filterfalse(cues.NO_REQUIREMENT.fullmatch, _list_content_words(text))]
