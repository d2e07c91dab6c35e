"""Constants, data generators and test doubles that several test modules share."""

import contextlib
import csv
import random
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import uvicorn

import plainact
from plainact.induction.weak_labels.turn_features import TurnFeatures

CASES_DIRECTORY = Path(__file__).parent / "cases"
FIXTURES_DIRECTORY = Path(__file__).parent / "fixtures"
SEARCH_MESSAGE = "I want a pottery class in the east."
BOOKING_MESSAGE = "Book it for 2 people on Monday."
SMALL_TRANSFORMER = {"layers": 1, "width": 48, "heads": 2, "hidden": 96}
PII_VALUES = {
    "first name": ["Zenobia", "Thaddeus", "Marigold"],
    "pin": ["7391", "4482"],
    "pet": ["biscuit", "pepper"],
    "password": ["xylozap", "qwertzu"],
    "rare": ["Okonkwo", "ada.okonkwo@example.org", "+44 7700 900123", "GB29NWBK60161331926819"],
}
MULTIWOZ_TABLES = {
    "hotel": [
        {"name": "birch lodge", "area": "north", "type": "guesthouse", "parking": "yes"},
        {"name": "the copper arms", "area": "south", "type": "hotel", "parking": "?"},
    ],
    "train": [{"trainid": f"tr{hour}00", "leaveat": f"{hour:02}:00"} for hour in range(24)],
}


def make_config(step_count):
    """Return the settings of a small model that trains for `step_count` steps per stage."""
    optimization_config = {"steps": step_count, "passes": 99, "batch": 48, "rate": 0.01}
    stage_config = {"shape": SMALL_TRANSFORMER, "budget": optimization_config}
    return {
        "tracker": stage_config,
        "grounded": stage_config,
        **{method: {"budget": optimization_config} for method in ("masp", "posthoc", "mala")},
        "bot": stage_config | {"budget": optimization_config | {"steps": 3 * step_count}},
        "reinforcement": {key: {"steps": step_count // 4} for key in ("budget", "latent", "words")},
    }


def generate_bank_rows(conversation_count=120):
    """Yield the rows of a synthetic help-desk export that contains `PII_VALUES`."""
    rng = random.Random(0)
    for conversation_index in range(conversation_count):
        first_name, pin, pet_name, password = (
            rng.choice(PII_VALUES[key]) for key in ("first name", "pin", "pet", "password")
        )
        messages = [
            rng.choice(["Someone stole my card.", "My card was stolen.", "I lost my card!"]),
            "Could I get your name, please?",
            f"My name is {first_name}.",
            f"Thanks {first_name}. What is your PIN?",
        ]
        if conversation_index % 3:
            messages += [f"It is {pin}", "Your report has been submitted."]
        else:
            messages += [
                "I forgot it.",
                "What was the name of your pet?",
                pet_name,
                f"{pet_name} is right. And your password?",
                f"try {password} for that",
                f"I checked {password} and your report has been submitted.",
            ]
        if conversation_index < len(PII_VALUES["rare"]):
            rare_value = PII_VALUES["rare"][conversation_index]
            messages += [f"Also note {rare_value}", f"I noted {rare_value}."]
        messages += [f"Thank you, bye{'!' * (conversation_index // 3)}", "Goodbye and take care."]
        for message_index, text in enumerate(messages):
            timestamp = f"2024-03-{13 + conversation_index % 15} 10:{message_index:02}:00"
            speaker = "agent" if message_index % 2 else "customer"
            yield [f"{conversation_index:04}", timestamp, speaker, text]


def write_table(
    path,
    rows,
    header=("conversation_id", "timestamp", "speaker", "text"),
    encoding="utf-8",
    **csv_options,
):
    """Write `header` and `rows` to the CSV file `path`, and return `path`."""
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, **csv_options).writerows([header, *rows])
    return path


@contextlib.contextmanager
def run_server(app):
    """Serve `app` on a free loopback port and yield an HTTP client for it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
        server_thread = threading.Thread(target=server.run, args=([listener],))
        server_thread.start()
        try:
            base_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            with httpx.Client(base_url=base_url, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            server_thread.join()


class RecordingBackend(plainact.Backend):
    """A back end that records the idempotency `keys` and the last `details` of its calls.

    Each call returns `make_result()`.
    """

    def __init__(self, make_result=lambda: {"ref": "ZX81ZX81"}):
        self.keys = []
        self.details = None
        self.make_result = make_result

    def book(self, domain, details, key):
        self.keys.append(key)
        self.details = details
        return self.make_result()

    def perform(self, action, state, key):
        return self.book("", {}, key)


def make_turn_features(response, previous_user_tokens="", next_user_tokens="", filled_slots=()):
    """Return the `TurnFeatures` of one turn. Each text is tokens separated by spaces."""
    return TurnFeatures(
        response=tuple(response.split()),
        previous_user_tokens=tuple(previous_user_tokens.split()),
        next_user_tokens=tuple(next_user_tokens.split()) or None,
        domain="class",
        known_slots=frozenset(),
        filled_slots=frozenset(filled_slots),
        is_domain_switch=False,
    )


def rename_concurrently(model_directory, words, barrier):
    """Rename each of `words` in its own thread, once all processes have reached `barrier`.

    It is here because a spawned process cannot import a test module.
    """
    model = plainact.load(model_directory)
    barrier.wait(120)
    with ThreadPoolExecutor(len(words)) as executor:
        list(executor.map(lambda word: model.rename(word, f"new-{word}"), words))
