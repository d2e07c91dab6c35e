import re
from unittest.mock import Mock

import pytest
from explorer_helpers import extract_page_data, extract_page_json, make_support_corpus
from helpers import PII_VALUES
from msgspec.structs import replace

import plainact
from plainact.analytics.explorer import Explorer, page, transcripts
from plainact.data.corpus import ToolCall
from plainact.evaluation.predictions import Prediction

SECRETS = [value.lower() for values in PII_VALUES.values() for value in values] + ["900123"]


def find_secrets(html):
    text = extract_page_json(html).lower()
    return [secret for secret in SECRETS if re.search(rf"(?<!\w){re.escape(secret)}\b", text)]


@pytest.fixture
def support_corpus(export_path):
    return make_support_corpus(plainact.read(export_path))


@pytest.mark.parametrize("model_fixture", ["bank_model", "sample_model"])
def test_page_is_redacted_by_default(request, model_fixture, export_path):
    html = plainact.explore(request.getfixturevalue(model_fixture), export_path)
    assert "stolen" in extract_page_json(html)
    assert find_secrets(html) == []


def test_ids_topics_metadata_calls_and_predictions_are_redacted(bank_model, export_path):
    corpus, email = plainact.read(export_path), "ada.okonkwo@example.org"
    dialogues = corpus.dialogues[:5]
    dialogues[0].id = dialogues[0].topic = email
    for dialogue in dialogues:
        dialogue.metadata = {"email": email}
        dialogue.turns[0].tool_calls = (ToolCall("look-up", {"email": email}, email),)
    predictions = {email: [Prediction(email, action=[], said_action=[], gold_action=["name?"])]}
    html = plainact.explore(bank_model, replace(corpus, dialogues=dialogues), predictions)
    assert extract_page_data(html)["failures"][0]["turns"][0]["response"] == "[email]"
    assert find_secrets(html) == []


def test_unredacted_page_has_logged_text(bank_model, export_path):
    assert find_secrets(plainact.explore(bank_model, export_path, unredacted=True)) == SECRETS


def test_sampling_omits_text_and_keeps_labels(bank_model, support_corpus, monkeypatch):
    full_data = Explorer(bank_model, support_corpus).build_page_data()
    monkeypatch.setattr(transcripts, "MAX_TEXT_CHARACTERS", 2000)
    sampled_data = Explorer(bank_model, support_corpus).build_page_data()
    assert 5 < sum(item.messages is not None for item in sampled_data.conversations) < 20
    for conversation in (*full_data.conversations, *sampled_data.conversations):
        conversation.messages = None
    assert sampled_data == full_data


def test_domains_are_topics_of_model_without_topics(sample_model, sample_corpus, monkeypatch):
    monkeypatch.setattr(sample_model.components, "topic_model", None)
    page_data = Explorer(sample_model, sample_corpus).build_page_data()
    assert [topic.name for topic in page_data.topics] == ["class"]


def test_merged_step_keeps_ids_without_relabeling(
    bank_model, support_corpus, copy_model, monkeypatch
):
    explorer = Explorer(model := copy_model(bank_model), support_corpus)
    explorer.build_page_data()
    monkeypatch.setattr(page, "label_dialogues", Mock(side_effect=AssertionError("relabeled")))
    model.merge(["name?", "pin?"], "identity?")
    ids_by_name = {step.name: step.ids for step in explorer.build_page_data().steps}
    assert ids_by_name["identity?"] == ["name?", "pin?", "identity?"]
    assert "name?" not in ids_by_name


@pytest.mark.parametrize("split", ["test", "dev", "all"])
def test_failures_resolve_prediction_ids(sample_model, sample_corpus, split):
    first_dialogue, *_, last_dialogue = sample_corpus.get_split(split)
    apology = Prediction("Sorry.", action=[], said_action=[], gold_action=[])
    predictions = {
        f"{dialogue.id.upper()}.json": [apology] * len(dialogue.turns)
        for dialogue in (first_dialogue, last_dialogue)
    }
    page_data = Explorer(sample_model, sample_corpus, predictions).build_page_data()
    failed_ids = [
        page_data.conversations[failure.conversation].id for failure in page_data.failures
    ]
    assert failed_ids == [first_dialogue.id, last_dialogue.id]


def test_failure_names_missed_request_and_its_turn(sample_model, sample_corpus):
    dialogue_id, turns = next(
        (dialogue_id, turns)
        for dialogue_id, turns in sample_model.predict(sample_corpus).items()
        if any("[ref]" in turn.response and "[ref]" in turn.gold_action for turn in turns)
    )
    for turn in turns:
        turn.response = turn.response.replace("[ref]", "")
    expected_index = next(index for index, turn in enumerate(turns) if "[ref]" in turn.gold_action)
    page_data = Explorer(sample_model, sample_corpus, {dialogue_id: turns}).build_page_data()
    ((failure_reason,),) = (failure.misses for failure in page_data.failures)
    assert failure_reason.description == "class: [ref] was requested and never given"
    assert failure_reason.turn_index == expected_index


def test_predictions_without_actions_are_refused(sample_model, sample_corpus):
    with pytest.raises(plainact.PlainactError, match="no actions"):
        plainact.explore(sample_model, sample_corpus, {"class0": [Prediction("Sorry.")]})
