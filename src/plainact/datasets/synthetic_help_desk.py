"""A synthetic help desk of a bookshop: chats with tool calls, from templates, and its tools."""

import random
import zlib
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

import msgspec

READ_ONLY_TOOLS = ("find_order", "verify_customer")
PRECONDITIONS = {"refund_order": "verify_customer", "reschedule_delivery": "verify_customer"}

_FIRST_DAY = date(2026, 1, 5)
_STATUSES = ("packed", "shipped", "delayed")
_OPENINGS = {
    "track": (
        "Where is my order{number}?",
        "Hi, my books have not arrived yet. Can you track the order{number}?",
        "I would like to know the status of my order{number}.",
        "Has my order{number} been sent? I am still waiting for the parcel.",
    ),
    "refund": (
        "A book in my order{number} arrived damaged, and I want a refund.",
        "Hello, I would like my money back for my order{number}. The cover is torn.",
        "Can I get a refund of my order{number}? You sent the wrong book.",
        "Please refund my order{number}, some pages are missing.",
    ),
    "reschedule": (
        "I need to change the delivery date of my order{number}.",
        "Hi, I will not be at home. Can you deliver my order{number} on another day?",
        "Could you reschedule the delivery of my order{number}?",
        "Please move the delivery of my order{number} to a different day.",
    ),
    "password": (
        "I forgot my password.",
        "Hello, I cannot log in to my account.",
        "Can you reset my password? I am locked out.",
        "My password does not work any more.",
    ),
}
_PHRASES = {
    "agree": ("I can help with that.", "I am happy to help with that."),
    "apologize": ("I am sorry about that.", "I am sorry to hear that."),
    "ask order_id": ("What is your order number?", "Could you give me the order number?"),
    "ask email": ("What is the email address of your account?", "May I have your email address?"),
    "ask date": ("Which day would suit you?", "On which day would you like the delivery?"),
    "give order_id": ("{}", "It is {}.", "The order number is {}", "Sure, it's {}."),
    "give email": ("{}", "It is {}", "My email is {}.", "Sure, it's {}"),
    "give date": ("{}", "{}, please.", "Could you come {}?", "I am at home {}."),
    "anything else": ("Can I help with anything else?", "Is there anything else I can do for you?"),
    "no": (
        "No, thanks.",
        "That is all, thank you!",
        "No, that's everything.",
        "Great, thanks. Bye!",
    ),
    "goodbye": ("Have a good day!", "Have a lovely day!"),
}
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


def call_help_desk_tool(name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the result of the tool `name` for `arguments`. It is made up, and changes nothing."""
    number = zlib.crc32(str(arguments.get("order_id")).encode())
    results: dict[str, dict[str, Any]] = {
        "find_order": {"status": _STATUSES[number % len(_STATUSES)], "days_left": 2 + number % 5},
        "verify_customer": {"verified": True},
        "refund_order": {"amount": f"{8 + number % 40}.50"},
        "reschedule_delivery": {"date": arguments.get("date")},
        "send_reset_link": {"sent": True},
    }
    return results.get(name, {"error": f"no tool is called {name!r}"})


def generate_help_desk_chats(chat_count: int, seed: int = 0) -> list[dict[str, Any]]:
    """Return `chat_count` conversations of OpenAI-style messages, chosen by `seed`."""
    generator = random.Random(seed)
    return [_ChatWriter(generator, index).write_chat() for index in range(chat_count)]


class _ChatWriter:
    """Writes the conversation number `index`, with choices from `generator`."""

    def __init__(self, generator: random.Random, index: int) -> None:
        self._generator, self._index = generator, index
        self._today = _FIRST_DAY + timedelta(index % 90)
        self._messages: list[dict[str, Any]] = []
        self._known_values: dict[str, str] = {}

    def write_chat(self) -> dict[str, Any]:
        topics = self._generator.sample([*_OPENINGS], self._generator.choice((1, 1, 2)))
        for topic in topics:
            self._write_request(topic)
        self._add_message("user", self._sample_phrase("no"))
        self._add_message("assistant", self._sample_phrase("goodbye"))
        created_at = f"{self._today}T09:00:00"
        return {"id": f"chat-{self._index}", "created_at": created_at, "messages": self._messages}

    def _write_request(self, topic: str) -> None:
        number = ""
        if topic != "password" and not self._known_values and self._generator.random() < 0.4:
            number = f" {self._sample_value('order_id')}"
        self._add_message("user", self._generator.choice(_OPENINGS[topic]).format(number=number))
        self._add_message(
            "assistant", self._sample_phrase("apologize" if topic == "refund" else "agree")
        )
        if topic == "track":
            result = self._add_tool_call("find_order", "order_id")
            report = "Your order is {status}. It should arrive in {days_left} days."
        elif topic == "password":
            result = self._add_tool_call("send_reset_link", "email")
            report = "I have sent you a reset link."
        else:
            self._get_or_request_value("order_id")
            if "verify_customer" not in str(self._messages):
                self._add_tool_call("verify_customer", "email")
            if topic == "refund":
                result = self._add_tool_call("refund_order", "order_id")
                report = "I have refunded ${amount}. Refunds take 5 working days."
            else:
                result = self._add_tool_call("reschedule_delivery", "order_id", "date")
                report = "I have rescheduled the delivery for {date}."
        self._add_message(
            "assistant", f"{report.format(**result)} {self._sample_phrase('anything else')}"
        )

    def _add_tool_call(self, name: str, *keys: str) -> dict[str, Any]:
        arguments = {key: self._get_or_request_value(key) for key in keys}
        result, call_id = call_help_desk_tool(name, arguments), f"call-{len(self._messages)}"
        function = {"name": name, "arguments": msgspec.json.encode(arguments).decode()}
        content = msgspec.json.encode(result).decode()
        self._messages += [
            {
                "role": "assistant",
                "tool_calls": [{"id": call_id, "type": "function", "function": function}],
            },
            {"role": "tool", "tool_call_id": call_id, "content": content},
        ]
        return result

    def _get_or_request_value(self, key: str) -> str:
        """Return the value of `key`, for which the agent asks if the customer has not given it."""
        if key not in self._known_values:
            self._add_message("assistant", self._sample_phrase(f"ask {key}"))
            self._add_message(
                "user", self._sample_phrase(f"give {key}").format(self._sample_value(key))
            )
        return self._known_values[key]

    def _sample_value(self, key: str) -> str:
        """Choose the value of `key`, and return it as the customer writes it."""
        if key == "date":
            day = self._today + timedelta(self._generator.randint(1, 6))
            self._known_values[key] = day.isoformat()
            return "tomorrow" if (day - self._today).days == 1 else f"on {_WEEKDAYS[day.weekday()]}"
        number = self._generator.randint(10_000, 99_999)
        self._known_values[key] = (
            f"B{number}" if key == "order_id" else f"reader{number}@example.com"
        )
        return self._known_values[key]

    def _sample_phrase(self, phrase_name: str) -> str:
        return self._generator.choice(_PHRASES[phrase_name])

    def _add_message(self, role: str, text: str) -> None:
        self._messages.append({"role": role, "content": text})
