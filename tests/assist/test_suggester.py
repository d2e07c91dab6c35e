from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from plainact.assist.argument_filler import ArgumentFillerConfig
from plainact.assist.assistant import ARGUMENT_WEIGHTS_KEY, Assistant
from plainact.assist.config import AssistantConfig, StepClass
from plainact.assist.events import Event
from plainact.assist.inventory import InventoryEntry
from plainact.assist.overrides import AssistantOverrides
from plainact.assist.suggester import Suggester

ACTIONS = {"Anything else?": ["anything-else?"], "Any other question?": ["anything-else?"]}
ENTRIES = tuple(
    InventoryEntry(text, text, 3, group, "neutral", function=function)
    for text, group, function in [
        ("Anything else?", 0, "question"),
        ("Any other question?", 1, "question"),
        ("Goodbye!", 2, "closing"),
        ("Which size?", None, "question"),
        ("Shipping is free.", None, "statement"),
        ("The warranty lasts a year.", None, "statement"),
    ]
)


def suggest_replies(monkeypatch, class_probabilities, answer_id=None, wait_probability=0.99):
    """Return the replies of an assistant whose five reply classes have `class_probabilities`."""
    config = AssistantConfig("en", (), ENTRIES, (), ArgumentFillerConfig(), {})
    answer_ids = {entry.id for entry in ENTRIES if entry.function == "statement"}
    monkeypatch.setattr(AssistantConfig, "answer_ids", answer_ids)
    assistant = Assistant(config, {ARGUMENT_WEIGHTS_KEY: np.zeros(0)}, None, None)
    steps = (1 - wait_probability) * np.array([0] * len(StepClass) + class_probabilities)
    steps[StepClass.WAIT] = wait_probability
    assistant.predict_steps = lambda contexts: np.tile(steps, (len(contexts), 1))
    assistant.workflows = SimpleNamespace(find_answer=lambda texts: answer_id)
    context = assistant.create_context(date.today(), [Event("user", "How long is the warranty?")])
    suggester = Suggester(assistant, AssistantOverrides(), lambda text: ACTIONS.get(text, []))
    suggestions = suggester.suggest_steps(context, 20, "reply")
    return {suggestion.text: suggestion.probability for suggestion in suggestions}


def test_questions_with_the_same_action_are_one_suggestion(monkeypatch):
    replies = suggest_replies(monkeypatch, [0.3, 0.25, 0.05, 0.4, 0])
    assert replies == pytest.approx({"Anything else?": 0.55, "Which size?": 0.4, "Goodbye!": 0.05})


@pytest.mark.parametrize("answer_id", ["The warranty lasts a year.", None])
def test_only_the_retrieved_answer_is_suggested(monkeypatch, answer_id):
    replies = suggest_replies(monkeypatch, [0.1, 0, 0, 0, 0.9], answer_id)
    assert next(iter(replies)) == (answer_id or "Anything else?")
    assert "Shipping is free." not in replies


def test_no_question_follows_a_closing(monkeypatch):
    replies = suggest_replies(monkeypatch, [0.2, 0, 0.8, 0, 0], wait_probability=0.5)
    assert "Anything else? Goodbye!" in replies
    assert "Goodbye! Anything else?" not in replies
