import pytest
from repair_shop import (
    REPAIR_MESSAGES,
    STATUS_MESSAGES,
    RepairShopBackend,
    get_claims_model,
    run_chat,
)

from plainact.runtime.tools.workflows import problem_tracker


def test_unclear_problem_gets_a_request_for_details(monkeypatch):
    monkeypatch.setattr(problem_tracker, "MIN_CLEAR_PROBABILITY", 1.1)
    reply = run_chat(["Could you repair the broken chain and wheel on my bike?"])[0]
    assert (reply.text.startswith("Could you tell me a little more"), reply.handoff) == (True, None)


def test_question_about_an_outcome_is_answered_from_its_result_once():
    backend = RepairShopBackend()
    replies = run_chat([*REPAIR_MESSAGES, "So has it been booked?", "Is it tomorrow?"], backend)
    assert replies[-2].text.startswith("This is all that I can confirm: A repair has been booked.")
    assert (replies[-2].handoff, replies[-1].handoff) == (None, "no fitting action")
    assert backend.calls.count("book-repair") == 1


def test_follow_up_request_does_not_get_the_same_facts_again():
    backend = RepairShopBackend({"check-queue": {"stage": "painting"}})
    reply = run_chat([*STATUS_MESSAGES, "Can you speed up my workshop ticket?"], backend)[-1]
    assert ("painting" in reply.text, bool(reply.handoff)) == (False, True)


@pytest.mark.parametrize("message_count", [2, 3])
def test_customer_can_replace_the_problem_at_a_prompt_or_a_read_back(message_count):
    backend = RepairShopBackend({"check-queue": {"stage": "painting"}})
    text = "No, I want the progress on my workshop ticket"
    reply = run_chat([*REPAIR_MESSAGES[:message_count], text], backend)[-1]
    assert ("painting" in reply.text, reply.pending_confirmation) == (True, None)
    assert backend.calls == ["open-file", "check-queue"]


@pytest.mark.parametrize("message_count", [1, 3])
@pytest.mark.parametrize(
    "text", ["Never mind, bye", "ugh. no forget it", "Sorted, I don't need anything else"]
)
def test_customer_can_leave_during_a_workflow(message_count, text):
    reply = run_chat([*REPAIR_MESSAGES[:message_count], text])[-1]
    assert reply.action == ["say-goodbye"]
    assert (reply.pending_confirmation, reply.handoff) == (None, None)


def test_failed_identification_is_retried_once():
    backend = RepairShopBackend({"open-file": {"found": False}})
    replies = run_chat([*REPAIR_MESSAGES[:2], "482931"], backend, get_claims_model())
    assert replies[1].text.startswith("Sorry, that did not match our records.")
    assert (replies[1].handoff, replies[2].handoff) == (None, "not confirmed")
    assert backend.calls == ["open-file", "open-file"]


FURTHER_REQUEST = "Also, is there any progress on my workshop ticket?"


@pytest.mark.parametrize("index", [0, 1])
def test_second_request_is_served_after_the_first(index):
    messages = [*REPAIR_MESSAGES]
    messages[index] += f". {FURTHER_REQUEST}"
    backend = RepairShopBackend({"check-queue": {"stage": "painting"}})
    reply = run_chat(messages, backend)[-1]
    assert reply.text.startswith("A repair has been booked. Now to your other request.")
    assert backend.calls == ["open-file", "plan", "book-repair", "check-queue"]


def test_summary_has_a_deferred_request():
    reply = run_chat([f"{REPAIR_MESSAGES[0]}. {FURTHER_REQUEST}", "Get me a person"])[-1]
    assert FURTHER_REQUEST in reply.summary.text


@pytest.mark.parametrize("text", ["I always forget it", "Never mind, I found it: 482913"])
def test_remark_about_an_item_does_not_end_the_chat(text):
    assert run_chat([REPAIR_MESSAGES[0], text])[-1].action != ["say-goodbye"]


def test_offered_review_is_handed_off():
    backend = RepairShopBackend({"check-fee": {"confirmed": False}})
    messages = ["There is a strange locker fee", "482913", "Really? Then have someone review it."]
    assert run_chat(messages, backend, get_claims_model())[-1].handoff == "person requested"


def test_request_beside_a_general_question_is_served():
    reply = run_chat([f"What would a tandem rental cost me? {FURTHER_REQUEST}"])[0]
    assert ("$35" in reply.text, "customer number" in reply.text) == (True, True)


def test_request_after_a_refused_call_is_served():
    results = {"book-repair": {"ok": False, "reason": "Closed."}, "check-queue": {"stage": "new"}}
    messages = [f"{REPAIR_MESSAGES[0]}. {FURTHER_REQUEST}", *REPAIR_MESSAGES[1:]]
    assert "The stage is new." in run_chat(messages, RepairShopBackend(results))[-1].text


def test_yes_with_a_farewell_confirms():
    run_chat([*REPAIR_MESSAGES[:4], "Yes please, bye"], backend := RepairShopBackend())
    assert "book-repair" in backend.calls


@pytest.mark.parametrize(
    ("text", "handoff"), [("Why is that?", None), ("Can I get it fixed anyway?", "not supported")]
)
def test_response_to_a_refusal_starts_no_other_workflow(text, handoff):
    backend = RepairShopBackend({"book-repair": {"ok": False, "reason": "We are closed."}})
    reply = run_chat([*REPAIR_MESSAGES, text], backend)[-1]
    assert (reply.handoff, reply.pending_confirmation) == (handoff, None)
    assert backend.calls[-1] == "book-repair"


@pytest.mark.parametrize(
    ("text", "expected_text"),
    [
        ("Can I skip the strange locker fee if I am a student?", "records show a problem."),
        ("Is that strange locker fee a mistake?", "records confirm that."),
    ],
)
def test_check_confirms_only_a_question_about_the_problem(text, expected_text):
    backend = RepairShopBackend({"check-fee": {"confirmed": True}})
    assert expected_text in run_chat([text, "482913"], backend, get_claims_model())[-1].text


def test_second_request_that_no_workflow_serves_is_not_dropped():
    messages = [*REPAIR_MESSAGES]
    messages[1] += ". Also, could you please erase everything?"
    assert "Now to your other request." in run_chat(messages)[-1].text
