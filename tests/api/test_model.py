import multiprocessing
import shutil
from concurrent.futures import ProcessPoolExecutor

import pytest
from helpers import SEARCH_MESSAGE, RecordingBackend, make_config, rename_concurrently

import plainact
from plainact import PlainactError
from plainact.ontology.acts import is_placeholder


@pytest.fixture
def model(sample_model, copy_model):
    return copy_model(sample_model)


@pytest.fixture
def edited_model(model, sample_corpus):
    """A model that was edited and then returned by a repeated `train` call."""
    model.rename("day?", "when?")
    model.merge(["people?"], "when?")
    model.forbid(["[price]"])
    return plainact.train(sample_corpus, model.directory, config=make_config(200))


def collect_planned_words(model, corpus):
    turns = (turn for turns in model.predict(corpus).values() for turn in turns)
    return {word for turn in turns for word in turn.action}


def collect_label_words(model, corpus):
    return {word for label in model.label(corpus) for word in label.action}


@pytest.mark.parametrize("collect_words", [collect_label_words, collect_planned_words])
def test_edits_apply_to_labels_and_predictions(edited_model, sample_corpus, collect_words):
    words = collect_words(edited_model, sample_corpus)
    assert "when?" in words
    assert words.isdisjoint({"day?", "people?", "[price]"})


def test_edits_apply_to_chat(edited_model):
    conversation = edited_model.chat()
    conversation.say(SEARCH_MESSAGE)
    assert "[price]" not in conversation.say("What is the price?").action
    assert conversation.say("Please book it.").action == ["when?"]


def test_reset_edits_restores_the_learned_words(edited_model, sample_model, sample_corpus):
    edited_model.reset_edits()
    expected = collect_planned_words(sample_model, sample_corpus)
    assert collect_planned_words(edited_model, sample_corpus) == expected


@pytest.mark.parametrize(
    ("word", "new_name", "expected_message"),
    [
        ("nope", "x", "No action has the word 'nope'"),
        ("day?", "people?", "merge"),
        ("[name]", "x", "stands for a value"),
    ],
)
def test_invalid_rename_is_rejected(model, word, new_name, expected_message):
    with pytest.raises(PlainactError, match=expected_message):
        model.rename(word, new_name)


def test_forbidding_the_last_action_is_rejected(model):
    last_action, *other_actions = model.actions
    for action in other_actions:
        model.forbid(action, whole=True)
    with pytest.raises(PlainactError, match="no action"):
        model.forbid(last_action, whole=True)
    assert plainact.load(model.directory).actions == [last_action]


def test_concurrent_edits_are_all_saved(model):
    action_words = model.components.config.response_model.action_words
    words = [word for word in action_words if not is_placeholder(word)]
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(1, context) as executor:
        barrier = manager.Barrier(2)
        future = executor.submit(rename_concurrently, model.directory, words[::2], barrier)
        rename_concurrently(model.directory, words[1::2], barrier)
        future.result()
    assert model.overrides.names == {word: f"new-{word}" for word in words}


def test_load_and_chat_write_nothing_to_the_model_directory(model):
    directory = model.directory
    (directory / "edits.json").write_text('{"names": {"day?": "when?"}}')
    directory.chmod(0o555)
    modification_time = directory.stat().st_mtime_ns
    read_only_model = plainact.load(directory)
    assert ("when?",) in read_only_model.actions
    assert read_only_model.chat().say(SEARCH_MESSAGE).handoff is None
    assert directory.stat().st_mtime_ns == modification_time
    directory.chmod(0o755)


def test_edits_persist_after_the_model_directory_is_deleted(model):
    model.forbid(["[price]"])
    shutil.rmtree(model.directory)
    assert not any("[price]" in action for action in model.actions)


def test_rename_in_an_open_conversation_does_not_repeat_a_backend_call(model):
    backend = RecordingBackend(make_result=dict)
    conversation = model.chat(backend)
    conversation.say(SEARCH_MESSAGE)
    model.confirm(["day?"])
    conversation.force(["day?"])
    model.rename("day?", "when?")
    assert conversation.force(["when?"]).action == ["when?"]
    conversation.say("Yes")
    assert len(backend.keys) == 1
