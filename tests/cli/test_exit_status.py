import os
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

import plainact


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("inspect {directory}/missing.csv", "missing.csv: no such file"),
        ("chat {directory}", "is not a model directory"),
        ("score {export} --data {export}", "is not a predictions file"),
        ("label {model} {export} --out {export}", "is an input"),
        ("train {export} --out {directory}/model --method masp", "has no states"),
    ],
)
def test_user_error_exits_with_message_and_keeps_input(
    run_command, bank_model, export_path, tmp_path, command_line, expected_message
):
    original_content = export_path.read_bytes()
    paths = {"directory": tmp_path, "export": export_path, "model": bank_model.directory}
    result = run_command(*(argument.format(**paths) for argument in command_line.split()))
    assert (result.status, result.stdout) == (1, "")
    assert expected_message in result.stderr.splitlines()[-1]
    assert export_path.read_bytes() == original_content


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("", "Missing command"),
        ("train sample", "--out"),
        ("train x --out y --method z", "grounded"),
    ],
)
def test_usage_error_exits_with_status_2(run_command, command_line, expected_message):
    result = run_command(*command_line.split())
    assert (result.status, result.stdout) == (2, "")
    assert expected_message in result.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_full_device_prints_one_error_line(run_subprocess, bank_model, export_path):
    label_arguments = ["label", bank_model.directory, export_path, "--out", "-"]
    environment = os.environ | {"PYTHONUNBUFFERED": ""}
    for arguments in (["--help"], ["inspect", export_path], label_arguments):
        with Path("/dev/full").open("w") as stdout:
            result = run_subprocess(*arguments, stdout=stdout, env=environment)
        assert result.returncode == 1
        (message,) = result.stderr.splitlines()
        assert "No space left" in message


@pytest.mark.parametrize("arguments", [["--help"], ["train", "--help"]], ids=str)
def test_broken_pipe_exits_silently_with_status_141(run_subprocess, arguments):
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    with os.fdopen(write_descriptor, "w") as stdout:
        result = run_subprocess(*arguments, stdout=stdout)
    assert (result.returncode, result.stderr) == (141, "")


def test_inaccessible_directory_is_reported(
    run_command, bank_model, export_path, tmp_path, monkeypatch
):
    denied_directory, original_stat = tmp_path / "denied", os.stat

    def stat_or_deny(path, **options):
        if str(path).startswith(f"{denied_directory}/"):
            raise PermissionError(13, "Permission denied", str(path))
        return original_stat(path, **options)

    monkeypatch.setattr(os, "stat", stat_or_deny)
    for arguments in (
        ("chat", denied_directory),
        ("train", export_path, "--out", denied_directory),
        ("label", bank_model.directory, export_path, "--out", denied_directory / "labels.jsonl"),
    ):
        result = run_command(*arguments)
        assert result.status == 1
        assert "Permission denied" in result.stderr


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("inspect sample", "plainact: stopped."),
        ("train sample --out model", "plainact: stopped. Run the same command to resume."),
        ("reproduce all --data x --out y", "plainact: stopped. Run the same command to resume."),
    ],
)
def test_interrupt_exits_with_status_130(run_command, monkeypatch, command_line, expected_message):
    monkeypatch.setattr(plainact, "read", Mock(side_effect=KeyboardInterrupt))
    result = run_command(*command_line.split())
    assert (result.status, result.stderr.strip()) == (130, expected_message)


@pytest.mark.parametrize("module_name", ["typer", "msgspec", "torch"])
def test_interrupt_during_import_prints_no_traceback(run_subprocess, bank_model, module_name):
    setup_code = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)
class InterruptingFinder:
    def find_spec(self, name, *_):
        if name == {module_name!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise ImportError("as an extension module reports it") from None
sys.meta_path.insert(0, InterruptingFinder())
"""
    result = run_subprocess("edit", bank_model.directory, "list", setup_code=setup_code)
    assert (result.returncode, result.stderr.strip()) == (130, "plainact: stopped.")
