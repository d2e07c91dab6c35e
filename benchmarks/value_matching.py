"""Decide whether a reply states an entity's value for a slot.

This uses none of plainact's value extraction, so that the bot and its evaluator share no errors.
"""

import re

VALUE_MASK, ENTITY_MASK = "<value>", "<entity>"
IDENTIFIER_SLOTS = ("name", "trainid")
FLAG_PATTERNS = {"parking": r"\bparking\b", "internet": r"\b(?:wi-?fi|internet)\b"}
NEGATION = re.compile(r"\b(?:no(?! problem)|not|neither|nor|without|cannot)\b|n't\b")
# The bot may omit the full stop before a closing question: "... 07700900000 is there more?"
SENTENCE_BOUNDARY = re.compile(r"(?<=[.?!])\s+|\s(?=(?:is there|can i|may i)\b)")
CLAUSE_BOUNDARY = re.compile(r"[,;]|\bbut\b|\band(?= no\b| \w+ not\b| \w+n't| it\b)")
DEPARTURE_VERB, ARRIVAL_VERB = r"\b(?:leav|depart)", r"\b(?:arriv|get)"
# Slots whose values are ambiguous on their own need this context in the same sentence.
CONTEXT_PATTERNS = {
    "stars": (
        rf"{VALUE_MASK}[ -]star"
        rf"|\b(?:stars?|rating|rated)(?: (?:of|is|at|an?))* {VALUE_MASK}"
    ),
    "leaveat": (
        rf"{DEPARTURE_VERB}(?:(?!{ARRIVAL_VERB}).)*{VALUE_MASK}"
        rf"|{VALUE_MASK} (?:train|departure)"
    ),
    "arriveby": (
        rf"{ARRIVAL_VERB}(?:(?!{DEPARTURE_VERB}).)*{VALUE_MASK}"
        rf"|{VALUE_MASK} arrival"
    ),
    "departure": rf"\b(?:from|leav\w+|depart\w+(?: is)?) {VALUE_MASK}",
    "destination": rf"\b(?:to|for|into|arriv\w+ (?:in|at)|destination is) {VALUE_MASK}",
    "entrancefee": rf"(?<!feel ){VALUE_MASK}(?! (?:wi-?fi|internet|parking))",
    "area": rf"(?<!info )(?<!information )(?<!help )(?<!call ){VALUE_MASK}",
}
# In "the hotel is a guesthouse", "hotel" is not the type.
HOTEL_TYPE_PATTERN = rf"(?:\bis|'s) (?:an? (?:[\w-]+,? ){{0,5}})?{VALUE_MASK}"


def is_value_stated(reply, entity, slot):
    """Return whether a sentence of `reply` asserts `entity[slot]`."""
    value, text = entity[slot], reply.lower()
    if slot not in FLAG_PATTERNS:
        text = _mask_values(text, entity, slot)
    # A question is informative only as an offer: "How about TR1234, leaving at 09:00?"
    sentences = [
        sentence
        for sentence in SENTENCE_BOUNDARY.split(text)
        if "?" not in sentence or ENTITY_MASK in sentence or slot in IDENTIFIER_SLOTS
    ]
    if slot in FLAG_PATTERNS:
        negations = _find_negations(" ; ".join(sentences), FLAG_PATTERNS[slot])
        return bool(negations) and all(is_negated == (value == "no") for is_negated in negations)
    context = HOTEL_TYPE_PATTERN if value == "hotel" else CONTEXT_PATTERNS.get(slot, VALUE_MASK)
    return any(
        re.search(context, sentence) and not all(_find_negations(sentence, VALUE_MASK))
        for sentence in sentences
    )


def _mask_values(text, entity, slot):
    """Replace the slot's value by VALUE_MASK, except inside the entity's identifier or address."""
    masks = dict.fromkeys(IDENTIFIER_SLOTS, ENTITY_MASK) | {
        "address": "<address>",
        slot: VALUE_MASK,
    }
    for key in sorted(masks.keys() & entity.keys(), key=lambda key: -len(entity[key])):
        if entity[key] != "?":
            text = re.sub(_make_value_pattern(entity[key]), masks[key], text)
    return text


def _make_value_pattern(value):
    """Match `value` on token boundaries, with any spacing and punctuation inside it.

    A number is one token, so "4" matches neither "01223464630" nor "4.50".
    """
    units = re.findall(r"\d+(?:[.:]\d+)+|[^\W_]", value.removeprefix("the "))
    body = r"(?:(?![.:]\d)\W){0,2}".join(map(re.escape, units))
    return rf"(?<![\w<])(?<!\d[.:]){body}(?:s|ly)?(?!\w|[.:]\d)"


def _find_negations(text, pattern):
    """For each clause of `text` that matches `pattern`, whether it is negated."""
    clauses = CLAUSE_BOUNDARY.split(text)
    return [bool(NEGATION.search(clause)) for clause in clauses if re.search(pattern, clause)]
