import pytest

TABLE_REQUEST = "Book Saffron Door for 4 on Friday at 19:00."
ROOM_REQUEST = "Book Birch Lodge for 2 people for 2 nights from Friday."
TAXI_REQUEST = "Book a taxi from Birch Lodge to Saffron Door, leaving at 17:30."


@pytest.mark.parametrize("is_booked", [False, True])
@pytest.mark.parametrize(
    ("request_text", "message", "expected_changes"),
    [
        (TABLE_REQUEST, "Could we do half an hour later?", {"time": "19:30"}),
        (TABLE_REQUEST, "Bring it forward by 45 minutes", {"time": "18:15"}),
        (TABLE_REQUEST, "Make that the day after", {"day": "saturday"}),
        (TABLE_REQUEST, "Remove one person", {"people": "3"}),
        (TABLE_REQUEST, "My friend cancelled, so make it 3", {"people": "3"}),
        (TABLE_REQUEST, "We can't make it on Friday, can we do Sunday?", {"day": "sunday"}),
        (TABLE_REQUEST, "I said Friday but it should be Monday", {"day": "monday"}),
        (ROOM_REQUEST, "Drop the last night", {"stay": "1"}),
        (ROOM_REQUEST, "It's 4 nights, not 2", {"stay": "4"}),
        (ROOM_REQUEST, "argh no saturday", {"day": "saturday"}),
        (TAXI_REQUEST, "Make it quarter of eight tonight", {"leaveat": "19:45"}),
        (TAXI_REQUEST, "Delay the cab until 18:15", {"leaveat": "18:15"}),
    ],
)
def test_relative_change_is_read_back(
    send_messages, request_text, message, expected_changes, is_booked
):
    details = send_messages(request_text).pending_confirmation.arguments
    if is_booked:
        send_messages("Yes")
    confirmation = send_messages(message).pending_confirmation
    assert confirmation.kind == ("change" if is_booked else "book")
    assert confirmation.arguments == details | expected_changes


def test_return_trip_is_a_second_booking(send_messages):
    confirmation = send_messages(TAXI_REQUEST, "Yes", "A taxi back at 22:00").pending_confirmation
    expected = {"departure": "saffron door", "destination": "birch lodge", "leaveat": "22:00"}
    assert (confirmation.kind, confirmation.arguments) == ("book", expected)


@pytest.mark.parametrize("answer", ["8", "How about 8?"])
def test_number_answers_the_question_about_the_time(send_messages, answer):
    reply = send_messages(TABLE_REQUEST, "No, wrong time", answer)
    assert reply.pending_confirmation.arguments.items() >= {("time", "20:00"), ("people", "4")}


@pytest.mark.parametrize(
    "message", ["We're not going", "I don't need the table any more", "Scratch that booking"]
)
def test_withdrawal_cancels_a_booking_and_ends_a_request(send_messages, backend, message):
    assert send_messages(TABLE_REQUEST, message).pending_confirmation is None
    assert send_messages(TABLE_REQUEST, "Yes", message).pending_confirmation.kind == "cancel"
    assert [call.kind for call in backend.calls] == ["book"]


def test_cancellation_finds_the_booking_of_an_earlier_task(send_messages):
    reply = send_messages(TABLE_REQUEST, "Yes", "Any museums?", "Please cancel my booking")
    assert reply.pending_confirmation.name == "restaurant"
