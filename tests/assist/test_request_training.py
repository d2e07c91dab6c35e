from help_desk import get_help_desk_model

from plainact.assist.signatures import infer_signatures
from plainact.data.corpus import ToolCall


def test_requests_exclude_a_tool_that_only_precedes_others():
    config = get_help_desk_model().components.assistant.config.requests
    assert config.preceding_tools == {
        "find_order": [],
        "refund_order": ["verify_customer"],
        "reschedule_delivery": ["verify_customer"],
        "send_reset_link": [],
    }


def test_each_question_is_assigned_to_the_parameter_that_answers_it():
    assistant = get_help_desk_model().components.assistant
    question_ids = assistant.config.requests.question_ids["reschedule_delivery"]
    assert [*question_ids] == ["order_id", "email", "date"]
    assert all("day" in assistant.entries[reply_id].text for reply_id in question_ids["date"])


def test_numbers_of_one_length_are_codes_unless_they_are_round():
    calls = [[ToolCall("pay", {"zip": f"9411{i}", "amount": 1000 * i})] for i in range(1, 9)]
    zip_code, amount = infer_signatures(calls, bool)[0].parameters
    assert (zip_code.value_type, zip_code.digit_count) == ("text", 5)
    assert (amount.value_type, amount.is_positive) == ("number", True)
