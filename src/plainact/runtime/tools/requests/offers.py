"""Offer a tool that the customer may mean, and read the answer to that offer."""

from plainact.assist.customer_facts import is_negative
from plainact.assist.problems import get_terms
from plainact.lang.en import assistant_messages, messages
from plainact.lang.en import request_cues as cues
from plainact.runtime.policy import Decision
from plainact.runtime.repair import Repair, is_affirmative, is_denial, is_explicit_yes, is_sign_off
from plainact.runtime.tools.requests.parser import ParsedMessage, RequestParser, Segment
from plainact.runtime.tools.requests.queue import Request, RequestQueue
from plainact.runtime.tools.session import ToolSession

MAX_CANDIDATES, MAX_OFFERS = 6, 2  # for one message
MIN_OFFER_SCORE = 0.06
VALUE_FACTOR = 2.5  # multiplies a tool's score for each of its arguments that the message has


class RequestOffers:
    """The offers in `session`. A yes adds the first to `queue`, and `parser` scores the tools.

    Attributes:
        requests: The request that the last reply offered, and those to offer after a no.
    """

    def __init__(self, session: ToolSession, parser: RequestParser, queue: RequestQueue) -> None:
        self._session, self._parser, self._queue = session, parser, queue
        self.requests: list[Request] = []

    def rank_requests(self, text: str) -> list[Request]:
        """Return the requests that the unclear message `text` may be, likeliest first."""
        session, follow_up = self._session, self._session.find_follow_up_tool()
        is_question, is_anaphoric = cues.FACT_QUESTION.match(text), cues.ANAPHORA.search(text)
        is_declining = cues.NEGATED_REQUEST.match(text) and not cues.NO_LONGER_NEEDED.search(text)
        if is_declining or not (get_terms(text) or follow_up):
            return []
        candidates = []
        for name, probability, score in self._parser.rank_tools(text)[:MAX_CANDIDATES]:
            is_change = not session.is_lookup(name)
            if name in session.overrides.assistant.forbidden_tools or (
                is_change and ((is_question and is_anaphoric) or cues.PAST_ACTION.search(text))
            ):
                continue
            request = self._queue.build_request(Segment(text, name, probability))
            value_count = sum(value is not None for value in request.inputs.values.values())
            candidates.append((score * VALUE_FACTOR**value_count, request))
        candidates.sort(key=lambda item: -item[0])
        requests = [request for score, request in candidates if score >= MIN_OFFER_SCORE]
        if is_question:
            requests.sort(key=lambda request: not session.is_lookup(request.tool_name))
        if follow_up and (is_anaphoric or not requests):
            is_accepting = not (is_question or is_negative(text) or cues.CANCELLATION.search(text))
            return [self._queue.build_request(Segment(text, follow_up))] if is_accepting else []
        return requests[:MAX_OFFERS]

    def make_offer(self, requests: list[Request], report: str = "") -> Decision:
        """Return `report` and the offer of the first of `requests`."""
        self.requests, title = requests, self._session.get_title(requests[0].tool_name)
        self._session.append_agent_text(text := assistant_messages.TOOL_OFFER.format(title=title))
        return Decision(text=f"{report} {text}".strip(), rule=Repair.CLARIFY)

    def apply_answer(self, message: ParsedMessage) -> Decision | None:
        """End the offer, and queue it if `message` accepts it. Return the step after a bare no."""
        requests, self.requests, text = self.requests, [], message.text
        if not requests:
            return None
        if self._is_acceptance(message, requests[0]):
            self._queue.requests.insert(0, requests[0])
            for segment in message.segments[:1]:
                segment.tool_name = None
        if not is_denial(text) or message.tool_names or get_terms(text):
            return None
        if requests[0].tool_name == self._session.find_follow_up_tool():
            return self._session.say(messages.ACKNOWLEDGMENT, messages.FOLLOW_UP_QUESTION)
        if requests[1:]:
            return self.make_offer(requests[1:])
        return Decision(text=messages.NOT_SUPPORTED, handoff="not supported")

    def _is_acceptance(self, message: ParsedMessage, request: Request) -> bool:
        """Return whether `message` says yes to `request`, or only gives it a detail."""
        text = message.text
        if is_affirmative(text):
            return is_explicit_yes(text) or not is_sign_off(text)
        is_follow_up = request.tool_name == self._session.find_follow_up_tool()
        if is_follow_up or message.tool_names or message.questions or is_negative(text):
            return False
        values = self._queue.build_request(Segment(text, request.tool_name)).inputs.values
        parameters = self._session.assistant.tools[request.tool_name].parameters
        return any(parameter.name in values for parameter in parameters)
