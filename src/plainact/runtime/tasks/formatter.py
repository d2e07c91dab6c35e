"""Word a domain's values, entities and calls from templates."""

from collections.abc import Iterable, Mapping, Sequence

from plainact.assist.signatures import format_identifier
from plainact.lang.en import task_messages as messages
from plainact.lang.en.agreement import correct_articles
from plainact.lang.en.orthography import INITIALISM, is_plural
from plainact.nlg.truecasing import Casing, apply_casing
from plainact.ontology.acts import format_placeholder
from plainact.ontology.comparison import parse_quantity
from plainact.ontology.database import UNKNOWN_VALUE
from plainact.ontology.schema import DONT_CARE
from plainact.runtime.backend import SlotValues
from plainact.runtime.call_formatter import describe_arguments
from plainact.runtime.calls import Call, CallKind, CallRecord
from plainact.runtime.tasks.domains import TaskDomain
from plainact.runtime.tasks.frame import Frame


def format_match_count(count: int) -> str:
    """Return the sentence that gives the `count` of a lookup's matches."""
    return messages.SINGLE_MATCH_COUNT if count == 1 else messages.MATCH_COUNT.format(count=count)


class DomainFormatter:
    """The sentences about `domain`, whose values take their `casings`."""

    def __init__(self, domain: TaskDomain, casings: Mapping[str, Casing]) -> None:
        self.domain, self._casings = domain, casings

    def format_value(self, slot: str, value: str) -> str:
        """Return the `value` of `slot` as the logs' agents capitalize it."""
        default_casing: Casing | None = "title" if slot == self.domain.key else None
        text = apply_casing(value, self._casings.get(format_placeholder(slot), default_casing))
        return INITIALISM.sub(lambda match: match[0].upper(), text) if value.islower() else text

    def format_name(self, entity: SlotValues) -> str:
        """Return the name of `entity`."""
        key = self.domain.key or ""
        return self.format_value(key, entity.get(key, self.domain.noun))

    def format_phrase(self, slot_name: str, value: str) -> str:
        """Return a phrase such as "for 2 people" for the `value` of `slot_name`."""
        slot = self.domain.slots[slot_name]
        if slot_name == self.domain.key:
            return self.format_value(slot_name, value)
        if value in slot.words.phrases:
            return slot.words.phrases[value]
        if slot.type == "flag" and value in messages.FLAG_PHRASES:
            return messages.FLAG_PHRASES[value].format(label=slot.label)
        template = slot.words.phrase or messages.SLOT_PHRASE.format(label=slot.label)
        return template.format(self.format_value(slot_name, value))

    def describe_entity(self, entity: SlotValues, slots: Iterable[str] | None = None) -> str:
        """Return the name of `entity` with its values of `slots`, by default the summary's."""
        phrases = [
            self.format_phrase(slot, entity[slot])
            for slot in (self.domain.summary_slots if slots is None else slots)
            if entity.get(slot, UNKNOWN_VALUE) != UNKNOWN_VALUE
        ]
        name = self.format_name(entity)
        return f"{name} ({', '.join(phrases)})" if phrases else name

    def list_known_slots(self, entity: SlotValues) -> str:
        """Return the sentence that names the slots of which `entity` has a value."""
        labels = (
            slot.label
            for name, slot in self.domain.slots.items()
            if name != self.domain.key and entity.get(name, UNKNOWN_VALUE) != UNKNOWN_VALUE
        )
        return messages.KNOWN_SLOTS.format(name=self.format_name(entity), labels=", ".join(labels))

    def describe_constraints(self, frame: Frame) -> str:
        """Return the constraints of `frame` that a lookup applies."""
        domain, phrases = self.domain, []
        for name in filter(None, (domain.key, *domain.search_slots)):
            comparisons = frame.comparisons.get(name, {})
            if options := [
                self._format_constraint(name, value, comparisons.get(value))
                for value in frame.values.get(name, ())
                if value != DONT_CARE
            ]:
                phrases += options if comparisons else [messages.DISJUNCTION.join(options)]
            phrases += [
                messages.EXCLUSION.format(self.format_phrase(name, value))
                for value in frame.excluded_values.get(name, ())
            ]
        return ", ".join(phrases)

    def format_value_statement(self, slot_name: str, values: SlotValues, frame: Frame) -> str:
        """Return the sentence that gives `slot_name` from `values`, or says that it is unknown."""
        slot = self.domain.slots.get(slot_name)
        label = slot.label if slot else format_identifier(slot_name)
        if (value := values.get(slot_name, UNKNOWN_VALUE)) == UNKNOWN_VALUE:
            return messages.UNKNOWN_VALUE.format(label=label)
        if slot and slot.type == "flag" and value in messages.FLAG_STATEMENTS:
            return messages.FLAG_STATEMENTS[value].format(label=label)
        text = self.format_value(slot_name, value).rstrip(",. ")
        if slot and slot.words.unit_slot and (price := parse_quantity(value)):
            sentences = [messages.UNIT_PRICE.format(label=label, price=text)]
            if (count := int(frame.get_value(slot.words.unit_slot) or 1)) > 1:
                total = text.replace(str(price.amount), str(price.amount * count))
                sentences.append(messages.TOTAL_PRICE.format(total=total, count=count))
            return " ".join(sentences)
        if slot:
            text = slot.words.phrases.get(value, text) if slot.type == "text" else text
        default_template = messages.SLOT_STATEMENTS[is_plural(label)].format(label=label)
        return ((slot and slot.words.statement) or default_template).format(text)

    def format_question(self, slot_names: Sequence[str]) -> str:
        """Return a question that asks for any one of `slot_names`."""
        slots = (self.domain.slots[name] for name in slot_names)
        first_question, *other_questions = (
            slot.words.question or messages.SLOT_QUESTION.format(label=slot.label) for slot in slots
        )
        for other_question in other_questions:
            first_question = messages.EITHER_QUESTION.format(
                first=first_question.removesuffix("?"),
                second=other_question[0].lower() + other_question[1:],
            )
        return first_question

    def build_call(
        self,
        kind: CallKind,
        details: SlotValues,
        entity: SlotValues | None = None,
        target: CallRecord | None = None,
    ) -> Call:
        """Return the call of `kind` for `details` of `entity`, which replaces `target`."""
        domain = self.domain
        phrases = {
            slot: self.format_phrase(slot, details[slot])
            for slot in (domain.key, *domain.booking_slots)
            if slot and slot in details
        }
        if entity and domain.key:  # a timetable's entity is known by its times
            times = [
                slot.name for slot in domain.get_input_slots("time") if slot.name not in details
            ]
            phrases[domain.key] = self.describe_entity(entity, times)
        title = {
            "book": messages.BOOKING_TITLE if domain.key else messages.BOOKING_TITLE_WITH_NOUN,
            "change": messages.CHANGE_TITLE,
            "cancel": messages.CANCEL_TITLE,
        }[kind].format(noun=domain.noun, domain=domain.label)
        title = correct_articles(title)
        if target and kind == "cancel":
            phrases = target.call.phrases
        return Call(kind, domain.name, dict(details), target, title=title, phrases=phrases)

    def report_booking(self, template: str, record: CallRecord, frame: Frame) -> list[str]:
        """Return `template` with the details of `record`, and a sentence for each result."""
        domain, details = self.domain.label, describe_arguments(record.call)
        result = record.result if isinstance(record.result, Mapping) else {}
        slots = [slot for slot in result if slot in self.domain.slots] or [*result]
        return [
            template.format(domain=domain, details=details),
            *(self.format_value_statement(slot, result, frame) for slot in slots),
        ]

    def _format_constraint(self, slot_name: str, value: str, comparison: str | None) -> str:
        slot = self.domain.slots[slot_name]
        comparison = comparison or slot.schema.match
        if slot.type == "time" and comparison in messages.TIME_COMPARISONS:
            return messages.TIME_COMPARISONS[comparison].format(label=slot.label, value=value)
        template = messages.COMPARISONS.get(comparison, "{}")
        if slot.type == "quantity" and not slot.words.phrase:  # "price: under $10"
            text = template.format(self.format_value(slot_name, value))
            return messages.SLOT_PHRASE.format(label=slot.label).format(text)
        return template.format(self.format_phrase(slot_name, value))
