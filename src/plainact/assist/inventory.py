"""The reply inventory: the logged sentences that the assistant may say."""

import re
import unicodedata
from typing import Literal

from msgspec import Struct

from plainact.assist.context import AssistContext
from plainact.assist.outcomes import SentenceKind, SupportingResult
from plainact.lang.en.agreement import singularize_counts
from plainact.ontology.acts import PLACEHOLDER_PATTERN

type SentenceFunction = Literal["statement", "question", "courtesy", "filler", "closing"]


class InventoryEntry(Struct, frozen=True, omit_defaults=True):
    """A sentence, or an answer of several, that agents wrote or paraphrased repeatedly.

    Attributes:
        id: A hash of its words, so that retraining keeps it.
        text: Redacted. A placeholder is a key of the latest tool call or of its result.
        conversation_count: The training conversations that have it.
        group: The index of its paraphrases, which the step network chooses among as one. It is
            None for a prompt or an answer that only the workflow model uses.
        kind: Whether it reports an outcome.
        backings: The tool results that each make it true.
        requested_parameters: The tool parameters that users answer it with.
        question_terms: The content words of a question, by which a repeated one is recognized.
        topic_terms: Words that agents use only once the customer has.
        introduces_record: Whether it presents a record that has not been mentioned.
        function: What it does for the turn. A filler asks the customer to wait.
    """

    id: str
    text: str
    conversation_count: int
    group: int | None
    kind: SentenceKind
    backings: tuple[SupportingResult, ...] = ()
    requested_parameters: tuple[str, ...] = ()
    question_terms: tuple[str, ...] = ()
    topic_terms: tuple[str, ...] = ()
    introduces_record: bool = False
    function: SentenceFunction = "statement"

    def has_supporting_result(self, context: AssistContext) -> bool:
        """Return whether the latest call of `context` backs this sentence.

        Only a report that quotes the call's values may follow a later message of the user's.
        """
        if not context.calls:
            return False
        last_role = next(event.role for event in reversed(context.events) if event.role != "agent")
        is_quotation = self.kind == "report" and bool(PLACEHOLDER_PATTERN.search(self.text))
        is_current = last_role == "tool" or is_quotation
        return is_current and any(
            supporting_result.matches(context.calls[-1]) for supporting_result in self.backings
        )

    def render_text(self, context: AssistContext) -> str | None:
        """Return the sentence with the values of `context`, or None if one is missing."""
        if not (keys := [match[1] for match in PLACEHOLDER_PATTERN.finditer(self.text)]):
            return self.text
        mentioned_indices = context.mentioned_indices
        record_index = mentioned_indices[-1] if mentioned_indices else 0
        if self.introduces_record and mentioned_indices and context.events[-1].role == "user":
            new_indices = (
                index for index in range(len(context.records)) if index not in mentioned_indices
            )
            if (record_index := next(new_indices, -1)) < 0:
                return None
        values = context.get_values(record_index)
        if not all(key in values for key in keys):
            return None

        def format_value(match: re.Match[str]) -> str:
            value, symbol = values[match[1]], self.text[: match.start()][-1:]
            is_price = symbol and unicodedata.category(symbol) == "Sc"
            has_cents = isinstance(value, float) and round(value, 2) == value
            text = f"{value:.2f}" if is_price and has_cents else str(value)
            return text + (match[2] or "")

        return singularize_counts(PLACEHOLDER_PATTERN.sub(format_value, self.text))
