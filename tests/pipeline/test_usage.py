import pytest

from plainact.pipeline.usage import Usage, UsageChange, classify_trend, compare_usage


@pytest.mark.parametrize(
    ("counts", "expected_trend"),
    [
        ((0, 100, 3, 100), "new"),
        ((3, 100, 0, 100), "gone"),
        ((10, 100, 30, 100), "growing"),
        ((30, 100, 10, 100), "shrinking"),
        ((2, 100, 4, 100), None),  # within sampling noise
        ((5000, 10_000, 5300, 10_000), None),  # significant, but small
        ((100, 100, 300, 300), None),
    ],
)
def test_trend_needs_a_large_and_significant_change(counts, expected_trend):
    assert classify_trend(*counts) == expected_trend


def test_changes_have_displayed_names_and_count_a_conversation_once():
    previous_usage = Usage.count([{"step": ["greet"]}] * 2)
    current_usage = Usage.count([{"step": ["greet", "refund", "refund"]}, {"step": ["greet"]}])
    changes = compare_usage(previous_usage, current_usage, lambda kind, name: name.upper())
    assert changes == [UsageChange("step", "REFUND", "new", 0, 0.5)]
