"""A support team's jobs, on the model of a synthetic help-desk export."""

import csv
import json
import socket

import pytest
from helpers import PII_VALUES, generate_bank_rows, make_config, write_table

import plainact
from plainact import PlainactError

REPORT_EXAMPLES = ["Your report has been submitted.", "I have submitted your report."]


def collect_actions(model, data, text):
    return {tuple(label.action) for label in model.label(data) if label.text == text}


def test_label_has_steps_a_topic_and_its_source_rows(bank_model, export_path):
    label = bank_model.label(export_path)[0]
    assert label.action == ["name?"]
    assert label.subtopic in bank_model.topics[label.topic]
    with export_path.open(encoding="utf-8") as file:
        assert [*csv.reader(file)][label.source_rows[0] - 1][-1] == label.text


def test_model_directory_opens_with_no_network_and_no_cache(bank_model, export_path, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", None)
    monkeypatch.setattr("huggingface_hub.snapshot_download", None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)
    assert plainact.load(bank_model.directory).label(export_path) == bank_model.label(export_path)


def test_defined_action_labels_its_examples(bank_model, copy_model, export_path):
    model = copy_model(bank_model)
    model.define("file-report", REPORT_EXAMPLES)
    reloaded_model = plainact.load(model.directory)
    assert collect_actions(reloaded_model, export_path, REPORT_EXAMPLES[0]) == {("file-report",)}
    assert reloaded_model.label(export_path)[0].action == ["name?"]


def test_definition_is_saved_without_personal_data(bank_model, copy_model):
    model = copy_model(bank_model)
    model.define("send-copy", ["I have sent a copy to ada.okonkwo@example.org."])
    assert "okonkwo" not in (model.directory / "edits.json").read_text()


@pytest.mark.parametrize("examples", [[], ["..."], ["word " * 500]])
def test_invalid_examples_are_rejected(bank_model, copy_model, examples):
    with pytest.raises(PlainactError, match="example"):
        copy_model(bank_model).define("file-report", examples)


def test_merged_topics_are_summarized_as_one(bank_model, copy_model, export_path):
    model = copy_model(bank_model)
    model.merge([*model.topics], "Lost cards", topic=True)
    (summary,) = plainact.summarize_topics(model, export_path)
    assert (summary.name, summary.conversation_count) == ("Lost cards", 120)
    assert sum(summary.weekly_counts.values()) == 120
    assert "card" in summary.examples[0].text


def test_retraining_keeps_edits_and_reports_new_steps(bank_model, copy_model, tmp_path):
    previous_model = copy_model(bank_model)
    previous_model.rename("name?", "ask-name")
    previous_model.define("file-report", REPORT_EXAMPLES)
    rows = [*generate_bank_rows()]
    for index in range(40):
        request, question = f"Where is my parcel{'?' * index}", "What is your postcode?"
        rows += [
            [f"new-{index}", "2024-04-01 10:00:00", "customer", request],
            [f"new-{index}", "2024-04-01 10:01:00", "agent", question],
        ]
    path = write_table(tmp_path / "april.csv", rows)
    model = plainact.train(path, tmp_path / "new", from_model=previous_model, config=make_config(2))
    assert model.label(path)[0].action == ["ask-name"]
    assert collect_actions(model, path, REPORT_EXAMPLES[0]) == {("file-report",)}
    assert ("postcode?", "new") in {(change.name, change.trend) for change in model.changes}


def test_redacted_logs_keep_the_words_and_lose_the_personal_data(bank_model, export_path):
    text = " ".join(message.text for message in plainact.redact(bank_model, export_path))
    assert "Someone stole my card." in text
    assert [value for values in PII_VALUES.values() for value in values if value in text] == []


def test_turn_of_weight_zero_is_not_learned(tmp_path):
    lines = [
        {
            "messages": [
                {"role": "user", "content": f"Where is my order{'?' * index}"},
                {"role": "assistant", "content": "Stop bothering me.", "weight": 0},
                {"role": "user", "content": "Please help."},
                {"role": "assistant", "content": "What is your order number?"},
            ]
        }
        for index in range(40)
    ]
    (path := tmp_path / "chats.jsonl").write_text("\n".join(map(json.dumps, lines)))
    model = plainact.train(path, tmp_path / "model", encoder="none", config=make_config(2))
    response_tokens = model.components.config.response_model.response_tokens
    assert "order" in response_tokens
    assert "bothering" not in response_tokens


def test_unavailable_device_is_rejected_before_anything_is_written(export_path, tmp_path):
    with pytest.raises(PlainactError, match=r"'cuda:99'.*cpu"):
        plainact.train(export_path, tmp_path / "model", device="cuda:99")
    assert not (tmp_path / "model").exists()
