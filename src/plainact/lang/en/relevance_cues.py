"""English cues of text that is no part of a task, or that asks for what no task has.

`cue_patterns` describes their form.
"""

import re

from plainact.lang.en.cue_patterns import NOT, compile_phrase, compile_prefix
from plainact.lang.en.task_cues import CLAUSE_BOUNDARY, EXCLAMATION
from plainact.lang.en.value_cues import COMPANION_NOUN

DIGRESSION = compile_phrase(
    r"by the way|btw|who|weather|forecast|(?:be|to|it) (?:rain|snow)\w*|any idea|unrelated"
    r"|do you know"
)
TASK_WORD = compile_phrase(
    r"book\w*|reserv\w+|cancel\w*|of us|people|nights?|address|phone|postcode"
)
# A clause with one of these is about the task, whatever else it says.
REQUEST = compile_phrase(
    r"wants?|needs?|(?:would|\w+'d) (?:\w+ )?(?:like|love)|fancy|book|reserve|make|change|move"
    r"|please|let's|prefer\w*|look\w*|find|get|try|(?:can|could|shall) (?:i|we|you)|(?:how|what) "
    r"about|should|must|have to be|meant?|better|best|fine|works|ok|okay|suits?|ideal|possible"
    r"|doable|feasible|(?:decided|settled) on"
    r"|availab\w+|go (?:for|with)|leav\w+|arriv\w+|depart\w*|travel\w*|stay|(?:me|us) up|be there"
    r"|of us|come|(?:is|are|be|\w+'re|i'm) coming|how much|costs?|owe|join\w*|bring\w*|wrong|late"
    r"|(?:set|head)(?:t?ing)? (?:off|out)"
    r"|land|check(?:ing)? in|dropped out|cancell?ed|party|group|headcount"
    r"|(?:we(?:'re| are|'ll be| will be)|there(?:'s| is| are|'ll be| will be))"
    r" (?:going to be |down to |up to |\w+ )?_+"
)
# The start of a whole clause, as opposed to a fragment such as "Friday, window seat".
SUBJECT = re.compile(
    r"\W*(?:(?:oh|well|anyway|actually|ugh|last \w+) )*(?:(?:i|we|he|she|they|it|there|someone)"
    r"(?:'\w+)? |(?:is|are|does|did|do|will|what|who|when|why|how (?:many|old))\b"
    r"|(?:(?:my|our|his|her|the) (?:[\w']+ ){0,3})?[\w']+ (?:is|are|was|were|has|had|will|won|said"
    r"|says|starts|begins|ends|finishes|opens|closes|loves|likes|lives|turns|goes|lands|plays)\b"
    r"|(?:my|our|his|her|the) (?!_)\w+ \w+[^s\W]s (?:on |in |out |off )?(?:at|on) )"
)
# A statement about a third party or an event, unless it gives a preference: "my shift ends at 2".
THIRD_PARTY_SUBJECT = re.compile(
    rf"\W*(?:my|our|his|her|the) (?!{COMPANION_NOUN})(?P<noun>[a-z]+) (?!of\b)[a-z]+"
    r"(?!.*\b(?:can|only|be[st]t(?:er)?|works?|suits?|prefer\w*|wants?|needs?|should|must|of us)\b)"
)
# What has happened, or is only a reason for the request.
BACKGROUND = compile_phrase(
    r"(?:i|we) (?:just |already )?(?:had(?!.* in mind| \w+ed| said)|ate|took|went|spent|saw|gave"
    r"|woke|lost|got (?:up|home|back|here|married)|slept|ran|met|bought|drove|flew|paid"
    r"|found|came|made|(?!want|need|hop|decid|chang|ask|prefer|lik|plann|figur|wonder|mention"
    r"|request)\w{3,}ed)"
    r"|i heard _+(?=\W*$)|^\W*_+'s _+(?=\W*$)|^\W*_+ was (?:such|so|an? (?!mistake|typo|error))\w*"
    r"|(?<!the )last (?:year|month|week|time|_+)|ago|it's already"
    r"|(?:my|our) _+ (?:is|gets|arrives|leaves|starts|ends)\b(?=.* so\W*$)"
)
# An existing arrangement: "we have a table", "my taxi is at five".
POSSESSION = re.compile(
    r"(?:^|[,.] ?)(?:(?:i|we|he|she|they|my \w+)(?: already)?(?:'ve got"
    r"| (?:have|has)(?: got)?) an? _"
    r"|(?:my|our) _+ (?:[\w:]+ ){0,6}is (?:at|for|on|booked|already|arranged|sorted))"
)
# In delexicalized text, a plan that asks for nothing by itself: "we'll come by train".
TRAVEL_PLAN = compile_phrase(
    r"(?:i|we)(?:'ll| will| can| could)(?: just| always)? (?:(?:come|go|travel|arrive|get there) by"
    r"|(?:take|catch|use) (?:an?|the)) KEYWORD(?: instead| then)?(?=\W*$)"
)
PERSON_DESCRIPTION = compile_phrase(rf"{COMPANION_NOUN} (?:is|turns|will be) _+")
# An answer in unusual words: "I reckon 7pm", "my wife says Saturday".
SHORT_ANSWER = re.compile(
    rf"\W*(?:(?:i|we)(?:'m|'re|'d| am| are)? (?:\w+ly )?\w+|my (?:{COMPANION_NOUN}|diary) says)"
    r" (?:(?:for|at|on|around|about) )?_+(?: \w+)?\W*"
)
# The time of something else: "take my pills at 21:00", "the 18:00 news".
EVENT_TIME = re.compile(
    r"\b(?:the _+ (?!slot|sitting|service)(?=[^_]*$)|(?:my|our|an?|the) (?=[a-z]+ (?:at|for) _))"
    r"(?P<noun>[a-z]+)"
)
CLAUSE_END = re.compile(r" *(?:$|[,.?!]|and\b|but\b|so\b)")
# A question that only repeats the request beside it: "Are there any?", "Can you look that up?"
SEARCH_QUESTION = compile_phrase(
    r"(?:can|could|would|will) you|(?:is|are) there|do you (?:have|know of)|know of|anything"
    r"|why not|if (?:that|it) fails"
)
ATTRIBUTE_QUESTION = re.compile(
    r"\W*(?:(?:is|are|does|do|has|will|would) (?:it|they|the|_+)|what(?:'s| is| will) the)\b"
    r"(?!.*possible)"
)

# The form of a request
ITEM_BOUNDARY = re.compile(
    rf", so\b|(?!(?<=\w )also)(?:{CLAUSE_BOUNDARY.pattern})|[&/]|\b(?:or|as well as|along with)\b"
    r"|(?<=\w) (?=(?:is|are) there an? )"
)
REASON_END = re.compile(r"\bso$")
_OPENER = r"\W*(?:(?:oh|ok|okay|well|now|also|just|please|pls|kindly|yes|btw|by the way) )*"
_POLITE_OPENER = r"(?:can|could|would|will) you (?:(?:please|also|just) )*"
# A question, a command, or a request for a definite thing.
DIRECT_REQUEST = re.compile(
    rf"{_OPENER}(?!{EXCLAMATION})"
    r"(?:(?:what|which|where|when|who|why|how)(?:'s)?\b(?! about| very)|is|are|does|has"
    r"|(?:do|can|could|will|would|may|should) (?:i|we|they|it|there|the|_+)|do you"
    rf"|(?:{_POLITE_OPENER})?(?:tell|give|send|get|order|arrange|add|ask|let (?:them|the|me)"
    r"|include|make sure|put|have (?:them|the)|remind|charge|note|mention|show|request|bring"
    r"|provide|\w+ (?:me|us) an?)|(?:i|we)(?:'ll|'d| will| would| also| just)* (?:need|want|like)"
    r" (?:to know|(?:to (?:see|get|have) )?(?:the|its|their)))\b"
)
INDIRECT_REQUEST = compile_phrase(
    r"(?:i|we)(?:'ll| will| also| just)* (?:need|want|require)|(?:\w+'d|would) (?:also )?(?:like"
    r"|love)|(?:must|should|(?:has|needs) to) (?:be|have)|wondering|(?:can|could|would|will) you"
    r"|check|find|please|any chance"
)
# Without one of these, a clause is an item of a list.
FULL_CLAUSE = compile_phrase(
    r"(?:i|we|you|he|she|they|it|that|there|what)(?:'\w+)?(?! _)(?<!for you)(?<!of it)"
    r"|is|are|was|were|does|do|has|will|would|sounds?|looks?|\w+n't|not|no|nothing|if|since|which"
    r"|where|when|how"
)
# A value with no mention: "the same day", "for my wife", "a night longer".
IMPLICIT_VALUE = compile_phrase(
    rf"same|near\w*|later|earlier|longer|shorter|nights?|hours?(?<!ing hours)|{COMPANION_NOUN}"
    r"|in time|cheape(?:r|st)|myself"
)
CLAUSE_AFFIXES = re.compile(
    rf"^{_OPENER}|(?:\W|\b(?:{ITEM_BOUNDARY.pattern}|please|pls|too|as well)\b)+$", re.IGNORECASE
)
# The rest of a noun phrase, as "password" is in "wifi password".
COMPOUND_HEAD = re.compile(
    r"(?: (?!\w+(?:ly|ing|ed)\b)[a-z]{3,}\b){1,2}?"
    r"(?= *(?:$|[,.?!&/]|\b(?:and|or|at|for|of|in|please)\b))"
)
UNSERVED_OPTION = r"(?:e-?mail|text|sms|whatsapp) (?:me|us)|under (?:the|my) name"

# A phrase of up to three words after a cue. It counts only if the logs' users never said them.
_STOP_WORD = (
    r"(?:for|on|at|in|to|from|with|and|or|but|if|that|which|is|please|too|as|by|so|near|i|we"
    r"|instead|now|then|after|before|there|here|it)\b"
)
_PHRASE = rf"(?P<phrase>(?!{_STOP_WORD})[a-z][\w'-]*(?: (?!{_STOP_WORD})[a-z][\w'-]*){{0,2}})"
_PHRASE_END = rf"(?= *(?:$|[,.?!_]|{_STOP_WORD}))"
REQUIREMENTS = (
    re.compile(
        r"\b(?:(?:with|has|needs?|want|(?<=d )like|must have|should have|ask for|request|order"
        r"|include"
        r"|book|reserve|arrange)(?: me| us)? an?|allows?|accepts?|offers?|serves?|that has"
        rf"|must be|(?<=_ )(?:with|and an?))(?! (?:my|our|the|an?)\b) {_PHRASE}{_PHRASE_END}"
    ),
    re.compile(r"\b(?P<phrase>[a-z]+[- ](?:free|friendly|accessible))\b"),
    re.compile(r"\b(?P<phrase>(?:near|beside|next to|close to|overlooking) (?:the|an?) [a-z]+)"),
    # These endings make adjectives of praise, as in "a charming hotel".
    re.compile(
        r"\b(?:an?|any|some) (?!\w+(?:ly|ate|ful|ing|ous|ent|able) )(?P<phrase>[a-z][\w-]*)(?= _)"
    ),
)
# These words only frame a request.
FILLER_WORD = compile_phrase(
    r"please|pls|plz|thanks?|thx|cheers|ta|obliged|yes|yeah|yep|ok|okay|sure|sorry|hi|hello|hey|oh"
    r"|ah|hm+|um+|anyway|mate|love|maybe|perhaps|plus|asap|yet|again|else|anything|either|whether"
    r"|together|instead|rather|otherwise|tho(?:ugh)?|\w+ly|\w+'(?:s|d|ll|re)|question|favou?r"
    r"|hand|look|chat|think|bit|little|quick"
    r"|perfect|nice|fine|wonderful|fantastic|amazing|awesome|excellent|brilliant|super|superb|cool"
    r"|smashing|cracking|splendid|sounds?|help|assist|possible|able|tell|give|send|find|provide"
    r"|check|info|information|details?|exact|specific|particular|clear|similar|places?|town|city"
    r"|ones?|options?|fits?|doable|feasible|available|recommendation|suggestion|booking"
    r"|reservation|really|very"
)
# Praise, people and figures of speech require nothing of an entity.
NO_REQUIREMENT = compile_phrase(
    rf"{COMPANION_NOUN}|friends|colleagues|clients|guests?|group|kids|toddler|baby|party|decent"
    r"|proper|tasty|delicious|yummy|pleasant|fun|simple|regular|ordinary|normal|standard|suitable"
    r"|fresh|hot|warm|gourmet|ethnic|grab|crave"
    r"|actual|real|reliable|whole|full|dozen|foursome|multi|treat|break|rest|pleasure|fortnight"
)
NEGATED_REQUIREMENT_PREFIX = compile_prefix(rf"{NOT}(?: \w+){{0,2}}")
COUNTED_NOUN = re.compile(r" (?:\w+ )?(?:people|persons|passengers|cars)\b")
AMENITY_PREFIX = compile_prefix("(?:with|has|have)(?: free)?")
# What a detail is needed for: "the postcode for the satnav".
_PURPOSE = (
    r"sat[- ]?nav|gps|(?:google )?maps?|navigation|directions|cabbie|driver|invit(?:e|ation)s?"
    r"|records?|notes|diary|calendar|itinerary|paperwork|forms?|visa|insurance|expenses"
    r"|emergenc(?:y|ies)|journey|drive"
)
UNKNOWN_NAME = re.compile(
    r"\b(?:called|named|book|reserve|(?:table|room|stay|eat|reservation|booking|_+) at"
    r"|tell me about"
    r"|(?:number|address|post ?code|details) (?:of|for))(?: me| us)?(?: in)?(?: at)?(?P<the> the)? "
    rf"(?!(?:an?|my|our|some\w*|any\w*|us|me|one|this|them|\w+est|{_PURPOSE})\b)"
    rf"{_PHRASE}{_PHRASE_END}"
)
UNKNOWN_LOCATION = re.compile(
    r"\b(?:from|to|(?:up|off) at) (?:the )?"
    r"(?P<phrase>(?:\d+[a-z]? )?(?:[A-Z][\w']+(?: [A-Z][\w']+){0,3})"
    r"|\d+[a-z]? (?:[a-z']+ ){1,2}(?:road|street|lane|avenue|way|drive)\b"
    r"|(?<=from )[a-z]+(?= to\b))"
)
