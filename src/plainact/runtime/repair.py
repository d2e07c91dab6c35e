"""Conversation repair: the named patterns, and the detection of those that need no domain."""

from enum import StrEnum

from plainact.assist.signatures import format_identifier
from plainact.lang.en import repair_cues as cues
from plainact.preprocessing.tokenizer import tokenize
from plainact.runtime.calls import Call


class Repair(StrEnum):
    """A repair pattern, as `Reply.rule` names it."""

    CANCEL = "cancel"
    CHANGE = "change"
    CLARIFY = "clarify"
    CORRECT = "correct"
    GREET = "greet"
    IDENTIFY = "identify"
    LOOP = "loop"
    PERSON = "person"
    REJECT = "reject"
    REPEAT = "repeat"
    RESUME = "resume"


def detect_repair(text: str) -> Repair | None:
    """Return the pattern of the message `text`, if it is one that any policy shares."""
    message = " ".join(tokenize(text))
    if cues.IDENTITY_QUESTION.fullmatch(message):
        return Repair.IDENTIFY
    request = cues.PERSON_REQUEST.search(message)
    if request and not cues.NEGATED_PREFIX.search(message[: request.start()]):
        return Repair.PERSON
    if cues.REPEAT_REQUEST.fullmatch(message):
        return Repair.REPEAT
    if cues.GREETING.fullmatch(message):
        return Repair.GREET
    if cues.REJECTION.fullmatch(message) and cues.REJECTION_WORD.search(message):
        return Repair.REJECT
    return None


def remove_padding(text: str) -> str:
    """Return the tokens of `text`, joined by spaces, without hesitations and polite conditions."""
    return " ".join(cues.PADDING.sub("", " ".join(tokenize(text))).split())


def is_affirmative(text: str) -> bool:
    """Return whether the message `text` starts with a yes, and has no condition or objection."""
    message = remove_padding(text)
    return bool(cues.AFFIRMATION.match(message)) and not cues.HEDGE_PATTERN.search(message)


def is_acceptance(text: str) -> bool:
    """Return whether the message `text` accepts an offer. That alone confirms no call."""
    message = remove_padding(text)
    has_consent = cues.CONSENT.search(message) and not cues.HEDGE_PATTERN.search(message)
    return bool(has_consent) or is_affirmative(text)


def is_explicit_yes(text: str) -> bool:
    """Return whether the message `text` is affirmative, and more than an acknowledgment."""
    return is_affirmative(text) and cues.EXPLICIT_AFFIRMATION.search(text.lower()) is not None


def is_denial(text: str) -> bool:
    """Return whether the message `text` starts with a no."""
    return cues.DENIAL.match(" ".join(tokenize(text))) is not None


def mentions_person(text: str) -> bool:
    """Return whether the message `text` speaks of staff or of the bot, and so may ask for staff."""
    matches = cues.PERSON_MENTION.finditer(message := " ".join(tokenize(text)))
    return any(not cues.NEGATED_PREFIX.search(message[: match.start()]) for match in matches)


def is_sign_off(text: str) -> bool:
    """Return whether a goodbye may answer the message `text`."""
    return cues.SIGN_OFF.search(" ".join(tokenize(text))) is not None


def is_plain_confirmation(text: str, call: Call) -> bool:
    """Return whether the message `text` says yes to `call`, and says nothing else."""
    message, call_words = remove_padding(text), cues.CALL_WORDS.get(call.kind, frozenset())
    words = [token for token in message.split() if token[0].isalnum()]
    allowed_words = cues.CONFIRMATION_WORDS | call_words | {*tokenize(format_identifier(call.name))}
    first_word = next((word for word in words if word != cues.POLITE_WORD), "")
    is_yes = is_affirmative(text) or first_word == call.kind
    is_ambiguous = "?" in message or cues.AMBIGUOUS_CONFIRMATION.search(message)
    return is_yes and not is_ambiguous and allowed_words.issuperset(words)


def is_retry_request(text: str, call: Call) -> bool:
    """Return whether the message `text` asks for the failed `call` to be tried again."""
    is_explicit = cues.RETRY_REQUEST.fullmatch(" ".join(tokenize(text))) is not None
    return is_explicit or is_plain_confirmation(text, call)
