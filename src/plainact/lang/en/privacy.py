"""English cues for names, secrets and addresses."""

import re

from plainact.lang.privacy_rules import PrivacyRules, split_words

_COPULA = r"(?: (?:is|was|would be|should be|will be)(?: now| still)?:?|'s| ?[:=]| -)"
_OWNER = r"(?: (?:on|for|of|to) (?:the|my|this|that|your|his|her) \w+)?"
_SECRET = (
    r"(?:pass ?(?:word|code|phrase)|pwd?|code ?word|maiden name|(?<=my )secret"
    r"|(?:access|security|verification|recovery|door) code"
    r"|(?:security|secret|memorable) (?:question )?(?:answer|word|phrase)"
    r"|answer to (?:the|my|your) (?:security|secret) question"
    r"|(?:pet|dog|cat)(?:'?s)? name"
    r"|name of (?:your|my|the) (?:\w+ ){0,2}(?:pet|dog|cat|school|teacher))"
)
_USERNAME = r"(?:(?:user|screen) ?(?:name|id)|login|handle|gamertag)"
_REQUEST = (
    r"(?:what(?:'?s| is| was| are)?|provide|give|tell|confirm|verify|enter|type|share|send"
    r"|(?:i|we) (?:\w+ )?(?:get|have|ask)|need|and|about|^)"
    r"(?: (?:me|us|with|for|please|also))* ?(?:your|the)"
)
_RELATIVE = (
    "wife|husband|partner|son|daughter|mother|mom|mum|father|dad|brother|sister|friend|colleague"
    "|boss|manager|agent|neighbou?r|aunt|uncle|cousin"
)
_ORDINAL = (
    r"(?:(?:twenty|thirty)[ -])?(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven"
    r"|twelf|(?:thir|four|fif|six|seven|eigh|nine)teen|twentie|thirtie)th)"
)
_MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
_STREET_WORD = r"(?!(?:the|a|an|to|of|in|on|at|for|and|or|is|my|your|from|by)\b)[\w'.-]{1,20} +"
_STREET = (
    rf"\d{{1,6}}[a-z]?,? +(?:{_STREET_WORD}){{1,4}}"
    r"(?:street|st|avenue|ave|road|rd|boulevard|blvd|lane|ln|highway|hwy|parkway|pkwy|terrace"
    r"|crescent|(?-i:Drive|Dr|Way|Court|Ct|Place|Square|Circle|Close|Plaza|Gardens|Row)"
    r"|(?<!hard )(?<!day )(?:drive|dr|way|court|ct|place|close)(?=,| \w+,|\.?$))\b"
)
_UNIT = r"\.?,? +(?:apt|apartment|suite|unit|flat|#)\.? ?#?\d\w{0,5}"
_POSTCODE = r"(?:[a-z]{2},? +\d{5}(?:-\d{4})?|[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2})\b"

PRIVACY_RULES = PrivacyRules(
    name_cue=(
        rf"(?:sur|nick|fore)?name{_OWNER}{_COPULA}|my name(?!{_OWNER}{_COPULA})"
        r"|(?:mrs?|ms|mx|dr|prof)\b\.?(?: [a-z]\b\.?(?= \w)){0,3}"
        r"|(?:named|called) (?:him|her)|named|under the name(?: of)?"
        r"|(?:signed|regards|sincerely)[,:]"
        r"|(?:regards|sincerely|cheers|best|wishes|yours|thanks),? *\n"
    ),
    weak_name_cue=(
        r"(?:this is|it'?s|it is|i'?m|i am|hi|hello|hey|dear|thanks|thank you|welcome|sorry|bye"
        r"|goodbye|ok|okay|morning|afternoon|evening|cheers|best|regards|call me|called|ask for"
        r"|miss|doctor"
        rf"|(?:speak|spoke|talk|chat)\w* (?:to|with)|(?:my|our|your) (?:{_RELATIVE})(?: is)?)[,!]?"
    ),
    name_suffix=(
        r"(?:here|speaking|again|said|says|told|asked|called|helped|promised|wants|lost|and i"
        r"|\w+ (?:his|her))\b"
    ),
    not_name_suffix=(
        r"(?:you|it|me|us|them|the|an?|your|this|that|of"
        r"|(?:(?<=will )|(?<=may )|(?<=hope ))(?:i|we|they|he|she|my|our|there|do|be|not))\b"
    ),
    name_request=(
        r"(?<!user )(?:sur)?names?\b(?! of (?:the|an?|this|that) (?!person|recipient|account))"
        r"|whom?\b[\w ]{0,30}(?:speak|talk|chat|send|pleasure)"
    ),
    secret_cue=(
        rf"{_SECRET}{_OWNER}{_COPULA}|(?:set|reset|chang)\w* (?:my|your|the) {_SECRET} to:?"
        rf"|(?:with|using|tried|typed|entered) (?:the )?password(?! reset)|{_SECRET}(?= [\"'])"
    ),
    secret_request=(
        rf"{_REQUEST} (?:[\w']+,? ){{0,6}}?{_SECRET}(?! reset)|security question ?[:?]"
        r"|(?:where|city|town|street) (?:were you born|did you grow up)"
        r"|what(?:'s| is| was) your (?:favou?rite|first (?!name|and)|childhood)[\w' ]{0,30}"
    ),
    username_cue=rf"{_USERNAME}{_OWNER}{_COPULA}",
    username_request=rf"{_USERNAME}\b",
    answer_prefix=(
        r"(?:yes|yeah|y[eu]p|sure|ok|okay|oh|um+|hm+|well|of course|i think|i believe|maybe|try"
        r"|just|ah+|uh+|erm?|actually|so|dear|boy|gosh|geez|great|perfect|alright|hi|hello"
        r"|(?:it|that|he|she|(?:the|my) answer|(?:his|her|its) name)"
        r"(?:'?s| is| was| would be| should be| might be))\b"
    ),
    not_secret=(
        r"(?:(?:i|we|you|it|that|this|they)(?:'\w+| (?:do|did|can|could|have|had|am|was|will|is"
        r"|forg[eo]t|know|think|need|want|just|never|really|lost)\w*)|\w+n't|no|nope|not|never"
        r"|(?:do|does|is|ca|wo)nt"
        r"|what|why|how|where|which|who|can|could|do|does|is|sorry|thanks?|please|wait|hold on"
        r"|let me|give me|one (?:sec|mom|min)\w*|too|very|also|still|now|already|being|been|going"
        r"|wrong|(?:in)?correct|(?:in)?valid|expired|locked|blocked|(?:re)?set|changed|updated"
        r"|sent|saved|required|needed|missing|lost|forgot(?:ten)?|working|failing|rejected|weak"
        r"|stolen|compromised|fine|right|case.sensitive|at least|the (?:same|problem|issue)"
        r"|(?:in|on) (?:the|my|your|file)|something|different|unknown)\b"
    ),
    conjunction=r"(?:and|or|but|because|which|so|if|though|although|when|i think)\b",
    product_cue=(
        r"the|an?|some|any|these|those|our|your|my|pairs? of|(?:pay\w*|paid) (?:with|by)|via"
        r"|contacting|calling|choosing|welcome to|shopping (?:with|at)"
    ),
    address=(
        rf"(?:{_STREET}|p\.? ?o\.? box \d+)(?:{_UNIT})?"
        rf"(?:\.?,?\s{{1,3}}(?:[a-z]{{2,20}},? {{1,2}}){{0,3}}{_POSTCODE})?"
        rf"|(?:(?<= on )|(?<= at ))(?:{_STREET_WORD}){{1,2}}(?:street|road|avenue)\b"
    ),
    date=rf"{_ORDINAL} (?:of )?(?:{_MONTH})\b|(?:{_MONTH}) (?:the )?{_ORDINAL}\b",
    time=r"\d\d?(?:[:.]\d\d){0,2} ?(?:[ap]m\b|[ap]\.m\b\.?|o['\"]? ?clock\b)",
    date_connector="of|the",
    ordinal_suffix="st|nd|rd|th",
    currency="dollars?|bucks|cents?|pounds?|quid|euros?|rupees?|usd|eur|gbp",
    spelled_email=(
        r"[\w.]{1,40}(?: dot \w{1,40}){0,3} ?[(\[ ]at[)\] ] ?"
        r"(?:\w{1,40} ?[(\[ ]dot[)\] ] ?){1,3}[a-z]{2,3}\b"
    ),
    value_words=split_words("dot street road avenue"),
    number_connector="(?<=hundred )and|(?<=thousand )and|oh|o|double|triple|dash|point",
    function_words=split_words("""
        a about after again all also am an and any are as at be because been before being but by
        can could did do does for from had has have he her here him his how i if in into is it its
        just may me my no not now of off oh ok okay on one only or our out please she should so
        some sure than thank thanks that the their them then there these they this those to too up
        us was we were what when where which who why will with would yes you your hi hello hey bye
        im ive dont cant thats mr mrs ms mx dr sir madam maam ah aw eh ha hm hmm uh um
    """),
    homograph_names=split_words("""
        amber angel april august autumn bill brandy brook carol chase cliff crystal daisy dawn dean
        destiny diamond don drew earl ebony faith frank gene glen grace grant guy hazel heather
        holly hope hunter iris ivy jack jade jan jasmine jean
        joy june lance lily mark mason max may
        melody miles misty olive pat pearl penny ray raven rich rob robin rose ruby sandy
        savannah sherry sierra sue summer tanner victor violet will
    """),
)

# Keys of tool arguments, tool results and metadata, in snake_case, by what their values hold.
NAME_KEY = re.compile(
    r"(?:^|_)(?:(?:first|last|full|given|family|middle|sur|nick|display|legal|account|user)_?name"
    r"|(?:customer|client|contact|passenger|patient|guest|member|person|recipient|receiver|sender"
    r"|payee|holder|cardholder|owner|agent|assignee|requester|author|doctor|driver)(?:_?name)?)s?$"
)
SECRET_KEY = re.compile(r"pass_?(?:word|code|phrase)|secret|security_?answer|maiden|(?:^|_)token$")
ADDRESS_KEY = re.compile(r"(?<!mail_)(?<!mail)(?:address|street)(?:_?(?:line)?_?\d)?$")
BIRTH_KEY = re.compile(r"birth|(?:^|_)dob$")
IDENTIFIER_KEY = re.compile(
    r"(?:^|_)(?:id|pin|cvv|ssn|zip|post_?code|phone|mobile|login|handle|last_?(?:4|four))$"
    r"|(?:account|card|member|order|phone)_?(?:number|no)$"
)

# What stays after a placeholder. The group is the apostrophe of a possessive.
INFLECTION_SUFFIX = re.compile(r"(?<=\w)(['\u2019])?s$", re.IGNORECASE)
