import pytest

from plainact.data.schema_inference import infer_schema

BOOKING_REQUEST = "Book Saffron Door for 4 on Friday at 19:00."
DETAILS = {"name": "saffron door", "people": "4", "day": "friday", "time": "19:00"}
TRAIN_REQUEST = "A train from Ely to Cambridge on Monday, after 9am."
PLANS = [
    {"name": "pebble", "data": "1.5 gb", "price": "$9.99", "sdk": "c++"},
    {"name": "boulder", "data": "15 gb", "price": "$99.50", "sdk": "c#"},
]


@pytest.mark.parametrize(
    ("message", "expected_changes"),
    [
        ("Table for 4 at Saffron Door on Friday at 7.30pm", {"time": "19:30"}),
        ("Book Safron Door for four, Friday, half past seven", {"time": "19:30"}),
        ("Book Saffron Door for me and my wife on Friday at 7", {"people": "2"}),
        ("Book Saffron Door for 4 tonight at 7", {"day": "wednesday"}),
        ("Book Saffron Door for 3 adults and a child, Friday 7ish", {}),
        ("Book Saffron Door tomorrow at 19:00, 2 adults and 2 kids", {"day": "thursday"}),
        ("Book Café Olive for 4 on Monday, sorry, Friday, at 7 pm", {"name": "cafe olive"}),
    ],
)
def test_read_back_has_typed_values(send_messages, backend, message, expected_changes):
    assert send_messages(message).pending_confirmation.arguments == DETAILS | expected_changes
    assert not backend.calls


@pytest.mark.parametrize(
    "message",
    [
        "Is booking required at Saffron Door for 4 on Friday at 19:00?",
        "Please delete my booking at Saffron Door for 4 on Friday at 19:00.",
        "My sister has reserved Saffron Door for 4 on Friday at 19:00. What is the phone number?",
        "I'll ring Saffron Door myself to book for 4 on Friday at 19:00.",
        "I may want to book Saffron Door for 4 on Friday at 19:00.",
        "Is Saffron Door usually busy on Friday at 19:00? There'd be 4 of us.",
        "Book Saffron Door for 0 people on Friday at 19:00.",
        "Book Saffron Door for 4 people on Friday at 25:00.",
        "Book a taxi from Birch Lodge to Saffron Door at half past seven.",
    ],
)
def test_message_with_no_valid_booking_request_proposes_nothing(send_messages, backend, message):
    assert send_messages(message).pending_confirmation is None
    send_messages("Yes")
    assert not backend.calls


@pytest.mark.parametrize(
    ("answer", "expected_call_count"),
    [
        ("Yes please", 1),
        ("Book it", 1),
        ("Yes, 4 people on Friday at 7pm. What is the reference?", 1),
        ("Correct. I also need a hotel in the north.", 1),
        ("no", 0),
        ("Yes, cancel it", 0),
        ("Yes, for 5 people", 0),
        ("Yes, with a high chair", 0),
        ("Yes, if they have a terrace", 0),
        ("Is that right?", 0),
        ("Great, what is the phone number?", 0),
        ("Can I have a different restaurant?", 0),
    ],
)
def test_only_an_unconditional_yes_commits(send_messages, backend, answer, expected_call_count):
    send_messages(BOOKING_REQUEST, answer)
    assert [call.arguments for call in backend.calls] == [DETAILS] * expected_call_count


def test_correction_is_read_back_again(send_messages):
    reply = send_messages(BOOKING_REQUEST, "Hold on, make it 5 people")
    assert reply.pending_confirmation.arguments == DETAILS | {"people": "5"}
    assert reply.rule == "correct"


def test_number_that_fits_two_slots_is_asked_about(send_messages):
    assert send_messages(BOOKING_REQUEST, "Make it 8").pending_confirmation is None
    assert send_messages("The time").pending_confirmation.arguments == DETAILS | {"time": "20:00"}


def test_change_replaces_the_booking(send_messages, backend):
    reply = send_messages(BOOKING_REQUEST, "Yes", "Change it to Saturday", "Yes")
    assert [call.kind for call in backend.calls] == ["book", "change"]
    assert [booking.arguments for booking in reply.bookings] == [DETAILS | {"day": "saturday"}]


def test_cancellation_applies_to_the_named_booking(send_messages):
    send_messages(BOOKING_REQUEST, "Yes", "Also book Cafe Olive on Sunday at 13:00", "Yes")
    reply = send_messages("Cancel Saffron Door", "Yes, cancel it")
    assert [booking.arguments["name"] for booking in reply.bookings] == ["cafe olive"]


@pytest.mark.parametrize(
    ("message", "expected_kind"),
    [
        ("Actually, scrap that", "cancel"),
        ("We have changed our minds", "cancel"),
        ("Never mind", None),
        ("What happens if we can't make it?", None),
    ],
)
def test_retraction_of_a_booking_proposes_its_cancellation(send_messages, message, expected_kind):
    confirmation = send_messages(BOOKING_REQUEST, "Yes", message).pending_confirmation
    assert (confirmation and confirmation.kind) == expected_kind


def test_retraction_of_a_proposed_cancellation_keeps_the_booking(send_messages):
    reply = send_messages(BOOKING_REQUEST, "Yes", "Cancel it", "No, I've changed my mind")
    assert (reply.pending_confirmation, len(reply.bookings)) == (None, 1)


def test_retraction_with_a_new_value_is_a_correction(send_messages):
    reply = send_messages(BOOKING_REQUEST, "Scratch that, 20:00")
    assert reply.pending_confirmation.arguments["time"] == "20:00"


def test_refused_booking_has_no_reference(send_messages, backend):
    backend.behavior = "refused"
    assert "no confirmed" in send_messages(BOOKING_REQUEST, "Yes", "What is the reference?").text


def test_requested_value_is_stated_once(send_messages):
    assert send_messages("Which area is Willow Green in?").text.count("centre") == 1


def test_refused_change_keeps_the_booking(send_messages, backend):
    send_messages(BOOKING_REQUEST, "Yes", "Move it to 20:00")
    backend.behavior = "refused"
    reply = send_messages("Yes")
    assert [booking.arguments for booking in reply.bookings] == [DETAILS]
    assert reply.state["restaurant"] == DETAILS


def test_unknown_outcome_is_never_reported_as_not_booked(send_messages, backend):
    backend.behavior = "timeout"
    assert "do not know" in send_messages(BOOKING_REQUEST, "Yes", "Never mind").text
    assert "do not know" in send_messages("Is it booked?").text


def test_second_request_of_a_message_is_resumed(send_messages):
    reply = send_messages(
        f"{BOOKING_REQUEST} Book Birch Lodge for 2 people, Friday to Sunday.", "Yes"
    )
    assert (reply.rule, reply.pending_confirmation.arguments["stay"]) == ("resume", "2")


def test_unconfirmed_booking_is_mentioned_when_the_topic_changes(send_messages):
    assert "not confirmed" in send_messages(BOOKING_REQUEST, "I need a train.").text


def test_taxi_takes_its_locations_and_time_from_earlier_tasks(send_messages):
    send_messages("Tell me about Birch Lodge", BOOKING_REQUEST, "Yes")
    reply = send_messages("A taxi from the hotel to the restaurant, in time for the reservation")
    expected = {"departure": "birch lodge", "destination": "saffron door", "arriveby": "19:00"}
    assert reply.pending_confirmation.arguments == expected


@pytest.mark.parametrize(
    ("messages", "expected_text"),
    [
        (["A restaurant in the centre, not Indian. You choose."], "trattoria uno"),
        (["I don't want anywhere cheap. A restaurant in the centre."], "trattoria uno"),
        (["A restaurant in the north or the west"], "cafe olive"),
        (["Saffron Door or Cafe Olive?", "The phone number of the second one?"], "01632960003"),
        (["A hotel. I'll be driving, so I need somewhere to leave the car."], "copper arms"),
        (["Does Birch Lodge have parking?"], "does not have parking"),
        (["A museum in the centre", "how much is it to get in"], "5 pounds"),
        (["What is the entrance fee of Willow Green?"], "do not have the entrance fee"),
        (["An Italian restaurant in the north"], "no restaurant"),
        ([TRAIN_REQUEST, "What is the price for 3 people?"], "13.20 pounds for 3"),
        ([TRAIN_REQUEST, "Is there a later one?"], "tr2000"),
        ([TRAIN_REQUEST, "Book the 11:35 for two"], "book tr2000"),
        (["Tell me about Birch Lodge", "Do they allow dogs?"], 'cannot check or arrange "dogs"'),
        (["Saffron Door?", "That's cheap. Something expensive, please."], "trattoria uno"),
        ([TRAIN_REQUEST, "When does it set off?"], "leaves at 09:35"),
        (["A restaurant in the centre. Neither of us likes Indian. Pick one."], "trattoria uno"),
        (["Saffron Door or Cafe Olive?", "The first", "The other one's phone?"], "01632960003"),
        ([BOOKING_REQUEST, "Yes", "How many people is that for?"], "for 4 people"),
        (["hello"], "how can i help"),
    ],
)
def test_reply_comes_from_the_lookup(send_messages, messages, expected_text):
    assert expected_text in send_messages(*messages).text.lower()


def test_number_in_a_digression_fills_no_slot(send_messages):
    reply = send_messages("Book Saffron Door on Friday.", "By the way my daughter turns 7 soon.")
    assert "people" not in reply.state["restaurant"]


@pytest.mark.parametrize(
    ("message", "expected_names"),
    [
        ("I need 15 GB", ["boulder"]),
        ("I need 1.5GB", ["pebble"]),
        ("I need 20 GB", []),
        ("Something with at least 2 GB", ["boulder"]),
        ("At most $10, please", ["pebble"]),
        ("One that supports C#", ["boulder"]),
        ("I need 1,5 gigs", ["pebble"]),
        ("Between 1 and 10 GB", ["pebble"]),
        ("More than 1.5 GB but less than 15 GB", []),
        ("Around 12 GB", ["boulder", "pebble"]),
        ("Which plan has the most data?", ["boulder", "pebble"]),
    ],
)
def test_lookup_compares_by_type(create_chat_factory, message, expected_names):
    tables = {"plans": PLANS}
    reply = create_chat_factory(infer_schema([], tables), tables)().say(message)
    assert [match["name"] for match in reply.matches] == expected_names


@pytest.mark.parametrize(
    ("messages", "expected_text"),
    [
        (["Under $1, please"], "I found no plan that matches: price: under $1."),
        (["I need 20 GB", "What is the most you have?"], "Boulder"),
        (["How much is Pebble?", "And Boulder?", "Which is cheaper?"], "I recommend Pebble"),
    ],
)
def test_reply_about_a_table_with_a_plural_name(create_chat_factory, messages, expected_text):
    tables = {"plans": PLANS}
    conversation = create_chat_factory(infer_schema([], tables), tables)()
    assert expected_text in [conversation.say(message) for message in messages][-1].text


def test_price_question_is_answered_from_the_table(create_chat_factory):
    tables = {"plans": PLANS}
    reply = create_chat_factory(infer_schema([], tables), tables)().say("How much is Boulder?")
    assert "The price is $99.50." in reply.text


@pytest.mark.parametrize("message", ["That'll work, go ahead", "Sounds ideal. Yes please"])
def test_acceptance_starts_the_booking(send_messages, message):
    assert send_messages("Tell me about Saffron Door", message).rule == "missing detail"


@pytest.mark.parametrize(
    "message", ["Never mind, we'll come by train. Yes book it", "Never mind. Book it anyway"]
)
def test_booking_command_overrides_an_earlier_retraction(send_messages, message):
    reply = send_messages("Book Birch Lodge for 2 people for 3 nights from Friday", message)
    assert reply.pending_confirmation.name == "hotel"
    assert "not" not in reply.text.split()
