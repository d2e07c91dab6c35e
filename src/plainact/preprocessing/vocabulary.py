"""The mapping between tokens and their ids."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

START_ID, END_ID, UNKNOWN_ID = range(3)
SPECIAL_TOKENS = START_TOKEN, END_TOKEN, UNKNOWN_TOKEN = ("<start>", "<end>", "<unknown>")


class Vocabulary:
    """The special tokens followed by `tokens`, numbered from 0."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = [*SPECIAL_TOKENS, *(token for token in tokens if token not in SPECIAL_TOKENS)]
        self.ids = {token: token_id for token_id, token in enumerate(self.tokens)}

    def __len__(self) -> int:
        return len(self.tokens)

    def encode(self, tokens: Iterable[str]) -> list[int]:
        """Return the id of each of `tokens`, or UNKNOWN_ID."""
        return [self.ids.get(token, UNKNOWN_ID) for token in tokens]

    def decode(self, token_ids: Iterable[int]) -> tuple[str, ...]:
        """Return the token of each of `token_ids`."""
        return tuple(self.tokens[token_id] for token_id in token_ids)


def select_frequent_tokens(
    documents: Iterable[Iterable[str]], min_count: int, max_size: int = 4000
) -> list[str]:
    """Return up to `max_size` tokens that are in `min_count` of `documents`, commonest first."""
    counts = Counter(chain.from_iterable(map(set, documents)))
    tokens = [token for token, count in counts.items() if count >= min_count]
    return sorted(tokens, key=lambda token: (-counts[token], token))[:max_size]
