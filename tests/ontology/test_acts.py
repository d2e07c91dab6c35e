import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainact.ontology.acts import ActKind, DialogueAct, get_informed_slots

SLOT_NAMES = st.text("abcé_-/ 1", min_size=1)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("[phone]", DialogueAct(ActKind.INFORM, "phone")),
        ("day?", DialogueAct(ActKind.REQUEST, "day")),
        ("recommend", DialogueAct(ActKind.STATEMENT, "recommend")),
        ("[", DialogueAct(ActKind.STATEMENT, "[")),
    ],
)
def test_parse_returns_kind_and_slot(word, expected):
    assert DialogueAct.parse(word) == expected


@given(st.sampled_from(ActKind), SLOT_NAMES)
def test_parse_inverts_str(kind, slot):
    act = DialogueAct(kind, slot)
    assert DialogueAct.parse(str(act)) == act


def test_informed_slots_are_distinct_and_in_order():
    assert get_informed_slots(["[phone]", "day?", "[name]", "or", "[phone]"]) == ["phone", "name"]
