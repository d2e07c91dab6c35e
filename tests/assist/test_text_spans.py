import pytest

from plainact.assist.text_spans import find_names, find_phrases


@pytest.mark.parametrize(
    ("find_spans", "text", "expected_texts"),
    [
        (find_names, "Going to the Museum of Modern Art on Friday", ["Museum of Modern Art"]),
        (
            find_names,
            "I'm Priya. Send it to Tom's house at 12 Elm Street",
            ["Tom", "12 Elm Street"],
        ),
        (find_names, "New York, please", ["New York"]),
        (find_phrases, "a hotel in new orleans saturday", ["hotel", "new orleans"]),
    ],
)
def test_spans_are_whole_names(find_spans, text, expected_texts):
    assert [text[start:end] for start, end in find_spans(text, "en")] == expected_texts
