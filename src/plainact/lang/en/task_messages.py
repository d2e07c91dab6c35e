"""The templates of every statement about a lookup or a booking. Each is filled from a result."""

SLOT_QUESTION = "Which {label} would you like?"
SLOT_PHRASE = "{label}: {{}}"
SLOT_STATEMENTS = {False: "The {label} is {{}}.", True: "The {label} are {{}}."}  # by is_plural
FLAG_PHRASES = {"yes": "with {label}", "no": "without {label}"}
FLAG_STATEMENTS = {"yes": "Yes, it has {label}.", "no": "No, it does not have {label}."}
COMPARISONS = {
    "at_least": "{} or more",
    "at_most": "{} or less",
    "above": "over {}",
    "below": "under {}",
}
TIME_COMPARISONS = {"at_least": "{label} {value} or later", "at_most": "{label} {value} or earlier"}
EXCLUSION = "not {}"
CONJUNCTION, DISJUNCTION = " and ", " or "

MATCH_COUNT, SINGLE_MATCH_COUNT = "I found {count} matches.", "I found 1 match."
NO_MATCH = "I found no {noun} that matches: {constraints}."
NO_MATCH_QUESTION = "What would you like to try instead?"
NO_OTHER_MATCH = "I found no other {noun} matching that."
RECOMMENDATION = "I recommend {entity}."
SINGLE_MATCH = "I found {entity}."
ENTITY_LIST = "The options are: {entities}."
VALUE_LIST = "The choices include: {values}."
ENTITY_ANSWER = "For {name}: {answers}"
ENTITY_CHOICE_QUESTION = "Which one would you like?"
VALUE_CHOICE_QUESTION = "Do you mean {options}?"
DOMAIN_CHOICE_QUESTION = "Which of these do you need: {options}?"
EITHER_QUESTION = "{first}, or {second}"
INVALID_VALUE = "Sorry, I cannot use that as the {label}."
UNKNOWN_VALUE = "I do not have the {label}."
UNKNOWN_POLICY = "I cannot answer questions about booking rules."
UNANSWERED_QUESTION = "Sorry, I cannot answer that."
KNOWN_SLOTS = "For {name} I can give: {labels}."
UNANSWERED_PART = "Sorry, I cannot answer your other question."
UNSERVED_REQUIREMENT = 'I cannot check or arrange "{}".'
UNSERVED_REQUEST = 'I cannot help with "{}".'
UNIT_PRICE = "The {label} is {price} per person."
TOTAL_PRICE = "That is {total} for {count}."

BOOKING_OFFER = "Would you like me to book it?"
BOOKING_TITLE = "book"
BOOKING_TITLE_WITH_NOUN = "book a {noun}"
CHANGE_TITLE = "change your {domain} booking to:"
CANCEL_TITLE = "cancel your {domain} booking:"
BOOKING_CONFIRMED = "Your {domain} is booked: {details}."
CHANGE_CONFIRMED = "Your {domain} booking is changed to: {details}."
CANCEL_CONFIRMED = "Your {domain} booking is cancelled: {details}."
BOOKING_REFUSED = "Sorry, that is not available: {details}."
CHANGE_REFUSED = "Sorry, that change is not available, so your booking stays as it was."
CANCEL_REFUSED = "Sorry, the cancellation was refused. A person will have to help you with it."
EXISTING_BOOKING = "You have this {domain} booking: {details}."
LAST_KNOWN_BOOKING = "The last confirmed {domain} booking was: {details}."
EARLIER_BOOKING_UNCHANGED = "Your earlier {domain} booking stays as it is."
NO_BOOKING = "I have no confirmed {domain} booking in this conversation."
UNRESOLVED_BOOKING = "I do not know whether your last {domain} request went through."
EXTERNAL_BOOKING = "I can only change or cancel a booking that was confirmed in this conversation."
HANDOFF_NOTICE = "A person will have to help you with it."
NOT_BOOKABLE = "Sorry, I cannot make or cancel {domain} bookings."
AVAILABILITY_UNKNOWN = "I can only find out whether it is available by trying to book."
BOOKING_DEFERRED = "All right, I will not make a booking."
CHANGE_ABANDONED = "All right, your booking stays as it is."
CHANGE_QUESTION = "What would you like to change?"
RESUMPTION = "Now for the {domain}."
UNCONFIRMED_REQUEST = "You have not confirmed the {domain} request, so it has not been made yet."
POSTPONEMENT = "I will come to the {} afterwards."
SINGLE_BOOKING_NOTICE = "I can make one booking at a time, so please ask for any other afterwards."
