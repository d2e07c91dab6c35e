"""The MultiWOZ results: each model on test, the ablations, and the trade-off on dev."""

from acts import read_gold_acts, score_actions
from common import RESULTS_DIRECTORY, parse_options, record_result, train_model
from msgspec.structs import replace

import plainact
from plainact.evaluation.predictions import Prediction
from plainact.methods.base import Episode
from plainact.methods.planner_reinforcement import reinforce_planner
from plainact.nlg.generator import GREEDY_DECODING
from plainact.nlg.response_training import build_response_examples
from plainact.nn.trainer import Trainer
from plainact.ontology.acts import find_placeholders
from plainact.policy.planners import ResidualPolicyHead
from plainact.policy.reinforce import ReinforcementConfig
from plainact.preprocessing.tokenizer import detokenize

TRAINING_OPTIONS = {
    "full": [],
    "fifth": ["--fraction", 0.2],
    "twentieth": ["--fraction", 0.05],
}
CONSTANT_RESPONSE = (
    "[name] or [trainid] is at [address], [postcode]. the phone number is [phone] and "
    "your reference number is [ref]."
)
REPORT_FIELDS = (
    "inform",
    "success",
    "bleu",
    "combined",
    "intervals",
    "trigrams",
    "placeholders_per_turn",
    "asked_share",
    "joint_goal_accuracy",
    "signature",
)
UNREQUESTED_PENALTIES = (0, 0.015, 0.05, 0.2)


def record_scores(key, predictions, scorer):
    """Score `predictions` with `scorer`, and record the metrics under `key`."""
    report = scorer(predictions)
    metrics = {name: getattr(report, name) for name in REPORT_FIELDS}
    if report.blame:
        match_flags = [
            set(find_placeholders(turn.action)) == set(find_placeholders(turn.said_action))
            for turns in predictions.values()
            for turn in turns
        ]
        match_percent = 100 * match_flags.count(True) / len(match_flags)
        metrics["placeholders as planned, %"] = round(match_percent, 2)
        metrics["blame"] = {"turns": report.blame.turns, "dialogues": report.blame.dialogues}
    record_result("multiwoz", key, metrics)


def reset_residual_head(response_model):
    """Undo the reinforcement learning of `response_model`."""
    response_model.planner.residual_head = Trainer(0).create_module(
        ResidualPolicyHead,
        len(response_model.planner.words),
        response_model.feature_embedding.num_embeddings,
        response_model.encoder.width,
    )


def measure_trade_off(model_directory, corpus):
    """Reinforce the model in `model_directory` at each penalty, and score the dev split."""
    model, scorer = plainact.load(model_directory), plainact.Scorer(corpus, "dev")
    components = model.components
    components.generator.config = GREEDY_DECODING  # it is faster, and the actions are the same
    response_model, database = components.response_model, components.database
    dialogues = components.preprocessor.annotate_dialogues(corpus.get_split("train"))
    components.annotate_actions(dialogues)
    episodes = [
        Episode(dialogue, build_response_examples(dialogue, database, use_booking_results=True))
        for dialogue in dialogues
    ]
    for penalty in UNREQUESTED_PENALTIES:
        config = ReinforcementConfig(unrequested_penalty=penalty, repetition_penalty=0)
        reset_residual_head(response_model)
        reinforce_planner(response_model, episodes, database, config, Trainer(0))
        record_scores(f"dev, greedy, unasked={penalty}", model.predict(corpus, "dev"), scorer)


def measure_baselines(model, corpus, scorer):
    """Score the logged responses as `model` delexicalizes them, and a constant response."""
    dialogues = model.components.preprocessor.annotate_dialogues(corpus.get_split("test"))
    human_predictions = {
        dialogue.source.id: [
            Prediction(detokenize(turn.agent.delexicalized_tokens)) for turn in dialogue.turns
        ]
        for dialogue in dialogues
    }
    record_scores("human", human_predictions, scorer)
    constant_predictions = {
        dialogue_id: [Prediction(CONSTANT_RESPONSE)] * len(turns)
        for dialogue_id, turns in human_predictions.items()
    }
    record_scores("canned", constant_predictions, scorer)


def measure_ablations(model, corpus, scorer):
    """Score the full `model` without gold states, without bookings and without reranking."""
    predictions = model.predict(corpus, states="predicted")
    record_scores("full, predicted states", predictions, scorer)
    plainact.write_predictions(predictions, RESULTS_DIRECTORY / "test-predicted-states.json.gz")
    predictions = model.predict(corpus, states="predicted", bookings="none")
    record_scores("full, predicted states, no bookings", predictions, scorer)
    generator = model.components.generator
    default_config = generator.config
    for key, decoding_config in (
        ("full, greedy", GREEDY_DECODING),
        ("full, one sample", replace(default_config, sample_count=1)),
    ):
        generator.config = decoding_config
        record_scores(key, model.predict(corpus), scorer)
    generator.config = default_config


def main():
    options = parse_options(
        __doc__, ("sections", {"nargs": "*", "default": [*TRAINING_OPTIONS, "trade-off"]})
    )
    data_path = options.data / "multiwoz.zip"
    corpus = plainact.read(data_path)
    scorer = plainact.Scorer(corpus)
    for name in filter(TRAINING_OPTIONS.__contains__, options.sections):
        model_directory = options.runs / name
        train_model("multiwoz", name, data_path, model_directory, *TRAINING_OPTIONS[name])
        model = plainact.load(model_directory)
        predictions = model.predict(corpus)
        record_scores(name, predictions, scorer)
        if model.components.tagger:
            labels = model.label(corpus, "test")
            actions = [label.action for label in labels]
            metrics = score_actions(labels, actions, read_gold_acts(data_path))
            record_result("multiwoz", f"{name}: actions", metrics)
        if name == "full":
            parameter_count = sum(
                parameter.numel() for parameter in model.components.networks.parameters()
            )
            record_result("multiwoz", "full: parameters", parameter_count)
            plainact.write_predictions(predictions, RESULTS_DIRECTORY / "test-gold-states.json.gz")
            measure_ablations(model, corpus, scorer)
            measure_baselines(model, corpus, scorer)
        if name in ("full", "twentieth"):
            reset_residual_head(model.components.response_model)
            record_scores(f"{name}, no reinforcement", model.predict(corpus), scorer)
    if "trade-off" in options.sections:
        measure_trade_off(options.runs / "full", corpus)


if __name__ == "__main__":
    main()
