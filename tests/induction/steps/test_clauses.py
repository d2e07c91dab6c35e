import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainact.induction.steps.clauses import MAX_CLAUSE_LENGTH, get_speech_act_rules, parse_turn
from plainact.lang.speech_acts import SpeechAct

ENGLISH = get_speech_act_rules("en")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi there, how may I help you?", {"greet", "offer-help"}),
        ("Thanks for calling and have a lovely evening", {"thank", "say-goodbye"}),
        ("So sorry about that, one moment please.", {"apologize", "ask-to-wait"}),
        ("you're welcome Can I help with anything else?", {"accept-thanks", "anything-else?"}),
        ("Okay, great.", {"acknowledge"}),
        ("You have a two day grace period.", set()),
    ],
)
def test_parse_turn_finds_formulas(text, expected):
    assert {word for clause in parse_turn(text, ENGLISH) for word in clause.formulas} == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Which branch would you like?", SpeechAct.ASK),
        ("So the meter is outside, correct?", SpeechAct.CONFIRM),
        ("Would you like me to book an engineer?", SpeechAct.OFFER),
        ("Could you try restarting the router?", SpeechAct.INSTRUCT),
        ("Sorry, but I cannot waive that fee.", SpeechAct.REFUSE),
        ("Okay, I\u2019ve gone ahead and cancelled the policy.", SpeechAct.PERFORM),
        ("We are open until six.", SpeechAct.INFORM),
    ],
)
def test_parse_turn_classifies_speech_act(text, expected):
    assert parse_turn(text, ENGLISH)[-1].act is expected


def test_parse_turn_splits_requested_items():
    [clause] = parse_turn("May I have your full name, date of birth and policy number?", ENGLISH)
    assert clause.items == (("name",), ("birth", "date"), ("policy", "number"))


def test_bare_confirmation_marks_statements_as_read_back():
    clauses = parse_turn("The engineer comes on Monday. Is that correct?", ENGLISH)
    assert [clause.act for clause in clauses] == [SpeechAct.CONFIRM, SpeechAct.CONFIRM]


@given(st.text(), st.integers(1, 40), st.sampled_from(["en", "zh"]))
def test_parse_turn_returns_bounded_aligned_clauses(text, repeat_count, language_code):
    for clause in parse_turn(text * repeat_count, get_speech_act_rules(language_code)):
        assert len(clause.words) == len(clause.terms) <= MAX_CLAUSE_LENGTH
        assert clause.has_content or clause.formulas or language_code != "en"
