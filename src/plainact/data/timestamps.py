"""Parse the timestamps of exports."""

import re
from datetime import UTC, datetime, timedelta, timezone
from functools import lru_cache

from dateutil import parser
from msgspec import Struct

from plainact.lang.en.log_formats import IGNORED_DATE_WORDS, TIME_OF_DAY, ZONE_OFFSETS

SECONDS_PER_DAY = 86_400
_UNIX_TIME_RANGE = (6e8, 4e9)  # the years 1989 to 2096
_SERIAL_DATE_RANGE = (32_000, 72_000)  # the same years, as a spreadsheet's days
_UNIX_EPOCH, _SERIAL_EPOCH = datetime(1970, 1, 1), datetime(1899, 12, 30)
_UTC_EPOCH = _UNIX_EPOCH.replace(tzinfo=UTC)
_DEFAULT_DATE = datetime(1904, 1, 1)  # a leap year in which no log was written
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)[./-](\d\d?)[./-]\d\d")


class Timestamp(Struct, frozen=True, gc=False):
    """A parsed timestamp.

    Attributes:
        seconds: The sort key.
        moment: The date and time, if it has a full date. It is naive unless a UTC offset is known.
        is_time_of_day: Whether it has no date at all.
    """

    seconds: float
    moment: datetime | None = None
    is_time_of_day: bool = False


def depends_on_date_order(text: str) -> bool:
    """Return whether `text` has a numeric date that starts with its day and month."""
    return text[4:5] != "-" and _DAY_AND_MONTH.search(text) is not None


def parse_timestamp(text: str, day_first: bool) -> Timestamp:
    """Parse `text`, reading a numeric date's day first if `day_first`.

    Raises:
        ValueError: If `text` is not a timestamp, such as 13/01/2024 with the month first.
    """
    if text[4:5] == "-":
        try:
            return _create_timestamp(datetime.fromisoformat(text))
        except ValueError:
            pass  # it is only similar to ISO 8601
    if _NUMBER.fullmatch(text):
        return _parse_number(float(text.replace(",", ".")))
    match = TIME_OF_DAY.search(text, text.find(":") - len("T23"))  # none can start earlier
    date_text = f"{text[: match.start()]} {text[match.end() :]}" if match else text
    date = _parse_date(date_text, day_first)
    moment = date or _DEFAULT_DATE
    if match:
        hours, minutes, seconds, meridiem, zone, sign, zone_hours, zone_minutes = match.groups("")
        hour = int(hours)
        if meridiem:
            hour = hour % 12 + (12 if meridiem.lower() == "p" else 0)
        second = float(seconds.replace(",", ".") or 0)
        moment += timedelta(0, 3600 * hour + 60 * int(minutes) + second)  # keywords are slow
        if sign:
            offset = timedelta(hours=int(zone_hours), minutes=int(zone_minutes or 0))
            moment = moment.replace(tzinfo=timezone(-offset if sign == "-" else offset))
        elif zone:
            moment = moment.replace(tzinfo=timezone(timedelta(hours=ZONE_OFFSETS.get(zone, 0))))
    timestamp = _create_timestamp(moment)
    return timestamp if date else Timestamp(timestamp.seconds, is_time_of_day=True)


def _create_timestamp(moment: datetime) -> Timestamp:
    seconds = (moment - (_UTC_EPOCH if moment.tzinfo else _UNIX_EPOCH)).total_seconds()
    return Timestamp(seconds, moment if moment.year > _UNIX_EPOCH.year else None)


def _parse_number(number: float) -> Timestamp:
    """Parse Unix time in any unit, a spreadsheet's serial date, or a sequence number."""
    for units_per_second in (1, 1e3, 1e6, 1e9):
        if _UNIX_TIME_RANGE[0] < (seconds := number / units_per_second) < _UNIX_TIME_RANGE[1]:
            return Timestamp(seconds, datetime.fromtimestamp(seconds, UTC))
    if _SERIAL_DATE_RANGE[0] < number < _SERIAL_DATE_RANGE[1] and not number.is_integer():
        return Timestamp(number, _SERIAL_EPOCH + timedelta(seconds=round(number * SECONDS_PER_DAY)))
    return Timestamp(number)


@lru_cache(maxsize=1 << 14)
def _parse_date(text: str, day_first: bool) -> datetime | None:
    text = IGNORED_DATE_WORDS.sub("", text).strip(" ,")
    if not text:
        return None
    match = _DAY_AND_MONTH.search(text)
    if match and int(match[2 if day_first else 1]) > 12:  # dateutil would swap day and month
        raise ValueError(text)
    try:
        return parser.parse(
            text, default=_DEFAULT_DATE, dayfirst=day_first and bool(match), ignoretz=True
        )
    except OverflowError as error:
        raise ValueError(text) from error
