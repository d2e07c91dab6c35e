import pytest

TABLE_REQUEST = "Book Saffron Door for 4 on Friday at 19:00."


def test_same_applies_to_each_slot_of_a_list(send_messages):
    send_messages(TABLE_REQUEST, "Yes")
    values = send_messages("A hotel for the same day and group, please").state["hotel"]
    assert (values["day"], values["people"]) == ("friday", "4")


def test_comparison_with_another_task_keeps_the_active_domain(send_messages):
    send_messages("Tell me about Birch Lodge", "A cheap restaurant")
    reply = send_messages("No, I wanted the north, like the guest house")
    assert (reply.domain, reply.state["restaurant"]["area"]) == ("restaurant", "north")


def test_alternative_keeps_a_value_of_the_offer(send_messages):
    reply = send_messages("Tell me about Cafe Olive", "Another one with the same cuisine?")
    assert reply.state["restaurant"]["food"] == "lebanese"


@pytest.mark.parametrize(
    ("phrase", "expected_time"),
    [
        ("arriving by the time of our table", "19:00"),
        ("so that we make our reservation", "19:00"),
        ("arriving 15 minutes before our booking", "18:45"),
    ],
)
def test_taxi_takes_the_time_of_a_booking(send_messages, phrase, expected_time):
    reply = send_messages(TABLE_REQUEST, "Yes", f"A taxi from Birch Lodge to there, {phrase}")
    assert reply.pending_confirmation.arguments["arriveby"] == expected_time


def test_elliptical_question_repeats_the_last_request(send_messages):
    reply = send_messages("The phone number of Saffron Door?", "And Cafe Olive?")
    assert "01632960003" in reply.text


def test_ordinal_with_a_domain_word_selects_a_listed_entity(send_messages):
    reply = send_messages("Saffron Door or Cafe Olive?", "The 2nd restaurant's phone number?")
    assert reply.entity["name"] == "cafe olive"


def test_corrected_name_replaces_the_location_of_its_domain(send_messages):
    reply = send_messages("A taxi from Birch Lodge to Saffron Door", "Sorry, I meant Cafe Olive")
    assert reply.state["taxi"] == {"departure": "birch lodge", "destination": "cafe olive"}


def test_corrected_name_that_fits_both_locations_is_asked_about(send_messages):
    reply = send_messages("A taxi from Trattoria Uno to Saffron Door", "Sorry, I meant Cafe Olive")
    assert reply.text.lower() == "do you mean from cafe olive or to cafe olive?"
