"""Fill a tool's arguments, by ranking each parameter's candidates with a log-linear model."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy.special import softmax

from plainact.assist.argument_candidates import (
    VALUE_PREFIX,
    WORD_SEPARATOR,
    CandidateLister,
)
from plainact.assist.context import AssistContext
from plainact.assist.signatures import Parameter, ToolSignature

MIN_NAME_PROBABILITY, MIN_ENUM_PROBABILITY = 0.5, 0.75  # an enum's value may be only implied
SHARED_WORD_PREFIXES = ("previous", "next", "word")  # they show where a value starts and ends


class ArgumentFillerConfig(Struct, frozen=True):
    """The JSON part of an argument filler.

    Attributes:
        source_keys: By parameter name, the keys of earlier calls and results that supply it.
        aliases: Another spelling of a known value, such as an abbreviation, to its canonical one.
        features: The name of each weight.
        future_dates: The names of the date parameters that the logs never have in the past.
    """

    source_keys: dict[str, list[str]] = {}
    aliases: dict[str, str] = {}
    features: tuple[str, ...] = ()
    future_dates: tuple[str, ...] = ()


class FilledArguments(NamedTuple):
    """The `arguments` that have values, and the required parameters that are `missing`."""

    arguments: dict[str, Any]
    missing: list[Parameter]


def expand_features(features: Iterable[str], parameter: Parameter) -> Iterator[str]:
    """Yield `features` for `parameter`, and once more for the parameters that can share them."""
    for feature in features:
        yield f"{parameter.name}|{feature}"
        if WORD_SEPARATOR not in feature and not feature.startswith(VALUE_PREFIX):
            yield feature
        elif feature.startswith(SHARED_WORD_PREFIXES) and not parameter.is_enum:
            yield f"{parameter.value_type}:{feature}"


class ArgumentFiller:
    """The ranker of `config`, with `weights` of shape (len(config.features),)."""

    def __init__(self, config: ArgumentFillerConfig, weights: NDArray[np.float32]) -> None:
        self._config = config
        self._weights = dict(zip(config.features, weights.tolist(), strict=True))

    def fill_arguments(
        self,
        signature: ToolSignature,
        context: AssistContext,
        texts: Mapping[int, str] = {},
        *,
        omit_uncertain: bool = False,
    ) -> FilledArguments:
        """Return the likeliest arguments of a call of `signature` at the end of `context`.

        `texts` replace those of the events with their indices. With `omit_uncertain`, a name or
        enum value of low probability is left out, so that it can be asked for.
        """
        lister = CandidateLister(context, len(context.events), self._config.aliases, texts)
        choices = [
            (probability, parameter, value)
            for parameter in signature.parameters
            for value, probability in self._rank_values(signature, parameter, lister, context.today)
        ]
        values: dict[str, Any] = {}
        for probability, parameter, value in sorted(choices, key=lambda item: -item[0]):
            # One name is seldom two arguments.
            if not (parameter.is_free_text and value and value in values.values()):
                is_omitted = omit_uncertain and probability < _get_min_probability(parameter)
                values.setdefault(parameter.name, None if is_omitted else value)
        given = [item.name for item in signature.parameters if values[item.name] is not None]
        return FilledArguments(
            {name: values[name] for name in given},
            [item for item in signature.parameters if item.is_required and item.name not in given],
        )

    def _rank_values(
        self, signature: ToolSignature, parameter: Parameter, lister: CandidateLister, today: date
    ) -> Iterable[tuple[Any, float]]:
        """Return the valid values of `parameter` from `lister`, and None, with probabilities."""
        source_keys = self._config.source_keys.get(parameter.name, [])
        candidates = lister.list_candidates(signature.name, parameter, source_keys)
        valid_candidates = [
            candidate
            for _, candidate in sorted(candidates.items())
            if not self.is_past_date(parameter.name, candidate.value, today)
        ]
        scores = [self._score_features(item.features, parameter) for item in valid_candidates]
        return zip((item.value for item in valid_candidates), softmax(scores), strict=True)

    def is_past_date(self, parameter_name: str, value: Any, today: date) -> bool:
        """Return whether `value` is before `today`, though `parameter_name` takes no such date."""
        is_date = parameter_name in self._config.future_dates and isinstance(value, str)
        return is_date and value < today.isoformat()

    def _score_features(self, features: Iterable[str], parameter: Parameter) -> float:
        names = sorted(expand_features(features, parameter))
        return sum(self._weights.get(name, 0) for name in names)


def _get_min_probability(parameter: Parameter) -> float:
    if parameter.is_enum:
        return MIN_ENUM_PROBABILITY
    return MIN_NAME_PROBABILITY if parameter.is_free_text else 0
