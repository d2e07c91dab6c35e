import pytest
from helpers import make_config
from msgspec.structs import replace

import plainact
from plainact.data.corpus import Turn
from plainact.ontology.acts import PLACEHOLDER_PATTERN, get_informed_slots


def test_bot_succeeds_with_predicted_states(sample_model, sample_corpus):
    report = plainact.score(sample_model.predict(sample_corpus, states="predicted"), sample_corpus)
    assert min(report.success, report.joint_goal_accuracy) > 90
    assert report.blame is not None


def test_response_has_exactly_the_placeholders_of_its_action(sample_model, sample_corpus):
    for predictions in sample_model.predict(sample_corpus).values():
        for prediction in predictions:
            response_slots = {slot for slot, _ in PLACEHOLDER_PATTERN.findall(prediction.response)}
            assert response_slots == set(get_informed_slots(prediction.action))


def test_no_action_claims_a_missing_booking_or_entity(sample_model, sample_corpus):
    predictions = sample_model.predict(sample_corpus, "all")
    database = sample_model.components.database
    for dialogue in sample_corpus.dialogues:
        for turn, prediction in zip(dialogue.turns, predictions[dialogue.id], strict=True):
            assert turn.bookings or "[ref]" not in prediction.action
            matching_rows = database.match_rows("class", turn.state.get("class", {}))
            assert matching_rows or "[name]" not in prediction.action


def generate_prefixes(dialogue, keep_states):
    """Yield each prefix of `dialogue`, without goals, spans or its last response."""
    turns = [
        Turn(turn.user, turn.agent, turn.state if keep_states else {}, turn.bookings)
        for turn in dialogue.turns
    ]
    for index, turn in enumerate(turns):
        prefix = [*turns[:index], replace(turn, agent="")]
        yield replace(dialogue, id=f"{dialogue.id}-{index}", turns=prefix, goals={}, description="")


@pytest.mark.parametrize("states", ["gold", "predicted"])
@pytest.mark.parametrize("is_public", [True, False])
def test_prediction_does_not_depend_on_withheld_fields(
    sample_model, sample_corpus, tmp_path, states, is_public
):
    corpus = replace(sample_corpus, is_public=is_public)
    model = sample_model if is_public else plainact.train(corpus, tmp_path, config=make_config(8))
    prefixes = [
        prefix
        for dialogue in corpus.get_split("test")
        for prefix in generate_prefixes(dialogue, keep_states=states == "gold")
    ]
    prefix_predictions = model.predict(replace(corpus, dialogues=prefixes), states=states)
    last_turns = [turns[-1] for turns in prefix_predictions.values()]
    expected = [turn for turns in model.predict(corpus, states=states).values() for turn in turns]
    assert [(turn.response, turn.action, turn.state) for turn in last_turns] == [
        (turn.response, turn.action, turn.state) for turn in expected
    ]


def test_logs_without_states_get_only_the_applicable_metrics(bank_model, export_path):
    report = plainact.score(bank_model.predict(export_path), export_path)
    assert (report.inform, report.combined, report.joint_goal_accuracy) == (None, None, None)
    assert report.action_accuracy > 90
