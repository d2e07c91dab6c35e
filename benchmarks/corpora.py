"""Generate large corpora from MultiWOZ."""

import csv
import json
import zipfile
from pathlib import PurePosixPath

# Each copy's messages get a different suffix, so that no cache hits across copies.
SUFFIXES = ["ok", "right", "well", "so", "good", "fine", "sure", "then", "now", "great"]
CSV_COPY_COUNT = 7


def write_tenfold_corpus(multiwoz_path, output_directory):
    """Write ten copies of each dialogue, in MultiWOZ's layout, and return `output_directory`."""
    if (output_directory / "data.json").exists():
        return output_directory
    output_directory.mkdir(parents=True, exist_ok=True)
    archive = zipfile.ZipFile(multiwoz_path)
    contents = {PurePosixPath(name).name: archive.read(name) for name in archive.namelist()}
    for file_name, content in contents.items():
        if file_name.endswith("_db.json"):
            (output_directory / file_name).write_bytes(content)
        elif "ListFile" in file_name:
            dialogue_ids = content.decode().split()
            lines = (
                f"{suffix}-{dialogue_id}\n" for suffix in SUFFIXES for dialogue_id in dialogue_ids
            )
            (output_directory / file_name).write_text("".join(lines))
    dialogues = {
        dialogue_id: _compact_dialogue(dialogue)
        for dialogue_id, dialogue in json.loads(contents["data.json"]).items()
    }
    copies = {
        f"{suffix}-{dialogue_id}": _append_suffix(dialogue, suffix)
        for suffix in SUFFIXES
        for dialogue_id, dialogue in dialogues.items()
    }
    (output_directory / "data.json").write_text(json.dumps(copies, separators=(",", ":")))
    return output_directory


def _append_suffix(dialogue, suffix):
    messages = [message | {"text": f"{message['text']} {suffix}"} for message in dialogue["log"]]
    return dialogue | {"log": messages}


def _compact_dialogue(dialogue):
    """Drop the acts and empty slots of `dialogue`, or the file would exceed the 1 GiB limit."""
    messages = [
        {
            "text": message["text"],
            "metadata": _drop_empty_values(message["metadata"]),
            "span_info": message.get("span_info"),
        }
        for message in dialogue["log"]
    ]
    return {"goal": dialogue["goal"], "log": messages}


def _drop_empty_values(node):
    if not isinstance(node, dict):
        return node
    children = {key: _drop_empty_values(value) for key, value in node.items()}
    return {key: value for key, value in children.items() if value and value != "not mentioned"}


def write_million_messages(corpus, output_path):
    """Write copies of `corpus` as a timestamped help-desk CSV, and return `output_path`."""
    with output_path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["conversation_id", "timestamp", "speaker", "text"])
        for copy_index in range(CSV_COPY_COUNT):
            for dialogue_index, dialogue in enumerate(corpus.dialogues):
                conversation_id = f"{dialogue.id}-{copy_index}"
                date = f"{dialogue_index % 28 + 1:02}/{copy_index + 1:02}/2024"
                texts = [text for turn in dialogue.turns for text in (turn.user, turn.agent)]
                for message_index, text in enumerate(texts):
                    timestamp = f"{date} 10:{message_index:02}:{dialogue_index % 60:02}"
                    speaker = "agent" if message_index % 2 else "user"
                    writer.writerow([conversation_id, timestamp, speaker, f"{text} {copy_index}"])
    return output_path
