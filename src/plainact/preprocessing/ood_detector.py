"""Detect out-of-domain messages by how rare their words are in the training logs."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from msgspec import Struct, field

from plainact.ontology.acts import is_placeholder
from plainact.preprocessing.tokenizer import Tokens
from plainact.preprocessing.vocabulary import UNKNOWN_TOKEN

FALSE_POSITIVE_PERCENT = 1.5  # of the dev split's messages
MIN_TOKEN_COUNT = 3
RAREST_TOKEN_COUNT = 3
# Only messages without a value can exceed the threshold. If they are fewer than this, the
# percentile would reject over a tenth of them, or be -inf and reject them all.
MIN_VALUELESS_PERCENT = 10 * FALSE_POSITIVE_PERCENT
# The highest score of a message that has a known word among its rarest words.
DEFAULT_THRESHOLD = -math.log(MIN_TOKEN_COUNT) / RAREST_TOKEN_COUNT


class OutOfDomainDetector(Struct, frozen=True):
    """The training messages' `token_counts`, and the `threshold` on a message's rarity score."""

    token_counts: dict[str, int] = field(name="counts")
    threshold: float | None = field(name="limit")  # null in a saved model where it was -inf

    def is_in_domain(self, tokens: Tokens) -> bool:
        """Return whether the delexicalized `tokens` resemble the training messages."""
        threshold = DEFAULT_THRESHOLD if self.threshold is None else self.threshold
        return _score_rarity(tokens, self.token_counts) <= threshold


def fit_ood_detector(
    train_messages: Sequence[Tokens], dev_messages: Sequence[Tokens]
) -> OutOfDomainDetector:
    """Count the tokens of `train_messages`, and calibrate the threshold on `dev_messages`."""
    counts = Counter(chain.from_iterable(map(set, train_messages)))
    token_counts = {
        token: count
        for token, count in sorted(counts.items())
        if count >= MIN_TOKEN_COUNT and token != UNKNOWN_TOKEN
    }
    scores = [_score_rarity(tokens, token_counts) for tokens in dev_messages or train_messages]
    threshold = float(np.percentile(scores, 100 - FALSE_POSITIVE_PERCENT, method="higher"))
    if 100 * np.isfinite(scores).mean() < MIN_VALUELESS_PERCENT:
        threshold = max(threshold, DEFAULT_THRESHOLD)
    return OutOfDomainDetector(token_counts, threshold)


def _score_rarity(tokens: Tokens, token_counts: dict[str, int]) -> float:
    """Return the mean surprisal of the rarest words. A message with a value is never rare."""
    if any(is_placeholder(token) and token in token_counts for token in tokens):
        return -math.inf
    words = {token for token in tokens if token[0].isalnum() or token == UNKNOWN_TOKEN}
    lowest_counts = sorted(token_counts.get(word, 1) for word in words)[:RAREST_TOKEN_COUNT] or [1]
    return -sum(map(math.log, lowest_counts)) / len(lowest_counts)
