"""Read an answer that only the last question explains: "yes", "the evening", "the station"."""

from plainact.lang.en import task_cues as cues
from plainact.lang.en.typed_values import is_after_noon, is_before_noon
from plainact.ontology.schema import DONT_CARE
from plainact.runtime.repair import is_affirmative, is_denial
from plainact.runtime.tasks.domains import TaskDomain
from plainact.runtime.tasks.frame import Question

MAX_FREE_TEXT_WORDS = 6


def parse_short_answer(
    text: str, question: Question, domain: TaskDomain, *, allow_free_text: bool
) -> tuple[str, str] | None:
    """Return the slot of `domain` and the value that `text` gives in answer to `question`."""
    slot, text = domain.slots[question.slots[0]], text.lower().strip(" .!")
    if question.kind == "choice" and len(question.slots) > 1:
        pairs = zip(question.slots, question.options, strict=True)
        return next(
            (item for item in pairs if domain.slots[item[0]].label.split()[-1] in text), None
        )
    value = None
    if question.kind == "choice" and slot.type == "time":
        if is_before_noon(text) != is_after_noon(text):
            value = question.options[1 if is_after_noon(text) else 0]
    elif slot.is_searchable and slot.name not in domain.booking_slots:
        is_yes = slot.type == "flag" and is_affirmative(text)
        value = "yes" if is_yes else DONT_CARE if is_denial(text) else None
    elif slot.type in ("text", "location") and not slot.values and allow_free_text:
        value = _parse_free_text(text)
    return (slot.name, value) if value else None


def _parse_free_text(text: str) -> str | None:
    is_reply = is_affirmative(text) or is_denial(text) or cues.THANKS.search(text)
    is_vague = cues.FAREWELL.search(text) or cues.PERSONAL_PRONOUN.search(text)
    if is_reply or is_vague or len(text.split()) > MAX_FREE_TEXT_WORDS:
        return None
    return cues.ANSWER_AFFIXES.sub("", text).strip()
