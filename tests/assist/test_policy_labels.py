from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from plainact.assist.argument_filler import ArgumentFillerConfig
from plainact.assist.config import AssistantConfig, StepClass
from plainact.assist.context import AssistContext
from plainact.assist.events import Event
from plainact.assist.inventory import InventoryEntry
from plainact.assist.policy_labels import label_ungrouped_replies

KEYWORDS = ("name", "size", "warranty")
ENTRIES = (
    InventoryEntry("a", "Your name?", 3, 0, "neutral", function="question"),
    InventoryEntry("b", "Which size?", 3, None, "neutral", function="question"),
    InventoryEntry("c", "The warranty lasts a year.", 3, None, "neutral"),
)
UNLISTED = StepClass.UNLISTED
PROMPT, ANSWER = len(StepClass) + 1, len(StepClass) + 2


def embed_keywords(texts):
    return np.array([[word in text for word in KEYWORDS] for text in texts], np.float32)


@pytest.mark.parametrize(
    ("sentences", "expected_labels"),
    [
        (["What size do you wear?"], [PROMPT]),
        (["That size is sold out."], [UNLISTED]),
        (["What is the name of your street?"], [UNLISTED]),
        (["Which colour do you like?"], [UNLISTED]),
        (["It has a warranty.", "The warranty covers the soles."], [ANSWER, UNLISTED]),
    ],
)
def test_paraphrase_takes_the_class_of_an_ungrouped_entry(sentences, expected_labels):
    config = AssistantConfig("en", (), ENTRIES, (), ArgumentFillerConfig(), {})
    context = AssistContext(None, "en", date.today())
    context.append(Event("agent", " ".join(sentences)))
    labels = dict.fromkeys(range(len(sentences)), UNLISTED)
    encoder = SimpleNamespace(embed_sentences=embed_keywords)
    [new_labels] = label_ungrouped_replies(config, [context], [labels], encoder)
    assert [*new_labels.values()] == expected_labels
