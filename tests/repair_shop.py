"""A small model of logs whose calls have no arguments, and whose agents paraphrase."""

import json
import random
import tempfile
from functools import cache
from pathlib import Path

from helpers import make_config

import plainact

RESULTS = {
    "open-file": "Opening the customer file ...",
    "check-queue": "Checking the workshop queue ...",
    "plan": "Plan of basic has been noted.",
    "book-repair": "A repair has been booked.",
    "credit": "A credit has been issued for the amount of $15.",
    "refund-postage": "A refund has been made for the amount of $8.",
    "update-pickup": "The pickup has been updated with {slot}.",
    "send-part": "A part has been sent.",
    "check-fee": "Checking the fee ...",
    "waive-fee": "A fee has been waived.",
    "book-visit": "A visit has been booked.",
}
READ_ONLY_TOOLS = ["open-file", "check-queue", "check-fee"]
REPAIR_MESSAGES = ("My chain is broken, I need a repair", "482913", "basic", "Yes", "Yes")
STATUS_MESSAGES = ("Is there any progress on my workshop ticket?", "482913")
OPENERS = ["", "So ", "Well ", "Okay ", "Now "]
ENDINGS = ["", " please", " for me", " again", " now", " first", " too", " then"]
# "U" is the customer, "A" the agent and "T" a tool. One of each tuple's texts is chosen.
SCRIPTS = {
    "repair": [
        ("U", "My bike chain is broken and needs a repair", "I need a repair for a broken wheel"),
        ("A", "Can I have your customer number{ending}?"),
        ("U", "{number}"),
        ("T", "open-file"),
        ("A", "What is your plan{ending}?"),
        ("U", "basic"),
        ("T", "plan"),
        ("T", "book-repair"),
    ],
    "status": [
        ("U", "What is the progress on my workshop ticket?", "Any progress on my ticket so far?"),
        ("A", "Can I have your customer number{ending}?"),
        ("U", "{number}"),
        ("T", "open-file"),
        ("T", "check-queue"),
        ("A", "Your bike is next in the line", "Your bike is waiting for a part"),
    ],
    "app": [
        ("U", "The app freezes on the map screen", "Your app keeps crashing on the map screen"),
        ("A", "Can you try restarting the app{ending}?"),
        ("U", "Still frozen"),
        ("A", "Can you try clearing the cache{ending}?"),
        ("U", "How do I do that?"),
        ("A", "{opener}you can find the cache under storage settings."),
        ("U", "That worked"),
    ],
    "rental": [
        ("U", "How much does a tandem rental cost?", "What does the rental of a tandem cost?"),
        ("A", "{opener}tandem rentals cost $35 per day{extra}."),
    ],
}
_IDENTIFICATION = SCRIPTS["repair"][1:4]
_LATE = [
    ("U", "The saddle from your catalog never arrived at my house"),
    *_IDENTIFICATION,
    ("A", "How long have you been waiting{ending}?"),
]
_WARRANTY = [
    ("U", "My brake lever snapped and should be under warranty"),
    *_IDENTIFICATION,
    ("A", "Do you have the receipt{ending}?"),
]
_FEE = [
    ("U", "There is a strange locker fee that I never agreed to"),
    *_IDENTIFICATION,
    ("T", "check-fee"),
]
CLAIM_SCRIPTS = {
    "credit": [
        ("U", "I was overcharged on my invoice and want a credit"),
        *_IDENTIFICATION,
        ("T", "credit"),
    ],
    "postage": [
        ("U", "The postage on my parcel was far too expensive"),
        *_IDENTIFICATION,
        ("T", "refund-postage"),
    ],
    "pickup": [
        ("U", "Your courier should collect my bicycle at another hour"),
        *_IDENTIFICATION,
        ("T", "update-pickup"),
    ],
    "late": [*_LATE, ("U", "Nine days", "10 days", "Two weeks"), ("T", "send-part")],
    "early": [*_LATE, ("U", "Two days", "4 days"), ("A", "Sorry, that is too early")],
    "warranty": [
        *_WARRANTY,
        ("U", "Yes"),
        ("T", "book-visit"),
        ("A", "{opener}our mechanics usually arrive before lunch."),
    ],
    "no warranty": [*_WARRANTY, ("U", "No"), ("A", "Sorry, I cannot help with that")],
    "wrong fee": [*_FEE, ("A", "That charge was a mistake of ours"), ("T", "waive-fee")],
    "right fee": [*_FEE, ("A", "That charge was a correct one")],
    "repair": SCRIPTS["repair"],
    # Agents take either of two steps for one problem.
    **{
        name: [("U", "My frame got scratched in your storage room"), *_IDENTIFICATION, ("T", name)]
        for name in ("book-visit", "send-part")
    },
}


class RepairShopBackend(plainact.Backend):
    """Records the names of its calls. `results` replaces the result of a tool."""

    def __init__(self, results=None):
        self.calls, self.results = [], RESULTS | (results or {})

    def call_tool(self, name, arguments, key):
        self.calls.append(name)
        return self.results[name]


def generate_chat(index, script):
    generator, messages = random.Random(index), []
    slot = generator.choice(["early morning", "late evening"])
    for role, *texts in script:
        text = generator.choice(texts).format(
            opener=generator.choice(OPENERS),
            ending=generator.choice(ENDINGS),
            number=generator.randint(100_000, 999_999),
            extra=" says my grandmother" if index == 3 else "",
        )
        if role == "T":
            call = {"id": text, "type": "function", "function": {"name": text, "arguments": "{}"}}
            messages.append({"role": "assistant", "tool_calls": [call]})
            result = RESULTS[text].replace("$15", f"${index}").format(slot=slot)
            messages.append({"role": "tool", "tool_call_id": text, "content": result})
        else:
            messages.append({"role": "user" if role == "U" else "assistant", "content": text})
    messages.append({"role": "assistant", "content": "Anything else?"})
    messages.append({"role": "user", "content": f"No thanks, my number was {index + 100_000}"})
    return {"id": str(index), "messages": messages}


@cache
def get_repair_shop_model():
    """Return the shared model. Use the fixture `copy_model` before editing it."""
    return train_model([*SCRIPTS.values()])


@cache
def get_claims_model():
    """Return the shared model of `CLAIM_SCRIPTS`."""
    return train_model([*CLAIM_SCRIPTS.values()])


def run_chat(messages, backend=None, model=None):
    conversation = (model or get_repair_shop_model()).chat(backend or RepairShopBackend())
    return [conversation.say(message) for message in messages]


def train_model(scripts):
    directory = tempfile.TemporaryDirectory()
    path = Path(directory.name) / "chats.jsonl"
    chats = (generate_chat(index, scripts[index % len(scripts)]) for index in range(144))
    path.write_text("\n".join(map(json.dumps, chats)))
    model = plainact.train(path, path.with_name("model"), encoder="none", config=make_config(4))
    tool_names = {texts[0] for script in scripts for role, *texts in script if role == "T"}
    model.assistant.mark_read_only([name for name in READ_ONLY_TOOLS if name in tool_names])
    model.temporary_directory = directory  # deleted with the model
    return model
