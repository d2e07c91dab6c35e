import pytest
from label_helpers import make_trace

from plainact import PlainactError
from plainact.analytics.traces import filter_by_metadata, select_topic

TRACES = [
    make_trace("1", "greet [name]", topic="order", subtopic="late", metadata={"Channel": "Web"}),
    make_trace("2", "greet", topic="account", subtopic="login", metadata={"Channel": "App"}),
]


def test_placeholders_are_not_steps():
    assert [event.name for event in TRACES[0].events] == ["greet"]


def test_metadata_filter_ignores_letter_case():
    assert filter_by_metadata(TRACES, {"channel": "WEB"}) == TRACES[:1]


@pytest.mark.parametrize(
    ("where", "expected_message"),
    [({"team": "a"}, "They have: Channel"), ({"channel": "x"}, "App")],
)
def test_filter_that_matches_nothing_names_the_alternatives(where, expected_message):
    with pytest.raises(PlainactError, match=expected_message):
        filter_by_metadata(TRACES, where)


def test_topic_filter_takes_a_topic_or_a_subtopic():
    assert select_topic(TRACES, "account") == select_topic(TRACES, "login") == TRACES[1:]
    with pytest.raises(PlainactError, match="account, order"):
        select_topic(TRACES, "billing")
