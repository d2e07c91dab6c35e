"""Retrieve the answer to a general question."""

from collections.abc import Sequence

from msgspec import Struct

from plainact.assist.problems import TextVectorizer, list_content_terms
from plainact.induction.steps.features import Float32Array

MIN_ANSWER_SIMILARITY = 0.5
MIN_CLEAR_SIMILARITY, MIN_SHARED_TERMS = 0.55, 2  # an answer needs one or the other


class Answer(Struct, frozen=True, omit_defaults=True):
    """A general question that recurs.

    Attributes:
        reply_id: The inventory entry that answers it, or None if no logged wording may be saved.
        subject_terms: The words that most of its askers used, and that its answers have too.
        related_terms: The words of its wording, and those that many of its askers used.
    """

    reply_id: str | None
    subject_terms: tuple[str, ...] = ()
    related_terms: tuple[str, ...] = ()


class AnswerIndex:
    """The `answers`, with their `keys` (answers, width) in the space of `vectorizer`."""

    def __init__(
        self, answers: Sequence[Answer], keys: Float32Array, vectorizer: TextVectorizer
    ) -> None:
        self._answers, self._keys, self._vectorizer = answers, keys, vectorizer
        self._subject_terms = {term for item in answers for term in item.subject_terms}

    def find_answer(self, wordings: Sequence[str]) -> str | None:
        """Return the reply id of the answer to the one of `wordings` that matches best, if any."""
        if not self._answers:
            return None
        similarities = (self._vectorizer.vectorize_texts(wordings) @ self._keys.T).max(axis=0)
        answer = self._answers[int(similarities.argmax())]
        terms = {*list_content_terms(wordings[0], self._vectorizer.language_code)}
        other_subjects = terms & self._subject_terms - {*answer.related_terms}
        has_other_subject = other_subjects and not terms.issuperset(answer.subject_terms)
        is_match = similarities.max() >= MIN_ANSWER_SIMILARITY and not has_other_subject
        # One shared word, such as a product's name, does not make it the same question.
        has_shared_terms = len(terms.intersection(answer.related_terms)) >= MIN_SHARED_TERMS
        is_clear = has_shared_terms or similarities.max() >= MIN_CLEAR_SIMILARITY
        return answer.reply_id if is_match and is_clear else None
