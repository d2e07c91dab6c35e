"""English cues of what a value means in its sentence. `cue_patterns` describes their form."""

import re

from plainact.lang.en.cue_patterns import NOT, compile_phrase, compile_prefix, compile_suffix

# These rule out a name, a day, a number or an amenity. `negation_cues` has those of a category.
NEGATION_PREFIX = compile_prefix(
    r"(?:not|no|never|neither|without|except(?: for)?|excluding|avoid\w*|skip|forget|scra(?:p|tch)"
    r"|(?:any|every)\w*(?: \w+){0,3} but|(?:other|rather) than|apart from|besides|instead of"
    r"|(?:sick|tired|bored) of|hates?|dislikes?|can't (?:stand|do|make)|isn't"
    r"|(?:already|'ve|have) been to|(?:don't|doesn't|do not|does not|wouldn't|shouldn't)"
    r"(?: really)? (?:want|like|fancy|be|do))"
    r"(?: (?:any|an?|the|in|on|at|for|to|be|go|stay|anything|really|keen|another|with|want|free"
    r"|have|_+,? n?or))*"
)
INTERJECTION_PREFIX = compile_prefix("no(?: (?:on|at|for))?")
NEGATION_SUFFIX = compile_suffix(
    r"(?:(?:food|places?|nights?|people) )?(?:is(?:n't| not) (?:for|my|our|good|an option|what)"
    r"|is out|is no good"
    r"|(?:doesn't|won't|does not|no longer) (?:work|suit|do)s?|(?:is|was) (?:wrong|a mistake))"
)
CORRECTION = compile_phrase(
    r"sorry|oops|i meant?|actually|no|rather|instead|wait|make (?:it|that)|scratch|to"
)
NEW_REQUEST = compile_phrase(
    r"(?<!also )(?:(?:show|find|give|get) (?:me|us)|(?:i|we)(?:'d| would)? (?:want|prefer))"
    r"|(?:i|we)(?:'d| would) like|let's|(?:how|what) about"
)
CORRECTION_OR_CHOICE = compile_phrase(f"{CORRECTION.pattern}|or|not|and|if")
NAME_CORRECTION = compile_phrase(
    r"(?:meant?|(?:is|it's) actually|should be|make (?:it|that))(?: the)? _+"
)
SELF_CORRECTION = compile_phrase("sorry|oops|i meant?|actually|no|wait")
# These go back to the value that a message has just changed: "five. No, four was right".
RESTORATION_PREFIX = compile_prefix(
    r"(?:keep|leave)(?: (?:it|that))?(?: (?:at|as|to|on|for))?|(?:stick|stay) (?:with|to|at)"
    r"|back to"
)
RESTORATION_SUFFIX = compile_suffix(
    r"(?:\w+ )?(?:is|was)(?: \w+ly)? (?:right|correct|fine|ok|okay)(?! too| as well)|after all"
)
UNIT_SUFFIX = compile_suffix(r"(?:min|hour|day|night|week|month|year|mile|pound|star)\w*|%")
BARE_ONE_PREFIX = re.compile(r"(?:^|,|\b(?:for|just|only|be|it|that|at|by|after|before|add))\W*$")
CONDITION = compile_phrase("if|failing|otherwise|else|fallback|backup")
INDIFFERENCE = compile_phrase(
    rf"{NOT} (?:really |much |too |particularly |that )?(?:care|mind|matter|fussed|fussy|bothered"
    r"|picky|important|an issue|a concern|sure)"
    rf"|{NOT} (?:\w+ ){{0,3}}preferences?|whatever|whichever|either(?!.* or )|up to you|flexible"
    r"|any(?:thing|where|time)?(?: \w+){0,4} (?:is|will|would|works|goes)|any(?:thing|where|time)?$"
    r"|any (?:area|part|price|type|kind|time|food|cuisine)|open to|no object|irrelevant"
    r"|^\W*not (?:really|particularly|especially)"
)
OPTIONALITY = compile_phrase(
    rf"{NOT} (?:really )?(?:need|needed|necessary|required?|essential|a must|have to|fussed|care"
    r"|bothered|matter|important|mind|be driving|use for)|optional"
    rf"|(?:i|we) (?:do )?{NOT}(?= $)"
)
OPTIONALITY_SUFFIX = compile_suffix(
    rf"(?:(?:and|or) _+ )?(?:(?:is|are|does|do|really) )*(?:{OPTIONALITY.pattern})"
)
ABSENCE_PREFIX = compile_prefix(rf"{NOT} (?:have|include|offer)(?: free)?")
CONTRAST_BOUNDARY = re.compile(r",|\b(?:but|though|just|as long as|and (?:i|we|it))\b")
CURRENCY = re.compile(r"[$£€]|(?:pound|dollar|euro)s?|gbp|usd|eur")
UNIT_NAMES = {
    "gb": "gb|gigs?|gigabytes?",
    "mb": "mb|megs?|megabytes?",
    "tb": "tb|terabytes?",
    "kg": "kg|kilos?|kilograms?",
}
RANGE_END = r"(?:and|to|-)? ?_+ ?"
RANGE_START_PREFIX = compile_prefix("between|from")
RANGE_END_PREFIX = compile_prefix(r"(?:(?:between|from) _+(?: ?\w+)? (?:and|to))")
BUDGET = compile_phrase("budget|spend|pay|afford")
RANKING = compile_phrase(
    r"cheape(?:r|st)|(?:least|less) expensive|(?:low|small|short|light|slow)e(?:r|st)|least|less"
    r"|(?P<high>(?:most|more)(?: expensive)?|(?:pric|heav)ie(?:r|st)"
    r"|(?:high|bigg|larg|long|fast)e(?:r|st))(?! info| about| detail)"
)
PRICE_ADJECTIVE = re.compile("cheap|expensive|pric")
SUPERLATIVE = re.compile(r"st\b")
CHOICE_WORD = compile_phrase("which(?:ever)?")
MORNING_WORD = "morning"
COUNT_PREFIX = re.compile(
    r"(?:^|[,:]|_|\b(?:for|just|only|about|be|are|it's|that's|is|say|it|that|and|yes|maybe|meant?|put"
    r"|actually|need|of|so|makes))\W*$"
)
TIME_VERB = compile_phrase("move|push|bring|time|reschedule")
ADD_PREFIX = compile_prefix(r"add|another|(?:extend|lengthen|increase)(?: \w+){1,2} by")
SUBTRACT_PREFIX = compile_prefix(
    r"remove|drop|minus|take (?:off|away)|(?:shorten|reduce|cut|decrease)(?: \w+){1,2} by"
)
DECREMENT_SUFFIX = compile_suffix(
    r"(?:\w+ |of \w+ )?(?:less|fewer|(?:can't|cannot|won't) (?:come|make|be)|(?:is|are)(?:n't| not)"
    r" coming|(?:has |have )?(?:cancell?ed|dropped out|pulled out))"
)
SPEAKER_PLUS_PREFIX = compile_prefix(r"(?:me|myself) (?:plus|\+)")
PAIR_SUFFIX = compile_suffix("couples")
PLUS_ONE_SUFFIX = compile_suffix(
    r"\w+ (?:and|plus|with) an? (?:child|kid|baby|toddler)|(?:\w+ )?(?:plus|\+) (?:me|myself)"
)
SUBGROUP_SUFFIX = compile_suffix("adults?|grown-?ups?|kids?|child(?:ren)?")
UNTIL_PREFIX = compile_prefix(
    r"until|till?|thru|through|(?:check\w* out|leave|(?:fly|go|head|drive) (?:home|back))(?: on)?"
)
EXPLICIT_MOVE = compile_phrase("move|change|switch|reschedule|push")
COMPARISON_PREFIXES = {
    "at_least": compile_prefix("at least|minimum(?: of)?|later than|after|(?<!half )past"),
    "at_most": compile_prefix(
        r"at most|up to|max(?:imum)?(?: of)?|within|budget (?:is|of)|before|by|prior to"
        r"|(?:earlier|sooner) than"
    ),
    "above": compile_prefix("more than|over|above"),
    "near": compile_prefix("around|(?<!how )(?<!what )about|roughly|approximately|close(?:st)? to"),
    "below": compile_prefix("(?:less|fewer|cheaper) than|under|below"),
}
COMPARISON_SUFFIXES = {
    "at_least": compile_suffix(
        r"(?:\w+ )?(?:or (?:more|later|above|better|higher)|onwards?|at the earliest)"
    ),
    "at_most": compile_suffix(
        r"(?:\w+ )?(?:or (?:less|earlier|below|fewer)|at (?:the latest|most)|max|tops)"
    ),
}
# It reverses a comparison in its clause: "can't leave before". "No after 11" only corrects.
_BOUND_NEGATOR = (
    rf"(?!no\b)(?<!why ){NOT}(?! (?:(?:in|on|the) )*_| any(?:thing)? \w+ing)(?: think (?:i|we))?"
    r"|no(?= \w+ than| _| way| time)|nothing|unable|impossible|avoid"
)
_NEGATION_SCOPE_END = (
    r"and|but|so|because|as|if|just|only|with|until|till?|mind|care|matter|sure|know|see|need|must"
    r"|have to|late|miss|i|we|you|(?<=n't )there"
)
NEGATED_BOUND_PREFIX = compile_prefix(
    rf"(?:{_BOUND_NEGATOR})(?: (?!(?:{_NEGATION_SCOPE_END})\b)[\w']+){{0,8}}"
    r" (?:\w+ than|before|prior to|by|after|past|over|above|under|below)"
)
UNSUITABLE_TIME_SUFFIX = compile_suffix(r"(?:is|would be)(?: \w+){0,2} too (?:early|soon|late)")
TIME_PREFIX = compile_prefix("at|@|by|after|before|around|until|than|(?:closer|forward|back) to")
BARE_VALUE_PREFIX = re.compile(
    r"(?:^|,|\b(?:ok|okay|make (?:it|that)|(?:it|that) to|(?:how|what) about))\W*$"
)
BARE_VALUE_SUFFIX = re.compile(r" *(?:$|[,.?!]|(?:please|then|instead|now)\b)")
FOR_PREFIX = compile_prefix("for")
REPLACEMENT_PREFIX = compile_prefix(
    r"make (?:it|that)|(?:it|that) to|try|do|how about|what about|not|say|go (?:for|with)|^that's"
    r"|down to|(?:gone|it|that) up to|(?:size|count|people|guests|nights) to|but (?:i )?(?:wanted"
    r"|meant)"
)
CLAUSE_END_SUFFIX = re.compile(
    r" *(?:$|[,.?!_]|(?:please|pls|then|instead|thanks|on|at|in|for|and|or|if|from|to|i|we|ish"
    r"|there|with|under|by|including|plus"
    r"|now|this|next|starting|would|will|is|was|works|total|altogether|not|but|actually|so)\b)"
)
CONJUNCTION = re.compile(r"\W*(?:/|and)\W*|.*\b(?:or|versus|vs|than)\b.*")
PRONOUN_ONE = re.compile(r"one\b")
PARTITIVE_SUFFIX = compile_suffix("of")
PRICE_QUESTION = compile_phrase("how much|price|cost|fare")
TODAY_WORD = "today"
GREETING_PREFIX = compile_prefix(r"how (?:are you|is it going|'s it going)(?: doing)?")
TODAY_PREFIX = compile_prefix(
    r"for|to|it|_+|leav\w+|travel\w*|arriv\w+|com\w+|go\w*|in|start\w*|from|later|^"
    r"|begin\w*|commenc\w+|as of|effective|nights?"
    r"|people|persons?|ppl|guests|of us|please"
)
DISJUNCTION_PREFIX = compile_prefix("_+ or")
DISJUNCTION_SUFFIX = compile_suffix(r"(?:or|,? ?not|rather than|instead of) (?:an? )?_+")
INCREMENT_SUFFIX = compile_suffix("more|extra|additional")
BARE_INCREMENT_SUFFIX = compile_suffix(r"(?:more|less|fewer)(?! (?!please)\w)")
DEFINITE_PREFIX = re.compile(r"\b(?:the|my|our|that|this) (?:same )?$")
INDEFINITE_PREFIX = re.compile(r"\b(?:an?|some|any|for|to) $")
DESCRIPTION_PREFIX = compile_prefix(
    r"(?:that|this|it)(?: one| place)?(?:'s| is)(?: (?:in|still|too|just|only|merely|also|another"
    r"|an?|plain|old|regular|ordinary|normal|standard))*"
)
SAME_ANSWER = compile_phrase(r"same(?= as| again| please|\W*$)")
SAME_PREFIX = compile_prefix("same")
SAME_LIST = re.compile(
    r"\bsame(?: \w+){1,4}?(?:, \w+(?: \w+){0,3}?)*,? (?:and|&) \w+\b(?!(?: range)? (?:is|does))"
)
LIST_SEPARATOR, SAME_SEPARATOR = re.compile(",? (?:and|&) |, "), ", same "
COMPARISON_REFERENCE_PREFIX = compile_prefix(
    r"(?:^ ?|(?<=, )|(?<=_ )|just |exactly )like (?:the|my|our)|similar to|to match|"
    r"same(?: \w+){0,4} as|near(?: to)?|close(?: by)? to|next to|(?:after|before) (?:the|my|our)"
    r"|(?:in time|on time) for|walking distance (?:of|from|to)|far from"
)
LOOSE_COMPARISON_PREFIX = compile_prefix(r"same(?: \w+){1,6}|(?:that's|is) where")
ALL_BOOKINGS = compile_phrase(
    r"cancel\w* (?:them )?(?:both|all|everything)|bookings|reservations|what (?:did|have)"
)
EMPHASIS_PREFIX = compile_prefix("proper|actual|real|full|be|prefer|specifically|definitely")
NAMING_PREFIX = re.compile(r"\b(?:called|named|name of) [\"']?$")
BOTH_LOCATIONS = compile_phrase(r"between (?:the (?:_+|two|places)|them|those|these|both)")
ANAPHORIC_LOCATION = compile_phrase(r"(?<=from )there|(?<=to )there|(?<=me )there|(?<=us )there")
IMPLICIT_DESTINATION = compile_phrase("there(?! (?:is|are|will))(?<!is there)(?<!are there)")
OTHER_ENTITY = compile_phrase(
    r"the (?:other|previous|earlier) (?:one|place|option)"
    r"|the one (?:before|you \w+ (?:before|earlier))"
)
_ORDINAL_WORDS = {0: "first|1st", 1: "second|2nd", 2: "third|3rd", -1: "last"}
# Before a word for a domain: "the second hotel".
ORDINAL_ADJECTIVES = {
    index: re.compile(rf"\bthe (?:{words}) ") for index, words in _ORDINAL_WORDS.items()
}
_ORDINAL_PHRASES = {
    0: "the former|(?:option|number) (?:1|one)",
    1: "the latter|the middle one|(?:option|number) (?:2|two)",
    2: "(?:option|number) (?:3|three)",
    -1: "the final one",
}
ORDINALS = {
    index: compile_phrase(
        rf"(?:(?:the )?(?:{words}) (?:one|option|place|choice)|the one (?:i|you) \w+ (?:{words}))"
        rf"|(?<!on )the (?:{words})(?= *(?:[,.?!]|$|please|for|on|at|sounds|is|will))"
        rf"|^(?:{words})(?= *(?:[,.?!]|$|please))|{_ORDINAL_PHRASES[index]}"
    )
    for index, words in _ORDINAL_WORDS.items()
}

COMPANION_NOUN = (
    r"(?:wife|husband|partner|spouse|(?:girl|boy)?friend|fiancee?|colleague|mum|mom|mother|dad"
    r"|father|sister|brother|son|daughter|boss|manager|client|neighbou?r|aunt|uncle|cousin|mate"
    r"|date|missus|hubby|other half)(?![\w'])"
)
COMPANION = re.compile(rf"\b(?:my|our|a|her|his|and|n) (?:\w+ )??{COMPANION_NOUN}")
PARTY_TOPIC = compile_phrase(
    rf"{COMPANION_NOUN}|grand(?:ma|pa|ad)|parents|numbers|headcount|joining|tagging|bringing"
    r"|(?:is|are|'s|'re) coming|dropped out|(?:forgot|count)(?: to count)? my"
)
COMPANION_PAIR = compile_phrase("(?:my|her|his) (?:parents|grandparents|in-laws)")
_COMPANIONS = r"(?:friends|colleagues|others|kids|children|sisters|brothers|sons|daughters|mates)"
UNCOUNTED_COMPANIONS = compile_phrase(rf"(?:my|our|the|some|few) (?:{_COMPANIONS}|family|team)")
COMPANION_SUFFIX = compile_suffix(rf"{_COMPANIONS}|friend|colleague|other|kid|child|of (?:them|my)")
SPEAKER_IN_PARTY = compile_phrase(
    r"(?:me|myself|i),? (?:and|n|plus|\+|with)|(?:and|plus) (?:me|myself)|me, my"
    rf"|{COMPANION_NOUN} and i|(?:parents|kids|friends|children) and i"
    r"|(?<!check )(?<!talk )(?<!speak )(?<!confirm )with my|(?:coming|going|travell?ing) with"
    r"|(?:taking|bringing) my"
)
PARTY_SIZES = {
    1: compile_phrase(
        r"(?:just|only)(?: for| be)? (?:me|myself)|(?:by|for) myself|on my own|alone|solo"
        r"|(?:a|a single) (?:ticket|seat)"
    ),
    2: compile_phrase("both of us|a couple(?= of (?:us|people|tickets)| *[,.]|$)|a pair"),
    4: compile_phrase("a foursome"),
}
DAY_COUNTS = {
    1: compile_phrase("(?:a|a single|the) night(?! of)|overnight|(?:just|only) (?:for )?tonight"),
    2: compile_phrase("a couple(?: of)? (?:nights|days)"),
    7: compile_phrase("(?:a|the|a whole|a full) week"),
    14: compile_phrase("a fortnight"),
}
WEEK_SUFFIX = compile_suffix("weeks?")
DAY_INCREMENTS = {
    1: compile_phrase(
        r"(?:an extra|another|an additional|add an?(?: \w+)?) (?:night|day)|a (?:night|day) longer"
    ),
    -1: compile_phrase(
        r"a night (?:less|fewer|shorter|off)|"
        r"(?:drop|remove|cut) (?:a|the last) night"
    ),
}
PARTY_INCREMENTS = {
    1: compile_phrase(
        rf"{COMPANION_NOUN}(?:'s| is| will be) (?:also |now )?(?:joining"
        r"|coming (?:too|along|as well))"
        r"|(?:another|an extra|add a|a (?:second|third|fourth|fifth|sixth))"
        r" (?:person|guest|ticket|seat)"
    ),
    -1: compile_phrase(
        rf"{COMPANION_NOUN} (?:can't (?:come|make it)|isn't coming"
        r"|(?:has )?(?:cancelled|dropped out))"
    ),
}
END_DATE_PREFIX = compile_prefix(
    r"to|until|till?|through|thru|-|(?:out|leav\w+|depart\w*|home|back)(?: on)?"
)
NEXT_NIGHT_PREFIX = compile_prefix("_+(?: night)? (?:and|&)")

# Adjustments
_AMOUNT = (
    r"(?P<amount>half an hour|(?:a )?quarter of an hour|an hour and a half"
    r"|(?:_+|an?|the) (?:min(?:ute)?|hour|day)s?)"
)
SHIFTS = (
    compile_phrase(rf"{_AMOUNT} (?:later?|earlier|sooner)"),
    compile_phrase(
        r"(?:push|put|mov|shift|bring|delay|postpon)(?:e|t?ing)?(?: [\w']+){1,3}? "
        rf"(?:back |forward |up )?(?:by )?{_AMOUNT}(?: back| forward)?"
    ),
    compile_phrase(r"the (?:next|following|previous) (?P<amount>day)"),
    compile_phrase(r"the (?P<amount>day) (?:after|before)"),
)
LEAD_TIME = compile_phrase(rf"{_AMOUNT} (?:before|early|ahead)")
EARLIER = compile_phrase("earlier|early|ahead|sooner|forward|up|before|previous")
# The first unit that an amount contains gives its length.
UNIT_MINUTES = {"and a half": 90, "half": 30, "quarter": 15, "min": 1, "hour": 60, "day": 1440}
RETURN_TRIP = compile_phrase(
    r"return(?! tickets?)|returning|(?:come|coming|get|go|way|trip|us|me|_+) back(?! to the)"
)
REVERSAL = compile_phrase(
    r"other way|reverse\w*|opposite direction|backwards|vice versa|(?:swap|switch|flip) (?:them"
    r"|those)"
)
