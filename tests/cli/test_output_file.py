import os
import shutil
import stat
from pathlib import Path

import pytest

import plainact
from plainact.cli.main import main

OUTPUT_COMMANDS = ("label", "predict", "explore")


@pytest.fixture
def data_directory(export_path, tmp_path):
    (directory := tmp_path / "logs").mkdir()
    shutil.copy(export_path, directory / "jan.csv")
    return directory


@pytest.mark.parametrize("command", OUTPUT_COMMANDS)
def test_force_never_replaces_input(
    run_command, bank_model, copy_model, data_directory, tmp_path, command
):
    model_directory, log_path = copy_model(bank_model).directory, data_directory / "jan.csv"
    (table_path := tmp_path / "plans.csv").write_text("name,price\nBasic,5\nPlus,9\n")
    (schema_path := tmp_path / "schema.toml").write_text("# no additional slots\n")
    (symlink := tmp_path / "symlink").symlink_to(log_path)
    (hard_link := tmp_path / "hard_link").hardlink_to(log_path)
    external_log_path = shutil.copy(log_path, tmp_path / "feb.csv")
    (data_directory / "feb.csv").symlink_to(external_log_path)
    options = ("--db", table_path, "--schema", schema_path, "--force")
    input_paths = (log_path, symlink, hard_link, external_log_path, table_path, schema_path)
    for path in (*input_paths, *filter(Path.is_file, model_directory.rglob("*"))):
        original_content = path.read_bytes()
        result = run_command(command, model_directory, data_directory, *options, "--out", path)
        assert result.status == 1
        assert "is an input" in result.stderr or "is reserved" in result.stderr
        assert path.read_bytes() == original_content


@pytest.mark.parametrize("command", OUTPUT_COMMANDS)
def test_force_never_creates_model_file(run_command, bank_model, copy_model, export_path, command):
    model_directory = copy_model(bank_model).directory
    options = ("--force", "--out", model_directory / "edits.json")
    assert "reserved" in run_command(command, model_directory, export_path, *options).stderr


def test_explore_never_replaces_its_predictions(run_command, bank_model, export_path, tmp_path):
    path = tmp_path / "predictions.json"
    plainact.write_predictions(bank_model.predict(export_path), path)
    options = ("--predictions", path, "--out", path, "--force")
    result = run_command("explore", bank_model.directory, export_path, *options)
    assert "is an input" in result.stderr


def test_only_html_is_written_into_data_directory(
    run_command, bank_model, data_directory, tmp_path
):
    (symlink := tmp_path / "symlink").symlink_to(data_directory)
    arguments = (bank_model.directory, data_directory)
    for path in (data_directory / "labels.jsonl", symlink / "new" / "labels.jsonl"):
        result = run_command("label", *arguments, "--force", "--out", path)
        assert "inside the DATA directory" in result.stderr
        assert not path.exists()
    for _ in range(2):
        assert run_command("explore", *arguments, "--out", symlink / "page.html").status == 0


@pytest.mark.parametrize("command", OUTPUT_COMMANDS)
def test_only_earlier_output_is_replaced_without_force(
    run_command, bank_model, export_path, tmp_path, command
):
    (path := tmp_path / "output").touch()
    path.chmod(0o640)
    arguments = (bank_model.directory, export_path, "--out", path)
    for _ in range(2):
        assert run_command(command, *arguments).status == 0
    expected_content = path.read_bytes()
    other_command = OUTPUT_COMMANDS[OUTPUT_COMMANDS.index(command) - 1]
    assert "--force" in run_command(other_command, *arguments).stderr
    for foreign_content in (
        (bank_model.directory / "model.json").read_bytes(),
        b'{"0000": [{"response": "from another system"}]}',
        b'{"dialogue_id":"1","turn":0,"text":"Hi","action":[],"note":"checked"}\n',
        b"<!doctype html><title>Notes</title>",
        b"\x1f\x8b\xff\x00",
    ):
        path.write_bytes(foreign_content)
        assert "--force" in run_command(command, *arguments).stderr
        assert path.read_bytes() == foreign_content
    assert run_command(command, *arguments, "--force").status == 0
    assert path.read_bytes() == expected_content
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


@pytest.mark.parametrize("file_name", ["predictions.json", "predictions.json.gz"])
def test_write_predictions_keeps_foreign_file(bank_model, export_path, tmp_path, file_name):
    predictions, path = bank_model.predict(export_path), tmp_path / file_name
    path.write_text("notes")
    with pytest.raises(plainact.PlainactError, match="force=True"):
        plainact.write_predictions(predictions, path)
    assert path.read_text() == "notes"
    plainact.write_predictions(predictions, path, force=True)
    plainact.write_predictions(predictions, path)
    assert plainact.read_predictions(path) == predictions


@pytest.mark.parametrize("output_path", ["-", "/dev/stdout", "/dev/fd/1"])
def test_stdout_output_appends_to_regular_file(bank_model, export_path, capfd, output_path):
    os.write(1, b"header\n")  # capfd redirects the descriptor to a regular file
    assert main(["label", str(bank_model.directory), str(export_path), "--out", output_path]) == 0
    header, *lines = capfd.readouterr().out.splitlines()
    assert header == "header"
    assert len(lines) == len(bank_model.label(export_path))


def test_stdout_redirected_to_input_is_rejected(
    run_subprocess, bank_model, export_path, data_directory
):
    arguments = ("label", bank_model.directory, data_directory, "--out", "-")
    with (log_path := data_directory / "jan.csv").open("a") as stdout:
        result = run_subprocess(*arguments, stdout=stdout)
    assert "is an input" in result.stderr
    assert log_path.read_bytes() == export_path.read_bytes()
