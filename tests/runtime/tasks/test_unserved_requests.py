import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invariants import UnreliableBackend

TABLE_REQUEST = "Book Saffron Door for 4 on Friday at 19:00."
# By item, the sentence or the part of one that answers or declines it for Saffron Door.
EXPECTED_TEXTS = {
    "phone number": "the phone number is 01632960001",
    "area": "it is in the centre",
    "cuisine": "it serves indian food",
    "price range": "the price range is cheap",
    "entrance fee": "i do not have the entrance fee",
    "star rating": "i do not have the star rating",
    "wifi password": "wifi password",
    "vegan options": "vegan options",
    "dress code": "dress code",
    "website": "website",
}
LIST_TEMPLATES = [
    "What's the {}?",
    "what is the {} of Saffron Door",
    "Can you tell me the {} for Saffron Door?",
    "I also need the {}.",
    "Give me their {}, please.",
]
# Earlier messages, and the sentence that comes before the list in its own message.
CONTEXTS = [
    (["Tell me about Saffron Door"], ""),
    (["Tell me about Saffron Door"], "Thanks. "),
    ([], f"{TABLE_REQUEST} "),
    ([TABLE_REQUEST], "Yes. "),
    ([TABLE_REQUEST], "No. "),
    ([TABLE_REQUEST, "Yes"], "Cancel it. "),
    ([TABLE_REQUEST, "Yes"], "Change it to Saturday. "),
]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    items=st.lists(st.sampled_from([*EXPECTED_TEXTS]), min_size=1, max_size=4, unique=True),
    separator=st.sampled_from([", ", " and ", ", and the ", " & "]),
    template=st.sampled_from(LIST_TEMPLATES),
    context=st.sampled_from(CONTEXTS),
    behavior=st.sampled_from(["done", "refused"]),
)
def test_each_listed_request_is_answered_or_declined(
    start_town_chat, items, separator, template, context, behavior
):
    backend, (earlier_messages, first_sentence) = UnreliableBackend(), context
    conversation = start_town_chat(backend)
    for message in earlier_messages:
        conversation.say(message)
    backend.behavior = behavior
    reply = conversation.say(first_sentence + template.format(separator.join(items)))
    missing_items = [item for item in items if EXPECTED_TEXTS[item] not in reply.text.lower()]
    assert reply.handoff or not missing_items, reply.text


@pytest.mark.parametrize(
    ("messages", "expected_text"),
    [
        (["I need a hotel in the north with a gym"], 'cannot check or arrange "gym"'),
        (["A restaurant with parking in the north"], 'arrange "parking"'),
        (["A taxi from Birch Lodge to Cafe Olive at 17:30 on Friday"], 'arrange "friday"'),
        (["The phone number of Cafe Olive, and do they do takeaway?"], '"do they do takeaway"'),
        (["What is the wifi password at Birch Lodge?"], "wifi password"),
        (["I need a hotel in the north and a flight to Paris"], 'arrange "flight"'),
        (["Tell me about Birch Lodge", "Rent me a bike. Bye!"], '"rent me a bike"'),
        (["Do I need to book for Clock Museum?"], "cannot make or cancel attraction bookings"),
        (["The entrance fees of Clock Museum and Willow Green?"], "willow green: i do not have"),
        (["Book Saffron Door on Friday and Cafe Olive on Sunday"], "one booking at a time"),
        (["A train from Ely please, and what is the price?"], "come to the price afterwards"),
    ],
)
def test_unserved_request_is_declined_or_postponed(send_messages, messages, expected_text):
    assert expected_text in send_messages(*messages).text.lower()


def test_refusal_does_not_repeat_a_number(send_messages):
    reply = send_messages(f"{TABLE_REQUEST} Charge my card 4111 1111 1111 1111.")
    assert "cannot" in reply.text
    assert "4111" not in reply.text


@pytest.mark.parametrize(
    "message",
    [
        "Hi there, could you tell me the area and phone number of Cafe Olive, please?",
        f"I want to celebrate my promotion, so {TABLE_REQUEST}",
    ],
)
def test_courtesy_and_reason_are_not_declined(send_messages, message):
    assert "cannot" not in send_messages(message).text


@pytest.mark.parametrize(
    "message", ["Oh what a shame. Italian?", "How annoying! Italian, any price bracket"]
)
def test_exclamation_is_not_declined(send_messages, message):
    assert "cannot" not in send_messages("A Nepalese restaurant", message).text
