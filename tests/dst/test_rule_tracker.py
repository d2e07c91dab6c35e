from plainact.dst.rule_tracker import add_mentions
from plainact.preprocessing.annotations import EMPTY_UTTERANCE
from plainact.preprocessing.value_extractor import Mention, SlotValue

DAY_VALUE, NAME_VALUE = SlotValue("day", "monday"), SlotValue("name", "birch lodge", "hotel")


def make_utterance(*slot_values, is_confident=True):
    mentions = [
        Mention(index, index + 1, slot_value, is_confident)
        for index, slot_value in enumerate(slot_values)
    ]
    return EMPTY_UTTERANCE._replace(mentions=mentions)


def test_value_without_a_domain_goes_to_the_active_domain():
    assert add_mentions({}, "train", make_utterance(DAY_VALUE)) == {"train": {"day": "monday"}}


def test_table_value_sets_the_domain_of_its_message():
    state = add_mentions({}, "train", make_utterance(DAY_VALUE, NAME_VALUE))
    assert state == {"hotel": {"day": "monday", "name": "birch lodge"}}


def test_unconfident_mention_is_ignored():
    assert add_mentions({}, "train", make_utterance(DAY_VALUE, is_confident=False)) == {}


def test_previous_state_is_not_mutated():
    state = {"train": {"day": "friday"}}
    add_mentions(state, "train", make_utterance(DAY_VALUE))
    assert state == {"train": {"day": "friday"}}
