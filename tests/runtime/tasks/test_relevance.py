import pytest

TABLE_REQUEST = "Book Saffron Door for 4 on Friday at 19:00."


@pytest.mark.parametrize(
    "aside",
    [
        "My daughter is 7",
        "Will it rain on Sunday?",
        "I woke up at 6 this morning",
        "I got up at 6:30 today",
        "The news comes on at 18:00",
        "Sunday was such a nice day",
        "My neighbour is Italian",
        "Remind me to take my pills at 21:00",
    ],
)
def test_aside_changes_no_value(send_messages, aside):
    expected_state = send_messages("Book Saffron Door on Friday at 19:00.").state
    assert send_messages(aside).state == expected_state


def test_aside_gives_a_day_only_if_the_request_has_none(send_messages):
    reply = send_messages("My son graduates! It's his birthday on Sunday. " + TABLE_REQUEST)
    assert reply.pending_confirmation.arguments["day"] == "friday"
    reply = send_messages("It's our anniversary tomorrow! Please book it for 2.")
    assert reply.pending_confirmation.arguments["day"] == "thursday"


def test_yes_with_a_value_in_an_aside_does_not_commit(send_messages, backend):
    send_messages(TABLE_REQUEST, "Yes, I booked 5 people")
    assert not backend.calls


@pytest.mark.parametrize(
    "question",
    [
        "When's the first train to Cambridge from Ely after quarter past ten on Monday morning?",
        "When is the train from Ely to Cambridge on Monday after 10:15am, roughly?",
    ],
)
def test_search_question_with_a_rare_word_keeps_its_day_and_time(send_messages, question):
    values = send_messages(question).state["train"]
    assert (values["day"], values["leaveat"]) == ("monday", "10:15")
