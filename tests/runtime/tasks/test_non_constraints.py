import pytest


@pytest.mark.parametrize(
    "question",
    [
        "Is that a hotel or a guesthouse?",
        "Is it a guesthouse or a hotel?",
        "Is it a hotel?",
        "Hotel or guesthouse?",
    ],
)
def test_type_question_adds_no_constraint(send_messages, question):
    expected_state = send_messages("A place to stay in the north. You choose.").state
    reply = send_messages(question)
    assert "The type is" in reply.text
    assert reply.state == expected_state
