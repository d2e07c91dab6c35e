"""English cues of a request for a tool, and of its arguments. They ignore case."""

import re
from functools import partial

from plainact.lang.en.cue_patterns import NOT
from plainact.lang.en.workflow_cues import CHANGE_VERBS

_compile = partial(re.compile, flags=re.IGNORECASE)

# Both match the empty text before a clause, so that splitting loses nothing.
CLAUSE_START = _compile(r"(?<=[,.;!?] )(?=\S)|(?<![,.;!?] )(?=\b(?:and|but|so)\b)")
ADDITION = _compile(
    r"(?:(?:oh|and|also|then|after that|one more thing)\b\W*)+|(?=(?:\S+ ){1,2}also\b)"
)
_LEAD_IN = (
    r"\W*(?:(?:and|but|so|also|oh|no|ok|okay|wait|hi|hey|sorry|actually|please|first|hmm"
    r"|hang on|hold on)\b\W*)*"
)
NEGATED_REQUEST = _compile(
    rf"{_LEAD_IN}(?:(?:i|we) (?:really |actually )?(?:don't|dont|do not|no longer) (?:want|need)"
    r"|(?:don't|dont|do not) (?!know|worry)\w|no need (?:to|for))"
)
# A question about a fact. "Can you…?" and "How do I…?" are requests.
FACT_QUESTION = _compile(
    rf"{_LEAD_IN}(?:whats?|when|where|which|who|why|how|(?:is|are|was|were|does|did|has)(?= )"
    r"|(?:am|do|have|will) (?:i|we|you|they|it|that|there|my|the)\b)\b"
    r"(?! about| (?:do|can) (?:i|we)\b)"
    r"(?!.*\b(?:possible|ok|okay|a way|any chance|you (?:able|mind))\b)"
)
# An agent's question that takes no yes: "Which plan would you like?"
OPEN_QUESTION = _compile(r"\b(?:what|when|where|which|who|whom|how|or)\b")
STATUS_QUESTION = _compile(
    rf"{_LEAD_IN}(?:did|has|have|is|was) (?!there\b|i\b).*"
    r"\b(?:work|go(?:ne)? through|done|successful|been|you|\w+ed|sent|paid|made)\b"
)
# The terms of a status question that do not say which call it is about.
STATUS_WORDS = "work go gone through done successful complete confirmed processed already yet"
REQUEST_OPENING = _compile(
    r"\b(?:(?:i|we)(?:'d| would| also)* (?:want|need|like) |(?:can|could) you|^\W*and an? )"
)
CANCELLATION = _compile(r"\b(?:cancel\w*|undo|reverse|void|call (?:it|that) off)\b")
NO_LONGER_NEEDED = _compile(r"\bno longer\b|(?:n'?t|\bnot?) (?:need|want).* any ?more\b")
CANCELLING_VERBS = frozenset({"cancel", "delete", "refund", "remove", "return", "reverse", "void"})
# In a yes, these only restate a call that is no cancellation: "Yes, book it".
COMMITTING_VERB = _compile(
    r"\b(?:book|buy|make|order|reserve|schedule|send|submit)(?= (?:it|that|them)\b)|\bthem\b"
)
RECORD_BOOKING = _compile(
    r"\b(?:book|buy|order|reserve) (?:it|(?:that|this)(?: one)?(?! \w))(?!\w)"
)
CHANGING_VERBS = CHANGE_VERBS | {"move", "reschedule"}
CORRECTION = _compile(r"\b(?:actually|change|instead|make (?:it|that)|meant|move|rather|switch)\b")
PRONOUN_CHANGE = _compile(r"\b(?:change|make|move|push|reschedule|switch) (?:it|that)\b")
REPLACEMENT = _compile(r"\b(?:instead|rather|only|just|not an?|i (?:said|meant))\b")
REPETITION = _compile(r"\b(?:again|same)\b")
DISPUTED_ITEM = _compile(
    r"\b(?:wrong|change the) (\w+)|\b(\w+)(?: number| id)? is (?:wrong|incorrect|not right)"
)
POSTPONEMENT = _compile(
    r"\b(?:not (?:right )?now|think about it|maybe later|no,? thank(?:s| you)\W*$)"
)
PAST_ACTION = _compile(r"\b(?:i|we)(?:'ve| have)? already\b")
FURTHER_ITEM = _compile(r"\b(?:another|other|different|first|second|previous) (\w+)")
PRONOUN = "one"
PRONOUN_SUBJECT = _compile(r"(?:it|they)\b")
ANAPHORA = _compile(r"\b(?:it|that|this one|they|them|their|(?<!is )(?<!are )there)\b")
OTHER_OPTION = _compile(
    r"\b(?:(?:who|anyone|anything|anywhere|where) else|more (?:options|choices)|any more\b(?! \w)"
    r"|(?:any|the|what) others?|keep looking"
    r"|(?:not|\w+n't (?:like|fancy)) (?:that|this|it|them|those))\b"
)
ALL_OPTIONS = _compile(
    r"\b(?:(?:list|show|see)(?: me)? (?:them|all|both)|all (?:of them|the)"
    r"|what are (?:they|the|my))\b"
)
NEGATED_CLAUSE = _compile(r"\b(?:not|\w+n't)\b[^,.;!?]*")
INQUIRY = _compile(r"\?|\b(?:about|details?|info\w*|any\w*|something|show|too)\b")
RESUMPTION = _compile(r"\b(?:do it|go ahead|try again)\b")
PRICE_WORDS = "price cost fare rent fee charge amount"
# The words of a result's key that a question asks for without naming them.
IMPLIED_KEY_WORDS = {
    _compile(r"\bhow much|\b(?:cost|price)"): PRICE_WORDS,
    _compile(r"\bwhere\b"): "address venue",
    _compile(r"\bwhen\b"): "date time",
    _compile(r"\bhow long\b"): "duration wait",
    _compile(r"\b(?:contact|call|reach|their number)\b"): "phone",
    _compile(r"\b(?:rated|reviews?|stars|any good)\b"): "rating",
}
# A comparison, the words of the key that it sorts by, and whether it prefers the greater value.
# The group `next` asks for one step in that direction, and not for the extreme.
RANKINGS = [
    (_compile(rf"\b(?:{extreme}|(?P<next>{step}))\b"), key_words, is_descending)
    for extreme, step, key_words, is_descending in (
        (
            "cheapest|least expensive|lowest \\w+",
            "cheaper|less expensive|too (?:expensive|pricey)",
            PRICE_WORDS,
            False,
        ),
        ("most expensive|priciest", "more expensive|pricier", PRICE_WORDS, True),
        ("(?:best|highest|top)[- ]rat\\w+|best one", "better (?:one|rat\\w+)", "rating", True),
        ("earliest|soonest", "earlier|sooner|too late", "time date", False),
        (
            "latest",
            "(?:an?|any\\w*|something|bit|one|the) later|later one|too early",
            "time date",
            True,
        ),
    )
]
NAME_PART = _compile(r"\bthe ((?:\w+ )?\w{4,}) (?:one|place)\b")
VAGUE_KEY_TERMS = frozenset({"id", "name", "number", "total"})
GENERAL_OFFER = _compile(r"\b(?:help|assist|else|do for you)\b")

# These match the text before a value.
REJECTED_VALUE_PREFIX = _compile(
    rf"\b(?:{NOT}|instead of|rather than|except)(?: (?:on|at|by|the|my|a|for))* $"
)
OLD_VALUE_PREFIX = _compile(r"\b(?:from|on|was|charged|billed)(?: (?:the|my))? $")
NEGATIVE_PREFIX = _compile(r"(?:(?<!\S)-|\b(?:minus|negative) )$")
SELF_CORRECTION = _compile(r"\b(?:no|wait|sorry|i meant?|actually|make (?:it|that))\b")
ALTERNATIVE = _compile(r"\b(?:or|between)\b")
ELLIPTICAL_PREFIX = _compile(r"\W*and (?:\w+ )?")
# "The cheap one" counts nothing.
PRONOUN_ONE = _compile(
    r"\b(?:the (?!twenty|thirty)\w+|that|this|which|another) one\b(?! (?:hundred|thousand))"
    r"|\b(?:find|(?:look|search) for)(?: me)? one(?=[.,!?]|$)"
    r"|\bone(?= (?:more (?:thing|change|question)|moment|sec))"
)

# These find the words that say which parameter a value is for.
LABEL_PREFIX = _compile(r"((?:[a-z]+[- ]){0,2}?[a-z]+?)(?::| (?:is|should be|on|at|of|the))* $")
LABEL_SUFFIX = _compile(r"[- ]([a-z]{3,})")
LEAD_IN_SUFFIX = _compile(r" (?:to|from|in|at|near|around|is) ")
NAME_SEPARATOR = _compile(r",? (?:(?:and|at|de|of|the) )*")  # "Museum of the Moving Image"
NON_ANSWER = _compile(
    rf"\b(?:{NOT}|dunno|unsure|whatever|whichever|any(?:where|thing)|you|um+|hm+|hello|hi)\b\W*$"
    rf"|\b(?:{NOT}|whatever|whichever|you)\b"
)
SELF_INTRODUCTION = _compile(r"\b(?:i'?m|i am|my name is|this is) $")
# Function words that are part of a name before a content word, and between two.
NAME_MODIFIERS = frozenset({"best", "good", "great", "little", "long", "new"})
NAME_CONNECTORS = frozenset({"&", "-", "vs"})
CAPITALIZED_NAME_CONNECTORS = NAME_CONNECTORS | {"de", "of"}

# These find a period. A bare day takes the month of the period's other end.
_DAY_NUMBER = r"(?P<day>[1-9]|[12]\d|3[01])(?![\w:]|\.\d| ?[ap]\.?m| o'?clock)"
_RANGE_WORD = r"(?: ?[-\u2013] ?| (?:to|through|thru|until|till?) )"
RANGE_SEPARATOR = _compile(rf"(?: at \S+(?: [ap]m)?)?,?(?:{_RANGE_WORD}| and )")
BARE_END_DAY = _compile(rf"{_RANGE_WORD}(?:the )?{_DAY_NUMBER}")
BARE_START_DAY = _compile(rf"(?<![\w:]){_DAY_NUMBER}{_RANGE_WORD}$")
END_DATE_PREFIX = _compile(r"\b(?:through|thru|until|till?|back|return\w*(?: it)?)(?: on)? $")
# In "Saturday the 9th", the weekday is no date of its own.
LEADING_WEEKDAY = _compile(r"\b\w+day(?=,? (?:the \d|\d\d?(?:st|nd|rd|th)\b))")
DURATION_UNIT = _compile(r"[- ](?:night|day|(?P<week>week))s?\b")

# These match a tool's result.
INTERRUPTED_CALL = _compile(r"timed?[ _]?out|traceback|internal server error|bad gateway")
PENDING_STATUS = _compile(r"pending\b.*|queued|processing|in[ _]progress|(?:under|in)[ _]review")
