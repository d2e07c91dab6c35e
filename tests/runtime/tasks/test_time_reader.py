import pytest


@pytest.mark.parametrize(
    ("bound", "expected_train"),
    [
        ("I can't leave before 10:00", "tr2000"),
        ("I won't be able to set off any earlier than 10:00", "tr2000"),
        ("I'm unable to travel before 10:00", "tr2000"),
        ("not before 10:00", "tr2000"),
        ("anything before 10:00 is too early", "tr2000"),
        ("I can't leave until after 10:00", "tr2000"),
        ("I don't mind leaving after 10:00", "tr2000"),
        ("not Tuesday after 10:00", "tr2000"),
        ("I don't want to arrive before 10:00", "tr2000"),
        ("I can't arrive later than 10:00", "tr1000"),
        ("I cannot leave after 10:00", "tr1000"),
        ("not after 10:00", "tr1000"),
    ],
)
def test_negation_inverts_only_a_bound_in_its_scope(send_messages, bound, expected_train):
    reply = send_messages(f"A train from Ely to Cambridge on Monday, {bound}")
    assert reply.entity["trainid"] == expected_train


@pytest.mark.parametrize("cue", ["beginning", "as of"])
def test_today_is_a_start_date_after_a_cue(send_messages, cue):
    reply = send_messages(f"Book Birch Lodge for 2 people, 3 nights {cue} today")
    assert reply.pending_confirmation.arguments["day"] == "wednesday"
