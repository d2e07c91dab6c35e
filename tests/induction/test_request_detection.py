from helpers import make_turn_features

from plainact.induction.weak_labels.request_detection import (
    MIN_ANSWER_COUNT,
    detect_requested_slots,
)

DAY_REQUEST = make_turn_features("which day ?", next_user_tokens="on [day]", filled_slots=["day"])
DAY_PARAPHRASE = make_turn_features(
    "when do you go ?", next_user_tokens="[day]", filled_slots=["day"]
)
AREA_REQUEST = make_turn_features(
    "where to ?", next_user_tokens="the [area]", filled_slots=["area"]
)
OTHER_TURNS = [
    make_turn_features("anything else ?", next_user_tokens="no thanks"),
    make_turn_features("it costs [price] .", next_user_tokens="fine"),
    make_turn_features("i recommend [name] .", next_user_tokens="good"),
    make_turn_features("goodbye ."),
]


def test_request_is_named_by_the_slot_that_the_answer_fills():
    turns = [DAY_REQUEST, DAY_PARAPHRASE, AREA_REQUEST, *OTHER_TURNS]
    expected = [["day"], ["day"], ["area"], [], [], [], []]
    assert detect_requested_slots(turns * 20) == expected * 20


def test_unanswered_request_is_detected_by_its_wording():
    unanswered_request = make_turn_features("which day ?", next_user_tokens="no thanks")
    turns = [unanswered_request, *[DAY_REQUEST, *OTHER_TURNS] * 20]
    assert detect_requested_slots(turns)[0] == ["day"]


def test_slot_that_users_volunteer_after_any_turn_is_not_requested():
    answered_turns = [turn._replace(filled_slots=frozenset(["day"])) for turn in OTHER_TURNS]
    assert not any(detect_requested_slots((answered_turns + OTHER_TURNS * 4) * 10))


def test_slot_with_too_few_answers_is_not_requested():
    assert not any(detect_requested_slots([DAY_REQUEST, *OTHER_TURNS] * (MIN_ANSWER_COUNT - 1)))
