"""How many conversations have each step, tool and topic, and how two models differ in that."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Literal

from msgspec import Struct

MIN_GROWTH_RATIO = 1.25
MIN_Z_SCORE = 2.0  # of the difference between two shares, or sampling noise would be reported

UsageKind = Literal["step", "tool", "topic", "subtopic"]
Trend = Literal["new", "gone", "growing", "shrinking"]


class Usage(Struct, frozen=True):
    """Of `conversation_count` conversations, the `counts` of those with each name, by kind."""

    conversation_count: int
    counts: dict[UsageKind, dict[str, int]]

    @classmethod
    def count(cls, conversations: Iterable[Mapping[UsageKind, Iterable[str]]]) -> Usage:
        """Count the names that each of `conversations` has."""
        counters: dict[UsageKind, Counter[str]] = {}
        conversation_count = 0
        for names_by_kind in conversations:
            conversation_count += 1
            for kind, names in names_by_kind.items():
                counters.setdefault(kind, Counter()).update(sorted(set(names)))
        return cls(conversation_count, {kind: dict(counters[kind]) for kind in counters})


class UsageChange(Struct, frozen=True):
    """The `trend` of a `name`, from a `previous_share` of the conversations to `share`."""

    kind: UsageKind
    name: str
    trend: Trend
    previous_share: float
    share: float


def compare_usage(
    previous_usage: Usage, current_usage: Usage, rename: Callable[[UsageKind, str], str]
) -> list[UsageChange]:
    """Return what is new, gone, growing or shrinking from `previous_usage` to `current_usage`.

    `rename` gives the name to display for a learned one.
    """
    changes = []
    for kind in current_usage.counts:
        old_counts, new_counts = previous_usage.counts.get(kind, {}), current_usage.counts[kind]
        for name in sorted({*old_counts, *new_counts}):
            old_fraction = old_counts.get(name, 0), previous_usage.conversation_count
            new_fraction = new_counts.get(name, 0), current_usage.conversation_count
            if trend := classify_trend(*old_fraction, *new_fraction):
                shares = (round(count / total, 3) for count, total in (old_fraction, new_fraction))
                changes.append(UsageChange(kind, rename(kind, name), trend, *shares))
    return changes


def classify_trend(old_count: int, old_total: int, new_count: int, new_total: int) -> Trend | None:
    """Compare `old_count` of `old_total` with `new_count` of `new_total`; None if they agree."""
    if not old_count or not new_count:
        return "new" if new_count else "gone" if old_count else None
    old_fraction, new_fraction = old_count / old_total, new_count / new_total
    pooled_fraction = (old_count + new_count) / (old_total + new_total)
    variance = pooled_fraction * (1 - pooled_fraction) * (1 / old_total + 1 / new_total)
    is_significant = abs(new_fraction - old_fraction) > MIN_Z_SCORE * math.sqrt(variance)
    if not is_significant or max(old_fraction, new_fraction) < MIN_GROWTH_RATIO * min(
        old_fraction, new_fraction
    ):
        return None
    return "growing" if new_fraction > old_fraction else "shrinking"
