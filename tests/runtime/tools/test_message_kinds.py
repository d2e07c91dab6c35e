import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainact.runtime.tools.message_kinds import names_other_product, split_second_request
from plainact.runtime.tools.workflows.prompt_responses import strip_comments


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The old one? 4 Oak Lane. Don't you have that?", "4 Oak Lane."),
        ("It says delivered but nothing came", "It says delivered"),
        ("Premium but not monthly", ""),
        ("Basic?", "Basic?"),
    ],
)
def test_questions_and_negative_remarks_are_not_part_of_a_value(text, expected):
    assert strip_comments(text) == expected


@pytest.mark.parametrize(
    ("answer", "question", "expected"),
    [
        ("The Zephyr frame is steel.", "Is the Boreas frame steel?", True),
        ("Zephyr frame is steel.", "Is the [proper_name] frame steel?", True),
        ("The Zephyr frame is steel.", "Is the Zephyr frame steel?", False),
        ("The frame is steel.", "Is the Boreas frame steel?", False),
        ("The Zephyr frame is steel.", "Is the frame steel?", False),
    ],
)
def test_answer_about_another_product_is_recognized(answer, question, expected):
    assert names_other_product(answer, question) == expected


@given(st.lists(st.sampled_from(["Also", "fix it.", "Hi!", "by the way", "what is it?", "7"])))
def test_splitting_a_message_loses_no_word(words):
    text = " ".join(words)
    assert " ".join(split_second_request(text)).split() == text.split()
