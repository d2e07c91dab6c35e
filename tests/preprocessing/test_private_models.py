import re

import pytest
from helpers import PII_VALUES

import plainact
from plainact.preprocessing.preprocessor import fit_lexicon
from plainact.preprocessing.tokenizer import detokenize

PII_STRINGS = [value.lower() for values in PII_VALUES.values() for value in values] + ["900123"]


def find_pii(text):
    return [
        value for value in PII_STRINGS if re.search(rf"(?<!\w){re.escape(value)}\b", text.lower())
    ]


def test_find_pii_detects_every_value_in_the_export(export_path):
    assert find_pii(export_path.read_text()) == PII_STRINGS


def test_saved_model_contains_no_pii(bank_model):
    assert find_pii((bank_model.directory / "model.json").read_text()) == []


def test_vocabulary_keeps_the_words_of_the_task(bank_model):
    vocabulary = bank_model.components.config.lexicon.redaction.vocabulary
    assert {"stolen", "pin", "submitted"} <= set(vocabulary)


def test_predictions_contain_no_pii(bank_model, export_path):
    predictions_text = repr(bank_model.predict(export_path, "all"))
    assert "what is your pin" in predictions_text
    assert find_pii(predictions_text) == []


def test_chat_replies_contain_no_pii_of_other_customers(bank_model):
    conversation = bank_model.chat()
    messages = ["I lost my card!", "My name is Kim.", "I forgot it.", "rex", "try abcabc for that"]
    replies = [conversation.say(message) for message in messages]
    # A hand-off message is trivially free of PII, so generated replies must be among these.
    assert "Could I get your name" in replies[0].text
    assert "What was the name of your pet?" in replies[2].text
    assert find_pii(" ".join(reply.text for reply in replies)) == []


@pytest.mark.parametrize(
    ("value", "slot"),
    [
        ("kim@example.org", "email"),
        ("+44 7700 900123", "phone"),
        ("(555) 010-4477", "phone"),
        ("04/04/1990", "date"),
        ("3rd of May 1961", "date"),
        ("$1,200.50", "amount"),
        ("4111 1111 1111 1111", "number"),
        ("seven three nine one", "number"),
        ("AB12CD", "code"),
        ("Will Okonkwo", "proper_name"),
    ],
)
def test_value_becomes_one_placeholder(bank_model, value, slot):
    utterance = bank_model.components.preprocessor.annotate_text(f"It is {value}.")
    assert detokenize(utterance.delexicalized_tokens) == f"it is [{slot}]."


def test_vocabulary_excludes_frequent_personal_values(shared_directory):
    corpus = plainact.read(shared_directory / "star-bank.csv")
    vocabulary = set(fit_lexicon(corpus, corpus.dialogues).redaction.vocabulary)
    assert vocabulary.isdisjoint(
        ["john", "jane", "smith", "doe", "katarina", "miller", "sanders", "poppy", "sparky", "7402"]
    )
    assert {"sorry", "fraud", "forgot", "balance"} <= vocabulary
