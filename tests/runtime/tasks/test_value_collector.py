import pytest


@pytest.mark.parametrize(
    "message",
    [
        "Actually make it five. No sorry, four was right.",
        "5 people. Hang on, keep it at 4.",
        "Make it five, no, back to four",
        "Could we do Sunday? Hmm, stick with Monday",
    ],
)
def test_restoration_undoes_a_change(send_messages, message):
    expected = send_messages("Book Saffron Door on Monday at 14:45 for 4 people")
    assert send_messages(message).pending_confirmation == expected.pending_confirmation


@pytest.mark.parametrize(
    ("message", "expected_food"),
    [
        ("That one is only Indian, what about Italian?", "italian"),
        ("We eat Indian every week. Show me an Italian.", "italian"),
        ("I like Indian. Italian is fine too.", "indian|italian"),
    ],
)
def test_new_request_replaces_the_current_value(send_messages, message, expected_food):
    reply = send_messages("Recommend an Indian restaurant", message)
    assert reply.state["restaurant"]["food"] == expected_food
