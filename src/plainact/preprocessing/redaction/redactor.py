"""The interface of redaction."""

from collections import Counter
from collections.abc import Iterable, Sequence

from plainact.preprocessing.redaction.detector import ConversationDetector
from plainact.preprocessing.redaction.fitting import RedactionLexicon
from plainact.preprocessing.redaction.normalization import normalize_text
from plainact.preprocessing.redaction.rules import Rules
from plainact.preprocessing.redaction.spans import HiddenSpan, RawMessage, SpanKind, replace_spans

# The kinds under which a word of the business may be hidden by mistake.
_REVIEWED_KINDS = (SpanKind.PROPER_NAME, SpanKind.RARE_WORD, SpanKind.CODE)


class Redactor:
    """Hides personal data, and spares the words of the business.

    Args:
        lexicon: What was learned from the training conversations.
        keep: Words and phrases that are never hidden.
        redact: Words and phrases that are always hidden.
    """

    def __init__(
        self, lexicon: RedactionLexicon, keep: Iterable[str] = (), redact: Iterable[str] = ()
    ) -> None:
        self.rules = Rules(lexicon.language, lexicon.vocabulary, lexicon.terms, keep, redact)

    def start_conversation(self) -> ConversationDetector:
        """Return a causal detector: it takes messages in order, and never sees a later one."""
        return ConversationDetector(self.rules)

    def find_spans(self, messages: Sequence[RawMessage]) -> list[list[HiddenSpan]]:
        """Return the spans to hide in each of `messages`, using the whole conversation."""
        detector = self.start_conversation()
        for message in messages:
            detector.find_spans(message)
        detector.rewind_conversation()
        return [detector.find_spans(message) for message in messages]

    def redact_messages(self, messages: Sequence[RawMessage]) -> list[str]:
        """Return the text of each of `messages`, one conversation, as it may be shared."""
        pairs = zip(messages, self.find_spans(messages), strict=True)
        return [replace_spans(message.text, spans) for message, spans in pairs]

    def redact_text(self, text: str) -> str:
        """Return `text`, which belongs to no conversation, as it may be shared."""
        return replace_spans(text, self.start_conversation().find_spans(RawMessage(False, text)))

    def is_storable(self, value: str) -> bool:
        """Return whether `value` has only the business's words, so that a model may store it."""
        message = self.rules.split_message(normalize_text(value).text)
        term_indices = {index for term in self.rules.find_terms(message) for index in term}
        words = (word for index, word in enumerate(message.words) if index not in term_indices)
        return all(word.is_known_word for word in words) and self.redact_text(value) == value

    def count_hidden_words(self, conversations: Iterable[Sequence[RawMessage]]) -> Counter[str]:
        """Count the `conversations` in which each name, rare word or code is hidden.

        The words are in lower case. Secrets, addresses and numbers are not listed.
        """
        counts = Counter[str]()
        for messages in conversations:
            detector = self.start_conversation()
            words = (
                message.text[start:end].lower()
                for message in messages
                for start, end, kind in detector.find_spans(message)
                if kind in _REVIEWED_KINDS
            )
            counts.update(dict.fromkeys(words, 1))
        return counts
