"""English cues for following a logged workflow. The patterns match lowercase text."""

import re

# A result's text that reports a finished action, and one that only says that work has started.
RESULT_PARTICIPLE = re.compile(r"\b(?:been|was|were|will be) (?:\w+ly )?(\w+ed|made|sent|paid)\b")
PENDING_RESULT = re.compile(r"(?:\.\.\.|\u2026)\s*$")
# A tool with one of these verbs gathers or records information, and does not solve a problem.
_CLERICAL_VERBS = "check enter find get list locate log note pull record search select verify"
CLERICAL_VERBS = frozenset(_CLERICAL_VERBS.split())
# Verbs of tools and of their results, beside those of the speech act rules.
TOOL_VERBS = {"noted": "note", "searched": "search", "listed": "list", "played": "play"}
CHANGE_VERBS = frozenset({"change", "edit", "modify", "set", "update"})
VAGUE_VERBS = frozenset({"make", "offer", "do", "run", "handle"})
PARTICLES = frozenset({"up", "out", "in", "on", "off", "to", "for", "the", "a", "an"})

# The sentence is about the agent or about this customer, and so is not true for every customer.
PERSONAL_STATEMENT = re.compile(
    r"\b(?:i|i'\w+|im|me|my|let's|lets|looks? like|appears|seems|system|faq|sorry|apolog\w+)\b"
    r"|^(?!.*\b(?:if|when|once|after|as long as)\b).*\b(?:"
    r"your (?:\w+ ){1,3}(?:is|are|was|were|has|have|does|did|will|should)(?:n't)?"
    r"|as an? \w+ \w+,? you|you (?:are|were|have|had|owe|do|did|don't|currently)|you're|you've"
    r"|currently|already|since|right now"
    r"|at the moment|today|in stock)\b"
)
# The sentence continues another, and cannot open an answer.
CONTINUATION = re.compile(
    r"(?:however|otherwise|plus|or|which|while|because|then|also|but|and|next|as well|(?:if )?that"
    r"|this (?:is|will|information))\b"
)
# A condition or a lead-in whose main clause the agent put in the next sentence.
DEPENDENT_CLAUSE = re.compile(
    r"(?:if|for|when|once) \S+ \S+(?!.*(?:,|\b(?:then|will|can|should|is|are|it|you|we|please)\b))"
)
ANAPHOR = re.compile(r"(?:it|that|this|they|these|those)\b")
OPEN_QUESTION = re.compile(
    r"\b(?:(?:want(?:ing)?|like|need) to know|questions?|seems to be"
    r"|(?:the|your) (?:problem|issue))\b"
)
# The customer announces a question, and does not ask it.
VAGUE_REQUEST = re.compile(
    r"^(?!.*(?:\?|\b(?:if|whether|what|how|when)\b)).*\b(?:questions?|know more|info(?:rmation)?)\b"
)
# A notice is said unasked, so it must be worded as a rule and not as a finding.
GENERIC_STATEMENT = re.compile(
    r"^(?!.*\b(?:was|were|issue|problem)\b).*\b(?:usually|typically|normally|often|sometimes|always|can|may|only"
    r"|if|once|when|after|our)\b"
)
# Said unasked, "you can return it" would be a decision on this customer's case.
PERMISSION = re.compile(r"\byou (?:can|may)\b")
# "Let me get the code" asks for nothing.
ANNOUNCEMENT = re.compile(r"^let(?:'?s| me)\b|\bthe following\b")
# "You got an email?" and "Do you have that information?" make sense only in their conversation.
CONTEXTUAL_QUESTION = re.compile(
    r"^(?:you|is that)\b|\b(?:that|those|these) (?:info\w*|\d)|\bmean\b"
)
YES_NO_QUESTION = re.compile(r"(?:do|does|did|is|are|was|were|have|has)\b(?!.*\b(?:or|know)\b)")
ALTERNATIVE_ITEMS = re.compile(r"^(?!.*\band\b).*\bor\b")

NEGATION = re.compile(
    r"\b(?:no|nope|nah|not|never|nothing|none|neither|cannot|\w+n't|(?:do|did|does|ca)nt)\b"
)
LOST_ITEM = re.compile(r"\b(?:forg[eo]t(?:ten)?|lost|(?:n't|not|cant) (?:remember|recall))\b")
DURATION = re.compile(
    r"(?P<excess>(?:over|more than) )?\b(?P<count>\w+)(?: of)? (?P<unit>day|week|month|year)s?\b"
)
DAYS_BY_UNIT = {"day": 1, "week": 7, "month": 30, "year": 365}
VAGUE_COUNTS = {"a": 1, "last": 1, "couple": 2, "few": 3}
# The customer's answer is conditional on a fact, once `repair_cues.POLITE_CONDITION` is removed.
CONDITION = re.compile(r"\b(?:as long as|provided|unless|if(?! \S+ (?:helps|ok|okay)\b))\b")
PIN_NAME = re.compile(r"\b(?:pin|cvv2?|cvc|ssn|social security)\b", re.IGNORECASE)
IDENTIFIER_NAME = re.compile(r"\b(?:id|user ?name|number|code|reference)\b", re.IGNORECASE)
AMOUNT_TERMS = frozenset({"amount", "sum", "total"})
AMOUNT_QUESTION = re.compile(r"\b(?:how much|amount|price|cost)\b")
BARE_NUMBER = re.compile(r"\d[\d.,]*")
MONEY = re.compile(
    r"[$\u20ac\u00a3] ?\d+(?:[.,]\d+)*|\b[\w.,-]+ (?:dollars?|bucks|euros?|pounds?|cents)\b"
)
# A value is a phrase, and has no clause of its own.
CLAUSE_SUBJECT = re.compile(r"\b(?:i|you|we|it's|its)\b|^(?:it|that|them)\b")
INSTRUCTION = re.compile(
    r"(?:only )?(?:use|pay|charge|take|put|change|do|send|give) (?:the|my|it|that)\b"
)
# "It is on PayPal now, I want a cheque" starts with the old value.
EARLIER_CLAUSES = re.compile(
    r"^.*[,.;] (?:but |and )?(?=i(?:'d| would)? (?:want|like) )", re.IGNORECASE
)
# The words around a value, as in "Yes, it's 482913, thanks."
ANSWER_FILLER = re.compile(
    r"^(?:[a-z ]+: +)?(?:(?:yes|yeah|yep|sure|of course|ok|okay|oh|um+|well|please)\b[,.!:]? +)*"
    r"(?:(?:it|that|they)(?:'s|'re| is| are| was| were| says| shows as| should be) +(?!been)"
    r"|i'm +|i am +"
    r"|i(?:'d| would)? (?:like|want|prefer|ordered|bought)(?: to \w+)? +(?!to\b)"
    r"|(?:change|make|switch) (?:it|that)(?: to)? +"
    r"|(?:the|my) (?:\w+ ){1,3}(?:is|was) +)?(?:just +)?"
    r"|(?:,? (?:please|thanks|thank you)|, i (?:guess|think|suppose)|,? (?:like|as) i said)?[.!]*$",
    re.IGNORECASE,
)

SELF_INTRODUCTION = re.compile(
    r"\b(?:name is|name's|name:|i'm|i am|im|this is) \[proper_name\]|\[proper_name\] here\b"
)
NAME_ITEM, NEW_ITEM = "name", "new"
SOLVED_PROBLEM = re.compile(
    r"\b(?:work(?:ed|s|ing)|fixed|(?:re)?solved|sorted|did the trick|helped|better|faster|quicker"
    r"|went through|(?:fine|good|ok|okay) now)\b"
)
CONTRAST = re.compile(r",? but (?!not\b)(?=.*(?:\bno|n't|\bnever))")  # a negative remark follows
CLAUSE_BOUNDARY = re.compile(r"[,.;!]| (?=but )")
CLAUSE = re.compile(r".+?(?:[,.;!]+ +|$)", re.DOTALL)  # with its punctuation; "1.50" is not split
REJECTION_CLAUSE = re.compile(
    r"(?:no|nope|nah)\W*$|(?:do not|don't) |(?:no )?(?:(?:it|that)(?:'s| is) )?not\b(?!.*\bbut\b)"
)
CHANGED_STATE = re.compile(r"\b(?:now|this time)\b")  # for better or for worse
PERSISTENCE = re.compile(r"\b(?:still|same|but|only|other|worse|before)\b")
DELAY = re.compile(
    r"\b(?:(?:let me|i'll|i will) (?:try|check|look|see|find|give it|do that)"
    r"|one (?:sec\w*|moment|min\w*)|(?:hold|hang) on|give me a|will do"
    r"|just a (?:sec\w*|moment|min\w*)|trying (?:it|that|now))\b|^(?:ok|okay|sure|alright)\W*$"
)
ACCEPTANCE = re.compile(r"\b(?:yes|yeah|ok|okay|fine|sure|go ahead|i'll take)\b")
REFUSAL = re.compile(r"\b(?:don't|dont|do not|never mind|forget it|stop|cancel that)\b")
# A question on another subject, and not on what the bot means.
SIDE_QUESTION = re.compile(
    r"\b(?:what|how|where|when|which|who)\b(?![^.!?]*\bmean\b)"
    r"(?:[^.!?]*\?| (?:do|can|should) i\b[^.!?]*$)"
)
# "Could you resend it?" is a request, though it ends like a question.
POLITE_REQUEST = re.compile(
    r"\b(?:(?:can|could) (?:you|u|i|we)|(?:would|will|can't) you|is it possible|any (?:chance|way)"
    r"|please|i(?:'d| would)? (?:just |only |really )?(?:need|want|like))\b"
    r"(?! (?:to )?(?:tell|know|confirm))"
)
REDIRECTION = re.compile(
    r"\b(?:actually|instead|rather|already|i meant?|(?:just|only) (?:want|ask))\b"
)
LACKED_ITEM = re.compile(rf"{LOST_ITEM.pattern}|(?:n't|\bnot|\bdont) (?:have|know|with me|on me)\b")
OWN_CASE = re.compile(r"\b(?:my|mine|our)\b")
OWN_OBJECT = re.compile(
    r"\b(?:my|our|the|this|that) (?:current |latest |recent |last )?(\w+)\b(?! (?:id|number))"
)
REVIEW_REQUEST = re.compile(r"\b(?:review\w*|a person|someone|somebody)\b")
# A name and the noun that it modifies, as in "the Zephyr jacket". It matches text in any case.
NAMED_PRODUCT = re.compile(
    r"(?:(?<=[a-z\d] )|^(?!(?:The|This|That|These|Our|Your|My|All|Each) ))"
    r"((?:[A-Z]\w+ |\[proper_name\] )+)([a-z]{3,})"
)
ABANDONMENT = re.compile(
    r"\b(?:good)?bye\b|(?:^|[,.!] )(?:ok |no |just )?"
    r"(?:never ?mind|forget (?:about )?it|i (?:don't|dont|do not) need anything else)(?: then)?\W*$"
)
# A sentence that brings up a second request.
SECOND_REQUEST = re.compile(
    r"(?:(?:oh|and|ok)\W+)*(?:also|by the way|btw|plus|one more thing|another thing"
    r"|while (?:i|you)\S*|separately|i(?:'d| would)? also|(?:can|could) you also"
    r"|and (?:i'd like|i want|i need|please|go ahead|can you|could you))\b"
)
# In redacted text: a value whose placeholder names it, and one that follows its label.
SELF_NAMING_VALUE = re.compile(r"\[(email|phone)\]")
LABELED_VALUE = re.compile(
    r"\b(?!(?:id|number|code|is|\w+ed)\b)(\w+)(?: id| number| code)?"
    r"(?: is|:)? #?\[(?:code|number)\]"
)
INTERJECTION = re.compile(r"(?:ah+|oh+|hm+|ok|okay|alright|got it|i see|good|great|that's|wow)\b")
FURTHER_REQUEST = re.compile(
    r"\?|\b(?:but|also|still|however|not what|one more|another|(?:can|could) you"
    r"|(?<!all )(?<!what )(?<!everything )(?<!if )i(?:'d| would| only| just)? "
    r"(?:need|want|like)(?= ))\b"
)
