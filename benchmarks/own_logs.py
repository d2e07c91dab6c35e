"""Score the actions and the plans that the grounded method learns from unlabeled logs."""

import csv
from collections import Counter, defaultdict
from itertools import groupby, pairwise

from acts import read_gold_acts, score_actions
from common import parse_options, record_result, train_model
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

import plainact
from plainact.ontology.acts import find_placeholders
from plainact.preprocessing.annotations import iterate_turns

CORPUS_FILES = {  # the logs, and the gold acts
    "bank": ("star-bank.csv", "star-bank-labels.csv"),
    "camrest": ("camrest.zip", "camrest.zip"),
    "sgd": ("sgd-restaurants.zip", "sgd-restaurants.zip"),
    "flat": (None, "multiwoz.zip"),
}


def write_flat_multiwoz(data_directory, runs_directory):
    """Write MultiWOZ's train and test splits as CSV files of text alone, and return their paths.

    The dev split is omitted, since the settings were tuned on it.
    """
    corpus = plainact.read(data_directory / "multiwoz.zip")
    runs_directory.mkdir(exist_ok=True)
    paths = {split: runs_directory / f"flat-{split}.csv" for split in ("train", "test")}
    for split, path in paths.items():
        rows = [
            [dialogue.id, *message]
            for dialogue in corpus.get_split(split)
            for turn in dialogue.turns
            for message in (("user", turn.user), ("agent", turn.agent))
        ]
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["conversation", "speaker", "text"], *rows])
    return paths["train"], paths["test"]


def compute_bigram_accuracy(model, corpus):
    """Return the test accuracy of predicting the previous action's commonest successor."""

    def iterate_transitions(split):
        for _, labels in groupby(model.label(corpus, split), lambda label: label.dialogue_id):
            yield from pairwise([None, *(tuple(label.action) for label in labels)])

    successor_counts = defaultdict(Counter)
    for previous_action, action in iterate_transitions("train"):
        successor_counts[previous_action][action] += 1
    successors = {
        action: max(counts, key=counts.get) for action, counts in successor_counts.items()
    }
    match_flags = [
        successors.get(previous_action, ()) == action
        for previous_action, action in iterate_transitions("test")
    ]
    return round(100 * match_flags.count(True) / len(match_flags), 2)


def compute_baseline_actions(model, corpus):
    """Return, by baseline name, an action for each agent turn of `corpus`."""
    dialogues = model.components.preprocessor.annotate_dialogues(corpus.dialogues)
    responses = [turn.agent.delexicalized_tokens for turn in iterate_turns(dialogues)]
    vectors = TfidfVectorizer().fit_transform(map(" ".join, responses))
    actions_by_method = {"placeholders": [*map(find_placeholders, responses)]}
    for cluster_count in (20, 50):
        cluster_ids = KMeans(cluster_count, n_init=3, random_state=0).fit_predict(vectors)
        actions = [(str(cluster_id),) for cluster_id in cluster_ids]
        actions_by_method[f"TF-IDF, {cluster_count} clusters"] = actions
    return actions_by_method


def main():
    options = parse_options(__doc__, ("corpora", {"nargs": "*", "default": [*CORPUS_FILES]}))
    for name in options.corpora:
        (logs_file, acts_file), model_directory = CORPUS_FILES[name], options.runs / name
        if logs_file:
            train_path = evaluation_path = options.data / logs_file
            train_model("own-logs", name, train_path, model_directory, "--method", "grounded")
        else:  # only its actions are scored, and they do not depend on the response model
            train_path, evaluation_path = write_flat_multiwoz(options.data, options.runs)
            config = {"method": "grounded", "bot": {"budget": {"steps": 0}}}
            plainact.train(train_path, model_directory, config=config)
        model, corpus = plainact.load(model_directory), plainact.read(evaluation_path)
        labels, gold_acts = model.label(corpus), read_gold_acts(options.data / acts_file)
        actions_by_method = {"plainact": [label.action for label in labels]}
        actions_by_method |= compute_baseline_actions(model, corpus)
        result = {
            method: score_actions(labels, actions, gold_acts)
            for method, actions in actions_by_method.items()
        }
        if logs_file:
            report = plainact.score(model.predict(corpus), corpus)
            result["next action, %"] = {
                "plainact": report.action_accuracy,
                "what usually follows": compute_bigram_accuracy(model, corpus),
            }
            result |= {"BLEU": report.bleu, "success": report.success}
        record_result("own-logs", name, result)


if __name__ == "__main__":
    main()
