"""A small model of the synthetic help desk, which is trained once in each process."""

import json
import tempfile
from datetime import date
from functools import cache
from pathlib import Path

from helpers import make_config

import plainact
from plainact.datasets.synthetic_help_desk import call_help_desk_tool, generate_help_desk_chats

TODAY = date(2027, 1, 7)  # a Thursday


class HelpDeskBackend(plainact.Backend):
    """Records its calls. `results` replaces the result of a tool."""

    def __init__(self, **results):
        self.calls, self.results = [], results

    def call_tool(self, name, arguments, key):
        self.calls.append((name, arguments))
        return self.results.get(name, call_help_desk_tool(name, arguments))


@cache
def get_help_desk_model():
    """Return the shared model. Use the fixture `copy_model` before editing it."""
    directory = tempfile.TemporaryDirectory()
    path = Path(directory.name) / "chats.jsonl"
    path.write_text("\n".join(map(json.dumps, generate_help_desk_chats(150))))
    model = plainact.train(path, path.with_name("model"), encoder="none", config=make_config(4))
    model.temporary_directory = directory  # deleted with the model
    return model


def find_reply_id(model, prefix):
    return next(
        reply.id for reply in model.assistant.list_replies() if reply.text.startswith(prefix)
    )
