import pytest

from plainact.ontology.comparison import satisfies_constraint


@pytest.mark.parametrize(
    ("value", "constraint", "comparison", "expected"),
    [
        ("1.5 gb", "15 gb", "equal", False),
        ("15 gb", "15.0GB", "equal", True),
        ("15 mb", "15 gb", "equal", False),
        ("c++", "c#", "equal", False),
        ("café", "cafe", "equal", True),
        ("99.50", "10", "at_most", False),
        ("$1,200", "999.99", "at_least", True),
        ("9:05", "10:00", "at_most", True),
        ("?", "north", "equal", False),
    ],
)
def test_satisfies_constraint(value, constraint, comparison, expected):
    assert satisfies_constraint(value, constraint, comparison) == expected
