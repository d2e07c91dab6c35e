from datetime import date

import msgspec
import numpy as np
import pytest
from help_desk import get_help_desk_model
from helpers import PII_VALUES

from plainact.assist import policy_training
from plainact.assist.overrides import AssistantOverrides
from plainact.assist.suggester import Suggester
from plainact.assist.training import train_assistant
from plainact.data.corpus import Dialogue, Turn


@pytest.fixture
def reduced_update_count(monkeypatch):
    monkeypatch.setattr(policy_training, "MIN_UPDATES", 1)


def test_saved_assistant_has_no_personal_value(bank_model):
    saved_text = msgspec.json.encode(bank_model.components.config.assistant).decode().lower()
    assert "could i get your name" in saved_text
    values = [value.lower() for values in PII_VALUES.values() for value in values]
    assert [value for value in values if value in saved_text] == []


def test_saved_assistant_has_no_argument_value():
    saved_text = msgspec.json.encode(get_help_desk_model().components.config.assistant).decode()
    assert "example.com" not in saved_text


def test_sentence_of_two_conversations_is_not_kept(reduced_update_count):
    texts = ["Shall I wrap it?"] * 3 + ["Shall I call your aunt?"] * 2
    dialogues = [Dialogue(str(i), "train", [Turn("hi", text)]) for i, text in enumerate(texts)]
    entries = train_assistant(dialogues, None, "en", None).config.entries
    assert [entry.text for entry in entries] == ["Shall I wrap it?"]


def test_same_seed_gives_same_arrays(reduced_update_count):
    dialogues = [Dialogue(str(i), "train", [Turn("hi", "Which size?")]) for i in range(4)]
    first_arrays, second_arrays = (
        train_assistant(dialogues, None, "en", None).arrays for _ in range(2)
    )
    assert all(np.array_equal(first_arrays[name], second_arrays[name]) for name in first_arrays)


def test_logs_without_recurring_text_give_no_suggestion(reduced_update_count):
    assistant = train_assistant([Dialogue("1", "train", [Turn("", "...")])], None, "en", None)
    suggester = Suggester(assistant, AssistantOverrides(), lambda text: [])
    assert suggester.suggest_steps(assistant.create_context(date.today()), 3, None) == []
