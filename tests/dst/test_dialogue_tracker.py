import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from plainact.dst.dialogue_features import collate_dialogues
from plainact.dst.dialogue_tracker import WINDOW_TURNS, DialogueTracker
from plainact.dst.dialogue_training import train_dialogue_tracker
from plainact.dst.tracker_training import TrackerTrainingConfig
from plainact.nn import device
from plainact.nn.trainer import OptimizationConfig, Trainer
from plainact.ontology.database import Database
from plainact.preprocessing.annotations import get_last_state


@pytest.fixture(scope="module")
def tracker(sample_model):
    return sample_model.components.tracker


@pytest.fixture(scope="module")
def dialogues(sample_model, sample_corpus):
    preprocessor = sample_model.components.preprocessor
    return preprocessor.annotate_dialogues(sample_corpus.get_split("test"))


@pytest.fixture(scope="module")
def long_dialogue(dialogues):
    turns = [turn for dialogue in dialogues for turn in dialogue.turns]
    return dialogues[0]._replace(turns=turns[: 2 * WINDOW_TURNS + 3])


def compute_beliefs(tracker, windows):
    inputs = [tracker.build_input(turns[:-1], turns[-1].user) for turns in windows]
    batch = collate_dialogues(inputs, device.get_device(tracker))
    with torch.no_grad():
        return tracker.belief_filter(*tracker(batch))


@settings(max_examples=20)
@given(st.data())
def test_beliefs_are_distributions_that_ignore_later_turns_and_other_windows(
    tracker, dialogues, data
):
    turns, other_turns = (data.draw(st.sampled_from(dialogues)).turns for _ in range(2))
    turn_count = data.draw(st.integers(1, len(turns)))
    beliefs = compute_beliefs(tracker, [turns[:turn_count]])[0]
    batch_beliefs = compute_beliefs(tracker, [other_turns, turns])[1, :turn_count]
    assert torch.allclose(beliefs, batch_beliefs[:, :, : beliefs.shape[2]], atol=1e-3)
    assert torch.allclose(beliefs.sum(2), beliefs.new_ones(()), atol=1e-4)


def test_batch_states_equal_live_states_beyond_the_window(tracker, long_dialogue):
    dialogue = long_dialogue.copy()
    tracker.annotate_states([dialogue])
    for index, turn in enumerate(dialogue.turns):
        history = dialogue.get_history(index)
        with torch.no_grad():
            [update] = tracker.predict_updates([tracker.build_input(history, turn.user)])
        assert tracker.apply_update(get_last_state(history).values, update) == turn.state.values
    assert any(turn.state.changes for turn in dialogue.turns[WINDOW_TURNS:])


def test_states_do_not_depend_on_gold_states(tracker, sample_model, sample_corpus, dialogues):
    preprocessor = sample_model.components.preprocessor
    source_dialogues = sample_corpus.get_split("test")
    unlabeled = preprocessor.annotate_dialogues(source_dialogues, use_gold_states=False)
    labeled = [dialogue.copy() for dialogue in dialogues]
    tracker.annotate_states([*unlabeled, *labeled])
    for first, second in zip(unlabeled, labeled, strict=True):
        assert [turn.state for turn in first.turns] == [turn.state for turn in second.turns]


@pytest.mark.parametrize("has_bfloat16", [False, True])
@pytest.mark.parametrize("layer_count", [1, 2])
def test_training_fits_a_dialogue_longer_than_the_window(
    tracker, long_dialogue, monkeypatch, has_bfloat16, layer_count
):
    monkeypatch.setattr(device, "has_bfloat16", lambda _: has_bfloat16)
    sizes = replace(tracker.config.transformer, layer_count=layer_count)
    trainer, config = Trainer(0), replace(tracker.config, transformer=sizes)
    new_tracker = trainer.create_module(DialogueTracker, config, Database(tracker.schema, {}))

    def count_correct_states():
        new_tracker.annotate_states([dialogue := long_dialogue.copy()])
        return sum(turn.state.values == turn.gold_state.values for turn in dialogue.turns)

    initial_count = count_correct_states()
    training_config = TrackerTrainingConfig(optimization=OptimizationConfig(25, 99, 64, 0.02))
    train_dialogue_tracker(new_tracker, [long_dialogue], training_config, trainer)
    assert count_correct_states() > initial_count
