"""Searching, choosing and booking, with a model of a generated hotel desk."""

import json
import random
from datetime import date, timedelta

import pytest
from helpers import make_config
from hypothesis import given, settings
from hypothesis import strategies as st

import plainact

TODAY = date(2027, 3, 1)
CITIES = [
    "Reno",
    "Boston",
    "Denver",
    "Fresno",
    "Tampa",
    "Omaha",
    "Tulsa",
    "Salem",
    "Boise",
    "Miami",
]
HOTELS = [{"hotel": "Harbor Inn", "price": 140}, {"hotel": "Maple Lodge", "price": 95}]


def generate_chat(generator):
    city, price = generator.choice(CITIES), generator.randrange(50, 300)
    hotel = f"{generator.choice(['Cedar', 'Alder', 'Aspen', 'Willow', 'Rowan'])} "
    hotel += generator.choice(["Court", "House", "Manor"])
    start = TODAY + timedelta(generator.randrange(1, 15))
    end, room_count = start + timedelta(generator.randrange(1, 9)), generator.randrange(1, 4)
    messages = []

    def add_message(role, *texts):
        messages.append({"role": role, "content": generator.choice(texts)})

    def add_call(name, arguments, result):
        function = {"name": name, "arguments": json.dumps(arguments)}
        tool_calls = [{"id": name, "type": "function", "function": function}]
        messages.append({"role": "assistant", "content": None, "tool_calls": tool_calls})
        messages.append({"role": "tool", "tool_call_id": name, "content": json.dumps(result)})

    add_message("user", f"Find a hotel in {city}.", f"I am looking for a hotel in {city}.")
    add_call("find_hotels", {"city": city}, [{"hotel": hotel, "price": price}, HOTELS[0]])
    add_message("assistant", f"I found {hotel} for ${price} a night.")
    add_message("user", "Please reserve it.", "I want to book a room.", "Book that one.")
    for question, answer in (
        ("When do you arrive?", f"March {start.day}"),
        ("When do you leave?", f"March {end.day}"),
        ("How many rooms?", f"{room_count} rooms"),
    ):
        add_message("assistant", question)
        add_message("user", answer)
    arguments = {"hotel": hotel, "check_in": str(start), "check_out": str(end), "rooms": room_count}
    add_call("reserve_room", arguments, {"success": True})
    add_message("assistant", "I have reserved your room.")
    return {"created_at": f"{TODAY}T09:00:00", "messages": messages}


class HotelBackend(plainact.Backend):
    def __init__(self):
        self.calls = []

    def call_tool(self, name, arguments, key):
        self.calls.append((name, arguments))
        return HOTELS if name == "find_hotels" else {"success": True}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path, generator = tmp_path_factory.mktemp("hotels") / "chats.jsonl", random.Random(0)
    path.write_text("\n".join(json.dumps(generate_chat(generator)) for _ in range(80)))
    model = plainact.train(path, path.with_name("model"), encoder="none", config=make_config(4))
    model.assistant.mark_read_only(["find_hotels"])
    return model


def send_messages(model, *messages):
    conversation = model.chat(backend := HotelBackend(), today=TODAY)
    return [conversation.say(text) for text in messages][-1], backend.calls


def test_choice_and_period_are_read_from_one_message(model):
    messages = ("Find a hotel in Salt Lake City", "Book the cheaper one, March 5 to 9, 2 rooms")
    calls = send_messages(model, *messages, "Yes, book it")[1]
    assert calls == [
        ("find_hotels", {"city": "Salt Lake City"}),
        (
            "reserve_room",
            {
                "hotel": "Maple Lodge",
                "check_in": "2027-03-05",
                "check_out": "2027-03-09",
                "rooms": 2,
            },
        ),
    ]


def test_duration_follows_a_corrected_start(model):
    messages = ("Find a hotel in Reno", "Reserve it for three nights", "March 10", "Just one")
    reply = send_messages(model, *messages, "No, check in on March 12")[0]
    arguments = reply.pending_confirmation.arguments
    assert (arguments["check_in"], arguments["check_out"]) == ("2027-03-12", "2027-03-15")


def test_end_before_the_start_is_asked_for_again(model):
    messages = ("Find a hotel in Reno", "Book it, one room", "March 10", "March 7")
    assert send_messages(model, *messages)[0].action == ["check_out?"]


def test_other_options_are_listed_until_none_is_left(model):
    assert "Maple Lodge" in send_messages(model, "Find a hotel in Reno", "Any others?")[0].text
    reply, calls = send_messages(model, "Find a hotel in Reno", "Any others?", "What else?")
    assert ("no other option" in reply.text, len(calls)) == (True, 1)


def test_booking_with_no_hotel_searches_first(model):
    messages = ("I want to book a room", "I don't know", "heading to san jose")
    assert send_messages(model, *messages)[1] == [("find_hotels", {"city": "san jose"})]


def test_unclear_message_gets_one_more_attempt(model):
    assert send_messages(model, "My lamp flickers")[0].handoff is None
    assert send_messages(model, "My lamp flickers", "My lamp buzzes")[0].handoff


MESSAGES = [
    "Find a hotel in Reno",
    "I want to book a room",
    "Book the last one, March 5 to 9, 2 rooms",
    "Any others?",
    "Show them all",
    "3 nights",
    "Yes",
    "Yes, book it",
    "No",
]


@settings(max_examples=30)
@given(st.lists(st.sampled_from(MESSAGES) | st.text(max_size=12), max_size=6))
def test_reservation_follows_its_read_back(model, messages):
    conversation, pending = model.chat(backend := HotelBackend(), today=TODAY), None
    for text in filter(str.strip, messages):
        backend.calls.clear()
        reply = conversation.say(text)
        for name, arguments in backend.calls:
            assert name == "find_hotels" or arguments == pending.arguments
        pending = reply.pending_confirmation


BOOKING_MESSAGES = ("Find a hotel in Reno", "Book it, March 5 to 9, 2 rooms")


@pytest.mark.parametrize(
    "text", ["That's it. What is the price, by the way?", "One more change: until March 9"]
)
def test_remark_at_a_read_back_keeps_the_request_and_its_values(model, text):
    assert (
        send_messages(model, *BOOKING_MESSAGES, text)[0].pending_confirmation.arguments["rooms"]
        == 2
    )


def test_number_is_not_a_name(model):
    assert send_messages(model, "I am looking for a hotel", "1490")[1] == []
