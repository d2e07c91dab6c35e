"""A template-based user simulator that follows a MultiWOZ goal and reads only reply text."""

import re

from value_matching import is_value_stated

MAX_ATTEMPTS = 3  # for each step of a goal

OPENING_TEMPLATES = {
    "hotel": "I am looking for a place to stay.|Can you help me find somewhere to stay?",
    "restaurant": "I am looking for a restaurant.|Can you find me a place to eat?",
    "attraction": "I would like to visit an attraction.|I am looking for places to go in town.",
    "train": "I need a train.|Can you help me find a train?",
    "taxi": "I need a taxi.|Please book me a taxi.",
}
# For each slot: the pattern of a request for it, its display name, and templates that inform it.
SLOT_PHRASES = {
    "name": ("name", "name", "It is called {}.|I am looking for {}."),
    "area": (
        "area|part of town|side of town",
        "area",
        "It should be in the {}.|In the {}, please.",
    ),
    "food": ("food|cuisine", "type of food", "I would like {} food.|It should serve {} food."),
    "pricerange": ("price", "price range", "It should be {}.|Something in the {} price range."),
    "type": ("type|kind", "type", "The type should be {}.|I would like a {}."),
    "stars": ("star", "star rating", "It should have {} stars.|I want a {} star rating."),
    "parking": ("parking", "parking", "It should have free parking."),
    "internet": ("wifi|internet", "wifi", "It should have free wifi."),
    "departure": ("from|departure", "departure", "I am leaving from {}.|It should depart from {}."),
    "destination": (
        "destination|going|to go",
        "destination",
        "I am going to {}.|It should go to {}.",
    ),
    "day": ("day", "day", "It is for {}.|I want to go on {}."),
    "leaveat": (
        "leave|depart",
        "departure time",
        "I want to leave after {}.|I need to leave after {}.",
    ),
    "arriveby": ("arriv", "arrival time", "I need to arrive by {}.|It should get there by {}."),
}
BOOKING_TEMPLATES = {
    "people": "for {} people",
    "stay": "for {} nights",
    "day": "on {}",
    "time": "at {}",
}
DISPLAY_NAMES = {
    "phone": "phone number",
    "entrancefee": "entrance fee",
    "duration": "travel time",
    "trainid": "train ID",
    "car": "car type",
} | {slot: display_name for slot, (_, display_name, _) in SLOT_PHRASES.items()}


class UserSimulator:
    """Talks in `conversation`, identifies offers in `database`, and picks templates with `rng`."""

    def __init__(self, conversation, database, rng):
        self.conversation, self.database, self.rng = conversation, database, rng
        self.transcript, self.entities, self.replies = [], {}, {}
        self.domain, self.constraints, self.expected_details = None, {}, {}
        # By domain, the index in `replies` of the reply that offered the current entity.
        self.offer_indices = {}

    @property
    def last_reply(self):
        """The text of the last reply in the current domain, or "" if there is none."""
        return self.replies[self.domain][-1] if self.replies[self.domain] else ""

    def run_dialogue(self, goals):
        """Complete each domain of `goals`, the taxi last."""
        for domain in sorted(goals, key=lambda domain: domain == "taxi"):
            goal = goals[domain]
            self.domain, self.replies[domain] = domain, []
            self.constraints = self.build_constraints(goal)
            self.expected_details = self.constraints if domain == "taxi" else goal.booking
            self.inform_constraints()
            if domain == "taxi":
                self.retry_until(
                    lambda: re.search(r"\d{9}", self.last_reply), "Please book the taxi."
                )
            else:
                offer_requests = self.build_offer_requests(goal)
                self.retry_until(lambda: self.domain in self.entities, *offer_requests)
            if goal.booking:
                details = " ".join(
                    template.format(goal.booking[slot])
                    for slot, template in BOOKING_TEMPLATES.items()
                    if slot in goal.booking
                )
                self.retry_until(
                    lambda: re.search(r"DEMO\d", self.last_reply), f"Please book it {details}."
                )
            for _ in range(MAX_ATTEMPTS):
                if display_names := [
                    DISPLAY_NAMES.get(slot, slot)
                    for slot in goal.requests
                    if slot != "ref" and not self.was_informed(slot)
                ]:
                    self.send_message(f"Can I have the {' and '.join(display_names)}?")
        self.send_message("That is all I need. Thank you!")

    def build_constraints(self, goal):
        """Return the constraints of `goal`. A taxi's endpoints default to the offered entities."""
        names = [entity["name"] for entity in self.entities.values() if "name" in entity]
        endpoint_slots = ("departure", "destination") if self.domain == "taxi" else ()
        return dict(zip(endpoint_slots, names, strict=False)) | goal.constraints

    def inform_constraints(self):
        """State every constraint: those that the bot requests, or else one or two at random."""
        pending_constraints = dict(self.constraints)
        sentences = [self.choose_template(OPENING_TEMPLATES[self.domain])]
        while pending_constraints:
            question = " ".join(re.findall(r"[^.?!]*\?", self.last_reply.lower()))
            requested_slots = [
                slot for slot in pending_constraints if re.search(SLOT_PHRASES[slot][0], question)
            ]
            slots = requested_slots or self.rng.sample(
                [*pending_constraints], min(len(pending_constraints), self.rng.randint(1, 2))
            )
            sentences += [
                self.format_constraint(slot, pending_constraints.pop(slot)) for slot in slots
            ]
            self.entities.pop(self.domain, None)  # an earlier offer may violate the new constraints
            self.send_message(" ".join(sentences))
            sentences = []

    def format_constraint(self, slot, value):
        """Return a sentence that constrains `slot` to `value`."""
        _, display_name, templates = SLOT_PHRASES[slot]
        if slot in ("parking", "internet") and value == "no":
            return f"It should not have {display_name}."
        return self.choose_template(templates).format(value)

    def build_offer_requests(self, goal):
        """Return a request for an offer, and one that also repeats the constraints of `goal`."""
        request = (
            "Which train is that? I need the ID."
            if self.domain == "train"
            else "Can you recommend one?"
        )
        sentences = (self.format_constraint(*entry) for entry in goal.constraints.items())
        return request, f"{' '.join(sentences)} {request}"

    def retry_until(self, is_done, *messages):
        """Send `messages` in order, repeating the last, until `is_done()` or MAX_ATTEMPTS."""
        for attempt in range(MAX_ATTEMPTS):
            if not is_done():
                self.send_message(messages[min(attempt, len(messages) - 1)])

    def send_message(self, text):
        """Send `text`, and confirm a read-back if it has every value of the goal's booking."""
        self.exchange_message(text)
        read_back = self.last_reply.lower().partition("to confirm:")[2]
        if read_back and self.expected_details:
            values = (value.removeprefix("the ") for value in self.expected_details.values())
            is_correct = all(value in read_back for value in values)
            self.exchange_message("Yes, please." if is_correct else "No.")

    def exchange_message(self, text):
        """Send `text`, and record the reply and any entity that it names."""
        reply = self.conversation.say(text)
        self.transcript.append((text, reply))
        self.replies[self.domain].append(reply.text)
        key_slot = "trainid" if self.domain == "train" else "name"
        named_entities = [
            entity
            for entity in self.database.tables.get(self.domain, ())
            if re.search(rf"\b{re.escape(entity[key_slot])}(?!\w)", reply.text.lower())
        ]
        if named_entities:  # a few trains share an id, so one that matches the constraints wins
            matches = self.database.find_entities(self.domain, self.constraints)
            entity = max(
                named_entities, key=lambda entity: (len(entity[key_slot]), entity in matches)
            )
            if entity != self.entities.get(self.domain):
                self.offer_indices[self.domain] = len(self.replies[self.domain]) - 1
            self.entities[self.domain] = entity

    def was_informed(self, slot, domain=None):
        """Return whether the bot has stated the true value of `slot` in `domain`, if it has one."""
        domain = domain or self.domain
        if domain == "taxi":
            entity = self.database.schema.bookings["taxi"].mock_result
        else:
            entity = self.entities.get(domain)
        if entity is None:
            return False
        replies = self.replies[domain][self.offer_indices.get(domain, 0) :]
        return entity.get(slot, "?") == "?" or any(
            is_value_stated(reply, entity, slot) for reply in replies
        )

    def choose_template(self, templates):
        """Return one of the "|"-separated `templates` at random."""
        return self.rng.choice(templates.split("|"))
