import pytest

from plainact.runtime.calls import Call
from plainact.runtime.repair import Repair, detect_repair, is_plain_confirmation, is_sign_off


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Can I speak to someone, please?", Repair.PERSON),
        ("agent", Repair.PERSON),
        ("I don't need to talk to a human.", None),
        ("A table for one person", None),
        ("One person", None),
        ("I have a colleague coming", None),
        ("Can I talk to someone at the hotel?", None),
        ("Please escalate this", Repair.PERSON),
        ("Are you a real person?", Repair.IDENTIFY),
        ("Sorry, could you repeat that?", Repair.REPEAT),
        ("Good evening!", Repair.GREET),
        ("Hello, I lost my card.", None),
        ("No thanks.", Repair.REJECT),
        ("No, Tuesday.", None),
    ],
)
def test_detect_repair(text, expected):
    assert detect_repair(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Um, sure, if that helps",
        "yes please go ahead, thanks so much",
        "hmm ok I guess so",
        "Thanks so much, yes",
        "that'd be great, cheers",
        "yes if it's not too much trouble",
        "yes, no changes needed",
        "Yes, can't wait!",
        "yes that one",
    ],
)
def test_padded_yes_confirms(text):
    assert is_plain_confirmation(text, Call("book", "restaurant", {}))


@pytest.mark.parametrize(
    "text",
    [
        "yes for one",
        "ok just me",
        "yes is that right",
        "ok I'm good thanks",
        "yes if it's free",
        "yes, if you can do 8",
        "sure, if that helps me get a refund",
        "yes, no changes except the time",
        "if that helps",
        "I don't think so",
    ],
)
def test_yes_with_change_condition_or_question_does_not_confirm(text):
    assert not is_plain_confirmation(text, Call("book", "restaurant", {}))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ha peanut butter, ok. thats all thanks", True),
        ("nothing else, I'm good. bye", True),
        ("i think we're done here", True),
        ("I don't need anything else", True),
        ("see ya", True),
        ("I see you charged me twice", False),
        ("it is not working today", False),
    ],
)
def test_is_sign_off(text, expected):
    assert is_sign_off(text) == expected
