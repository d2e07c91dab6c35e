import pytest
from repair_shop import RepairShopBackend, get_claims_model, run_chat

from plainact.runtime.tools.quote_masking import extract_identifier

POSTAGE_MESSAGES = ("The postage on my parcel was too expensive", "482913")
PICKUP_MESSAGE = "Your courier should collect my bicycle at another hour"


def get_last_reply(messages, backend=None):
    return run_chat(messages, backend, get_claims_model())[-1]


def test_amount_that_agents_set_is_not_requested():
    assert get_last_reply(POSTAGE_MESSAGES).text.endswith('for "$8"?')


def test_customer_cannot_replace_the_amount_that_agents_set():
    reply = get_last_reply([*POSTAGE_MESSAGES, "Make it $80"])
    assert (reply.pending_confirmation, reply.handoff) == (None, "not supported")


def test_options_are_offered_where_agents_have_no_question():
    reply = get_last_reply([PICKUP_MESSAGE, "482913"])
    assert all(option in reply.text for option in ("early morning", "late evening"))
    assert reply.pending_confirmation is None


@pytest.mark.parametrize(
    "messages",
    [
        [PICKUP_MESSAGE, "482913", "I guess the evening, as late as you can"],
        [f"{PICKUP_MESSAGE}, in the evening", "482913"],
        [PICKUP_MESSAGE, "482913", "its early morning now, i want late evening"],
        [PICKUP_MESSAGE, "482913", "Late evening. It's 12 Oak Lane"],
    ],
)
def test_option_is_recognized_in_an_answer_or_in_the_description(messages):
    assert get_last_reply(messages).text.endswith('with "late evening"?')


def test_rejection_of_every_option_is_not_a_value():
    reply = get_last_reply([PICKUP_MESSAGE, "482913", "None of those"])
    assert (reply.pending_confirmation, reply.handoff) == (None, "not supported")


@pytest.mark.parametrize(
    ("text", "is_sent"), [("Yes, for my parcel", False), ("Yes, refund $80", False), ("Yes", True)]
)
def test_yes_to_an_amount_must_add_nothing(text, is_sent):
    get_last_reply([*POSTAGE_MESSAGES, text], backend := RepairShopBackend())
    assert ("refund-postage" in backend.calls) == is_sent


@pytest.mark.parametrize(
    ("text", "is_sent"), [("Yes, collect my bicycle", True), ("Yes, in the morning", False)]
)
def test_yes_may_restate_the_problem_but_not_name_another_option(text, is_sent):
    messages = [f"{PICKUP_MESSAGE}, in the evening", "482913", text]
    get_last_reply(messages, backend := RepairShopBackend())
    assert ("update-pickup" in backend.calls) == is_sent


@pytest.mark.parametrize(
    ("request_text", "text", "expected"),
    [
        ("Do you have your username?", "yep jwu69301", "jwu69301"),
        ("Your email?", "Of course: kim@example.org, thanks", "kim@example.org"),
        ("What is your address?", "It is 12 Oak Lane, 67934", "12 Oak Lane, 67934"),
        ("What is your address?", "From 12 Oak Lane to 9 Elm Street", ""),
        ("What is your order ID?", "482913 or 482931", ""),
    ],
)
def test_only_a_whole_identifier_is_extracted(request_text, text, expected):
    assert extract_identifier(text, request_text) == expected
