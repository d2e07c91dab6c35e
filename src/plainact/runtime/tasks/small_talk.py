"""Answer a message that says nothing about a task: thanks, a farewell, or something unclear."""

from enum import Enum, auto

from plainact.lang.en import messages, task_messages
from plainact.lang.en import task_cues as cues
from plainact.runtime.repair import is_affirmative, is_denial, mentions_person
from plainact.runtime.tasks.frame import Question, TaskState
from plainact.runtime.tasks.message_parser import ParsedMessage


class SmallTalk(Enum):
    """The kinds of such a message."""

    FAREWELL = auto()
    DENIAL = auto()
    THANKS = auto()
    ACKNOWLEDGMENT = auto()
    DOMAIN_MISSING = auto()
    ENTITY_QUESTION = auto()
    OTHER_QUESTION = auto()
    UNCLEAR = auto()


COURTESIES = {SmallTalk.FAREWELL, SmallTalk.THANKS}
NON_UNDERSTANDING = {SmallTalk.DOMAIN_MISSING, SmallTalk.OTHER_QUESTION, SmallTalk.UNCLEAR}
STATEMENTS = {
    SmallTalk.DENIAL: messages.ACKNOWLEDGMENT,
    SmallTalk.THANKS: messages.THANKS_RESPONSE,
    SmallTalk.ACKNOWLEDGMENT: messages.ACKNOWLEDGMENT,
    SmallTalk.ENTITY_QUESTION: task_messages.UNANSWERED_QUESTION,
    SmallTalk.OTHER_QUESTION: task_messages.UNANSWERED_QUESTION,
    SmallTalk.UNCLEAR: messages.CLARIFICATION,
}


def classify_small_talk(text: str, parsed_message: ParsedMessage, state: TaskState) -> SmallTalk:
    """Return the kind of the message `text`, which has `parsed_message`, given `state`."""
    text = text.lower()
    if parsed_message.needs_domain or (not state.domain and cues.HELP_REQUEST.search(text)):
        return SmallTalk.DOMAIN_MISSING
    if parsed_message.has_unanswered_question:
        is_about_entity = state.domain and cues.ENTITY_QUESTION.search(text)
        return SmallTalk.ENTITY_QUESTION if is_about_entity else SmallTalk.OTHER_QUESTION
    is_no = is_denial(text) or cues.ABANDONMENT.search(text)
    if cues.FAREWELL.search(text) or (is_no and state.question and state.question.kind == "open"):
        return SmallTalk.FAREWELL
    if is_no:
        return SmallTalk.DENIAL
    if cues.THANKS.search(text):
        return SmallTalk.THANKS
    if is_affirmative(text) or cues.ACCEPTANCE.search(text):
        return SmallTalk.ACKNOWLEDGMENT
    # It is safer to drop a request, and say so, than to press on with it.
    is_objection = state.active_frame.intent and cues.OBJECTION.fullmatch(text)
    return SmallTalk.DENIAL if is_objection else SmallTalk.UNCLEAR


def is_person_request(text: str, parsed_message: ParsedMessage, kind: SmallTalk) -> bool:
    """Return whether two of three signs show that `text`, of `kind`, asks for a member of staff."""
    is_unexplained = kind in NON_UNDERSTANDING and not parsed_message.updates
    return sum((is_unexplained, parsed_message.may_request_person, mentions_person(text))) > 1


def select_statements(kind: SmallTalk, parsed_message: ParsedMessage) -> list[str]:
    """Return the refusals of `parsed_message` that name a request, or else the reply to `kind`."""
    refusals = [item for item in parsed_message.refusals if item != task_messages.UNANSWERED_PART]
    return refusals or [STATEMENTS[kind]]


def select_question(kind: SmallTalk, state: TaskState) -> Question:
    """Return what to ask after a message of `kind`: the last question of `state`, if it applies."""
    question = state.question
    if question and question.kind != "open":
        is_declined = kind is SmallTalk.DENIAL and question.kind == "booking"
        return Question("open", messages.FOLLOW_UP_QUESTION) if is_declined else question
    if kind is SmallTalk.UNCLEAR:
        return Question("open", messages.REPHRASE_REQUEST)
    is_invitation = not state.domain or (question and kind is SmallTalk.ACKNOWLEDGMENT)
    return Question(
        "open", messages.OPEN_QUESTION if is_invitation else messages.FOLLOW_UP_QUESTION
    )
