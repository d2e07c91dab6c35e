from helpers import make_turn_features

from plainact.induction.weak_labels.slot_induction import induce_value_types

AREAS = ["east", "north", "south", "west"]
CUISINES = ["french", "greek", "indian", "thai"]


def make_area_turns(areas):
    return [make_turn_features(f"it is in the {area} .", f"in the {area} please") for area in areas]


def make_cuisine_turns(cuisines):
    return [
        make_turn_features(f"they do {cuisine} food", f"we want {cuisine} food")
        for cuisine in cuisines
    ]


def test_echoed_words_with_shared_contexts_form_a_type():
    turns = [*make_area_turns(AREAS), *make_cuisine_turns(CUISINES), make_turn_features("bye")]
    expected = [{"east/north"}] * 4 + [{"french/greek"}] * 4 + [set()]
    assert induce_value_types(turns * 20) == expected * 20


def test_words_that_users_do_not_say_form_no_type():
    turns = make_area_turns(AREAS) + make_cuisine_turns(CUISINES)
    assert not any(
        induce_value_types([turn._replace(previous_user_tokens=()) for turn in turns] * 20)
    )


def test_three_values_are_too_few_for_a_type():
    turns = make_area_turns(AREAS[:3]) + make_cuisine_turns(CUISINES)
    assert induce_value_types(turns * 20)[:7] == [set()] * 3 + [{"french/greek"}] * 4
