"""Train on each corpus's train.csv with the defaults, and score a support team's jobs on eval."""

import csv
import json
import random
import shutil
from collections import defaultdict

from acts import read_gold_acts, score_actions
from common import parse_options, record_result
from sklearn.metrics import adjusted_mutual_info_score

import plainact
from plainact.ontology.acts import is_placeholder

CORPORA = ("abcd", "sgd-tools", "crosswoz")
WITHOUT_BOT = {"bot": {"budget": {"steps": 0}}, "speaking": {"samples": 1}}  # labels need no bot
EXAMPLE_COUNT = 5
REQUIRED_TOOL, LATER_TOOL = "verify-identity", "update-account"
# What a manager who has read some chats would type, for logs with no tool calls.
AUDIT_DEFINITIONS = {
    "ask-for-identity": [
        "Can I have your account ID and order ID?",
        "To verify your identity I need your account ID.",
        "I need to verify your identity.",
        "Please give me your full name, account ID and order ID.",
        "Thank you for verifying your account.",
    ],
    "report-account-update": [
        "I have updated your account.",
        "Your account has been updated.",
        "I have removed that service from your account.",
        "Your subscription has been extended.",
        "Your bill has been paid.",
    ],
}


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return [*csv.DictReader(file)]


def copy_model(model, suffix):
    """Return a copy of `model` that can be edited."""
    directory = model.directory.with_name(f"{model.directory.name}-{suffix}")
    return plainact.load(shutil.copytree(model.directory, directory, dirs_exist_ok=True))


def score_sets(predicted_labels, expected):
    true_count = len(predicted_labels & expected)
    return {
        "precision": round(true_count / max(1, len(predicted_labels)), 3),
        "recall": round(true_count / len(expected), 3),
        "F1": round(2 * true_count / (len(predicted_labels) + len(expected)), 3),
    }


def score_topics(labels, topics_path):
    expected = {row["conversation_id"]: row for row in read_rows(topics_path)}
    first_turns = [label for label in labels if label.turn == 0]
    result = {}
    for level in ("topic", "subtopic"):
        names = [getattr(label, level) for label in first_turns]
        expected_names = [expected[label.dialogue_id][level] for label in first_turns]
        score = adjusted_mutual_info_score(expected_names, names)
        result[level] = {"AMI": round(score, 3), "count": len(set(names))}
    return result


def score_definitions(model, corpus, gold_acts):
    """Define each act by turns of half of the conversations, and score it on the other half."""
    example_ids = set(sorted({dialogue_id for dialogue_id, _ in gold_acts})[::2])
    turns_by_act = defaultdict(list)
    for (dialogue_id, text), acts in random.Random(0).sample([*gold_acts.items()], len(gold_acts)):
        for act in acts if dialogue_id in example_ids else ():
            turns_by_act[act].append((len(acts), text))
    model = copy_model(model, "definitions")
    defined_acts = {act for act, turns in turns_by_act.items() if len(turns) >= EXAMPLE_COUNT}
    for act in sorted(defined_acts):
        turns = sorted(turns_by_act[act], key=lambda turn: turn[0])  # a user picks clear examples
        model.define(f"gold-{act}", [text for _, text in turns[:EXAMPLE_COUNT]])
    predicted_labels, expected = set(), set()
    for label in model.label(corpus):
        key = label.dialogue_id, " ".join(label.text.split())
        if key in gold_acts and label.dialogue_id not in example_ids:
            predicted_labels |= {
                (key, act) for act in defined_acts if f"gold-{act}" in label.action
            }
            expected |= {(key, act) for act in defined_acts.intersection(gold_acts[key])}
    return {"acts": len(defined_acts)} | score_sets(predicted_labels, expected)


def find_expected_violations(path):
    """Check the rule on the raw tool calls in `path`, without plainact's reader."""
    conversation_ids = set()
    for conversation in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        calls = (call for item in conversation["messages"] for call in item.get("tool_calls", ()))
        names = [call["function"]["name"] for call in calls]
        if LATER_TOOL in names and REQUIRED_TOOL not in names[: names.index(LATER_TOOL)]:
            conversation_ids.add(conversation["id"])
    return conversation_ids


def score_audits(model, directory):
    expected = find_expected_violations(directory / "eval.jsonl")
    model = copy_model(model, "audit")
    for name, examples in AUDIT_DEFINITIONS.items():
        model.define(name, examples)
    result = {"violations": len(expected)}
    for source, file_name, (required_step, later_step) in (
        ("tool calls", "eval.jsonl", (REQUIRED_TOOL, LATER_TOOL)),
        ("text", "eval.csv", AUDIT_DEFINITIONS),
    ):
        violations = plainact.audit(
            model, directory / file_name, require=required_step, before=later_step
        )
        result[source] = score_sets({item.conversation_id for item in violations}, expected)
    return result


def measure_label_stability(directory, runs_directory, corpus):
    """Return the share of the turns of `corpus` that keep their label with a third more chats."""
    rows = read_rows(directory / "train.csv")
    conversation_ids = [*dict.fromkeys(row["conversation_id"] for row in rows)]
    earlier_ids = set(conversation_ids[: len(conversation_ids) * 3 // 4])
    earlier_rows = [row for row in rows if row["conversation_id"] in earlier_ids]
    old_model = plainact.train(earlier_rows, runs_directory / "abcd-old", config=WITHOUT_BOT)
    new_model = plainact.train(
        rows, runs_directory / "abcd-new", from_model=old_model, config=WITHOUT_BOT
    )
    pairs = [*zip(old_model.label(corpus), new_model.label(corpus), strict=True)]
    getters = {
        "action": lambda label: label.action,
        "steps": lambda label: [word for word in label.action if not is_placeholder(word)],
        "topic": lambda label: label.topic,
    }
    return {
        name: round(
            sum(getter(old_label) == getter(new_label) for old_label, new_label in pairs)
            / len(pairs),
            3,
        )
        for name, getter in getters.items()
    }


def main():
    options = parse_options(__doc__, ("corpora", {"nargs": "*", "default": CORPORA}))
    for name in options.corpora:
        directory = options.data / name
        model = plainact.train(directory / "train.csv", options.runs / name, config=WITHOUT_BOT)
        corpus = plainact.read(directory / "eval.csv")
        labels, gold_acts = model.label(corpus), read_gold_acts(directory / "acts.csv")
        result = score_actions(labels, [label.action for label in labels], gold_acts)
        record_result("support-logs", f"{name}: actions", result | {"steps": len(model.steps)})
        if name == "abcd":
            results = {
                "topics": score_topics(labels, directory / "topics.csv"),
                "definitions": score_definitions(model, corpus, gold_acts),
                "audit": score_audits(model, directory),
                "retraining": measure_label_stability(directory, options.runs, corpus),
            }
            for key, result in results.items():
                record_result("support-logs", f"{name}: {key}", result)


if __name__ == "__main__":
    main()
