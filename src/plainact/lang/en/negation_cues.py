"""English words that decide whether a category, such as a cuisine, is wanted or ruled out.

They match delexicalized text, in which a category is PHRASE and a word for a domain is KEYWORD.
"""

import re

import regex

from plainact.lang.en.cue_patterns import NOT, compile_phrase

CATEGORY = "PHRASE"
_OR_LIST = r"(?:PHRASE(?: KEYWORD| places?)?(?:,? n?or|,| and)(?: (?:an?|the|in))* )*"
# Each reverses the polarity, so "not far from" and "never tired of" accept their object.
_NEGATOR = rf"{NOT}|non|none|neither|nobody|nothing|nowhere|without"
_EXCLUSION = (
    r"but|except(?:ed|ion)?|exclud\w+|bar(?= )(?<!a bar)|minus|besides|apart from|aside|outside"
    r"|(?:other|rather) than|instead of|(?:away|far|different|change|break) from|clear of|avoid\w*"
    r"|(?:me|us|stay|keep|be) out of|(?:rule[ds]?|leave|filter|cross|is|are) (?:\w+ )?(?:out|off)"
    r"|skip|forget|spare|refuses?|pass on"
)
_AVERSION = (
    r"hates?|dislikes?|detests?|loathes?|despises?|allerg\w+|intoleran\w+|\w*sick|ill|tired?|fed up"
    r"|done with|gone off|bor(?:es?|ed|ing)|dull|tedious|dreary|awful|horrible|terrible|disgusting"
    r"|gross|overrated|upsets?|disagrees|scares?|against|problem|bad|least(?<!at least)|worst"
    r"|last (?:thing|choice|resort)|deal[- ]?breaker|(?<=is )too|(?<=are )too|to sleep(?=\W*$)"
    r"|(?:gives?|leaves?|drives?) (?:me|us|him|her) (?!(?:an?|the|some)\b)[a-z]+(?=\W*$)"
)
_SATIETY = (
    r"(?:i|we)(?:'ve| have)?(?: just| already)? (?:had|ate|done|did|seen|visited|been to)"
    r"(?! (?:hoped|thought|wanted|heard|asked|said))"
    r"(?:(?: [a-z]+){0,2} (?:enough|too m\w+|fill))?"
    r"|(?<!big )(?<!good )(?<!close )enough|too (?:much|many)"
)
REVERSAL = compile_phrase(f"{_NEGATOR}|{_EXCLUSION}|{_AVERSION}|{_SATIETY}")

# A list, as in "no Thai, Indian or Chinese", and "anything but" go on with their clause.
_CLAUSE_START = (
    r"[;:()?\u2013\u2014]| -+ |(?<!PHRASE),|,(?! (?:n?or|PHRASE,|PHRASE n?or)\b)"
    r"|\b(?:(?<!the PHRASE (?=and the PHRASE))and|(?<!is |are )so|because|though|then|long as|just"
    r"|also|please|(?<!\b(?:any|every)\w*(?: \w+){0,3} (?=but (?:(?:an?|the|in) )*PHRASE))but"
    r"|no(?= (?:not?|i|we|it|make|let|the|an?|how|what|in)\b))\b"
)
_EARLIER_OBJECT = r"PHRASE(?!(?: KEYWORD| places?)?,? (?:n?or|and)\b|,)"  # "no Thai in the north"
_OTHER_MODIFIED_WORD = (  # "no stairs in the north", unlike "nothing in the north"
    rf"(?<!\b(?:{_NEGATOR}|but|except|than|from|be|being|is|stay|staying|eat|go|located|situated"
    r"|(?:any|some)(?:thing|where)|one|places?|KEYWORD|interest|interested|foot|dead|me|us|up) )"
    r"\b(?:in|at|near)\b(?! the mood)"
)
_OTHER_TARGET = (  # of a negation: "I don't mind Thai", "isn't there any Thai?"
    r"(?:\b(?:mind|care(?! for)|matter|fussed|bothered|sure|know|finds?|found|decided?|remember"
    r"|wait|beats?|resist|wrong|say no|preference|worry|worries|idea|doubt|need|suppose|seem|stop"
    r"|(?:why|if) (?:not|\w+n't)|(?:there(?:'s| is| are)?|you(?: have)?) (?:no|not|nothing|\w+n't))"
    r"|(?:\bnever|n't|\bnot) (?:had|tried|eaten|been|seen|visited|heard)|n't (?:there|you|it|they))"
    r"\b"
)
# A reversal before it does not reach the category. `regex` allows a lookbehind of any length.
SCOPE_START = regex.compile(
    f"{_CLAUSE_START}|{_EARLIER_OBJECT}|{_OTHER_MODIFIED_WORD}|{_OTHER_TARGET}"
)

# The category is the subject of its clause: "Indian food upsets me".
SUBJECT_PREFIX = re.compile(rf"\W*(?:(?:the|an?|i think|i'm afraid) )*{_OR_LIST}")
PREDICATE = re.compile(
    r"(?:,? (?:n?or|and) PHRASE)*(?: KEYWORD| places?| side)?(?:\? (?=no|nah))?"
    r"(?! (?:that|which|where|with|without|in|on|at|for|near|if|not|no|nothing|rather|instead"
    r"|other|apart|but|and|or|so|please|some\w*|any\w*|away|outside|except|KEYWORD|place)\b)"
    r"(?P<predicate>[a-z' -]*?)(?:$|[,.!?;:]| -| (?:but|and|so|because|if|KEYWORD\W*$|DATE)\b)"
)
