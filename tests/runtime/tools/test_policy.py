import pytest
from help_desk import TODAY, HelpDeskBackend, find_reply_id, get_help_desk_model
from hypothesis import given, settings
from hypothesis import strategies as st

import plainact
from plainact.runtime.backend import DeferredCall

REFUND_MESSAGES = ("Please refund my order B20000, some pages are missing.", "kim@example.org")
VERIFICATION = ("verify_customer", {"email": "kim@example.org"})


@pytest.fixture
def model(copy_model):
    model = copy_model(get_help_desk_model())
    model.assistant.mark_read_only(["find_order", "verify_customer"])
    return model


def send_messages(conversation, messages):
    return [conversation.say(message) for message in messages][-1]


def test_tool_needs_confirmation_until_marked_read_only(model):
    backend = HelpDeskBackend(find_order={"status": "lost", "days_left": 9})
    reply = get_help_desk_model().chat(backend).say("Where is my order B20000?")
    assert (reply.pending_confirmation.arguments, backend.calls) == ({"order_id": "B20000"}, [])
    assert "Your order is lost." in model.chat(backend).say("Where is my order B20000?").text


def test_refund_is_confirmed_called_and_reported(model):
    backend = HelpDeskBackend(refund_order={"amount": "12.50"})
    conversation = model.chat(backend)
    assert send_messages(conversation, REFUND_MESSAGES).pending_confirmation.name == "refund_order"
    assert backend.calls == [VERIFICATION]
    assert conversation.say("Yes").text.startswith("I have refunded $12.50.")
    assert backend.calls == [VERIFICATION, ("refund_order", {"order_id": "B20000"})]


@pytest.mark.parametrize("result", [{"error": "too late"}, {"success": False}, None, {}, False])
def test_unsuccessful_result_hands_off_with_no_claim(model, result):
    reply = send_messages(
        model.chat(HelpDeskBackend(refund_order=result)), (*REFUND_MESSAGES, "Yes")
    )
    assert reply.handoff == "not confirmed"
    assert "refunded" not in reply.text


@pytest.mark.parametrize("correction", ["No, make it Saturday.", "Not Friday, Saturday"])
def test_correction_is_read_back_before_the_call(model, correction):
    backend = HelpDeskBackend()
    messages = (
        "Could you reschedule the delivery of my order B20000?",
        "kim@example.org",
        "Friday",
    )
    reply = send_messages(model.chat(backend, today=TODAY), (*messages, correction))
    assert reply.pending_confirmation.arguments == {"order_id": "B20000", "date": "2027-01-09"}
    assert backend.calls == [VERIFICATION]


def test_value_of_the_wrong_format_is_asked_for_again(model):
    backend = HelpDeskBackend()
    reply = send_messages(model.chat(backend), ("I forgot my password.", "It is B20000"))
    assert "email" in reply.text
    assert reply.pending_confirmation is None


def test_precondition_is_called_first(model):
    model.assistant.require_tool("verify_customer", before="send_reset_link")
    backend = HelpDeskBackend()
    reply = send_messages(model.chat(backend), ("I forgot my password.", "kim@example.org"))
    assert backend.calls == [VERIFICATION]
    assert reply.pending_confirmation.name == "send_reset_link"


def test_failed_precondition_blocks_the_tool(model):
    model.assistant.require_tool("verify_customer", before="refund_order")
    conversation = model.chat(backend := HelpDeskBackend(verify_customer={"verified": False}))
    assert send_messages(conversation, REFUND_MESSAGES).handoff
    send_messages(conversation, ("Just refund my order B20000", "Yes", "Yes"))
    assert {name for name, _ in backend.calls} == {"verify_customer"}


def test_forbidden_claim_falls_back_to_template(model):
    model.assistant.forbid_replies([find_reply_id(model, "I have refunded")])
    reply = send_messages(model.chat(HelpDeskBackend()), (*REFUND_MESSAGES, "Yes"))
    assert reply.text.startswith('The step "refund order" is complete.')


@pytest.mark.parametrize(
    "message",
    ["No, thanks.", "Yes, the charge! I want it back.", "That did not help", "I need more"],
)
def test_goodbye_answers_only_a_sign_off(model, message):
    reply = send_messages(model.chat(HelpDeskBackend()), (*REFUND_MESSAGES, "Yes", message))
    assert ("say-goodbye" in reply.action) == (message == "No, thanks.")


def test_replayed_claim_is_no_evidence(model):
    conversation = model.chat(HelpDeskBackend())
    conversation.replay_turn("I forgot my password.", "I have sent you a reset link.")
    assert "I have sent" not in conversation.say("Did you send the reset link?").text


def test_copy_does_not_share_the_transcript(model):
    conversation = model.chat(HelpDeskBackend())
    conversation.say(REFUND_MESSAGES[0])
    send_messages(conversation.copy(), ("other@example.org", "No, it is B99999"))
    assert conversation.say(REFUND_MESSAGES[1]).pending_confirmation.arguments == {
        "order_id": "B20000"
    }


MESSAGES = (
    *REFUND_MESSAGES,
    "Yes",
    "No",
    "I forgot my password.",
    "Is it done?",
    "Never mind, and where is my order B1?",
    "Cancel it",
    "Friday",
    "",
    "?",
)


@settings(max_examples=30)
@given(st.lists(st.sampled_from(MESSAGES) | st.text(max_size=12), max_size=7))
def test_call_follows_its_read_back_and_claim_follows_its_call(messages):
    backend, pending_confirmation = HelpDeskBackend(), None
    conversation = get_help_desk_model().chat(backend, today=TODAY)
    for message in messages:
        backend.calls.clear()
        reply = conversation.say(message)
        assert reply.text
        assert backend.calls in (
            [],
            [pending_confirmation and (pending_confirmation.name, pending_confirmation.arguments)],
        )
        assert "I have " not in reply.text.replace("May I have ", "") or backend.calls
        pending_confirmation = reply.pending_confirmation


class DeferringBackend(plainact.Backend):
    def call_tool(self, name, arguments, key):
        raise DeferredCall


def test_deferred_call_is_reported_once_its_result_is_submitted(model):
    conversation = model.chat(DeferringBackend())
    reply = conversation.say("Where is my order B20000?")
    assert (reply.tool_call.arguments, reply.handoff) == ({"order_id": "B20000"}, None)
    with pytest.raises(plainact.PlainactError, match="forged"):
        conversation.submit_tool_result("forged", {"status": "lost"})
    reply = conversation.submit_tool_result(reply.tool_call.id, {"status": "lost"})
    assert "Your order is lost." in reply.text
    assert (reply.tool_call, reply.calls[0].status) == (None, "done")


def test_message_drops_the_deferred_call(model):
    conversation = model.chat(DeferringBackend())
    call_id = conversation.say("Where is my order B20000?").tool_call.id
    assert conversation.say("Hello").calls[0].status == "unknown"
    with pytest.raises(plainact.PlainactError, match="waiting"):
        conversation.submit_tool_result(call_id, {"status": "lost"})


def test_lookup_that_cannot_be_worded_hands_off(model):
    backend = HelpDeskBackend(find_order={"carrier": "Post"})
    assert model.chat(backend).say("Where is my order B20000?").handoff == "no fitting action"


def test_denial_with_further_words_is_acknowledged(model):
    backend = HelpDeskBackend()
    reply = send_messages(model.chat(backend), (*REFUND_MESSAGES, "No, I'd rather keep it"))
    assert reply.text.startswith("All right, I will not do that.")
    assert (reply.pending_confirmation, backend.calls) == (None, [VERIFICATION])


def test_two_requests_of_one_message_are_both_served(model):
    conversation = model.chat(backend := HelpDeskBackend())
    text = "Please refund my order B20000, and I also forgot my password."
    send_messages(conversation, (text, "kim@example.org", "Yes", "Yes"))
    assert [name for name, _ in backend.calls[1:]] == ["refund_order", "send_reset_link"]


def test_two_items_of_one_request_are_confirmed_separately(model):
    conversation = model.chat(backend := HelpDeskBackend())
    send_messages(conversation, ("Refund my order B1 and B2", "kim@example.org", "Yes", "Yes"))
    assert [arguments["order_id"] for _, arguments in backend.calls[1:]] == ["B1", "B2"]


def test_further_request_with_no_tool_is_declined(model):
    reply = model.chat(HelpDeskBackend()).say("Where is my order B1? And can you sell me a lamp?")
    assert 'cannot help with "can you sell me a lamp' in reply.text


def test_given_values_are_not_asked_for(model):
    text = "I am kim@example.org. Please move the delivery of my order B1 to Saturday."
    reply = model.chat(HelpDeskBackend(), today=TODAY).say(text)
    assert reply.pending_confirmation.arguments == {"order_id": "B1", "date": "2027-01-09"}


def test_past_date_is_asked_for_again(model):
    messages = ("Please reschedule the delivery of my order B1", "kim@example.org", "Yesterday")
    reply = send_messages(model.chat(HelpDeskBackend(), today=TODAY), messages)
    assert (reply.action, reply.pending_confirmation) == (["date?"], None)


@pytest.mark.parametrize(
    "text",
    [
        "I don't want a refund, just tell me where my order B1 is",
        "How long does a refund of my order B1 take?",
        "Has my refund of order B1 gone through?",
    ],
)
def test_negated_request_or_question_starts_no_change(model, text):
    reply = send_messages(model.chat(HelpDeskBackend()), (text, "kim@example.org"))
    assert reply.pending_confirmation is None or reply.pending_confirmation.name != "refund_order"


@pytest.mark.parametrize("text", ["Never mind", "Cancel that", "That is all, bye"])
def test_open_request_can_be_withdrawn(model, text):
    reply = send_messages(model.chat(HelpDeskBackend()), ("I forgot my password.", text))
    assert reply.text.startswith("All right, I will not do that.")


def test_change_of_a_finished_call_makes_no_second_call(model):
    messages = (*REFUND_MESSAGES, "Yes", "Actually, make it B30000 instead")
    reply = send_messages(model.chat(HelpDeskBackend()), messages)
    assert (reply.handoff, reply.summary.topic) == ("not supported", "refund order")


def test_precondition_is_called_again_for_another_value(model):
    model.assistant.require_tool("verify_customer", before="send_reset_link")
    conversation = model.chat(backend := HelpDeskBackend())
    send_messages(conversation, ("I forgot my password.", "kim@example.org", "No, lee@example.org"))
    assert backend.calls == [VERIFICATION, ("verify_customer", {"email": "lee@example.org"})]


def test_status_question_is_answered_from_the_log(model):
    conversation = model.chat(HelpDeskBackend())
    reply = send_messages(conversation, (*REFUND_MESSAGES, "Yes", "Did that go through?"))
    assert reply.text.startswith('The step "refund order" is complete.')
    assert conversation.say("Has the address been changed?").handoff


@pytest.mark.parametrize(
    ("result", "expected_status", "expected_text"),
    [
        ({"amount": 12.5}, "done", "I have refunded $12.50."),
        ({"status": "pending", "amount": 5}, "done", "not complete yet"),
        ({"success": False}, "refused", "could not do that"),
        ("Traceback (most recent call last): KeyError", "unknown", "do not know whether"),
        ({"error": "the gateway timed out"}, "unknown", "do not know whether"),
    ],
)
def test_status_and_text_follow_the_result(model, result, expected_status, expected_text):
    conversation = model.chat(HelpDeskBackend(refund_order=result))
    reply = send_messages(conversation, (*REFUND_MESSAGES, "Yes"))
    assert reply.calls[-1].status == expected_status
    assert expected_text in reply.text


def test_replayed_request_is_continued(model):
    conversation = model.chat(HelpDeskBackend())
    conversation.replay_turn("I forgot my password.", "May I have your email address?")
    assert conversation.say("kim@example.org").pending_confirmation.name == "send_reset_link"


def test_text_result_of_a_lookup_is_relayed(model):
    backend = HelpDeskBackend(find_order="At the depot in Leeds")
    assert "At the depot in Leeds" in model.chat(backend).say("Where is my order B20000?").text
