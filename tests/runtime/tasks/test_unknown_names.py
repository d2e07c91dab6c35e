import pytest


@pytest.mark.parametrize(
    "message",
    ["book blue parrot for 4 on friday at 19:00", "What is the phone number of the Blue Parrot?"],
)
def test_unknown_name_is_not_taken_for_the_offer(send_messages, message):
    reply = send_messages("Tell me about Saffron Door", message)
    assert "no restaurant that matches: blue parrot" in reply.text.lower()


def test_unknown_location_finds_no_match(send_messages):
    reply = send_messages("A train from Oxford to Cambridge on Monday")
    assert "no train that matches: from oxford" in reply.text.lower()


@pytest.mark.parametrize(
    ("message", "value"),
    [
        ("Is there a south indian restaurant?", "south indian"),
        ("Southern Italian food in the centre", "southern italian"),
        ("restaurant, barbecue food", "barbecue"),
        ("A Nepalese restaurant, please", "nepalese"),
        ("Is there a theme park?", "theme park"),
    ],
)
def test_unlisted_category_finds_no_match(send_messages, message, value):
    reply = send_messages(message)
    assert reply.rule == "no match"
    assert value in reply.text.lower()


@pytest.mark.parametrize(
    "message", ["Some tasty food", "A stylish restaurant", "My favourite food is Italian"]
)
def test_praise_is_not_a_category(send_messages, message):
    assert send_messages(message).state.get("restaurant", {}).get("food") in (None, "italian")


def test_purpose_is_not_a_name(send_messages):
    reply = send_messages("Tell me about Saffron Door", "And the phone number for emergencies")
    assert "01632960001" in reply.text
