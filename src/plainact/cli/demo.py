"""The model and the back end of `plainact demo`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

import plainact
from plainact.datasets import synthetic_help_desk as help_desk

CHAT_COUNT = 400


class DemoBackend(plainact.Backend):
    """The tools of the synthetic help desk, which change nothing."""

    def call_tool(self, name: str, arguments: Mapping[str, Any], key: str) -> Any:
        """Return a made-up result of the tool `name` for `arguments`, whatever `key` is."""
        return help_desk.call_help_desk_tool(name, arguments)


def train_demo_model(
    work_directory: Path, model_directory: str | None
) -> tuple[plainact.Model, plainact.Corpus]:
    """Return a model of the help desk with its owner's edits, and its logs.

    The logs are written to `work_directory`, as is the model if `model_directory` is None.
    """
    path = work_directory / "help-desk.jsonl"
    chats = help_desk.generate_help_desk_chats(CHAT_COUNT)
    path.write_bytes(msgspec.json.Encoder().encode_lines(chats))
    corpus = plainact.read(path)
    model = plainact.train(corpus, model_directory or work_directory / "model", encoder="none")
    model.assistant.mark_read_only(help_desk.READ_ONLY_TOOLS)
    for tool_name, required_name in help_desk.PRECONDITIONS.items():
        model.assistant.require_tool(required_name, before=tool_name)
    return model, corpus
