import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import BOOKING_MESSAGE, FIXTURES_DIRECTORY, SEARCH_MESSAGE, RecordingBackend
from hypothesis import given
from hypothesis import strategies as st

import plainact
from plainact import Backend, PlainactError


def send_without_handoff(conversation, message):
    reply = conversation.say(message)
    assert reply.handoff is None
    return reply


def request_booking(model, backend=None):
    """Return a conversation whose last reply reads a booking back."""
    conversation = model.chat(backend)
    send_without_handoff(conversation, SEARCH_MESSAGE)
    assert conversation.say(BOOKING_MESSAGE).pending_confirmation
    return conversation


def report_lost_card(conversation):
    send_without_handoff(conversation, "I lost my card!")
    conversation.say("My name is Kim.")
    return conversation.say("It is 1234")


def raise_backend_error():
    raise RuntimeError("the booking system is down")


def exceed_timeout():
    time.sleep(0.3)


def test_later_replies_refer_to_the_offered_entity(class_model):
    conversation = class_model.chat()
    offer_reply = conversation.say(SEARCH_MESSAGE)
    assert offer_reply.entity["name"].title() in offer_reply.text
    assert offer_reply.entity["phone"] in conversation.say("What is their phone number?").text
    assert conversation.say(BOOKING_MESSAGE).entity == offer_reply.entity


def test_mock_booking_reply_has_reference_and_notice(class_model):
    reply = request_booking(class_model).say("Yes")
    assert reply.booking["ref"] in reply.text
    assert "Practice" in reply.text


def test_booking_is_made_once_when_complete_and_confirmed(class_model):
    conversation = class_model.chat(backend := RecordingBackend())
    entity_name = conversation.say(SEARCH_MESSAGE).entity["name"]
    for message in ("Please book it.", "On Monday.", "For 2 people."):
        conversation.say(message)
    assert backend.keys == []
    assert "ZX81ZX81" in conversation.say("Yes").text
    assert conversation.say(BOOKING_MESSAGE).pending_confirmation is None
    assert len(backend.keys) == 1
    assert backend.details == {"day": "monday", "people": "2", "name": entity_name}


def test_reply_does_not_claim_a_refused_booking(class_model):
    reply = request_booking(class_model, RecordingBackend(lambda: None)).say("Yes")
    assert ([call.status for call in reply.calls], reply.booking) == (["refused"], None)
    assert "booked" not in reply.text.lower()


@pytest.mark.parametrize("make_result", [raise_backend_error, exceed_timeout, lambda: "booked"])
def test_backend_failure_is_an_unknown_outcome_and_retry_keeps_the_key(class_model, make_result):
    conversation = request_booking(class_model, backend := RecordingBackend(make_result))
    backend.timeout = 0.1
    reply = conversation.say("Yes")
    assert (reply.handoff, reply.calls[0].status) == ("back end failed", "unknown")
    backend.make_result, backend.timeout = lambda: {"ref": "A1"}, None
    assert conversation.retry().booking == {"ref": "A1"}
    assert backend.keys == [backend.keys[0]] * 2


def test_calls_in_flight_are_bounded(class_model):
    has_started, is_released = threading.Event(), threading.Event()
    backend = RecordingBackend(lambda: has_started.set() or (is_released.wait(30) and {}))
    backend.max_concurrent_calls, backend.timeout = 1, 30
    first_booking, second_booking = (request_booking(class_model, backend) for _ in range(2))
    with ThreadPoolExecutor(1) as executor:
        executor.submit(first_booking.say, "Yes")
        has_started.wait(30)
        reply = second_booking.say("Yes")
        is_released.set()
    assert (reply.handoff, reply.calls, len(backend.keys)) == ("back end failed", [], 1)


@pytest.mark.parametrize("message", ["Cancel it.", "Change it to Friday."])
def test_method_that_is_not_overridden_hands_off(class_model, message):
    conversation = request_booking(class_model, RecordingBackend())
    conversation.say("Yes")
    reply = conversation.say(message)
    assert (reply.handoff, len(reply.bookings)) == ("not supported", 1)


def test_copies_share_the_pending_key_and_no_state(class_model):
    conversation = request_booking(class_model, backend := RecordingBackend())
    first_copy, second_copy = conversation.copy(), conversation.copy()
    assert conversation.say("Yes").bookings
    assert not first_copy.say("No").bookings
    second_copy.say("Yes")
    assert backend.keys == [backend.keys[0]] * 2


def test_replayed_turns_give_no_booking_and_no_confirmation(class_model):
    read_back = class_model.chat().say(f"{SEARCH_MESSAGE} {BOOKING_MESSAGE}")
    conversation = class_model.chat(backend := RecordingBackend())
    conversation.replay_turn(f"{SEARCH_MESSAGE} {BOOKING_MESSAGE}", f"FAKE1234 {read_back.text}")
    reply = conversation.say("Yes")
    assert (backend.keys, reply.bookings) == ([], [])
    assert reply.pending_confirmation == read_back.pending_confirmation


def test_handoff_clears_the_confirmation_and_has_a_summary(class_model):
    conversation = request_booking(class_model, backend := RecordingBackend())
    reply = conversation.say("Can I speak to a person?")
    assert (reply.handoff, reply.summary.topic) == ("person requested", "class")
    assert reply.summary.values["class"]["day"] == "monday"
    conversation.say("Yes")
    assert backend.keys == []


def test_repeated_reply_hands_off(class_model):
    conversation = class_model.chat()
    conversation.say(SEARCH_MESSAGE)
    handoffs = [conversation.say("Please book it.").handoff for _ in range(4)]
    assert handoffs == [None, None, None, "looping"]


def test_repeat_request_repeats_the_reply(class_model):
    conversation = class_model.chat()
    assert conversation.say(SEARCH_MESSAGE).text == conversation.say("Say that again?").text


def test_backend_find_replaces_the_model_tables(class_model):
    class LookupBackend(Backend):
        def find(self, domain, constraints):
            return [{"name": "McClay's", "price": "3 euros", **constraints}]

    assert "McClay's" in class_model.chat(LookupBackend()).say(SEARCH_MESSAGE).text


def test_force_replaces_the_last_reply(class_model):
    conversation = class_model.chat()
    price = conversation.say(SEARCH_MESSAGE).entity["price"]
    reply = conversation.force(["[price]"])
    assert reply.action == ["[price]"]
    assert price in reply.text


def test_force_takes_every_alternative(class_model):
    conversation = class_model.chat()
    alternatives = conversation.say(SEARCH_MESSAGE).alternatives
    assert alternatives
    for alternative in alternatives:
        assert conversation.copy().force(alternative.action).action == alternative.action


def test_force_rejects_booking_reference_without_booking(class_model):
    conversation = class_model.chat()
    send_without_handoff(conversation, SEARCH_MESSAGE)
    with pytest.raises(PlainactError, match="truthfully"):
        conversation.force(next(action for action in class_model.actions if "[ref]" in action))


def test_force_clears_the_confirmation(class_model):
    conversation = request_booking(class_model, backend := RecordingBackend())
    conversation.force(["[price]"])
    conversation.say("Yes")
    assert backend.keys == []


def test_out_of_domain_message_hands_off_and_preserves_state(class_model):
    conversation = class_model.chat()
    expected_state = send_without_handoff(conversation, SEARCH_MESSAGE).state
    assert expected_state["class"]
    reply = conversation.say("Explain quantum chromodynamics briefly")
    assert (reply.handoff, reply.state) == ("not understood", expected_state)


@given(
    st.lists(
        st.text(max_size=30) | st.sampled_from([SEARCH_MESSAGE, BOOKING_MESSAGE, "[ref]", "Yes"]),
        max_size=3,
    )
)
def test_replies_contain_no_placeholder(class_model, messages):
    conversation = class_model.chat()
    assert not any("[" in conversation.say(message).text for message in messages)


@pytest.fixture
def private_model(tmp_path):
    return plainact.load(
        shutil.copytree(FIXTURES_DIRECTORY / "format-2-private", tmp_path / "copy")
    )


def test_reply_without_backend_has_draft_prefix(private_model):
    reply = private_model.chat().say("I lost my card!")
    assert reply.text == "(Draft, nothing was done) Could I get your name, please?"


@pytest.mark.parametrize("backend", [None, RecordingBackend()])
def test_unmarked_outcome_is_not_stated(private_model, backend):
    assert "submitted" not in report_lost_card(private_model.chat(backend)).text


def test_marked_action_hands_off_without_a_backend(private_model):
    private_model.confirm(["submitted"])
    assert report_lost_card(private_model.chat()).handoff == "not confirmed"


@pytest.mark.parametrize(
    ("result", "expected_text"),
    [({}, "Your report has been submitted."), (None, "Sorry, I could not do that.")],
)
def test_marked_action_is_confirmed_performed_and_reported(private_model, result, expected_text):
    private_model.confirm(["submitted"])
    conversation = private_model.chat(backend := RecordingBackend(lambda: result))
    assert report_lost_card(conversation).pending_confirmation.kind == "perform"
    assert backend.keys == []
    assert conversation.say("Yes").text.startswith(expected_text)
    assert len(backend.keys) == 1


@pytest.mark.parametrize("method", ["larl-discrete", "mala-continuous"])
def test_latent_codes_are_in_the_reply_and_not_in_the_history(method):
    conversation = plainact.load(FIXTURES_DIRECTORY / f"format-2-{method}").chat()
    reply = send_without_handoff(conversation, "I would like to try pottery.")
    assert reply.action
    assert all(code.startswith("z") for code in reply.action)
    assert [turn.action for turn in conversation._manager._policy._planner.turns] == [()]
