"""English cues that a tool result or an agent's sentence reports an outcome.

The patterns match lowercase text. They err towards a match, which only makes the bot say less.
"""

import re

ERROR_KEY = re.compile(r"errors?|exception|failure|fault|error_?(?:message|code)|is_?error")
_VERDICTS = "confirmed|eligible|approved|allowed"
VERDICT_KEY = re.compile(rf"(?:is_?)?(?:{_VERDICTS})")
SUCCESS_KEY = re.compile(
    r"(?:is_?)?(?:ok|success(?:ful)?|succeeded|done|result|status|found|valid(?:ated)?|verified"
    rf"|authenticated|authori[sz]ed|accepted|completed?|match(?:ed)?|{_VERDICTS}"
    r"|refunded|cancell?ed|updated|changed|created|booked|sent|paid)"
)
SUCCESS_VALUES = frozenset({"ok", "success", "successful"})
REASON_KEY = re.compile(r"reason|explanation")
STATUS_KEY = re.compile(r"status|result|outcome|message")
FAILURE_TEXT = re.compile(
    r"(?<![a-z])(?:error|exception|fail(?:s|ed|ure)?|unsuccessful|unable|cannot|can't|couldn't"
    r"|denied|declined|rejected|refused|invalid|incorrect|ineligible|insufficient|unauthori[sz]ed"
    r"|forbidden|unavailable|unknown|mismatch|timed?[ _]?out|no[ _](?:such|match\w*|results?)"
    r"|traceback|bad gateway|[a-z]{2,}(?:error|exception)"
    r"|no \w+ (?:was |were )?found|(?:not|\w+n't)(?![a-z]))(?![a-z])"
)

# These mark an outcome even inside a question or a courtesy.
PAST_CLAIM = re.compile(
    r"\b(?:(?:has|have|'s|'ve) (?:now |just )?been (?!able|a\b)"
    r"|(?:i|we)(?:'ve| have|ve| just) (?:\w+ )?(?:\w+ed|sent|made)\b|successfully)"
)
# After "has it been refunded?", any of these is a claim.
BARE_ANSWER = re.compile(
    r"(?:yes|yeah|yep|no|nope|sure|of course|certainly|absolutely|definitely|correct|right|exactly"
    r"|(?:good|great|bad) news)\b(?! (?:problem|worries))"
)
# A report that is too short to count as more than its courtesy: "Sorry, they are full."
COURTEOUS_REPORT = re.compile(
    r"\b(?:sorry|apologies|thanks|thank you)(?:,|,? but) (?:they|it|that|we|there|no|all)\b"
    r"(?! (?:problem|worries))"
)
# These imply the result of a booking attempt: an apology, or an entity's availability.
IMPLIED_OUTCOME = re.compile(r"\b(?:sorry|apolog\w+|unfortunately|afraid|is available|full)\b")
# The start of a sentence that was split after it.
FRAGMENT = re.compile(r"(?:and|but|so|now|then|also|first|next|lastly|finally|well|oh|please)\W*")
# The sentence says that something was done, or promises it.
COMPLETION_CLAIM = re.compile(
    r"\b(?:(?:has|have|had|'s|'ve) (?:\w+ )?been"
    r"|(?:i|we)(?:'ve| have| just|ve) (?:\w+ )?\w+(?:ed|nt|de)"
    r"|(?:i|we) (?:\w+ )?(?!need)\w+ed|(?:was|were|is|are|be|get|got) (?:\w+ )?(?!interested)\w+ed"
    r"|success\w*|all set|good to go|taken care|went through|done|on (?:its|it's|the) way"
    r"|you(?:'ll| will| should) (?:\w+ )?(?:receive|get|see|be|have))\b"
)
# A passive that describes an entity, and reports no action: "[name] is located in the [area]."
DESCRIPTIVE_PARTICIPLE = re.compile(r"(?i) (?:located|situated|priced|rated|called|named)\b")
# The sentence describes this customer's case, and not the business in general.
CASE_REPORT = re.compile(
    r"\b(?:your?|you're|yours|i|i'\w+|we|we'\w+|there(?:'s)?|here(?:'s)?|it(?:'s|s)?|that(?:'s)?"
    r"|this|they|looks?|seems?|appears?|system|records?|found|available|unavailable|stock|was|were"
    r"|yes|no|not|\w+n't|error|mistake|now|already)\b"
)
# These words report success without naming what was done.
COMPLETION_WORDS = frozenset(
    {"complete", "confirm", "done", "issue", "made", "make", "process", "set", "success", "went"}
)
POLARITY_WORDS = frozenset({"no", "not", "don't", "doesn't", "isn't", "never", "without", "yes"})
# The customer's name as a form of address, which a sentence is as good without.
VOCATIVE = re.compile(
    r"(?:,|(?i:(?<=\bhi)|(?<=hello)|(?<=thanks)|(?<=thank you)|(?<=\bok)|(?<=okay))) "
    r"\[proper_name\](?=[,.!?]|$)|^\[proper_name\], "
)
