import pytest

from plainact.lang.en.orthography import INITIALISM, singularize


def test_initialism_is_a_short_word_that_cannot_be_pronounced():
    text = "Adc Theatre, Hk Fusion, Old Art Inn, Ask, St Giles, The Elm and Owl"
    assert [match[0] for match in INITIALISM.finditer(text)] == ["Adc", "Hk"]


@pytest.mark.parametrize(
    ("noun", "expected"),
    [
        ("plans", "plan"),
        ("policies", "policy"),
        ("movies", "movie"),
        ("classes", "class"),
        ("boxes", "box"),
        ("address", "address"),
        ("bus", "bus"),
    ],
)
def test_singularize(noun, expected):
    assert singularize(noun) == expected
