"""Compare learned actions with human act labels. No model reads those labels."""

import csv
import json
import zipfile

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_mutual_info_score, f1_score
from sklearn.model_selection import GroupKFold
from sklearn.preprocessing import MultiLabelBinarizer

MIN_EXAMPLE_COUNT = 5


def read_gold_acts(path):
    """Return the acts of each agent turn in `path` that has any, by dialogue id and text."""
    acts_by_turn = {
        (dialogue_id, " ".join(text.split())): tuple(sorted(acts))
        for dialogue_id, text, acts in _iterate_agent_turns(path)
    }
    return {key: acts for key, acts in acts_by_turn.items() if acts}


def _iterate_agent_turns(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                yield row["conversation_id"], row["text"], row["label"].split()
        return
    archive = zipfile.ZipFile(path)
    (member_name,) = [
        name for name in archive.namelist() if "dialogues" in name or name.endswith("/data.json")
    ]
    dialogues = json.loads(archive.read(member_name))
    if isinstance(dialogues, dict):
        for dialogue_id, dialogue in dialogues.items():
            for turn in dialogue["log"][1::2]:
                act_labels = {
                    f"{act.split('-')[1]}-{slot}".lower()
                    for act, slot_values in turn.get("dialog_act", {}).items()
                    for slot, _ in slot_values
                }
                yield dialogue_id.lower().removesuffix(".json"), turn["text"], act_labels
        return
    for dialogue in dialogues:
        for turn in dialogue["turns"][1::2]:
            acts = [act for frame in turn.get("frames", ()) for act in frame["actions"]]
            acts += [act for group in turn.get("dialogue_acts", {}).values() for act in group]
            act_labels = {f"{act.get('act') or act['intent']}-{act['slot']}" for act in acts}
            yield dialogue["dialogue_id"], turn["utterance"], act_labels


def score_actions(labeled_turns, actions, gold_acts):
    """Score `actions`, one for each of `labeled_turns`, against `gold_acts`.

    Act F1 is that of a linear probe on an action's words, in two folds by dialogue.
    """
    keys = ((turn.dialogue_id, " ".join(turn.text.split())) for turn in labeled_turns)
    rows = [
        (key[0], tuple(sorted(action)), gold_acts[key])
        for key, action in zip(keys, actions, strict=True)
        if key in gold_acts
    ]
    dialogue_ids, learned_actions, acts = zip(*rows, strict=True)
    features = MultiLabelBinarizer().fit_transform(action or ("",) for action in learned_actions)
    targets = MultiLabelBinarizer().fit_transform(acts)
    predictions = np.zeros_like(targets)
    for train_rows, test_rows in GroupKFold(2).split(features, groups=dialogue_ids):
        for column in np.flatnonzero(targets[train_rows].sum(0) >= MIN_EXAMPLE_COUNT):
            probe = LogisticRegression(alpha=0.1, max_iter=1000)
            probe.fit(features[train_rows], targets[train_rows, column])
            predictions[test_rows, column] = probe.predict(features[test_rows])
    mutual_information = adjusted_mutual_info_score([*map(str, acts)], [*map(str, learned_actions)])
    return {
        "act F1": round(f1_score(targets, predictions, average="micro"), 3),
        "AMI": round(mutual_information, 3),
        "distinct": len(set(learned_actions)),
        "words": round(np.mean([*map(len, learned_actions)]), 2),
    }
