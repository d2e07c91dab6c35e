"""The assistant's fixed English messages, for steps that the reply inventory has no words for."""

ARGUMENT_REQUEST = "Could you give me the {name}?"
CHOICE_REQUEST = "Which {name} would you like: {choices}?"
FLAG_REQUEST = "Yes or no: {name}?"
READ_BACK = "To confirm: {tool}, with {arguments}. Is that correct?"
TOOL_REPORT = 'The step "{name}" is complete.'
PENDING_REPORT = 'I have sent the request, but it is not complete yet: its status is "{status}".'
RESULT_REPORT = "Here is what our system shows: {result}."
FACT_REPORT = "The {name} is {value}."
FLAG_REPORT, FLAG_VALUES = "{name}: {value}.", {True: "yes", False: "no"}
VERDICTS = {
    True: "I have checked, and our records confirm that.",
    False: "I have checked, and our records do not confirm that.",
}
# A check without arguments cannot confirm whatever else a request says.
PROBLEM_VERDICTS = {
    VERDICTS[True]: "I have checked, and our records show a problem.",
    VERDICTS[False]: "I have checked, and our records show no problem.",
}
REFUSAL_REPORT = 'Sorry, I could not do that. Our system says: "{reason}"'
NO_FACTS = (
    "Sorry, our system did not give me that information. A person will have to help you with it."
)
CHANGE_DECLINED = "I am sorry, but in a case like this{facts} I cannot {title} myself."
CASE_FACT, CASE_FACTS = "{name}: {value}", " ({facts})"
EMPTY_RESULT = "Sorry, our system found nothing for that."
DRAFT_CALL = '(The tool "{name}" would be called here.)'
TEXT_REPORT = 'Our system says: "{result}"'
QUOTED_ANSWER = '{title} (you said: "{text}")'
RECORDED_VALUE = '{title} as "{text}"'
CHANGED_VALUE = '{title} with "{text}"'
AMOUNT_VALUE = '{title} for "{text}"'
OTHER_VALUE = '{title} ("{text}")'
RECORDED_PROBLEM = "{title} from this chat"
RECORDED_SECRET = "{title} with what you just gave me"
DEFINITE_OBJECT, INDEFINITE_OBJECT = "{verb} the {noun}", "{verb} a {noun}"
CALL_DROPPED = "All right, I will not do that."
DETAIL_REQUEST = "Could you tell me a little more about what you need?"
NEW_VALUE_REQUEST = "What should it be changed to?"
NEXT_CHANGE = "I can also {title}."
VALUE_REQUEST = "Before I {title}, what should it be for?"
OPTION_REQUEST = "Before I {title}, which of these is right: {options}?"
AMOUNT_REQUEST = "Before I {title}, what should the amount be?"
UNTITLED_STEP = "do that"
ADVICE_FOLLOW_UP = "Please tell me whether that helps."
ADVICE_CHECK = "Did that solve the problem?"
WAITING = "Take your time."
PROBLEM_SOLVED = "I am glad to hear that."
QUESTION_DECLINED = "Sorry, I cannot answer that question."
REQUEST_DECLINED = 'Sorry, I cannot help with "{text}".'
CHANGE_UNSUPPORTED = "Sorry, I cannot change or undo that. A person will have to help you with it."
INVALID_VALUE = "Sorry, I need one valid {name}."
FOLLOW_UP_DECLINED = "Sorry, I cannot answer that question. You can ask for a person who can."
ANSWER_NEEDED = "I need this to go on."
ALTERNATIVE_REQUEST = "We can try something else."
LOOKUP_FAILED = "Sorry, that did not match our records."
NEXT_PROBLEM = "Now to your other request."
REVIEW_OFFER = "You can ask for a person to review it."
RESTATED_REPORT = "This is all that I can confirm: {report} You can ask for a person to know more."
ANSWER_MISSING = "I cannot go on without that. A person will have to help you with it."
DECISION_NEEDED = "A person has to decide the next step, and will help you with it."
WORKFLOW_UNFINISHED = "That is as far as I can take this. A person will have to help you with it."
OPTION_REPORT = "This is option {number} of {count}."
NO_FURTHER_OPTION = "I found no other option."
TOOL_OFFER = "Would you like me to {title}?"
OPTION_QUESTION = "Which one would you like?"
COUNT_NAME = "number of {name}"
REQUEST_PREFACE = "I can {title}."
