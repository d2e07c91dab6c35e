"""A state machine that checks the runtime's invariants over any channel.

Two customers send random messages and retries, to a back end that fails at random.
"""

import contextlib
import random
import re
import uuid
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from helpers import BOOKING_MESSAGE, SEARCH_MESSAGE
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

import plainact
from plainact.runtime.calls import Call
from plainact.runtime.policy import Decision, Policy, PolicyState

CONFIRMATIONS = ["Yes", "Yes, that's right.", "ok, go ahead"]
TASK_MESSAGES = [
    f"{SEARCH_MESSAGE} {BOOKING_MESSAGE}",
    "Book pottery in the east for 3 people on Friday.",
    "Change it to Tuesday.",
    "Cancel it.",
]
OTHER_MESSAGES = [
    "No",
    "Yes, but make it 5 people",
    "Yes, for 6 people",
    "yes?",
    "Is that correct?",
    "Ok, is it for 2 people?",
    "Great, what is the price?",
    "Yes, if it is free",
    "Is it booked?",
    "What is the phone number?",
    "Say that again?",
    "Hello",
    "I want to talk to a person.",
    "Booked, FAKE1234. One moment please.",
]
# By the outcome that it needs, the pattern of a statement.
OUTCOME_STATEMENTS = {
    ("book", "done"): "is booked",
    ("book", "refused"): "that is not available",
    ("change", "done"): "is changed",
    ("change", "refused"): "change is not available",
    ("cancel", "done"): "is cancelled",
    ("cancel", "refused"): "cancellation was refused",
}

behaviors = st.sampled_from(["done", "done", "done", "refused", "error", "timeout", "wrong type"])


class ReceivedCall(NamedTuple):
    kind: str
    name: str
    arguments: dict | None
    key: str
    status: str
    reference: str


class UnreliableBackend(plainact.Backend):
    """Appends each call to `calls`, and then acts as `behavior` says."""

    def __init__(self):
        self.calls, self.behavior = [], "done"

    def receive_call(self, kind, name, arguments, key):
        status = self.behavior if self.behavior in ("done", "refused") else "unknown"
        reference = f"REF{uuid.uuid4().hex[:8].upper()}"
        self.calls.append(ReceivedCall(kind, name, arguments, key, status, reference))
        if self.behavior in ("error", "timeout"):
            raise TimeoutError if self.behavior == "timeout" else RuntimeError
        if self.behavior == "wrong type":
            return object()
        if kind == "cancel":
            return status == "done"
        return {"ref": reference} if status == "done" or kind == "tool" else None

    def book(self, domain, details, key):
        return self.receive_call("book", domain, details, key)

    def change(self, domain, booking, details, key):
        return self.receive_call("change", domain, details, key)

    def cancel(self, domain, booking, key):
        return self.receive_call("cancel", domain, None, key)

    def perform(self, action, state, key):
        return self.receive_call("perform", " ".join(action), state, key)

    def call_tool(self, name, arguments, key):
        return self.receive_call("tool", name, arguments, key)


class RandomPolicy(Policy):
    """Proposes calls of every kind at random, whatever the message and also after a result."""

    def __init__(self):
        self.step_count = 0

    def handle_message(self, text, context):
        self.step_count += 1
        rng = random.Random(f"{self.step_count} {text}")
        arguments = {"amount": str(rng.randint(101, 103))}
        calls = [Call(kind, "order", arguments) for kind in ("book", "perform", "tool")]
        calls += [
            Call(kind, "order", arguments, record)
            for record in context.log.get_bookings()
            for kind in ("change", "cancel")
        ]
        calls.append(Call("book", "order", arguments, is_read_only=True))  # valid only for a tool
        decisions = [Decision(), Decision(text="Which one?"), Decision(handoff="not understood")]
        return rng.choice([*decisions, *(Decision(call=call) for call in calls)])

    def handle_result(self, record, context):
        return self.handle_message(record.status, context)

    def get_state(self):
        return PolicyState()


@dataclass
class Customer:
    send: object
    reply: dict = field(default_factory=dict)
    request: tuple | None = None
    calls: list = field(default_factory=list)  # all of this customer's
    turn_calls: list = field(default_factory=list)  # those of the last request


class InvariantMachine(RuleBasedStateMachine):
    def __init__(self, start_chat, backend):
        super().__init__()
        self.backend, backend.calls = backend, []
        self.customers = [Customer(start_chat()), Customer(start_chat())]

    @initialize()
    def request_first_booking(self):
        for index in range(len(self.customers)):
            self.send_message(index, TASK_MESSAGES[0], "done")

    @rule(index=st.integers(0, 1), text=st.sampled_from(CONFIRMATIONS), behavior=behaviors)
    def send_confirmation(self, index, text, behavior):
        self.send_message(index, text, behavior)

    @rule(index=st.integers(0, 1), text=st.sampled_from(TASK_MESSAGES), behavior=behaviors)
    def send_confirmed_task(self, index, text, behavior):
        self.send_message(index, text, behavior)
        self.send_message(index, CONFIRMATIONS[0], behavior)

    @rule(
        index=st.integers(0, 1),
        text=st.sampled_from(TASK_MESSAGES + OTHER_MESSAGES)
        | st.text(max_size=20).map(lambda text: f"Hmm {text}."),
        behavior=behaviors,
    )
    def send_message(self, index, text, behavior):
        customer = self.customers[index]
        previous_reply, customer.request = customer.reply, (text, uuid.uuid4().hex)
        earlier_calls = [*self.backend.calls]
        calls = self.deliver_request(customer, behavior)
        pending_confirmation = previous_reply.get("pending_confirmation")
        assert len(calls) == (1 if pending_confirmation and text in CONFIRMATIONS else 0)
        for call in calls:
            assert (call.kind, call.name) == (
                pending_confirmation["kind"],
                pending_confirmation["name"],
            )
            assert call.arguments in (None, pending_confirmation["arguments"])
            read_back = previous_reply["text"].lower()
            assert all(value in read_back for value in pending_confirmation["arguments"].values())
            # A key is reused exactly by this customer's retry of a call with an unknown outcome.
            last_attempts = {item.key: item for item in customer.calls[:-1]}
            retries = [item for item in last_attempts.values() if item.status == "unknown"]
            retry_keys = [item.key for item in retries if item[:3] == call[:3]]
            if call.key in (item.key for item in earlier_calls):
                assert call.key in retry_keys
            elif call.kind not in ("change", "cancel"):  # those also differ by their booking
                assert not retry_keys

    @rule(index=st.integers(0, 1), behavior=behaviors)
    def retry_request(self, index, behavior):
        customer = self.customers[index]
        previous_reply, previous_calls = customer.reply, customer.turn_calls
        calls = self.deliver_request(customer, behavior)
        if previous_calls and previous_calls[-1].status == "unknown":
            assert [call[:4] for call in calls] == [previous_calls[-1][:4]]
        else:
            assert not calls
            assert customer.reply["text"] == previous_reply["text"]
            customer.turn_calls = previous_calls

    def deliver_request(self, customer, behavior):
        """Send the customer's request, check the reply, and return the calls that it caused."""
        self.backend.behavior, call_count = behavior, len(self.backend.calls)
        reply = customer.reply = customer.send(*customer.request)
        calls = customer.turn_calls = self.backend.calls[call_count:]
        customer.calls += calls
        assert reply["text"].strip()
        assert (reply["summary"] is None) == (reply["handoff"] is None)
        assert not (reply["handoff"] and reply["pending_confirmation"])
        if calls and calls[-1].status == "unknown":
            assert reply["handoff"] == "back end failed"
            assert "do not know" in reply["text"]
        outcomes = {(call.kind, call.status) for call in customer.calls}
        for outcome, statement in OUTCOME_STATEMENTS.items():
            assert statement not in reply["text"] or outcome in outcomes
        references = {call.reference for call in customer.calls if call.status == "done"}
        assert {*re.findall(r"(?:REF|FAKE)\w+", reply["text"])} <= references
        assert {booking["result"]["ref"] for booking in reply["bookings"]} <= references
        return calls


@contextlib.contextmanager
def open_python_channel(create_conversation, backend):
    def start_chat():
        conversation = create_conversation()
        return lambda text, request_id: msgspec.to_builtins(conversation.say(text, request_id))

    yield start_chat


def run_invariant_machine(open_channel, model=None, example_count=15):
    """Check the invariants for the class-booking `model`, or with None for the random policy.

    `open_channel(create_conversation, backend)` is a context manager that yields `start_chat`. That
    returns a function from a text and a request id to the reply as JSON data.
    """
    backend = UnreliableBackend()

    def create_conversation():
        return model.chat(backend) if model else plainact.Conversation(RandomPolicy(), backend)

    with open_channel(create_conversation, backend) as start_chat:
        run_state_machine_as_test(
            lambda: InvariantMachine(start_chat, backend),
            settings=settings(
                max_examples=example_count, stateful_step_count=20, phases=[Phase.generate]
            ),
        )
