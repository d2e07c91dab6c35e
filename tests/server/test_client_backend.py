"""A client that sends `tools` runs the calls itself."""

import json

import openai
import pytest
from help_desk import HelpDeskBackend, get_help_desk_model
from helpers import run_server
from server_helpers import OpenAIChat, make_openai_client

import plainact

TOOLS = [{"type": "function", "function": {"name": "find_order"}}]
ORDER_MESSAGE = "Where is my order B20000?"


@pytest.fixture(scope="module")
def client():
    with run_server(plainact.make_app(get_help_desk_model(), backend=HelpDeskBackend())) as client:
        yield client


@pytest.fixture
def chat(client):
    """Return a chat whose last message is a call of find_order."""
    chat = OpenAIChat(client, tools=TOOLS)
    assert chat.send_message(ORDER_MESSAGE)["pending_confirmation"]
    assert "tool_calls" not in chat.messages[-1]
    chat.send_message("Yes")
    return chat


def test_tool_result_completes_call(chat):
    (call,) = chat.messages[-1]["tool_calls"]
    assert call["function"]["name"] == "find_order"
    assert "B20000" in json.loads(call["function"]["arguments"]).values()
    chat.messages.append(
        {"role": "tool", "tool_call_id": call["id"], "content": '{"status": "shipped"}'}
    )
    reply = chat.request_completion()
    assert [(item["status"], item["result"]) for item in reply["calls"]] == [
        ("done", {"status": "shipped"})
    ]
    assert chat.repeat_request() == reply
    assert chat.send_message("Thanks, bye.")["calls"] == reply["calls"]


def test_streamed_retry_has_same_call(client, chat):
    *messages, call_message = chat.messages
    with make_openai_client(client).chat.completions.stream(
        model="plainact", messages=messages, extra_body={"tools": TOOLS}
    ) as stream:
        (choice,) = stream.get_final_completion().choices
    assert choice.finish_reason == "tool_calls"
    assert choice.message.tool_calls[0].id == call_message["tool_calls"][0]["id"]


def test_result_of_unissued_call_is_rejected(chat):
    chat.messages.append({"role": "tool", "tool_call_id": "call_1", "content": "{}"})
    with pytest.raises(openai.BadRequestError):
        chat.request_completion()


@pytest.mark.parametrize("options", [{}, {"tools": TOOLS, "tool_choice": "none"}])
def test_server_runs_tool_unless_client_offers_it(client, options):
    chat = OpenAIChat(client, **options)
    chat.send_message(ORDER_MESSAGE)
    assert [call["status"] for call in chat.send_message("Yes")["calls"]] == ["done"]
    assert "tool_calls" not in chat.messages[-1]
