"""Split a customer's message into its requests for tools, and what else it says."""

from dataclasses import dataclass, field

from plainact.assist.customer_facts import has_identifier, normalize_message
from plainact.assist.problems import get_terms
from plainact.assist.request_model import ToolScore, find_offer
from plainact.assist.signatures import has_any_word
from plainact.lang.en import request_cues as cues
from plainact.lang.en import task_cues
from plainact.lang.en.speech_acts import SPEECH_ACT_RULES
from plainact.runtime.repair import is_affirmative
from plainact.runtime.tools.argument_requests import find_mentions
from plainact.runtime.tools.session import ToolSession

MIN_REQUEST_SCORE = 0.22  # below it, the bot asks whether the tool is meant
MIN_CUED_REQUEST_SCORE = 0.11  # if the wording shows that something is asked for
MIN_FOLLOW_UP_PROBABILITY = 0.4  # "I will take it" is like few logged requests, and still clear


@dataclass
class Segment:
    """The clauses `text`, which ask for `tool_name` with `probability`, or for no tool."""

    text: str
    tool_name: str | None = None
    probability: float = 0


@dataclass
class ParsedMessage:
    """The message `text`.

    Attributes:
        segments: Its requests, in order, and the clauses that may give values.
        questions: The questions about facts that no tool answers.
        unknown_requests: The further requests that no tool serves.
        withdrawn_tools: Those that it says not to call. None stands for the current request.
    """

    text: str
    segments: list[Segment] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    unknown_requests: list[str] = field(default_factory=list)
    withdrawn_tools: set[str | None] = field(default_factory=set)

    @property
    def tool_names(self) -> set[str]:
        """The tools that it asks for."""
        return {segment.tool_name for segment in self.segments if segment.tool_name}


class RequestParser:
    """Parses the latest message of `session`."""

    def __init__(self, session: ToolSession) -> None:
        self._session = session

    def parse_message(self, text: str) -> ParsedMessage:
        """Return the parts of the message `text`."""
        message, groups = ParsedMessage(text), [""]
        for clause in cues.CLAUSE_START.split(text.replace("\u2019", "'")):
            tool_name = self._classify_text(clause).tool_name
            is_lookup = tool_name and self._session.is_lookup(tool_name)
            if tool_name and not is_lookup and cues.PAST_ACTION.search(clause):
                continue  # "I have already paid" asks for no payment
            if task_cues.RETRACTION.search(clause.lower()) or cues.POSTPONEMENT.search(clause):
                message.withdrawn_tools.add(None)
            elif cues.NEGATED_REQUEST.match(clause):
                message.withdrawn_tools.update(filter(None, [tool_name]))
            elif cues.FACT_QUESTION.match(clause) and not is_lookup:
                message.questions.append(clause)
            elif cues.ADDITION.match(clause) or cues.FACT_QUESTION.match(clause):
                groups.append(clause)
            else:
                groups[-1] += clause
        for group in filter(str.strip, groups):
            self._add_group(message, group)
        return message

    def _add_group(self, message: ParsedMessage, text: str) -> None:
        """Add the clauses `text` to `message`, as a new segment or as part of the last one."""
        segment = self._classify_text(text)
        if not message.segments:
            offer = find_offer(self._session.transcript.observations[:-1])
            if offer and is_affirmative(text) and not segment.tool_name:
                segment = self._classify_text(f"{offer} {text}")
            message.segments.append(Segment(text, segment.tool_name, segment.probability))
            return
        last_segment = message.segments[-1]
        is_further_request = (
            last_segment.tool_name and is_worded_as_request(text) and not has_identifier(text)
        )
        if is_further_request and not segment.tool_name:
            segment = self._classify_text(text, MIN_CUED_REQUEST_SCORE)
        if self._is_further_item(text, last_segment):
            message.segments.append(Segment(text, last_segment.tool_name, last_segment.probability))
        elif is_further_request and not segment.tool_name:
            message.unknown_requests.append(text)
        elif segment.tool_name not in (None, last_segment.tool_name):
            message.segments.append(segment)
        else:
            last_segment.text += text
            if not last_segment.tool_name:
                message.segments[-1] = self._classify_text(last_segment.text)

    def rank_tools(self, text: str) -> list[ToolScore]:
        """Return the tools that `text` may ask for, likeliest first."""
        assistant, calls = self._session.assistant, self._session.transcript.calls
        assert assistant.requests
        previous_tool = calls[-1].name if calls else None
        tools = assistant.requests.rank_tools(assistant.redact_text(text), previous_tool)
        # "Cancel the cab" is similar to a request for a cab.
        if cues.CANCELLATION.search(text) or cues.NO_LONGER_NEEDED.search(text):
            return [item for item in tools if has_any_word(item.name, cues.CANCELLING_VERBS)]
        return tools

    def _classify_text(self, text: str, min_score: float = MIN_REQUEST_SCORE) -> Segment:
        follow_up = self._session.find_follow_up_tool()
        if follow_up and cues.RECORD_BOOKING.search(text):
            return Segment(text, follow_up, 1)  # "Book it" can only mean the latest record
        min_score = MIN_CUED_REQUEST_SCORE if cues.CANCELLATION.search(text) else min_score
        is_specific = get_terms(text) or cues.ANAPHORA.search(text)  # unlike "Great."
        for name, probability, score in self.rank_tools(text)[:1]:
            is_follow_up = is_specific and name == follow_up
            if score >= min_score or (is_follow_up and probability >= MIN_FOLLOW_UP_PROBABILITY):
                return Segment(text, name, probability)
        return Segment(text)

    def _is_further_item(self, text: str, segment: Segment) -> bool:
        """Return whether `text` repeats `segment` for another item, as "and B555" does."""
        if not segment.tool_name or cues.ALTERNATIVE.search(segment.text):
            return False
        transcript = self._session.transcript
        parameters = self._session.assistant.tools[segment.tool_name].parameters
        numbers = [item for item in parameters if item.value_type == "number"]
        return any(
            cues.ELLIPTICAL_PREFIX.fullmatch(text, 0, mention.start)
            and any(find_mentions(segment.text, parameter, transcript))
            for parameter in parameters
            if parameter.text_format or [parameter] == numbers
            for mention in find_mentions(text, parameter, transcript)
        )


def is_worded_as_request(text: str) -> bool:
    """Return whether the English clauses `text` start with a verb, or with "I want" or the like."""
    words = cues.ADDITION.sub("", normalize_message(text), count=1).split()
    is_imperative = len(words) > 2 and words[0] in SPEECH_ACT_RULES.verb_lemmas
    is_request = is_imperative or cues.REQUEST_OPENING.search(text)
    return bool(is_request and get_terms(text)) and not is_affirmative(text)
