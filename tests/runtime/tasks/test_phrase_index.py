import pytest

from plainact.datasets.multiwoz.schema import load_multiwoz_schema

NAMES = ["saint annes grill", "taco yard mill road", "taco yard city centre"]


@pytest.fixture(scope="module")
def start_chat(create_chat_factory):
    table = [{"name": name, "phone": f"0163296000{index}"} for index, name in enumerate(NAMES)]
    return create_chat_factory(load_multiwoz_schema(), {"restaurant": table})


@pytest.mark.parametrize(
    ("spelling", "expected_name"),
    [
        ("St. Anne's Grill", "saint annes grill"),
        ("taco yard mill rd", "taco yard mill road"),
        ("Taco Yard on Mill Road", "taco yard mill road"),
        ("Taco Yard in the city center", "taco yard city centre"),
    ],
)
def test_name_variant_finds_its_entity(start_chat, spelling, expected_name):
    assert start_chat().say(f"Phone number of {spelling}?").entity["name"] == expected_name
