from datetime import date

import msgspec
import pytest
from repair_shop import get_repair_shop_model

from plainact.assist.answer_building import build_answers
from plainact.assist.context import AssistContext
from plainact.assist.events import Event
from plainact.assist.paraphrases import find_common_words
from plainact.assist.problems import TextVectorizer

QUESTION = "How much does a tandem rental cost?"
ANSWERS = [f"Tandem rentals cost $35 {unit}." for unit in ("per day", "a day", "for a day")]


def list_answers(answers, question=QUESTION):
    redactor, contexts = get_repair_shop_model().components.preprocessor.redactor, []
    for texts in [*((question, answer) for answer in answers), *[("Hi", "Per day, for a day")] * 3]:
        contexts.append(context := AssistContext(redactor, "en", date(2027, 1, 7)))
        context.append(Event("user", texts[0]))
        context.append(Event("agent", texts[1]))
    documents = [" ".join(item.text for item in context.observations) for context in contexts]
    vectorizer = TextVectorizer.fit(documents, "en", None)
    locations = [(row, 1) for row in range(len(answers))]
    learned = build_answers(contexts, locations, vectorizer, find_common_words(contexts))
    return [entry.text for entry in learned.entries]


def test_paraphrases_of_three_conversations_give_one_answer():
    assert list_answers(ANSWERS) in ([answer] for answer in ANSWERS)
    assert list_answers(ANSWERS[:2]) == []


def test_clause_without_its_main_clause_is_not_kept():
    assert list_answers(["For tandem rentals per day."] * 3) == []


def test_amount_that_varies_is_not_kept():
    assert list_answers([ANSWERS[0].replace("35", amount) for amount in ("35", "35", "41")]) == []


@pytest.mark.parametrize("suffix", [" I was told $35.", " My email is kim@example.org"])
def test_answer_with_a_customers_amount_or_identity_is_not_kept(suffix):
    assert list_answers(ANSWERS, QUESTION + suffix) == []


@pytest.mark.parametrize(
    "text",
    [
        "Your tandem rental is $35 per day.",
        "I have booked the tandem rental per day.",
        "The tandem rental is already paid for a day.",
    ],
)
def test_statement_about_the_customers_case_is_not_kept(text):
    assert list_answers([text] * 3) == []


def test_saved_workflows_have_no_rare_word_or_identifier():
    config = get_repair_shop_model().components.config.assistant
    saved_text = msgspec.json.encode([config.workflows, config.entries]).decode()
    assert "$35" in saved_text
    assert "grandmother" not in saved_text
    assert "10000" not in saved_text


def test_statement_after_identification_is_not_kept():
    redactor, contexts = get_repair_shop_model().components.preprocessor.redactor, []
    texts = QUESTION, "Rentals depend on the season.", "kim@example.org", ANSWERS[0]
    for _ in range(3):
        contexts.append(context := AssistContext(redactor, "en", date(2027, 1, 7)))
        for role, text in zip(["user", "agent"] * 2, texts, strict=True):
            context.append(Event(role, text))
    vectorizer = TextVectorizer.fit([" ".join(texts)] * 3, "en", None)
    locations = [(row, index) for row in range(3) for index in (1, 3)]
    assert not build_answers(contexts, locations, vectorizer, find_common_words(contexts)).entries
