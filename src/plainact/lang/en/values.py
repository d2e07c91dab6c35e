"""English spellings of slot values."""

import re

_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"

DIGITS_BY_NUMBER_WORD = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}
DONT_CARE_KEYS = frozenset(("dontcare", "donotcare", "doesntcare"))
# The groups are the hour, the minute and "pm".
CLOCK_TIME = re.compile(r"(?<!\d)(\d{1,2})(?: ?[:.]? ?(\d\d))?(?!\d) ?(p ?\.? ?m)?")
# A tool may return these, but in a message they are ordinary words and not mentions of its result.
NON_VALUE_KEYS = frozenset(("", "true", "false", "yes", "no", "ok", "none", "dontcare", "a", "i"))
