"""English cues of confirmation and repair. They match lower-case tokens joined by spaces."""

import re

# A confirmation is recognized by an allowlist, so a wording that is missing here costs one turn.
_APPROVAL = r"(?:good|great|right|fine|perfect|correct|lovely|ok|okay)"
AFFIRMATION = re.compile(
    r"(?!is )(?:(?:oh|ah|well|great|perfect|lovely|cool|right|please|that's|that is|that|this|it's"
    r"|it|uh+|um+|erm?|all|everything|is|so|thanks|thank you|very|much|[-,.!]) )*"
    r"(?:yes+|yeah|yea|yep|yup|y|aye|sure|ok|okay|okey|k|alright|correct|confirm(?:ed)?|absolutely"
    r"|\N{THUMBS UP SIGN}|ya|yah|affirmative|agreed|by all means|you (?:have it right|got it|bet)"
    r"|definitely|certainly|of course|exactly|perfect|go (?:right )?ahead|go for it|go on|proceed"
    r"|do it|please do|let's do (?:it|that)|i confirm|spot on|please(?= [.!]|$)|sounds like a plan"
    rf"|(?:sounds|looks|is|all|that'?s|it's) (?:all )?{_APPROVAL}|i'm happy with that|works"
    r"|(?:(?:that|this|it)(?: one)? (?:would|will|should)|that'(?:d|ll))"
    rf" (?:be {_APPROVAL}|work|suit|do (?:nicely|fine))|suits (?:me|us)|that's what i want"
    r"|(?:great|lovely|fine)(?= [.!,]|$| (?:by|with) me))"
    r"(?!\S)(?! \?)"
)
# At the end of a message, it accepts an offer whatever comes first.
CONSENT = re.compile(
    r"(?:[,.!]|so) (?:please )?(?:yes|go (?:ahead|for it)|please do|proceed|(?:let's )?do it)"
    r"(?: (?:then|please|thanks|thank you|[,.!]))*$"
)
# Before a further request, "ok" or "great" may only acknowledge the read-back.
EXPLICIT_AFFIRMATION = re.compile(
    r"\b(?:yes|yeah|yea|yep|yup|sure|correct|right|confirm(?:ed)?|absolutely|definitely|go ahead"
    r"|go for it|proceed|do it|please do|book it|reference)\b"
)
_CONFIRMATION_WORDS = """
    yes yeah yea yep yup y aye sure ok okay alright correct confirm confirmed absolutely definitely
    certainly of course exactly perfect go ahead for it on proceed do please pls plz let's i that
    that's thats this it's its is are all everything sounds looks good great right fine lovely spot
    works me us would be thanks thank you thx cheers ta very much so and the those details oh ah
    well brilliant wonderful excellent fantastic awesome indeed with now then i'm am one to a lot
    many i'd like want as said just what we thing mate yess yesss ya yah affirmative agreed by
    means have got uh uhh um umm er erm k okey dokey bet plan happy that'd that'll will should cool
    work suit suits nicely
"""
CONFIRMATION_WORDS = frozenset(_CONFIRMATION_WORDS.split())
# Those words can also spell a count, a question with no question mark, or a polite refusal.
AMBIGUOUS_CONFIRMATION = re.compile(
    r"\b(?:(?<!that )(?<!this )(?<!the )one|just (?:for )?(?:me|us)|what\W*$"
    r"|(?<!that )(?<!it )(?<!this )(?:is|are|would|will|should) (?:it|that|this|those|you|i|we)"
    r"|(?:do|have) (?:i|you|we)|(?:i'm|i am|we are) (?:good|fine|ok|okay|alright))\b"
)
POLITE_WORD = "please"
# The further words that a confirmation may have, by the kind of its call.
CALL_WORDS = {
    "book": frozenset(("book", "reserve", "booking", "reservation", "make", "them", "try")),
    "change": frozenset(("change", "move", "update", "switch", "make", "booking", "reservation")),
    "cancel": frozenset(("cancel", "delete", "remove", "booking", "reservation", "my", "our")),
}
# Beside a yes, any of these makes it conditional or partial.
HEDGE_PATTERN = re.compile(
    r"\b(?:but|however|though|although|unless|if|only|except|provided|providing|assuming|long as"
    r"|wait|hold|hang|actually|instead|rather|first|before|once|later|yet|maybe|perhaps|sorry"
    r"|no|not|never|\w+n't|dont|wrong)\b"
)
_CLAUSE_END = r"(?= ?[^\w\s]|$| (?:please|thanks?|yes|ok)\b)"
# It must end its clause: "if you can do 8" is a real condition.
POLITE_CONDITION = re.compile(
    r"\b(?:(?:if (?:possible|needed|necessary|need be|you (?:can|could|would|like|wish|must|insist"
    r"|say so|don't mind|(?:need|have|want) to|think (?:so|(?:that|it)'s best))"
    r"|(?:it|that|this)(?:'s| is| would| will)? (?:helps?|works?|ok|okay|alright|possible|easier"
    rf"|what it takes|(?:no|not too much) trouble))|why not){_CLAUSE_END}|no (?:problem|worries)"
    r"|once (?:it's|it is|that's|that is|you have|you've|done|booked|confirmed))\b"
)
# Hesitation and courtesy, which do not qualify a yes.
PADDING = re.compile(
    rf"{POLITE_CONDITION.pattern}|\b(?:(?:i (?:guess|suppose|think)(?: so)?|i don't mind|can't wait"
    rf"|whatever (?:works|helps|it takes)|no changes?(?: needed)?|nothing to change){_CLAUSE_END}"
    r"|(?:i'd |i |much )?appreciated?|as soon as possible|asap|sorry for the (?:hassle|trouble)"
    r"|you're (?:a star|the best)|you've been \w+ helpful|hm+|(?:ha)+h?|lol|kindly|sir|ma'am)\b"
)
DENIAL = re.compile(r"(?:(?:oh|ok|um|hmm|actually|,) )*(?:no(?! matter)|nope|nah|n)(?!\S)")
REJECTION = re.compile(
    r"(?:(?:no|nope|nah|n|not|don't|dont|do|that|that's|is|it|right|correct|wrong|now|yet|thanks"
    r"|thank|you|please|wait|stop|hold|on|oh|ok|actually|sorry|\W)(?: |$))+"
)
REJECTION_WORD = re.compile(r"\b(?:no|nope|nah|n|not|don't|dont|wrong|wait|stop|hold)\b")

_STAFF = (
    r"(?:(?:human(?: being)?|person|agent|operator|representative|rep|manager|supervisor|advis[eo]r"
    r"|staff(?: member)?|employee|customer (?:service|support|care)"
    r"|(?<=to a )colleague|(?<=your )(?:colleague|boss|people|team))s?(?![\w']))"
)
_QUALIFIERS = r"(?:(?:an?|the|your|some|one|member|of|real|live|actual|human|proper) )*"
# "Someone at the hotel" is a third party.
_SOMEONE = r"(?:some|any)(?:one|body)\b(?! (?:at(?! your)|there|from the))"
_BOT = r"(?:machine|computer|(?:ro|chat)?bot|ai)s?\b"
PERSON_REQUEST = re.compile(
    r"\b(?:speak|talk|chat|deal|connect|transfer|put|pass|hand|forward|do this|do that|word"
    r"|get through)\w* (?:(?:me|us|this|it|through|over|on|directly|in|touch) )*(?:to|with) "
    rf"{_QUALIFIERS}(?:{_STAFF}|{_SOMEONE}|whoever|support\b|people\W*$)"
    rf"|\b(?:get|give|want|need|like|prefer|(?:can|could|may) i have|is there|fetch) (?:me )?"
    rf"{_QUALIFIERS}(?:(?!person|staff){_STAFF}|(?<=a )person\b(?!'s))"
    rf"|\b(?:helped|served|handled) by {_QUALIFIERS}{_STAFF}|\bis {_QUALIFIERS}{_STAFF} availab"
    rf"|\b(?:real|live|actual) (?:people|{_STAFF})|\b(?:an?|real) human\b|\bhuman (?:help|supp)"
    r"|\b(?:get|want|need)(?: me)? some(?:one|body) else\b|\brather have a person\b"
    r"|\b(?:transfer me|put me through|escalate|(?:need|want|like) (?:a )?live (?:chat|support))\b"
    rf"|\b(?:can|could) one of your {_STAFF}|\b(?:no more|enough(?: of)?(?: the| this)?) {_BOT}"
    rf"|\b(?:finish|continue|sort|discuss|go through) (?:this|it)\b.* with {_SOMEONE}"
    rf"|\b(?:{_SOMEONE}|{_STAFF}) (?:real|in charge|(?:from|on|in) your|(?:to )?take over"
    r"|(?:to )?(?:call|ring|phone) me|(?:i can|i could|to) (?:talk|speak) (?:to|with))\b"
    rf"|\b(?:call|ring|phone) {_SOMEONE}"
    rf"|\b(?:don't|do not|rather not) (?:want|talk|speak|deal)(?: \w+){{0,4}} {_BOT}"
    rf"|^(?!one person){_QUALIFIERS}{_STAFF}(?: (?:please|pls|now|\W))*$"
)
# It counts only in a message that is otherwise not understood.
PERSON_MENTION = re.compile(
    rf"\b(?:(?<!my )(?<!our )(?!person){_STAFF}|in charge"
    rf"|(?:real|actual|with a|to a) person|{_BOT}(?<!computer)|complain"
    rf"|{_SOMEONE}.* (?:help|handle|take|sort|deal|call|phone|ring|speak|talk)"
    rf"|(?:speak|talk|with).* {_SOMEONE})"
)
IDENTITY_QUESTION = re.compile(
    rf"(?:\w+ , )?(?:are you|is this|am i (?:talking|speaking|chatting) (?:to|with)) {_QUALIFIERS}"
    rf"(?:{_STAFF}|{_BOT}|real)(?: or {_QUALIFIERS}\w+)?(?: \W)*"
)
NEGATED_PREFIX = re.compile(r"\b(?:don't|dont|do not|no need|not) (?:\w+ ){0,3}$")
REPEAT_REQUEST = re.compile(
    r"(?:(?:sorry|please|can|could|would|you|\W) )*"
    r"(?:(?:repeat|say) ?(?:that|it|this|yourself)? ?(?:again|one more time)?|come again|pardon"
    r"(?: me)?|what(?: was that| did you (?:just )?say)?(?: again)?|huh|sorry(?= \?)"
    r"|i (?:didn't|did not) (?:catch|get|hear) that|what do you mean|i don't understand)"
    r"(?: ?(?:please|\W))*"
)
RETRY_REQUEST = re.compile(
    r"(?:(?:ok|please|can|could|you|just|\W) )*(?:retry|try (?:it |that )?again)(?: (?:please|\W))*"
)
# An allowlist, so that a wording that is missing here is handed off and not dismissed.
SIGN_OFF = re.compile(
    r"\b(?:than(?:ks?|x|kyou)|thx|ty(?:sm|vm)?|ta|cheers|appreciate\w*|(?:good)?bye|cya|ttyl"
    r"|see (?:ya|you)(?= \W|$| later| soon)|nothing (?:else|more)|you too|all (?:set|sorted)"
    r"|that(?:'?s| is| was|(?: will|'ll| should) be) (?:all|it|everything)"
    r"|(?:i'?m|i am|we're|we are|all) (?:good|done|fine|ok)|(?:don't|do not) need anything"
    r"|(?:good|great|nice|lovely) (?:day|one|night|weekend)|have a \w+ (?:evening|afternoon))\b"
    r"|\b(?:(?:that's|thats|that is|that was|got|have) (?:just |exactly )?(?:what|all|everything)"
    r" (?:i|we) (?:need(?:ed)?|wanted|(?:was|were) (?:after|looking for))(?: to know)?"
    r"|(?:that|this) (?:answers|answered|covers|covered) (?:it|everything|my questions?)"
    r"|that(?:'ll| will| should) do(?: it)?|take care"
    r"|no (?:more|other|further) (?:questions|help)(?: needed)?)(?: \W)*$"
    r"|^(?:(?:no|nope|nah|not|nothing|really|today|right now|ok|okay|great|perfect|good|cool"
    r"|(?:that's )?fine|awesome|\W)(?: |$))+$"
)
GREETING = re.compile(
    r"(?:hi|hiya|hello|hey|howdy|greetings|(?:good )?(?:morning|afternoon|evening)(?= !)"
    r"|good (?:morning|afternoon|evening|day))"
    r"(?: (?:there|again|bot|how are you(?: today)?|can you help(?: me)?|please|\W))*"
)
