"""Ask for a tool's missing argument, and read the arguments that a message gives or corrects."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

from plainact.assist.context import AssistContext
from plainact.assist.mentions import (
    canonicalize_scalar,
    find_literal_spans,
    find_typed_mentions,
    fold_case,
)
from plainact.assist.problems import get_terms
from plainact.assist.signatures import (
    NAME_STEM_LENGTH,
    Parameter,
    format_identifier,
    list_name_stems,
    split_identifier,
)
from plainact.assist.text_spans import (
    Span,
    find_free_text_spans,
    find_names,
    find_phrases,
    get_min_frequency,
)
from plainact.assist.tool_results import Scalar
from plainact.lang.en import assistant_messages, request_cues
from plainact.lang.en.orthography import singularize
from plainact.lang.en.value_cues import PARTY_SIZES
from plainact.runtime.repair import is_affirmative, is_denial
from plainact.runtime.tasks.references import count_implied_people
from plainact.runtime.tools.message_kinds import is_final_message


class Mention(NamedTuple):
    """The characters from `start` up to `end`, and their `value`, which is None if invalid."""

    start: int
    end: int
    value: Scalar | None


def format_request(parameter: Parameter) -> str:
    """Return the fixed question that asks for `parameter`."""
    name = format_identifier(parameter.name)
    if parameter.value_type == "boolean":
        return assistant_messages.FLAG_REQUEST.format(name=name)
    if parameter.is_enum and parameter.value_type == "text":
        choices = ", ".join(map(str, parameter.known_values.values()))
        return assistant_messages.CHOICE_REQUEST.format(name=name, choices=choices)
    return assistant_messages.ARGUMENT_REQUEST.format(name=name)


def parse_arguments(
    text: str,
    parameters: Sequence[Parameter],
    context: AssistContext,
    *,
    requested_parameter: Parameter | None = None,
    predicted_values: Mapping[str, Any] = {},
) -> dict[str, Scalar | None]:
    """Return the values of `parameters` in the message `text`; None if invalid or ambiguous.

    A value goes to the parameter that the text names beside it, else to `requested_parameter` if
    it fits, and else to the only parameter of its kind. Logs have too few corrections and unusual
    wordings to learn that from. The filler's `predicted_values` decide the rest. `context` gives
    the date and the language.
    """
    assigner = _ValueAssigner(text, parameters, context, requested_parameter, predicted_values)
    disputes = request_cues.DISPUTED_ITEM.findall(text)
    disputed_stems = list_name_stems(" ".join(map("".join, disputes)))
    names = (item.name for item in parameters if list_name_stems(item.name) & disputed_stems)
    return dict.fromkeys(names) | assigner.assign_values()


@dataclass
class _ValueAssigner:
    """Gives each mention in `text` to at most one of `parameters`, as `parse_arguments` says."""

    text: str
    parameters: Sequence[Parameter]
    context: AssistContext
    requested_parameter: Parameter | None
    predicted_values: Mapping[str, Any]
    values: dict[str, Scalar | None] = field(default_factory=dict)
    used_mentions: list[Mention] = field(default_factory=list)

    def assign_values(self) -> dict[str, Scalar | None]:
        """Return the values by parameter name, from the surest evidence to the weakest."""
        # Texts go first, since "12 Elm Street" has no count.
        parameters = sorted(self.parameters, key=lambda item: item.value_type != "text")
        for parameter in parameters:
            if others := self._list_similar_parameters(parameter):
                is_labelled = partial(_is_labelled, self.text, name=parameter.name, others=others)
                self._assign_value(parameter, filter(is_labelled, self._find_mentions(parameter)))
        if (requested := self.requested_parameter) in parameters:
            self._assign_value(requested, self._find_mentions(requested, is_requested=True))
        for parameter in parameters:
            prediction = self.predicted_values.get(parameter.name)
            if prediction is not None and not self._takes_any_value(parameter):
                mentions = self._find_mentions(parameter)
                self._assign_value(
                    parameter, (item for item in mentions if item.value == prediction)
                )
        for parameter in filter(self._takes_any_value, parameters):
            self._assign_value(parameter, self._find_mentions(parameter))
        return self.values

    def _find_mentions(self, parameter: Parameter, is_requested: bool = False) -> Iterator[Mention]:
        prediction = self.predicted_values.get(parameter.name)
        return find_mentions(self.text, parameter, self.context, prediction, is_requested)

    def _list_similar_parameters(self, parameter: Parameter) -> list[Parameter]:
        """Return the other parameters whose values look like those of `parameter`."""
        kind = _get_kind(parameter)
        return [item for item in self.parameters if item != parameter and _get_kind(item) == kind]

    def _takes_any_value(self, parameter: Parameter) -> bool:
        """Return whether any value of its kind that is left is meant for `parameter`."""
        is_correction = bool(request_cues.CORRECTION.search(self.text)) or is_denial(self.text)
        if parameter.value_type == "number":
            # A number that fails as the requested code is a mistyped code, and not an amount.
            expects_code = self.requested_parameter and self.requested_parameter.text_format
            is_expected = parameter.is_required and (is_correction or not expects_code)
        elif parameter.is_free_text:
            is_missing = parameter.name not in self.predicted_values
            is_expected = parameter.is_required and (is_correction or is_missing)
        else:
            is_expected = True
        return is_expected and all(
            item.name in self.values or (item.is_free_text and not item.is_required)
            for item in self._list_similar_parameters(parameter)
        )

    def _assign_value(self, parameter: Parameter, mentions: Iterable[Mention]) -> None:
        mentions = [
            mention
            for mention in mentions
            if not any(
                mention.start < item.end and item.start < mention.end for item in self.used_mentions
            )
        ]
        if mentions and parameter.name not in self.values:
            value = _select_value(self.text, mentions, self.predicted_values.get(parameter.name))
            self.values[parameter.name] = value
            self.used_mentions += (item for item in mentions if value in (None, item.value))


def find_mentions(
    text: str,
    parameter: Parameter,
    context: AssistContext,
    prediction: Any = None,
    is_requested: bool = False,
) -> Iterator[Mention]:
    """Yield each value in `text` that could be that of `parameter`, in `context`.

    Free text is one if it is a name or the filler's `prediction`, or if `parameter` `is_requested`.
    """
    folded_text, spans = fold_case(text), list[tuple[int, int, str]]()
    if parameter.value_type == "boolean":
        if is_requested and (is_affirmative(text) or is_denial(text)):
            spans = [(0, 0, str(is_affirmative(text)).lower())]
    elif parameter.value_type != "text":
        spans = [
            (start, end, value)
            for start, end, value_type, value, _ in find_typed_mentions(text, context.today)
            if value_type == parameter.value_type
        ]
        if parameter.value_type == "number" and is_requested and not spans:
            counts = (count for count, cue in PARTY_SIZES.items() if cue.search(folded_text))
            count = next(counts, None) or count_implied_people(folded_text)
            spans = [(0, 0, str(count))] if count else []
    elif parameter.text_format and not parameter.is_enum:
        phrases = sorted(find_free_text_spans(text, context.language_code))
        is_certain = is_requested or parameter.digit_count
        typed_mentions = () if is_certain else find_typed_mentions(text, context.today)
        spans = [  # "31" in "on 31 May" has the format of an identifier
            (start, end, folded_text[start:end])
            for start, end in phrases
            if text[start:end] == prediction
            or not any(item.start <= start < item.end for item in typed_mentions)
        ]
    elif parameter.is_enum:
        spans = [
            (*span, value)
            for value in parameter.known_values
            for span in find_literal_spans(value, folded_text)
        ]
    else:
        spans = [
            (start, end, folded_text[start:end])
            for start, end in _find_text_values(text, context, prediction, is_requested)
        ]
    for start, end, spelling in spans:
        value = parameter.encode_value(canonicalize_scalar(spelling)[1], text[start:end])
        if parameter.is_positive and request_cues.NEGATIVE_PREFIX.search(text, 0, start):
            value = None
        if value is not None or parameter.value_type != "text":
            yield Mention(start, end, value)


def _get_kind(parameter: Parameter) -> object:
    """Return what the values of `parameter` can be told from another parameter's by."""
    choices = frozenset(parameter.known_values if parameter.is_enum else ())
    form = (parameter.text_format, parameter.digit_count, choices)
    return form if parameter.value_type == "text" else parameter.value_type


def _select_value(text: str, mentions: Sequence[Mention], prediction: Any) -> Scalar | None:
    """Return the one value that `text` asks for among `mentions`, which may be the `prediction`."""
    mentions = [
        item
        for item in mentions
        if not request_cues.REJECTED_VALUE_PREFIX.search(text, 0, item.start)
    ]
    new_mentions = [
        item for item in mentions if not request_cues.OLD_VALUE_PREFIX.search(text, 0, item.start)
    ]
    mentions = new_mentions or mentions
    if mentions and request_cues.SELF_CORRECTION.search(text, mentions[0].end, mentions[-1].start):
        return mentions[-1].value  # "Card, no wait, bank"
    values = {item.value for item in mentions}
    if len(values) == 1:
        return values.pop()
    is_choice = request_cues.ALTERNATIVE.search(text)
    return prediction if prediction in values and not is_choice else None


def _is_labelled(text: str, mention: Mention, name: str, others: Sequence[Parameter]) -> bool:
    """Return whether the words beside `mention` are of `name`, and not all of one of `others`.

    They are "check out" in "check out on Friday", and "baths" in "two baths".
    """

    def is_name_word(word: str, name: str) -> bool:
        parts = map(singularize, split_identifier(name))
        return any(
            word == part or (len(part) > 2 and word.startswith(part[:NAME_STEM_LENGTH]))
            for part in parts
        )

    is_count = canonicalize_scalar(mention.value or "")[0] == "number"
    suffix = request_cues.LABEL_SUFFIX.match(text, mention.end) if is_count else None
    match = suffix or request_cues.LABEL_PREFIX.search(text, 0, mention.start)
    words = reversed(split_identifier(match[1].lower()) if match else [])
    label = [*takewhile(partial(is_name_word, name=name), words)]
    return bool(get_terms(" ".join(label))) and not any(
        all(is_name_word(word, other.name) for word in label) for other in others
    )


def _find_text_values(
    text: str, context: AssistContext, prediction: Any, is_requested: bool
) -> Sequence[Span]:
    """Return the spans of the names in `text`, or else of `prediction` or of a short answer."""
    language_code = context.language_code
    names = find_names(text, language_code)
    spans = [*find_literal_spans(fold_case(str(prediction or "")), fold_case(text))]
    gaps = [(end, start) for (_, end), (start, _) in pairwise(names)]
    is_one_name = all(request_cues.NAME_SEPARATOR.fullmatch(text, *gap) for gap in gaps)
    if is_requested and gaps and is_one_name and not spans:
        return [(names[0][0], names[-1][1])]
    if spans or names or not is_requested:
        is_partial = any(
            name[0] <= span[0] and span[1] <= name[1] for name in names for span in spans
        )
        return names if is_partial else [*spans, *names]
    is_remark = is_denial(text) or request_cues.FACT_QUESTION.match(text) or is_final_message(text)
    phrases = [
        (start, end)
        for start, end in find_phrases(text, language_code)
        if text[start].isupper() or not request_cues.NON_ANSWER.search(text)
    ]
    phrases.sort(  # a name has a rare word, and follows a lead-in such as "heading to"
        key=lambda span: (
            bool(request_cues.LEAD_IN_SUFFIX.match(text, span[1])),
            get_min_frequency(text[slice(*span)], language_code),
        )
    )
    return [] if is_remark else phrases[:1]
