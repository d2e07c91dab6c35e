"""Read a period, which gives two dates at once: "March 5 to 9", "three nights from Friday"."""

from datetime import date, timedelta
from itertools import pairwise
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from plainact.assist.mentions import TypedMention, find_typed_mentions
from plainact.assist.text_spans import Span
from plainact.lang.en import request_cues as cues
from plainact.lang.en.typed_values import WEEKDAYS
from plainact.lang.en.value_cues import DAY_COUNTS


class Period(NamedTuple):
    """The `start` and the `end` that a text gives, and the `span` of it that is no other value.

    An `end` that is a duration counts from the start, which may be given later.
    """

    start: date | None = None
    end: date | timedelta | None = None
    span: Span = (0, 0)

    def mask_text(self, text: str) -> str:
        """Return `text` with spaces in `span`, so that "three nights" counts no rooms."""
        start, end = self.span
        return text[:start] + " " * (end - start) + text[end:]


def find_period(text: str, today: date) -> Period:
    """Return the period in `text`, which is empty if there is none. Dates count from `today`."""
    mentions = find_typed_mentions(text, today)
    dates = [item for item in mentions if item.value_type == "date" and _has_neighbors(item)]
    for first, last in pairwise(dates):
        if cues.RANGE_SEPARATOR.fullmatch(text, first.end, last.start):
            start, end = _get_date(first), _get_date(last)
            if end < start:  # "Thursday to Monday" counts Monday from that Thursday
                later_mentions = find_typed_mentions(text[last.start : last.end], start)
                end = _get_date(later_mentions[0]) if later_mentions else end
            return Period(start, end)
    for mention in dates:
        day = _get_date(mention)
        if match := cues.BARE_END_DAY.match(text, mention.end):
            number = int(match["day"])
            end = day + relativedelta(months=int(number < day.day), day=number)
            return Period(day, end, match.span())
        if match := cues.BARE_START_DAY.search(text, 0, mention.start):
            number = int(match["day"])
            start = day + relativedelta(months=-int(number > day.day), day=number)
            return Period(start, day, match.span())
    if duration := _find_duration(text, mentions):
        return duration._replace(start=_get_date(dates[0]) if len(dates) == 1 else None)
    for mention in dates:
        if cues.END_DATE_PREFIX.search(text, 0, mention.start):
            other_dates = [_get_date(item) for item in dates if item != mention]
            return Period(next(iter(other_dates), None), _get_date(mention))
    return Period()


def _find_duration(text: str, mentions: tuple[TypedMention, ...]) -> Period | None:
    for mention in mentions:
        unit = cues.DURATION_UNIT.match(text, mention.end)
        if unit and mention.value.isdecimal() and len(mention.value) <= 3:
            day_count = int(mention.value) * (len(WEEKDAYS) if unit["week"] else 1)
            return Period(None, timedelta(day_count), (mention.start, unit.end()))
    for day_count, pattern in DAY_COUNTS.items():
        match = pattern.search(text.lower())
        if match and not any(item.start <= match.start() < item.end for item in mentions):
            return Period(None, timedelta(day_count))
    return None


def _has_neighbors(mention: TypedMention) -> bool:
    """Return whether a month can be added to the date `mention`, and subtracted from it."""
    return date.min.year < _get_date(mention).year < date.max.year


def _get_date(mention: TypedMention) -> date:
    return date.fromisoformat(mention.value)
