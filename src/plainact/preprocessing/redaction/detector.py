"""Find what to hide in each message of one conversation, from that message and earlier ones."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from plainact.preprocessing.redaction.message_words import MessageWords
from plainact.preprocessing.redaction.names import (
    find_answered_names,
    find_contextual_names,
    find_introduced_names,
    find_unknown_words,
    is_used_as_name,
)
from plainact.preprocessing.redaction.normalization import normalize_text
from plainact.preprocessing.redaction.rules import Rules
from plainact.preprocessing.redaction.secrets import find_secrets
from plainact.preprocessing.redaction.spans import HiddenSpan, RawMessage, SpanKind, merge_spans
from plainact.preprocessing.redaction.words import PhraseIndex, Word

MAX_INDEXED_WORDS = 12


class Detection(NamedTuple):
    """What was found in one normalized message.

    Attributes:
        spans: Everything to hide, sorted and disjoint.
        message: The message's words.
        cued_indices: The words that their context shows to be a name or a secret.
        unknown_runs: The runs of words that their spelling alone would hide.
    """

    spans: list[HiddenSpan]
    message: MessageWords
    cued_indices: Collection[int]
    unknown_runs: list[range]


class ConversationDetector:
    """Applies `rules`, and remembers the names and secrets so far and the agent's last request."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._hidden_phrases = PhraseIndex[SpanKind]()
        self._requests: dict[SpanKind, bool] = {}
        self._is_answered = False

    def find_spans(self, message: RawMessage) -> list[HiddenSpan]:
        """Return the sorted, disjoint spans to hide in `message`, the conversation's next."""
        if message.text.isascii():
            return self.detect_message(message).spans
        normalized_text = normalize_text(message.text)
        spans = self.detect_message(message._replace(text=normalized_text.text)).spans
        return merge_spans(map(normalized_text.map_to_original, spans))

    def rewind_conversation(self) -> None:
        """Return to the first message, and keep the names and secrets found so far."""
        self._requests = {}

    def detect_message(self, message: RawMessage) -> Detection:
        """Return the findings in `message`, the conversation's next, whose text is normalized."""
        for key, value in message.known_values:
            for words, kind in self._rules.find_personal_phrases(key, value):
                self._index_hidden_words(words, kind)
        requests = self._requests
        if self._is_answered:  # only the first answer is certain to be the requested value
            requests = dict.fromkeys(requests, False)
        if message.is_agent:
            pending_requests = {} if self._is_answered else requests
            self._requests = pending_requests | self._rules.cues.find_requests(message.text)
        self._is_answered = not message.is_agent and (self._is_answered or bool(message.text))
        return self._detect_text(message.text, {} if message.is_agent else requests)

    def _detect_text(self, text: str, requests: Mapping[SpanKind, bool]) -> Detection:
        rules = self._rules
        forced_matches = rules.redact.finditer(text) if rules.redact else ()
        spans = [HiddenSpan(*match.span(), SpanKind.PROPER_NAME) for match in forced_matches]
        if rules.keep:
            text = rules.keep.sub(lambda match: "\0" * len(match[0]), text)
        message = rules.split_message(text)
        if spans := spans + rules.values.find_values(text, message.keys):
            message = rules.split_message(_mask_spans(text, merge_spans(spans)))

        names = [*find_introduced_names(message), *find_contextual_names(message)]
        if SpanKind.PROPER_NAME in requests:
            names += find_answered_names(message, is_certain=requests[SpanKind.PROPER_NAME])
        for name in names:
            self._index_hidden_words(message.words[name.start : name.stop], SpanKind.PROPER_NAME)
        if names:  # they answer a request for several things
            requests = {kind: True for kind, is_certain in requests.items() if is_certain}
        for secret in find_secrets(text, requests, rules):
            if words := rules.split_words(message.text[secret.start : secret.end]):
                self._index_hidden_words(words, secret.kind)
                spans.insert(0, secret)

        terms = rules.find_terms(message)
        kinds = {index: SpanKind.PROPER_NAME for name in names for index in name}
        kinds |= self._match_hidden_words(message, terms)
        cued_indices = set(kinds)
        unknown_word_kinds = dict(find_unknown_words(message))
        for run, kind in unknown_word_kinds.items():
            if run not in terms:
                kinds |= {index: kind for index in run if index not in kinds}
        if spans or kinds:
            spans = merge_spans(spans + message.build_spans(kinds))
        return Detection(spans, message, cued_indices, list(unknown_word_kinds))

    def _index_hidden_words(self, words: list[Word], kind: SpanKind) -> None:
        """Remember `words` as a phrase, and singly those that could identify someone alone."""
        if len(words) > MAX_INDEXED_WORDS:
            return
        if len(words) > 1:
            self._hidden_phrases.add_phrase(tuple(word.key for word in words), kind)
        for word in words:
            is_name = kind is SpanKind.PROPER_NAME and not word.is_unspaced
            is_distinctive = not word.is_known_word and kind is not SpanKind.ADDRESS
            if len(word.key) > 1 and (is_name or is_distinctive or len(words) == 1):
                self._hidden_phrases.add_phrase((word.key,), kind)

    def _match_hidden_words(
        self, message: MessageWords, terms: Iterable[range]
    ) -> dict[int, SpanKind]:
        """Map the index of each word that is a remembered name or secret to its kind."""
        # A customer called Michael does not hide the brand "Michael Kors".
        multiword_term_indices = {index for term in terms if len(term) > 1 for index in term}
        kinds: dict[int, SpanKind] = {}
        for run, kind in self._hidden_phrases.find_phrases(message.keys):
            is_secret = kind is SpanKind.SECRET and not message.words[run.start].is_function
            is_name = run.start not in multiword_term_indices and is_used_as_name(
                message, run.start
            )
            if len(run) > 1 or is_secret or is_name:
                kinds |= dict.fromkeys(run, kind)
        return kinds


def _mask_spans(text: str, spans: Iterable[HiddenSpan]) -> str:
    """Return `text` with zeros in place of `spans`, so that their letters are no words."""
    parts, position = [], 0
    for start, end, _ in spans:
        parts += [text[position:start], "0" * (end - start)]
        position = end
    return "".join(parts) + text[position:]
