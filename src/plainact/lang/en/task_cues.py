"""English cues of what a user asks of a task. `cue_patterns` describes their form."""

import re

from plainact.lang.en.cue_patterns import NOT, compile_phrase, compile_prefix, compile_suffix

SPELLING_VARIANTS = {
    "dont": "don't",
    "doesnt": "doesn't",
    "cant": "can't",
    "im": "I'm",
    "isnt": "isn't",
    "wont": "won't",
    "bok": "book",
    "teh": "the",
    "wfi": "wifi",
    "fone": "phone",
    "wensday": "wednesday",
    "tonite": "tonight",
    "whats": "what's",
    "lets": "let's",
    "thats": "that's",
}
SENTENCE_BOUNDARY = re.compile(
    r"(?:(?!(?<=_)\? n(?:o|ah|ope)\b(?! \w+ \w))[?!;\n]|\.(?!\w))[.?! ]*"
)
CLAUSE_BOUNDARY = re.compile(r",| -+ |[\u2013\u2014]|\b(?:and|but|also|then|plus|so|because)\b")
# It starts as a question does: "what a shame", "how annoying".
EXCLAMATION = (
    r"what (?:an?|bad luck|rotten luck)\b"
    r"|how (?:\w+(?:ing|ful|ous|ate)|lovely|nice|kind|sad|odd|strange)(?= *(?:$|[,.!]))"
)
QUESTION = re.compile(
    rf"\? *$|^(?:(?:and|also|so|oh|ok|okay|great|thanks),? )*(?!{EXCLAMATION})"
    r"(?:what|which|where|when|who|why|how"
    r"|whats|is|are|does|do (?:you|they|i|we)|can|could)\b"
)
ADDITION = compile_phrase("also|as well|too|next|separately|another thing")

# Requests
INFORMATION_REQUEST = compile_phrase(
    r"tell me|give me|know|send|(?:need|like|want|have|get|just|and|also|plus) (?:the|its|their)"
    r"|what|which|confirm|remind|provide"
)
ENTITY_QUESTION = compile_phrase(
    r"(?:is|are|does|do|has|will|did) (?:it|they|that|this|both|either|the \w+|_+"
    r"|there(?= (?:free |any )?_))"
    r"(?! (?:be )?possible)|(?:whether|if|that) (?:it|they) (?:is|are|has|have|offers?)(?= .*\?)"
    r"|(?:know|check|confirm|tell me) (?:whether|if|that) (?:it|they)|can (?:i|we) park"
    r"|(?:that's|it's|it is)(?=.*(?:right|correct|isn't it) ?\?)|so it"
)
# "Hotel or guesthouse?" It matches the empty text before the first option.
BARE_CHOICE_QUESTION = re.compile(
    r"(?=(?:\w+,? )?(?:an? )?_+(?:,? (?:or )?(?:an? )?_+)+ ?\?)(?=.* or )"
)
# A clause with none of these continues a list: "(what is the address and) phone of Kambar".
REQUEST_HEAD = compile_phrase("i|we|you|me|is|are|does|what|which|where|how")
ENTITY_PRONOUN = compile_phrase("it|its|they|their|that one|this one")
# It repeats the last question for another entity: "And Royal Spice?"
ELLIPTICAL_QUESTION = re.compile(
    r"\W*(?:and|(?:and )?(?:what|how) about)(?: of| for)?(?: the)? _+\W*"
)
EXISTENTIAL_WORD = "there"
COMPLEMENTIZER = compile_phrase("whether|if|that")
AMOUNT_QUESTION = re.compile("how much")
OWN_DETAIL_PREFIX = compile_prefix(r"my|under|same(?: \w+){0,3}")
UNWANTED_DETAIL_PREFIX = compile_prefix(rf"{NOT} (?:need|want)(?: (?:the|their|its))?")
DESCRIPTION_REQUEST = compile_phrase(
    r"(?:tell me|hear|know more) (?:\w+ ){0,3}about"
    r"|(?:more|some|the|its|their) (?:info\w*|details)"
)
RECOMMENDATION_REQUEST = compile_phrase(
    r"recommend\w*|suggest\w*|you (?:choose|pick|decide)|(?:pick|choose) (?:one|for|any|something)"
    r"|your (?:choice|pick|favou?rite|call)|surprise me|any (?:one|of (?:them|those)|ideas?)"
    r"|(?:the|is) best|what (?:have you got|do you have)"
)
LIST_REQUEST = compile_phrase(
    r"list|(?:what|which) (?:are (?:they|the (?:others|rest|names|_+))|ones)"
    r"|(?:the|my|some|few|of|what) (?:options|choices)"
    r"|(?:name|suggest|recommend|give me|show me) (?:a few|some|a couple|several|two|three)"
    r"|(?:what|which)(?: \w+){1,3} (?:do you (?:have|offer|sell)|are (?:there|available))(?= ?\?)"
)
ALTERNATIVE_REQUEST = compile_phrase(
    r"another(?! (?:night|day|time|thing|question|person|booking|reservation|couple|guest"
    r"|adult|child|friend|ticket|seat))"
    r"|other (?:one|option|suggestion|place|choice|_+)s?|alternatives?"
    r"|any others?(?! (?:day|time|date))|different(?! (?:day|time|date))"
    r"|(?<!found )some(?:thing|where) else|other than that|what else|next one"
    r"|(?:not|don't (?:like|want|fancy)) (?:that|this) (?:one|place)"
)
SCHEDULE_SHIFTS = {
    comparison: compile_phrase(
        rf"(?:an?|anything|something|one|leaves?|bit|little|any) {word}|{word} (?:one|_+){phrase}"
    )
    for comparison, word, phrase in (
        ("at_least", "later", "|next _+|too early"),
        ("at_most", "earlier", "|too late"),
    )
}

# Bookings
BOOKING_VERB = "book|reserve"
BOOKING_COMMAND = (
    r"(?:(?:^|[.!?:])\W*|(?:please|pls|you|just|now|let's|(?<!n't )(?:like|want|need) to) )"
    rf"(?:{BOOKING_VERB})"
)
BOOKING_TERM = compile_phrase(r"book\w*|reserv\w+|cancel\w*|refund\w*|walk[- ]ins?|turn up")
BOOKING_PATTERN = (
    rf"{BOOKING_VERB}|(?:make|need|like|want|get|have|do|try|with) (?:me |us )?(?:an?|the) "
    r"(?:\w+ )?(?:booking|reservation)|(?:booking|reservation) (?:for|at|please)|sign (?:me|us) up"
    r"|get (?:it|that|us|me) (?:booked|in)|put (?:me|us) down|(?:i|we)'ll take (?:it|that)"
    r"|(?:like|want|need) (?:(?:it|that) (?:booked|reserved)|to (?:buy|purchase))"
)
AVAILABILITY_QUESTION = compile_phrase(r"availab\w+|(?:have|any) (?:space|vacanc\w+)|fit us in")
BOOKING_QUESTION = compile_phrase(
    r"(?:do|would|will) (?:i|we|you) (?:(?:need|have) to (?:book|reserve|make)|need a (?:booking"
    r"|reservation))|should (?:i|we) book"
    r"|(?:is|are) (?:a |advance )?(?:booking|reservation)s? (?:required|needed|necessary)"
    r"|(?:takes?|requires?|accepts?) (?:a )?(?:booking|reservation)s?"
    r"|(?:necessary|required) to (?:book|reserve)"
    r"|(?:cancell?ation|refund) (?:policy|fee|charge)|how (?:do|would) (?:i|we) (?:book|reserve)"
    r"|(?:if|in case) (?:i|we) (?:\w+ ){0,2}cancel|cancel (?:\w+ )?(?:later|for free)"
    r"|what (?:happens |would happen )?if (?:i|we) (?:can't|cannot|don't|miss)|should one"
    r"|how (?:far|long|early)(?: \w+){1,5} (?:book|reserve)"
)
STATUS_QUESTION = compile_phrase(
    r"(?:is|was|has|did|(?<!to )(?<!i )(?<!we )have|are)"
    r" (?:it|that|you|we|my \w+|our \w+|the \w+)(?: \w+){0,2} "
    r"(?:book(?:ed)?|reserved|confirmed|cancell?ed|changed|go(?:ne)? through)(?=.*\?)"
    r"|(?:did|have) (?:i|we|you) book\w*"
    r"|(?:details of|remind me of|recap|list|show(?: me)?|confirm|verify|check)(?: that)? (?:my"
    r"|our) (?:booking"
    r"|reserv)\w*"
)
DETAIL_QUESTION = compile_phrase(
    r"(?:(?:what|which) (?:day|date|time)|how many (?:people|nights|tickets|seats))"
    r" (?:is|was|did|have|are|were) (?:it|that|i|we|you|my|our|the (?:booking|reservation))"
)
NON_COMMITMENT = compile_phrase(
    r"how (?:much|long)|price|cost|fare|if (?:i|we)|before|might|may(?! i| we)|maybe"
    r"|probably|possibly(?<!you possibly)(?<!i possibly)|tried|(?:was|were) going to|thinking"
    r"|considering|whether"
)
# A booking verb after this is not the user's request, and a booking noun is an existing one.
THIRD_PARTY_PREFIX = compile_prefix(
    r"(?:(?:my|our|the) \w+|he|she|they|some(?:one|body)(?: else)?)"
    r"(?: will|'ll| can| should|(?: is|'s| are|'re) (?:going to|\w+(?<!look)(?<!ask)ing))(?: make)?"
    r"|(?:(?!need|want|hop|fanci|lik|lov|prefer)\w\w+ed|(?<!you )got|has)(?: me| us)?(?: out)?"
    r"(?= an? | the )"
    r"|can (?:people|one|anyone)|(?:hard|easy|difficult) to|there(?:'s| is)"
    r"|(?:told|advised) (?:me|us) to|(?:writing|reading|read) a|^\W*(?:my|our)"
    r"|(?:what|which|who|where|how)(?! about)(?: \w+){0,2} (?:do|should|would|can) (?:i|we)"
    r" (?:call|ring|phone|dial|contact|use) to(?: \w+){0,2}"
)
DEFERRAL = compile_phrase(
    rf"{NOT} (?:(?:need|want|ready|looking|going|asking|have|to|you|a|any|make|for|the|do) )*"
    r"(?:book|reserv)\w*|not (?:just )?(?:yet|now|right now|at (?:the moment|this time))|hold off"
    r"|(?:book|reserve|do|decide)(?: \w+){0,2}(?<! for) (?:later|myself|ourselves)|without booking"
    r"|(?:i|we)(?:'ll| will) book (?:it )?for (?:myself|ourselves)"
    r"|(?:let me|(?:i|we)(?:'ll| will| need to| have to| must)) (?:think"
    r"|(?:check|talk|speak) (?:with|to)|ask (?:my|the))"
    r"|get back to you|(?:maybe|perhaps) (?:later|another time)|not today(?! ?,? \w+day| ?,? tom)"
    r"|but first|(?:do|book) (?:it|that) (?:online|by phone|directly)"
    r"|(?:i|we)(?:'ll| will|(?:'m|'re| am| are) going to) (?:just )?(?:call|ring|phone)"
    r"(?: \S+){1,5} (?:to|and) (?:book|reserve)"
    r"|(?:i|we)(?:'m|'re| am| are) (?:staying at|booked)(?=.* nights?)"
    r"|just (?:looking|browsing|checking|curious|(?:need|want|after)\w* (?:the |some )?info\w*)"
    r"|already (?:\w+ ){0,2}(?:booked|reserved|booking|reservation|room|table|tickets?)"
    r"|think about it|(?:i|we|she|he) made (?:a|the|my|our) (?:booking|reservation)"
    r"|(?:has|have|had|i've|we've|i|we|she|he) (?:booked|reserved)"
    r"|(?<!can )(?<!could )(?<!may )(?<!do )(?:i|we)(?: have|'ve got) a (?:booking|reservation)"
    r"|(?:booking|reservation) (?:is not|isn't) (?:needed|necessary)"
)
# After a booking these ask to cancel it, whereas "never mind" only drops a request.
STRONG_RETRACTION = compile_phrase(
    r"(?:scrap|scratch|drop|skip) (?:it|that|the (?:_+|whole|idea))|give it a miss|decided against"
    r"|changed (?:my|our) minds?|found some(?:where|thing) else|made other (?:plans|arrangements)"
)
RETRACTION = compile_phrase(
    rf"{STRONG_RETRACTION.pattern}|never ?mind|nvm|forget (?:it|that|about|the|i)|disregard|abort"
    r"|ignore (?:it|that|my)|let's not|second thoughts(?! ?,? \w)|hold that thought|on hold"
    r"|leave (?:it|that|the (?:booking|reservation))(?= *(?:$|[,.!]|for now|as))|not ready"
    r"|(?:actually|wait|no|please),? (?:don't|do not)(?= ?[,.!]|$)"
    r"|(?:don't|not) bother|(?:don't|do not) (?:book|reserve) anything"
    rf"|(?:don't|do not) (?:want to )?(?:go ahead|proceed)|{NOT} need (?:it|one)\b(?! \w)"
)
# The others only suggest it, so a value or a request beside them wins.
ABANDONMENT = compile_phrase(
    rf"{RETRACTION.pattern}|don't worry about|no need(?! to| for)|take (?:that|it) back"
    r"|^actually,? no(?=\W*$)|(?:i|we)(?:'ll| will|(?:'m|'re| am| are) going to) (?:just )?"
    r"(?:walk|pass|cook|(?<=just )(?:turn|show) up|drive (?:myself|ourselves|instead))"
)
_BOOKING_NOUN = r"(?:booking|reservation|tickets?|seats?)"
_NOT_NEEDED = (
    rf"(?:(?:{NOT}|no longer)(?: be)? (?:need|want|require)\w*|no need for|forget(?: about)?|scrap"
    r"|scratch|drop|ditch|delete|remove|get rid of|scrub|kill|axe|bin|nix|erase|discard|dump|annul"
    r"|rescind|terminate|stop|free up|give up|abandon)"
)
# The user no longer wants the task. That cancels a booking, and ends a request that has none yet.
WITHDRAWAL = compile_phrase(
    r"(?:i|we)(?:'m|'re| am| are) (?:not|no longer) (?:going|coming|travell?ing|interested)"
    r"(?:(?! (?:to|from|in|until|by|for)\b)|(?: \w+){1,4} (?:after all|any ?more))"
    r"|(?:(?:i|we) (?:can't|cannot|won't|will not|can no longer)"
    r"|unable to|not able to)"
    r"(?: be able to| be)? (?:make it|come|coming|there|attend|go|going|travel)"
    r"(?!(?: any)? (?:before|after|until|till|by|\w+ than) _)"
    rf"|{_NOT_NEEDED} (?:(?:the|a|any|my|our|this|that|those) )?(?:\w+ )?{_BOOKING_NOUN}(?! \w+er)"
    rf"|(?:{NOT}|no longer)(?: be)? (?:need|want|require)\w* (?:it|them|that) (?:any|after|now)\w*"
    rf"|(?:{NOT}|no longer) want it(?! \w)|no longer need (?:it|them)"
    r"|no longer (?:need|want|require)\w*(?! \w)|(?:trip|plan|visit|it|_+)(?:'s| is) off(?! the)"
    r"|(?:pull|back|(?<=to )drop) out(?! of \w+ing)"
    r"|give (?:it|(?:my|our|the) \w+) (?:away|to some)\w*"
)
OWN_TRANSPORT = compile_phrase(
    r"(?:a|my|our) (?:[a-z]+ )?[a-z]+(?:'s|'ll| is| are| will| can| has| says)"
    r"(?: (?:just|going|offered|offering|to|be|s?he|they|can|will))*"
    r" (?:driv|pick|collect|fetch|tak|drop|runn?|giv|offer)(?:e|ing|ed)? (?:me|us)"
    r"(?! back| home)"
)
WITHDRAWAL_PREFIX = compile_prefix(
    rf"{_NOT_NEEDED}(?: this| that| any)?|(?:^|,|so)\W*no|(?:not|\w+n't) (?:taking|using|send"
    r"|bother with|take|use)|never ?mind(?: about)?|nvm"
)
WITHDRAWAL_SUFFIX = re.compile(
    r" *(?:$|[,.!?]|any ?(?:more|longer)|after all|now|then|please|though|booked|needed)"
)
NO_LONGER_NEEDED_PREFIX = compile_prefix("no longer (?:need|want|require)|won't be needing")
NOT_NEEDED_SUFFIX = compile_suffix(r"is(?:n't| not| no longer) (?:needed|required|happening)")
CANCELLATION = compile_phrase(
    r"(?<!had to )(?<!'d have to )(?<!n't have to )(?<!would have to )cancel(?:l?ing|l?ation)?"
    r"|(?:want|like|need|get|have) (?:\w+ ){1,2}cancell?ed|unbook|void"
    r"|withdraw|revoke|refund|release (?:it|my|our|the)|(?:call|take) (?:\w+ ){0,3}off|undo"
    rf"|return (?:my|our|the) {_BOOKING_NOUN}|take (?:my|our|the|that) {_BOOKING_NOUN} back"
    rf"|(?:delete|remove|get rid of) (?:it|(?:my|our|the|that) (?:\w+ )?{_BOOKING_NOUN})"
)
BARE_OBJECT = re.compile(r" *(?:the|my|our) _+(?: booking| reservation| too| please|\W)*")
BOOKING_REFERENCE = compile_phrase(rf"(?:my|our|the|that) (?:\w+ )?{_BOOKING_NOUN}")
FIRST_BOOKING = compile_phrase(rf"(?:first|earlier|original) {_BOOKING_NOUN}")
NEW_DETAIL = compile_phrase(
    r"(?:it|we|there)(?:'s|'re| is| are|'ll| will)(?: (?:going to|be|only|just|now|actually|the))*"
    r" (?:_+|me)(?: of us| people| nights?)?(?: now)?(?= ?[,.!]|$)"
)
# Beside a cancellation or a withdrawal, it offers other details.
REPLACEMENT = compile_phrase(
    r"instead|make (?:it|that)|(?:can|could) (?:i|we|you) (?:do|have|try|come|go)|let's|better"
    r"|(?:how|what) about|works|possible|rebook|(?:is|would|does) _+(?: \w+){1,2}(?= ?\?)"
    r"|(?:scratch|scrap|ignore|forget) (?:that|it)(?=\W+(?:(?:at|on|for) )?_+(?: \w+)?\W*$)"
    r"|(?:^|(?<=[,;] ))(?:(?:at|on|for) )?_+(?: \w+)?(?: please| then)?(?=\W*$)"
    rf"|{NEW_DETAIL.pattern}"
)
# Beside a value, it shows that a sentence changes the task and does not withdraw it.
VALUE_CORRECTION = compile_phrase(
    r"(?<!n't )(?<!not )make (?:it|that)|meant|should be|change (?:it|that|the|my|our)|move|extend"
    r"|(?:i|we)(?:'d|'ll| would| will)?(?: now| actually)? (?:need|want|like|prefer)"
    r"|(?:can|could) (?:i|we|it|the)|_+ (?:more|extra|fewer|less)"
)
DISPUTE_PREFIX = compile_prefix(r"change|wrong|different|another|amend|update|correct|fix|got")
OTHER_TIME = compile_phrase("(?:be|it|bit|little|come) (?:later|earlier)")
DISPUTE_SUFFIX = compile_suffix(r"(?:is|was|are) (?:wrong|incorrect|not right)|wrong")
NEGATED_VERB_PREFIX = re.compile(rf"\b{NOT} (?:(?:want|need|to|you|do) )*$")
CHANGE_REQUEST = compile_phrase(
    r"change|move|switch|swap|reschedule|amend|modify|update|extend|shorten|push|bring|instead"
    r"|make (?:it|that)|actually|rather|meant|mistake|wrong|should (?:be|have)|add|rebook"
)
EXPLICIT_CHANGE = compile_phrase(
    "change|move|reschedule|amend|modify|update|extend|shorten|push|postpone"
)
ADDITIONAL_BOOKING = compile_phrase(
    r"(?:another|second|additional|separate|new|one more) (?:booking|reservation|one|_+)"
    r"|(?<!coming )(?<!joining )(?:as well|too(?! \w))|same again"
    r"|also (?:like to |need to |want to )?(?:book|reserve|need)|return"
    r"|(?:come|get|go|way|trip|_) back"
)
RESUMPTION = compile_phrase(r"back to|where were we|carry on|continue|resume")

PRICE_SUFFIX = compile_suffix("prices?|costs?|fares?")
EXPLICIT_YES = re.compile(r"\W*(?:yes|yeah|yep|sure|please do|go ahead)\b")

# Beside values and slot names, the words of a yes that restates the details or asks for more.
_FOLLOW_UP_WORDS = """
    book booked reserve booking reservation cancel change move make at in from by after starting
    leaving arriving people person night nights ticket tickets seats of can could will may also get
    have give send tell let know need what's whats number code their there they when done once i'll
    we'll we'd we're my our per each total too them which type how long does take takes cost
    if possible confirmed mind don't first reference kindly appreciate appreciated help helpful
    journey afterwards along ready confirmation got you've same day group back over about
"""
FOLLOW_UP_WORDS = frozenset(_FOLLOW_UP_WORDS.split())

# Courtesy
# It starts a withdrawal as readily as a change, so the intent classifier ignores it.
DISCOURSE_MARKER = compile_phrase("actually|sorry|oh|ah|well|hmm|ok|okay|unfortunately")
FILLER_QUESTION = compile_phrase(
    r"help|assist|possible|(?:that|it) (?:be )?(?:ok|okay|alright)|do that|how are you"
    r"|(?:you know|guess) what"
    r"|find (?:me )?one"
    r"|(?:is|are) there (?:any|one)\w* ?\?|have (?:any|one)\w*(?: like that)? ?\?"
    r"|^\W*(?:can|could) you\W*$"
)
CONNECTIVES = frozenset(
    ("also", "but", "plus", "hi", "hello", "hey", "actually", "no", "hmm", "may", "might")
)
PERSONAL_PRONOUN = compile_phrase("i|we|you|it|my|our|that|there|the (?:hotel|restaurant)")
ANSWER_AFFIXES = re.compile(r"^(?:from|to|at) |,? please$")
THANKS = compile_phrase(r"thank\w*|thx|cheers|ta|appreciate\w*|helpful|obliged")
FAREWELL = compile_phrase(
    r"(?:good)?bye|that(?:'s| is| will be|'ll be| was| should be) (?:all|it|everything)"
    r"(?! (?:correct|right|fine|good|great|perfect|ok))|see you"
    r"|nothing (?:else|more)|(?:don't|won't|not) need anything|all (?:set|done|sorted)"
    r"|(?:all|everything) (?:i|we) need\w*"
    r"|(?:i'm|we're) (?:done|good|fine)|have a (?:good|nice|great|lovely)|that covers"
    r"|take care|good day(?=\W*$)"
)
HELP_REQUEST = compile_phrase(r"help|assist\w*|what can you do|planning a (?:trip|visit)")
OBJECTION = re.compile(
    rf"\D*\b(?:{NOT}|stop|wrong|instead)\b\D*"
)  # with a number it may be an aside
ACCEPTANCE = compile_phrase(
    r"will do|sounds|great|good|fine|nice|lovely|cool|brilliant|i see|works|will work|go with"
    r"|take it"
)
# The words that spelling correction may produce, beside those of values.
_KEYWORDS = """
    restaurant hotel guesthouse train taxi attraction address postcode phone number people nights
    tomorrow tonight monday tuesday wednesday thursday friday saturday sunday book booking reserve
    reservation cancel change leave leaving arrive arriving depart departure destination parking
    wifi internet reference price entrance tickets table stars moderately centre center recommend
    please evening morning afternoon quarter thanks accommodation looking human person speak talk
    agent recommendation
"""
KEYWORDS = tuple(_KEYWORDS.split())
