import re
import unicodedata
from functools import cache
from itertools import pairwise

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plainact.preprocessing.redaction.fitting import RedactionLexicon, fit_redaction_lexicon
from plainact.preprocessing.redaction.identifiers import redact_column, redact_ids
from plainact.preprocessing.redaction.redactor import Redactor
from plainact.preprocessing.redaction.spans import RawMessage, replace_spans

NAME = "[proper_name]"


@cache
def get_redactor(language="en"):
    """Return a redactor that has seen no logs."""
    return Redactor(RedactionLexicon(language))


def build_messages(*texts):
    """Return messages that alternate between the agent, who is first, and the user."""
    return [RawMessage(index % 2 == 0, text) for index, text in enumerate(texts)]


def redact_incrementally(messages, redactor=None):
    detector = (redactor or get_redactor()).start_conversation()
    return [replace_spans(message.text, detector.find_spans(message)) for message in messages]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Write to a.b+c@example.co.uk.", "Write to [email]."),
        ("mail me at john dot smith at gmail dot com", "mail me at [email]"),
        ("See https://example.com/a?b=1, or (www.example.org/faq).", "See [link], or ([link])."),
        ("Call +44 7700 900123 or (202) 555-0177", "Call [phone] or [phone]"),
        ("Send $1,180.50 at 5:30 pm on 2024-05-20", "Send [amount] at [time] on [date]"),
        ("born 3 May 1980, or the third of March", "born [date], or the [date]"),
        ("card 4111 1111 1111 1111", "card [number]"),
        ("it is forty seven ninety", "it is [number]"),
        ("It is ONE-TWO-THREE-FOUR", "It is [number]"),
        ("my pin is double oh seven nine", "my pin is [number]"),
        ("Order AB-1234 for user mia_li_3668", "Order [code] for user [code]"),
        ("The booking is ZFAOYW", "The booking is [code]"),
        ("It's spelled S-M-I-T-H", "It's spelled [code]"),
        ("I live at 221B Baker Street, London NW1 6XE.", "I live at [address]."),
        ("my password is purple monkey but it fails", "my password is [secret] but it fails"),
        ('my password is "correct horse and battery"', 'my password is "[secret]"'),
        ("passcode was elephant mint.", "passcode was [secret]."),
        ("my username is sunflower", "my username is [code]"),
        ("my name is will", f"my name is {NAME}"),
        ("My name is Marigold.", f"My name is {NAME}."),
        ("This is Mark. Can you mark it as paid?", f"This is {NAME}. Can you mark it as paid?"),
        ("rose carpenter here, i lost my card", f"{NAME} here, i lost my card"),
        ("this is rose i lost my card", f"this is {NAME} i lost my card"),
        ("ROBERT MILLER LOST HIS CARD", f"{NAME} LOST HIS CARD"),
        ("john white lost his card", f"{NAME} lost his card"),
        ("transfer it to will smith", f"transfer it to {NAME}"),
        ("the order of Joyce wu is late", f"the order of {NAME} is late"),
        ("this is for jack", f"this is for {NAME}"),
        ("Priyanka Venkataraghavan ordered it", f"{NAME} ordered it"),
        ("Mr. O'Brien and Katie's friend", f"Mr. {NAME} and {NAME}'s friend"),
        ("Thanks Rose your order has shipped", f"Thanks {NAME} your order has shipped"),
        ("Thanks for waiting.\n\nBest,\nSummer", f"Thanks for waiting.\n\nBest,\n{NAME}"),
        ("Zoe\u0308 Müller\u2019s order", f"{NAME}\u2019s order"),
        ("\uff2a\uff4f\uff48\uff4e, \uff10\uff17\uff17", f"{NAME}, [number]"),
        ("Mar\u200bgaret called", f"{NAME} called"),
    ],
)
def test_personal_data_is_hidden_without_training(text, expected):
    assert get_redactor().redact_text(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Will you refund my order? I hope you can.",
        "Bill is too high this month",
        "My headphone jack is broken",
        "I want that one, the blue one",
        "my password is not working",
        "my name is spelled wrong on the account",
        "Your Order ID and the Premium Plan",
        "Yup. Nah. Thx!",
        "Here it is:\n- **Flight**: none\n1. Shall I change this flight?",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert get_redactor().redact_text(text) == text


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("es", "Me llamo Rosa y mi clave es gato azul", f"Me llamo {NAME} y mi clave es [secret]"),
        (
            "es",
            "María pidió la devolución, cuarenta y dos",
            f"{NAME} pidió la devolución, [number]",
        ),
        ("zh", "我叫王小梅。我要两张票", f"我叫{NAME}。我要两张票"),
        ("zh", "李明的电话是一三八零零一", f"{NAME}的电话是[number]"),
        ("zh", "请联系张先生。密码是芝麻开门", f"请联系{NAME}先生。密码是[secret]"),
        ("ja", "山田太郎と申します。", f"{NAME}と申します。"),
        ("th", "ผมชื่อสมชายครับ", f"ผมชื่อ{NAME}ครับ"),
        ("en", "我叫王小梅 is what I wrote", "[rare_word] is what I wrote"),
    ],
)
def test_redaction_supports_other_languages(language, text, expected):
    assert get_redactor(language).redact_text(text) == expected


@pytest.mark.parametrize(
    ("request_text", "answer", "expected"),
    [
        ("What is your password?", "sunshine", "[secret]"),
        ("What is your password?", "I don't remember", "I don't remember"),
        ("Shall I reset your password?", "that would be nice", "that would be nice"),
        ("What was the name of the pet you had as a child?", "It's buddy", "It's [secret]"),
        ("Your last name, please?", "price", NAME),
        ("Your name and membership level?", "Tom Baker, gold", f"{NAME}, gold"),
    ],
)
def test_answer_is_hidden_according_to_the_request(request_text, answer, expected):
    assert redact_incrementally(build_messages(request_text, answer)) == [request_text, expected]


def test_secret_is_hidden_when_it_is_repeated():
    messages = build_messages("What is your password?", "blue sky", "Did you type blue sky?")
    assert redact_incrementally(messages)[-1] == "Did you type [secret]?"


def test_only_the_shared_text_uses_later_messages():
    messages = build_messages("Am I talking to banter", "Yes, my name is Joseph Banter")
    assert redact_incrementally(messages)[0] == "Am I talking to banter"
    assert get_redactor().redact_messages(messages)[0] == f"Am I talking to {NAME}"


def test_known_values_are_hidden_only_under_personal_keys():
    known_values = [("lastName", "Pancake"), ("account_type", "savings")]
    message = RawMessage(True, "I paid pancake from savings.", known_values)
    assert redact_incrementally([message]) == [f"I paid {NAME} from savings."]


def test_keep_and_redact_override_the_rules():
    redactor = Redactor(RedactionLexicon(), keep=["Zorblax X200", "John"], redact=["falcon"])
    text = "The zorblax x200 for john@zorblax.example is in Project Falcon, John."
    expected = f"The zorblax x200 for [email] is in Project {NAME}, John."
    assert redactor.redact_text(text) == expected


@pytest.fixture(scope="module")
def shop_conversations():
    return 8 * [
        build_messages(
            "Thank you for contacting Zorblax. Your name, please?",
            "Crystal Minh, and I am Bronze",
            "Thanks. The Calvin Klein jeans ship with the bronze backorder.",
            "send it to jade. my friend is jennifer, or jbanterx. my password is purple monkey",
            "Regards, Ottoline Fairweather",
        )
    ]


def test_fitting_keeps_products_and_redacts_recurring_names(shop_conversations):
    lexicon = fit_redaction_lexicon(shop_conversations, "en")
    assert Redactor(lexicon).redact_messages(shop_conversations[0]) == [
        "Thank you for contacting Zorblax. Your name, please?",
        f"{NAME}, and I am Bronze",
        "Thanks. The Calvin Klein jeans ship with the bronze backorder.",
        f"send it to {NAME}. my friend is {NAME}, or [rare_word]. my password is [secret]",
        f"Regards, {NAME}",
    ]
    hidden_pattern = "crystal|minh|jade|jennifer|jbanterx|purple|monkey|ottoline|fairweather"
    assert not re.search(hidden_pattern, msgspec.json.encode(lexicon).decode())


def test_fitting_stores_no_word_of_fewer_than_three_conversations(shop_conversations):
    assert fit_redaction_lexicon(shop_conversations[:2], "en") == RedactionLexicon("en")
    assert fit_redaction_lexicon([], "en") == RedactionLexicon("en")


def test_hidden_words_are_counted_by_conversation_without_secrets(shop_conversations):
    counts = get_redactor().count_hidden_words(shop_conversations)
    assert counts["crystal minh"] == counts["zorblax"] == len(shop_conversations)
    assert "purple monkey" not in counts


def test_personal_ids_are_replaced_by_unique_positions():
    personal_ids = [
        "202-555-0143",
        "(202)555-0177",
        "447700900123",
        "anna.berglund",
        "a@b.co",
        "王小梅",
    ]
    opaque_ids = ["#1", "c126", "3532", "train-32_00012", "123e4567-e89b-12d3-a456-426614174000"]
    expected = ["##1", "#2", "#3", "#4", "#5", "#6", *opaque_ids]
    assert redact_ids(get_redactor(), personal_ids + opaque_ids) == expected


@pytest.mark.parametrize(
    ("key", "values", "expected"),
    [
        ("Agent", ["Sky", "Bob", "Sky", ""], [f"{NAME} 1", f"{NAME} 2", f"{NAME} 1", ""]),
        ("rating", ["5", "4.5"], ["5", "4.5"]),
        ("created_at", ["2026-11-02T09:00:00"], ["2026-11-02T09:00:00"]),
        ("date of birth", ["1980-05-03"], ["[date] 1"]),
        ("PIN", ["4790"], ["[code] 1"]),
        ("subject", ["email", "Refund for Jennifer"], ["email", f"Refund for {NAME}"]),
    ],
)
def test_redact_column(key, values, expected):
    assert redact_column(get_redactor(), key, values) == expected


FRAGMENTS = ["my name is ", "password is ", "Rose ", "我叫", "王", "one ", "é", "e\u0301", "\ufb01"]
texts = st.lists(
    st.sampled_from(FRAGMENTS) | st.text("a1 .,-@'\"\n", max_size=4) | st.text(max_size=3),
    max_size=12,
).map("".join)


@given(st.lists(texts, max_size=3), st.sampled_from(["en", "zh"]))
@settings(derandomize=True, deadline=None)
def test_spans_are_sorted_disjoint_and_inside_the_text(message_texts, language):
    messages = build_messages("What is your password?", *message_texts)
    for message, spans in zip(messages, get_redactor(language).find_spans(messages), strict=True):
        assert all(0 <= span.start < span.end <= len(message.text) for span in spans)
        assert all(left.end <= right.start for left, right in pairwise(spans))


@given(texts)
@settings(derandomize=True, deadline=None)
def test_no_digit_remains_except_a_list_marker(text):
    redacted_text = get_redactor().redact_text(text)
    assert not re.search(r"\d", re.sub(r"(?m)^\W*\d[.)]", "", redacted_text))


@given(texts)
@settings(derandomize=True, deadline=None)
def test_redaction_ignores_the_normalization_form(text):
    composed_text, decomposed_text = (
        get_redactor().redact_text(unicodedata.normalize(form, text)) for form in ("NFC", "NFD")
    )
    assert unicodedata.normalize("NFC", decomposed_text) == unicodedata.normalize(
        "NFC", composed_text
    )
