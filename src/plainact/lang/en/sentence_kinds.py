"""The two kinds of generated English sentence that cannot state an outcome.

Both are allowlists over lower-case tokens joined by spaces: any other sentence is not said.
"""

import re

_AUXILIARY = "(?:can|could|may|would|will|do|does|is|are|shall|should|was|were|did|have)"
# One interrogative clause, with no comma, colon or dash that could attach a statement.
QUESTION = re.compile(
    r"(?:(?:and|so|ok|okay|sure|great|alright|thanks|first|now|hello|hi)(?: ,)? )*"
    r"(?:(?:(?:for|on|in|at|to|from|by|about) )?(?:what|what's|which|where|when|how)"
    rf"|{_AUXILIARY}|any|anything|your)"
    r"(?P<body>(?: [\w'\[\]/-]*[\w\]])*)(?: , please)? \?"
)
# The closed word classes that embed a proposition in a question: "... now that it is done?"
EMBEDDED_CLAUSE = re.compile(
    r" (?:because|since|that|now|while|although|though|after|as|but|so|why|know|knew|aware|see"
    r"|seen|notice|realize|already|still|instead|another|different)(?= \S+ \S)"
    r"|(?<!can)(?<!could)(?<!may)(?<!shall)(?<!should) (?:i|we|i've|we've)(?!\S)"
    r"|(?<!have you)(?<!did you) (?!need\b)\w{3,}ed(?<!interested)(?<!located)(?!\S)"
)
# A request for information in the imperative.
IMPERATIVE = re.compile(
    r"(?:please|kindly) (?:provide|give|tell|enter|send|confirm|describe|share)"
    r"(?P<body>(?: [\w'/-]+)*) [.!]"
)
COURTESY = re.compile(
    r"(?:(?:hello|hi|hey|there|good (?:morning|afternoon|evening)|(?:good ?)?bye|and|take care"
    r"|thanks?(?: you)?(?: (?:very|so) much)?(?: for (?:your \w+|waiting|contacting us|calling))?"
    r"|(?:you are|you're) (?:very )?welcome|my pleasure|no problem|of course|certainly|sure"
    r"|ok(?:ay)?"
    r"|have an? \w+ (?:day|evening|night|one|trip|stay)|enjoy(?: (?:the|your) \w+)?|you too"
    r"|(?:i am |i'm )?(?:so |very )?sorry (?:to hear|about) that|i (?:see|understand)|[,.!])"
    r"(?: |$))+"
)
