import csv
import shutil

import pytest
import sacrebleu
from corpus_helpers import BENCHMARK_CASES, predict_logged_responses
from msgspec.structs import replace

import plainact
from plainact import PlainactError, Scorer
from plainact.data.corpus import Dialogue, Goal, Turn
from plainact.evaluation.predictions import Prediction


@pytest.fixture(scope="module")
def scorer(sample_corpus):
    return Scorer(sample_corpus)


@pytest.fixture(scope="module")
def multiwoz_corpus(shared_directory):
    return plainact.read(shared_directory / "multiwoz.zip")


def test_logged_responses_achieve_task_success(sample_corpus, scorer):
    report = scorer(predict_logged_responses(sample_corpus, "test"))
    assert (report.inform, report.success, report.asked_share) == (100, 100, 1)
    assert report.intervals["inform"] == report.intervals["success"] == (100, 100)


@pytest.mark.parametrize(
    ("response", "normalized_response"),
    [
        ("You can call them on [phone].", "you can call them on PHONE."),
        ("You can call them at [phone].", "you can call them at PHONE."),
        ("You can call them on 01632960100.", "you can call them on 01632960100."),
    ],
)
def test_bleu_uses_delexicalized_reference(sample_corpus, response, normalized_response):
    turn = Turn("How do I call them?", "You can call them on 01632960100.")
    corpus = replace(sample_corpus, dialogues=[Dialogue("1", "test", [turn], {"class": Goal()})])
    expected = sacrebleu.corpus_bleu([normalized_response], [["you can call them on PHONE."]]).score
    report = Scorer(corpus)({"1": [Prediction(response)]})
    assert report.bleu == pytest.approx(expected, abs=0.01)
    assert report.intervals["combined"] == pytest.approx((expected, expected), abs=0.1)


def test_booking_reference_counts_only_after_booking(sample_corpus, scorer):
    predictions = predict_logged_responses(sample_corpus, "test")
    for turns in predictions.values():
        for turn in turns:
            turn.response = turn.response.replace("[ref]", "")
        turns[0].response += " [ref]"
    goals = [dialogue.goals["class"] for dialogue in sample_corpus.get_split("test")]
    expected = 100 * len([goal for goal in goals if not goal.booking]) / len(goals)
    assert scorer(predictions).success == pytest.approx(expected, abs=0.01)


def test_missing_dialogues_fail_unless_only_submitted(sample_corpus, scorer):
    predictions = dict([*predict_logged_responses(sample_corpus, "test").items()][::2])
    report = scorer(predictions)
    assert (report.success, report.dialogues, len(report.missing_dialogues)) == (50, 15, 15)
    assert scorer(predictions, only_submitted=True).success == 100


def test_unknown_placeholders_are_reported(sample_corpus, scorer):
    predictions = predict_logged_responses(sample_corpus, "test")
    predictions["class0"][0].response += " [colour]"
    assert scorer(predictions).unknown_placeholders == {"[colour]": 1}


def test_states_must_be_given_for_all_turns_or_none(sample_corpus, scorer):
    predictions = predict_logged_responses(sample_corpus, "test")
    predictions["class0"][0] = replace(predictions["class0"][0], state={})
    with pytest.raises(PlainactError, match="only some turns have a state"):
        scorer(predictions)


def test_scorer_rejects_goals_without_table(tmp_path):
    path = shutil.copy(BENCHMARK_CASES / "convlab-mwoz" / "data" / "dialogues.json", tmp_path)
    with pytest.raises(PlainactError, match=r"table of the domain 'hotel'.*--db"):
        plainact.Scorer(path)


def test_scores_match_leaderboard(shared_directory, multiwoz_corpus):
    scorer, directory = Scorer(multiwoz_corpus), shared_directory / "leaderboard"
    for expected in csv.DictReader((directory / "expected.csv").read_text().splitlines()):
        (path,) = directory.glob(f"{expected['system']}.json*")
        report = scorer(plainact.read_predictions(path), only_submitted=True)
        for metric in ("bleu", "inform", "success"):
            assert getattr(report, metric) == pytest.approx(float(expected[metric]), abs=0.3)


def test_delexicalizer_agrees_with_annotated_spans(multiwoz_corpus):
    # Without spans, a turn's reference would come from the delexicalizer under test.
    dialogues = [
        dialogue
        for dialogue in multiwoz_corpus.dialogues
        if dialogue.split == "train" or all(turn.reference_response for turn in dialogue.turns)
    ]
    corpus = replace(multiwoz_corpus, dialogues=dialogues)
    report = Scorer(corpus, "dev")(predict_logged_responses(corpus, "dev"))
    assert "|references:spans|" in report.signature
    assert report.bleu >= 94
