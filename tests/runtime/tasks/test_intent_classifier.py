import pytest

from plainact.runtime.tasks.intent_classifier import IntentClassifier

TABLE_REQUEST = "Book Saffron Door on Saturday at 19:00."
FULL_REQUEST = "Book Saffron Door for 2 people on Saturday at 19:00."
TAXI_REQUEST = "I need a taxi from Birch Lodge to Saffron Door."


def test_classifier_takes_the_label_of_similar_examples():
    examples = {"person": ["get me a human"] * 50, "task": ["book a KEYWORD"] * 60}
    classifier = IntentClassifier(examples)
    assert classifier.predict_label("a human now") == "person"
    assert classifier.predict_label("book it") == "task"
    assert classifier.predict_label("") == "task"


@pytest.mark.parametrize(
    ("request_text", "message"),
    [
        (TABLE_REQUEST, "On second thought, let's leave it. There would have been 4 of us."),
        (TABLE_REQUEST, "Eh, we'll just get a takeaway for the 4 of us"),
        (TABLE_REQUEST, "There would be 4 of us, but let's call the whole thing off."),
        (TABLE_REQUEST, "4 people, I think... no, actually, drop it, I won't book."),
        (TAXI_REQUEST, "Oh wait, my neighbour can drive us at 6pm"),
    ],
)
def test_withdrawal_with_a_value_drops_the_request(send_messages, request_text, message):
    reply = send_messages(request_text, message)
    assert reply.pending_confirmation is None
    assert "I will not make a booking" in reply.text


@pytest.mark.parametrize(
    ("message", "expected_kind"),
    [
        ("Nobody can come after all, sorry.", "cancel"),
        ("I booked that by accident, can you reverse it?", "cancel"),
        ("Saturday has fallen through, is Sunday doable?", "change"),
        ("Can I amend the reservation? We're going to be six.", "change"),
        ("My brother is coming with his wife, so that's four", "change"),
        ("Actually, my wife would rather eat at 20:30 instead.", "change"),
        ("Another couple is joining, so we'll need seats for 4.", "change"),
        ("Am I able to cancel it if something comes up?", None),
        ("Please tell them we don't eat pork.", None),
        ("Brilliant, we won't need anything else tonight.", None),
    ],
)
def test_message_after_a_booking_proposes_the_expected_call(send_messages, message, expected_kind):
    confirmation = send_messages(FULL_REQUEST, "Yes", message).pending_confirmation
    assert (confirmation and confirmation.kind) == expected_kind


@pytest.mark.parametrize(
    "message",
    [
        "A mate sorted us a table at Saffron Door for 4 on Sunday at 6pm.",
        "Would Saffron Door be a good choice for 5 people on Friday at 20:00?",
        "Can one book online at Saffron Door, say 2 people on Friday at 20:00?",
    ],
)
def test_details_with_no_request_propose_no_booking(send_messages, message):
    assert send_messages(message).pending_confirmation is None


@pytest.mark.parametrize(
    "message",
    ["I don't trust bots. Human, please.", "Could a member of your team give me a call instead?"],
)
def test_request_for_staff_hands_off(send_messages, message):
    assert send_messages(TABLE_REQUEST, message).handoff == "person requested"


@pytest.mark.parametrize("label", ["abandon", "aside", "cancel", "inquire", "person", "report"])
@pytest.mark.parametrize("message", ["Yes, for 3 people", "Yes, if they allow dogs", "Fancy that"])
def test_no_label_confirms_a_call(send_messages, monkeypatch, label, message):
    assert send_messages(FULL_REQUEST).pending_confirmation
    monkeypatch.setattr(IntentClassifier, "predict_label", lambda *_: label)
    assert send_messages(message).calls == []
