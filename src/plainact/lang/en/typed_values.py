"""Find English times, dates, amounts of money and numbers in a text, written or spoken."""

import re
from collections.abc import Callable, Iterator
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from dateutil import parser as date_parser
from dateutil.relativedelta import relativedelta
from text_to_num import alpha2digit, text2num

ValueType = Literal["time", "date", "money", "number"]

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_OFFSETS = {"yesterday": -1, "to": 0, "this": 0, "tom": 1, "tm": 1, "2m": 1, "2": 0, "the": 2}
_NAMED_NUMBERS = {"a couple of": 2, "half a dozen": 6, "a dozen": 12}

_UNIT = "one|two|three|four|five|six|seven|eight|nine"
_TEEN_NUMBER = "ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
_TENS = rf"(?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)(?:[- ](?:{_UNIT})\b)?"
_SMALL_NUMBER = rf"(?:{_TENS}|{_TEEN_NUMBER}|{_UNIT}|zero)\b"
_SCALE_WORD = r"(?:hundred|thousand|million)\b"
_SPELLED_NUMBER = (
    rf"(?:(?:a|{_SMALL_NUMBER}) {_SCALE_WORD}"
    rf"(?: (?:and )?(?:{_SCALE_WORD}|{_SMALL_NUMBER}))*|{_SMALL_NUMBER})"
)
_HALF = " and a half"
_NUMBER = (
    rf"(?:(?:\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?|\d+(?:\.\d+|,\d\d?(?!:))?)(?!\d)|{_SPELLED_NUMBER})"
    rf"(?:{_HALF})?"
)
_DAY_SPAN = (
    rf"(?:(?P<span_count>{_NUMBER}|a couple of) (?:days|weeks)|(?:a|the|one) (?:day|night|week))"
)
_HOUR = rf"(?:\d\d?(?!\d)|{_SMALL_NUMBER}|noon|midday|midnight)"
_MERIDIEM = (
    r"(?: ?[ap]\.m\b\.?| ?[ap]m\b| (?:in the |this )(?:morning|afternoon|evening)| at night"
    r"| ?o'? ?clock| ?hrs\b|h\b|-?ish\b|(?= tonight))"
)
_NOT_A_COUNT = r"(?!(?<=for )(?:\d\d?|[a-z]+) (?:tonight|this))"  # "a table for 4 tonight"
_TIME_FORMS = (
    r"(?:a )?(?P<offset>quarter|half|(?<!from )(?:five|ten|twenty(?:[- ]five)?)|\d\d?(?= past)"
    rf"|(?:\d\d?|{_SMALL_NUMBER}) min(?:ute)?s?)[- ]"
    r"(?P<direction>past|after|to|till?|(?<=quarter )(?:of|before))[- ]"
    rf"(?P<base>{_HOUR})(?! (?:people|nights?|of us|stars?))",
    rf"half (?P<half_base>{_HOUR})",
    rf"(?P<digits>\d\d?[:h]\d\d(?!\d)|{_NOT_A_COUNT}\d\d?(?:[. ]?\d\d)?(?={_MERIDIEM})"
    r"|(?:^|(?<=\bat ))\d\d? (?:00|15|30|45)(?= ?(?:$|[,.]|please|for|on))"
    r"|(?:(?<=\bat )|(?<=\bby )|(?<=after )|(?<=before ))\d\d?\.[0-5]\d(?!\d))",
    rf"{_NOT_A_COUNT}(?P<hour>{_TENS}|{_TEEN_NUMBER}|{_UNIT}|zero)"
    rf"(?:[- ](?P<minute>(?:oh?[- ](?:{_UNIT})|ten|fifteen|{_TENS})\b)|(?={_MERIDIEM}))",
    r"(?:12 |twelve )?(?P<named>noon|midday|midnight)\b",
)
_TIME = re.compile(rf"(?<![\w:.$£€])(?:{'|'.join(_TIME_FORMS)})(?P<meridiem>{_MERIDIEM}*)")
_MORNING = re.compile(r"(?<!good )\b(?:morning|breakfast)\b|^ ?a\.?m\b(?! i\b)|clock a\.?m\b")
_EVENING = re.compile(
    r"(?<!good )\b(?:afternoon|evening|tonight|dinner|supper|(?:at|day|tomorrow) night)\b"
    r"|^ ?p\.?m\b|clock p\.?m\b"
)
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_ORDINAL_SUFFIX = "(?:st|nd|rd|th)"
_SPELLED_ORDINAL = (
    r"(?:(?:twenty|thirty)[- ])?(?:first|second|third|(?:four|fif|six|seven|eigh|nin)th)|tenth"
    r"|eleventh|twelfth|(?:thir|four|fif|six|seven|eigh|nine)teenth|twentieth|thirtieth"
)
_MONTH_DAY = rf"(?:\d\d?{_ORDINAL_SUFFIX}?|{_SPELLED_ORDINAL})"
_DATE = re.compile(
    rf"\b(?:(?P<span>{_DAY_SPAN} (?:after|before)|(?<!for )a week from|day after) )?"
    r"(?:(?P<relative>tomorrow|tmrw?|tomoz|2mor+ow?|today|tonight|2(?:day|nite)|yesterday"
    r"|this (?:morning|afternoon|evening)|(?:(?<=tomorrow, )|(?<=tomorrow but ))the day after)"
    rf"|in (?P<day_count>{_NUMBER}|a couple of) days"
    rf"|(?P<days_ahead>{_NUMBER}) days from (?:now|today)"
    r"|(?:(?P<week>next|this) (?:week,? (?:on )?)?)?"
    r"(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tues?|weds?|thu(?:rs?)?|fri"
    r"|(?:(?<=on )|(?<=for )|(?<=this )|(?<=next ))(?:sat|sun)"
    r"|(?:sat|sun)(?= (?:at \d|night|evening|\d)))\b"
    r"(?: (?:of )?(?P<following_week>next|this) week)?"
    rf"|(?P<calendar>\d{{4}}-\d\d-\d\d|(?:(?:the )?{_MONTH_DAY} (?:of )?{_MONTH}"
    rf"|{_MONTH} (?:the )?{_MONTH_DAY}\b)(?:,? \d{{4}})?)"
    rf"|(?<!my )(?<!our )(?<!his )(?<!her )(?<!'s )(?:the )?(?P<month_day>\d\d?){_ORDINAL_SUFFIX}"
    r"(?! (?:one|option|floor|street|time|birthday|anniversary|century))"
    r"(?: of (?P<month>this|next) month)?)\b"
)
_MONEY = re.compile(
    rf"[$£€] ?(?P<prefixed>{_NUMBER})"
    rf"|(?<![\w.])(?P<suffixed>{_NUMBER}) ?(?:[$£€]|(?:dollar|buck|pound|euro)s?\b|usd|gbp|quid)"
)
_PLAIN_NUMBER = re.compile(
    rf"(?<![\w.])(?:(?:(?<!\S)-(?=\d))?{_NUMBER}(?![a-z]*\d)|(?:half )?a dozen\b)"
)


class TypedValue(NamedTuple):
    """The characters from `start` up to `end`, which spell a value of `type`.

    Attributes:
        value: "19:30", "2027-03-04" or a decimal such as "1290.5". None if it is invalid.
        alternative: Another reading, such as "19:30" where `value` is "07:30".
    """

    start: int
    end: int
    type: ValueType
    value: str | None
    alternative: str | None = None


def find_typed_values(text: str, today: date) -> list[TypedValue]:
    """Return the typed values of `text`, in order. Relative dates count from `today`."""
    text = text.replace("\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "i").lower()  # keeps offsets
    values: list[TypedValue] = []
    for candidate in _iterate_candidates(text, today):
        if not any(
            other_value.start < candidate.end and candidate.start < other_value.end
            for other_value in values
        ):
            values.append(candidate)
    return sorted(values)


def resolve_clock_time(hour: int, minute: int, context: str) -> tuple[str | None, str | None]:
    """Return the one or two readings of `hour` and `minute`, given the part of day in `context`."""
    if not (0 <= hour < 24 and 0 <= minute < 60):
        return None, None
    is_morning, is_evening = is_before_noon(context), is_after_noon(context)
    am_time, pm_time = f"{hour:02}:{minute:02}", f"{hour + 12}:{minute:02}"
    if hour == 0 or hour >= 12 or (is_morning and not is_evening):
        return am_time, None
    return (pm_time, None) if is_evening and not is_morning else (am_time, pm_time)


def is_before_noon(text: str) -> bool:
    """Return whether the lower-case `text` refers to the morning."""
    return _MORNING.search(text) is not None


def is_after_noon(text: str) -> bool:
    """Return whether the lower-case `text` refers to the afternoon or the evening."""
    return _EVENING.search(text) is not None


def _iterate_candidates(text: str, today: date) -> Iterator[TypedValue]:
    """Yield overlapping values of `text`, in order of precedence."""
    for match in _MONEY.finditer(text):
        amount = _parse_or_none(_format_number, match["prefixed"] or match["suffixed"])
        yield TypedValue(*match.span(), "money", amount)
    for match in _TIME.finditer(text):
        yield TypedValue(*match.span(), "time", *_parse_time(match))
    for match in _DATE.finditer(text):
        yield TypedValue(*match.span(), "date", _parse_or_none(_parse_date, match, today))
    for match in _PLAIN_NUMBER.finditer(text):
        yield TypedValue(*match.span(), "number", _parse_or_none(_format_number, match[0]))


def _parse_or_none[**P](parse: Callable[P, str], *args: P.args, **kwargs: P.kwargs) -> str | None:
    try:
        return parse(*args, **kwargs)
    except ValueError, OverflowError:
        return None


def _format_number(text: str) -> str:
    if text in _NAMED_NUMBERS:
        return str(_NAMED_NUMBERS[text])
    if text.endswith(_HALF):
        return f"{int(_format_number(text.removesuffix(_HALF)))}.5"
    if text[-1].isdigit():
        text = re.sub(r",(?=\d\d?$)", ".", text)  # a decimal comma
        return f"{Decimal(text.replace(',', '')):f}"
    return str(text2num(re.sub(r"^a ", "one ", text), "en"))


def _parse_integer(text: str) -> int:
    named_hours = {"noon": 12, "midday": 12, "midnight": 0}
    return named_hours[text] if text in named_hours else int(_format_number(text))


def _parse_time(match: re.Match[str]) -> tuple[str | None, str | None]:
    offset, is_24_hour = 0, False
    if digits := match["digits"]:
        digits = re.sub(r"\D", "", digits)
        hour_text, minute = (digits[:-2], int(digits[-2:])) if len(digits) > 2 else (digits, 0)
        hour = int(hour_text)
        is_24_hour = len(hour_text) == 2 and len(digits) > 2
    elif match["offset"]:
        amount = match["offset"].split(" min")[0]
        offset = {"quarter": 15, "half": 30}.get(amount) or _parse_integer(amount)
        offset = offset if match["direction"] in ("past", "after") else -offset
        hour, minute = _parse_integer(match["base"]), 0
    elif match["half_base"]:
        hour, minute = _parse_integer(match["half_base"]), 30
    else:
        hour = _parse_integer(match["hour"] or match["named"])
        minute = _parse_integer(re.sub(r"^oh?[- ]", "", match["minute"] or "0"))
    meridiem = match["meridiem"]
    has_meridiem = is_before_noon(meridiem) or is_after_noon(meridiem)
    if hour == 12 and re.match(r" ?a\.?m| at night", meridiem):
        hour = 0
    elif hour > 12 and is_before_noon(meridiem):
        return None, None
    context = meridiem if has_meridiem else "morning" if is_24_hour else match.string
    first_time, second_time = (
        clock_time and shift_time(clock_time, offset)
        for clock_time in resolve_clock_time(hour, minute, context)
    )
    return first_time, second_time


def shift_time(time: str, offset_minutes: int) -> str:
    """Return the clock `time` after `offset_minutes`, which may be negative."""
    hour, minute = divmod((60 * int(time[:2]) + int(time[3:]) + offset_minutes) % (24 * 60), 60)
    return f"{hour:02}:{minute:02}"


def _parse_date(match: re.Match[str], today: date) -> str:
    if word := match["relative"]:
        prefix = max(filter(word.startswith, _DAY_OFFSETS), key=len)
        result = today + timedelta(_DAY_OFFSETS[prefix])
    elif day_count := match["day_count"] or match["days_ahead"]:
        result = today + timedelta(_parse_integer(day_count))
    elif word := match["weekday"]:
        index = [name[:3] for name in WEEKDAYS].index(word[:3])
        if "next" in (match["week"], match["following_week"]):
            result = today + timedelta(7 - today.weekday() + index)
        else:
            result = today + relativedelta(weekday=index)
    elif word := match["calendar"]:
        word = alpha2digit(word.replace("the ", ""), "en", threshold=0)
        result = date_parser.parse(word, default=datetime(today.year, 1, 1)).date()
        if result < today and not re.search(r"\d{4}", word):
            result += relativedelta(years=1)
    else:
        day = int(match["month_day"])
        is_next_month = match["month"] == "next" or (not match["month"] and day < today.day)
        result = (today + relativedelta(months=1 if is_next_month else 0)).replace(day=day)
    if span := match["span"]:
        unit_days = len(WEEKDAYS) if "week" in span else 1
        offset = timedelta(unit_days * _parse_integer(match["span_count"] or "1"))
        result += -offset if span.endswith("before") else offset
    return result.isoformat()
