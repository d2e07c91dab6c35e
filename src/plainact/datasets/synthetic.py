"""A small synthetic corpus, generated from templates: users find an evening class and book it."""

import random
from collections.abc import Iterable

from plainact.data.builder import SPLIT_BUCKETS
from plainact.data.corpus import Corpus, Dialogue, Goal, Turn
from plainact.ontology.database import Entity
from plainact.ontology.schema import BookingSchema, DomainSchema, Schema, Slot

DOMAIN = "class"
SUBJECTS = ("pottery", "salsa", "chess", "photography", "baking", "guitar")
AREAS = ("north", "south", "east", "west")
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
NAME_PREFIXES = ("Amber", "Birch", "Copper", "Juniper", "Lantern", "Willow")
NAME_SUFFIXES = ("Hall", "Loft", "Studio", "Yard")
ENTITY_COUNT = 20
NUMBER_PATTERN = r"\d\d?|two|three|four|five|six"
TASK_DESCRIPTION = "Find a class by subject and area. Ask for its phone or price, and book a day."

SCHEMA = Schema(
    slots={
        "name": Slot(),
        "subject": Slot(),
        "area": Slot(),
        "day": Slot(),
        "phone": Slot(pattern=r"\d{11}", is_requestable=True),
        "price": Slot(pattern=r"\d+ pounds", is_requestable=True),
        "ref": Slot(pattern=r"(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{8}"),
        "people": Slot("number", pattern=NUMBER_PATTERN),
        "choice": Slot(
            "number",
            pattern=NUMBER_PATTERN,
            following_cue="classes|places|options",
            requires_cue=True,
        ),
    },
    domains={DOMAIN: DomainSchema()},
    bookings={DOMAIN: BookingSchema(("day", "people"), trigger_pattern="sign")},
)

# By act, alternative templates separated by "|".
USER_TEMPLATES = {
    "hello": "Hello.|Hi there.|Good evening!|Hi, can you help me?",
    "open": "I am looking for an evening class.|Can you find me a class?|I want a new hobby.",
    "subject": "I would like to try {subject}.|Do you have a {subject} class?|{subject}, please.",
    "area": "In the {area}, please.|The {area} would be best.|I live in the {area}.",
    "both": "I want a {subject} class in the {area}.|Is there {subject} in the {area} of town?",
    "phone": "What is their phone number?|Can I have the phone number?|How do I call them?",
    "price": "How much does it cost?|What is the price?|Is it expensive?",
    "book": "Please book it.|Yes, I would like to book.|Can you sign me up?",
    "day": "On {day}.|{day} suits me.|Make it {day}, please.",
    "people": "For {people} people.|There will be {people} of us.|{people}, please.",
    "all": "Book it for {people} people on {day}.|Please reserve {day} for {people} people.",
    "done": "No, that is all.|Thanks, goodbye.|That is everything, thank you.|Great, bye!",
}
AGENT_TEMPLATES = {
    "hello": "Hello, how can I help?|Hello! How can I help you today?",
    "subject": "What would you like to learn?|Which subject interests you?|Any subject in mind?",
    "area": "Which part of town?|I have {choice} classes. Which area suits you?|Where do you live?",
    "offer": "I recommend {name} for {subject}.|I recommend {name}, in the {area}.",
    "none": "Sorry, there is no {subject} in the {area}.|Sorry, I found no such class.",
    "phone": "Their number is {phone}.|You can call them on {phone}.",
    "price": "It costs {price}.|The price is {price} an evening.",
    "day": "Which day would you like?|On what day?|When would you like to go?",
    "people": "For how many people?|How many of you are coming?|How large is your group?",
    "booked": "You are booked. Your reference is {ref}.|Booked for {day}, reference {ref}.",
    "more": "Anything else?|Can I help with anything else?|Is there anything else you need?",
    "bye": "Enjoy the class, goodbye!|You are welcome. Goodbye.|Thank you and goodbye.",
}


def make_sample(size: int = 600, seed: int = 0) -> Corpus:
    """Return a corpus of `size` dialogues, which is the same for the same `seed`."""
    rng = random.Random(seed)
    table = _generate_table(rng)
    dialogues = [
        _DialogueSimulator(table, rng).simulate_dialogue(
            f"class{index}", SPLIT_BUCKETS[index % len(SPLIT_BUCKETS)]
        )
        for index in range(size)
    ]
    entities = [{slot: value.lower() for slot, value in entity.items()} for entity in table]
    return Corpus(
        name="sample",
        format="sample",
        fingerprint=f"sample-{size}-{seed}",
        dialogues=dialogues,
        schema=SCHEMA,
        tables={DOMAIN: entities},
        is_public=True,
        is_annotated=True,
    )


def _generate_table(rng: random.Random) -> list[Entity]:
    names = [f"{prefix} {suffix}" for prefix in NAME_PREFIXES for suffix in NAME_SUFFIXES]
    combinations = [(subject, area) for subject in SUBJECTS for area in AREAS]
    return [
        {
            "name": names[index],
            "subject": subject,
            "area": area,
            "phone": f"01632960{100 + index}",  # a range that the UK reserves for fiction
            "price": f"{rng.randint(8, 30)} pounds",
        }
        for index, (subject, area) in enumerate(rng.sample(combinations, ENTITY_COUNT))
    ]


class _DialogueSimulator:
    """Generates one dialogue about an entity that `rng` draws from `table`."""

    def __init__(self, table: list[Entity], rng: random.Random) -> None:
        self._table, self._rng, self._entity = table, rng, rng.choice(table)
        self._turns: list[Turn] = []
        self._constraints: dict[str, str] = {}
        self._values = self._entity | {
            "day": rng.choice(DAYS),
            "people": str(rng.randint(1, 6)),
            "ref": f"R{rng.randrange(10**7):07}",
        }

    def simulate_dialogue(self, dialogue_id: str, split: str) -> Dialogue:
        if self._sample_bernoulli(0.25):
            self._add_turn("hello", "hello")
        self._simulate_search()
        requests = self._rng.sample(["phone", "price"], self._rng.randint(0, 2))
        for slot in requests:
            self._add_turn(slot, f"{slot} more" if self._sample_bernoulli(0.4) else slot)
        booking = {}
        if self._sample_bernoulli(0.7):
            self._simulate_booking()
            requests.append("ref")
            booking = {slot: self._constraints[slot] for slot in ("day", "people")}
        self._add_turn("done", "bye")
        constraints = {slot: self._entity[slot] for slot in ("subject", "area")}
        goals = {DOMAIN: Goal(constraints, tuple(requests), booking)}
        return Dialogue(dialogue_id, split, self._turns, goals, TASK_DESCRIPTION)

    def _simulate_search(self) -> None:
        subject = self._entity["subject"]
        areas = [entity["area"] for entity in self._table if entity["subject"] == subject]
        unavailable_areas = [area for area in AREAS if area not in areas]
        self._values["choice"] = str(len(areas))
        if self._sample_bernoulli(0.3):
            self._add_turn("open", "subject")
        if unavailable_areas and self._sample_bernoulli(0.3):
            self._values["area"] = self._rng.choice(unavailable_areas)
            self._add_turn("both", "none", "subject", "area")
            self._values["area"] = self._entity["area"]
            self._add_turn("area", "offer", "area")
        elif self._sample_bernoulli(0.6):
            self._add_turn("subject", "area", "subject")
            self._add_turn("area", "offer", "area")
        else:
            self._add_turn("both", "offer", "subject", "area")

    def _simulate_booking(self) -> None:
        if self._sample_bernoulli(0.4):
            self._add_turn("all", "booked more", "day", "people")
        else:
            self._add_turn("book", "day")
            self._add_turn("day", "people", "day")
            self._add_turn("people", "booked more", "people")

    def _add_turn(self, user_act: str, agent_acts: str, *informed_slots: str) -> None:
        """Append a turn. `agent_acts` are separated by spaces."""
        new_values = {slot: self._values[slot].lower() for slot in informed_slots}
        self._constraints = self._constraints | new_values
        user_text = self._render_message([USER_TEMPLATES[user_act]])
        agent_text = self._render_message(AGENT_TEMPLATES[act] for act in agent_acts.split())
        state = {DOMAIN: self._constraints} if self._constraints else {}
        bookings = {DOMAIN: 1} if "people" in self._constraints else {}
        self._turns.append(Turn(user_text, agent_text, state, bookings))

    def _render_message(self, template_groups: Iterable[str]) -> str:
        templates = (self._rng.choice(group.split("|")) for group in template_groups)
        return " ".join(templates).format(**self._values)

    def _sample_bernoulli(self, probability: float) -> bool:
        return self._rng.random() < probability
