import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from repair_shop import (
    READ_ONLY_TOOLS,
    REPAIR_MESSAGES,
    STATUS_MESSAGES,
    RepairShopBackend,
    get_claims_model,
    get_repair_shop_model,
    run_chat,
)

from plainact.assist import answers
from plainact.lang.en.messages import OUTCOME_UNKNOWN
from plainact.runtime.tools.message_kinds import is_final_message
from plainact.runtime.tools.workflows.prompt_responses import find_amount, has_condition

APP_MESSAGE = "The app freezes on the map"


def test_workflow_is_followed_to_its_goal_and_closed():
    backend = RepairShopBackend()
    replies = run_chat([*REPAIR_MESSAGES, "No, that's all. Thanks!"], backend)
    assert "customer number" in replies[0].text
    assert replies[2].text == 'To confirm: shall I note the plan as "basic"?'
    assert replies[4].text == "A repair has been booked. Can I help with anything else?"
    assert replies[5].action == ["say-goodbye"]
    assert backend.calls == ["open-file", "plan", "book-repair"]
    assert not any(reply.handoff for reply in replies)


@pytest.mark.parametrize(
    ("result", "expected_text"),
    [
        ({"status": "in progress", "amount_due": 40}, "The status is in progress. The amount due"),
        ({"ok": True, "message": "Your bike is ready."}, "Your bike is ready. Can I help"),
        ({"ready": False}, "Ready: no."),
        ("Workshop queue position: second", 'Our system says: "Workshop queue position: second"'),
    ],
)
def test_lookup_facts_are_worded_though_the_logs_have_none(result, expected_text):
    reply = run_chat(STATUS_MESSAGES, RepairShopBackend({"check-queue": result}))[-1]
    assert (reply.text.startswith(expected_text), reply.handoff) == (True, None)


def test_personal_and_private_fields_are_not_relayed():
    record = {"stage": "painting", "phone": "555-0100", "mail": "kim@example.org", "_row": 7}
    backend = RepairShopBackend({"open-file": {"balance": 12}, "check-queue": record})
    text = run_chat(STATUS_MESSAGES, backend)[-1].text
    assert text == "The stage is painting. Can I help with anything else?"


def test_lookup_without_facts_is_handed_off_and_then_skipped_for_that_backend():
    backend = RepairShopBackend()
    assert run_chat(STATUS_MESSAGES, backend)[-1].handoff
    assert backend.calls == ["open-file", "check-queue"]
    assert run_chat(STATUS_MESSAGES[:1], backend)[0].handoff
    assert not run_chat(STATUS_MESSAGES[:1], RepairShopBackend())[0].handoff


def test_refusal_with_a_reason_is_relayed():
    backend = RepairShopBackend({"book-repair": {"success": False, "reason": "We are closed."}})
    reply = run_chat(REPAIR_MESSAGES, backend)[-1]
    assert reply.text.startswith('Sorry, I could not do that. Our system says: "We are closed."')
    assert reply.handoff is None


def test_general_question_replaces_a_workflow_whose_identifier_is_missing():
    text = "I am not a customer. How much does a tandem rental cost?"
    reply = run_chat([REPAIR_MESSAGES[0], text])[-1]
    assert (reply.text.endswith("anything else?"), "$35" in reply.text) == (True, True)


@pytest.mark.parametrize("question", ["How do I do that?", "how do i do that"])
def test_question_about_advice_gets_its_explanation(question):
    replies = run_chat([APP_MESSAGE, "Still frozen", question, "It works now"])
    assert replies[2].text.startswith("You can find the cache under storage settings.")
    assert replies[3].text.startswith("I am glad")


@pytest.mark.parametrize(
    ("response", "expected_text"),
    [("Why do you need that?", "I need this"), ("One moment", "Take your time.")],
)
def test_request_stays_open_until_it_is_answered(response, expected_text):
    backend = RepairShopBackend()
    replies = run_chat([REPAIR_MESSAGES[0], response, REPAIR_MESSAGES[1]], backend)
    assert replies[1].text.startswith(expected_text)
    assert (replies[1].calls, backend.calls) == ([], ["open-file"])


def test_missing_identifier_is_handed_off_with_no_call():
    reply = run_chat([REPAIR_MESSAGES[0], "I don't have it with me"])[-1]
    assert (reply.handoff, reply.calls) == ("not supported", [])


def test_denial_with_further_words_is_acknowledged():
    backend = RepairShopBackend()
    reply = run_chat([*REPAIR_MESSAGES[:3], "No, I want a new bike"], backend)[-1]
    assert reply.text.startswith("All right, I will not do that.")
    assert (reply.pending_confirmation, backend.calls) == (None, ["open-file"])


@pytest.mark.parametrize(("text", "is_sent"), [("Yes, basic", True), ("Yes, premium", False)])
def test_yes_confirms_only_if_it_echoes_the_read_back(text, is_sent):
    run_chat([*REPAIR_MESSAGES[:3], text], backend := RepairShopBackend())
    assert ("plan" in backend.calls) == is_sent


def test_failed_goal_is_not_reported_as_done():
    backend = RepairShopBackend({"book-repair": "The repair could not be booked."})
    reply = run_chat(REPAIR_MESSAGES, backend)[-1]
    assert reply.handoff == "not confirmed"
    assert "booked" not in reply.text


def test_unfinished_result_is_quoted_and_not_called_complete():
    reply = run_chat(REPAIR_MESSAGES, RepairShopBackend({"book-repair": "Booking ..."}))[-1]
    assert reply.text.startswith('Our system says: "Booking ..."')


def test_goal_is_not_reached_twice():
    backend = RepairShopBackend()
    assert run_chat([*REPAIR_MESSAGES, REPAIR_MESSAGES[0]], backend)[-1].handoff
    assert backend.calls.count("book-repair") == 1


def test_forbidden_goal_is_handed_off_at_once(copy_model):
    model = copy_model(get_repair_shop_model())
    model.assistant.forbid_tools(["book-repair"])
    assert run_chat(REPAIR_MESSAGES[:1], model=model)[0].handoff


def test_precondition_is_called_before_the_goal(copy_model):
    model, backend = copy_model(get_repair_shop_model()), RepairShopBackend()
    model.assistant.require_tool("check-queue", before="book-repair")
    run_chat(REPAIR_MESSAGES, backend, model)
    assert backend.calls[-2:] == ["check-queue", "book-repair"]


def test_failed_advice_is_not_repeated():
    replies = run_chat([APP_MESSAGE, "Still frozen", "No, it's still not working"])
    assert ["restart" in replies[0].text, "cache" in replies[1].text] == [True, True]
    assert replies[2].handoff


@pytest.mark.parametrize("responses", [["That fixed it!"], ["I restarted it", "Yes"]])
def test_advice_that_helps_ends_the_workflow(responses):
    assert run_chat([APP_MESSAGE, *responses])[-1].text.startswith("I am glad")


def test_general_question_is_answered_unless_the_answer_is_forbidden(copy_model):
    model, question = copy_model(get_repair_shop_model()), "What would a tandem rental cost me?"
    assert run_chat([question], model=model)[0].text.startswith("Tandem rentals cost $35 per day.")
    replies = model.assistant.list_replies()
    model.assistant.forbid_replies([reply.id for reply in replies if "$35" in reply.text])
    assert "$35" not in run_chat([question], model=model)[0].text


def test_draft_notes_its_calls():
    conversation = get_repair_shop_model().chat()
    reply = [conversation.say(message) for message in REPAIR_MESSAGES[:3]][-1]
    assert '"book-repair" would be called' in reply.text
    assert reply.calls == []


MESSAGES = (*REPAIR_MESSAGES, APP_MESSAGE, "No", "No, 7", "Is it booked?", "thanks", "", "?")


@settings(max_examples=40)
@given(st.integers(0, 4), st.lists(st.sampled_from(MESSAGES) | st.text(max_size=12), max_size=6))
def test_change_follows_its_read_back_and_claim_follows_its_call(prefix_length, messages):
    backend, pending_names = RepairShopBackend(), []
    conversation = get_repair_shop_model().chat(backend)
    for message in (*REPAIR_MESSAGES[:prefix_length], *messages):
        backend.calls.clear()
        reply = conversation.say(message)
        changes = [name for name in backend.calls if name not in READ_ONLY_TOOLS]
        assert reply.text
        assert changes in ([], pending_names)
        assert "has been booked" not in reply.text or changes == ["book-repair"]
        pending_names = [reply.pending_confirmation.name] if reply.pending_confirmation else []


def test_comment_on_an_answer_is_acknowledged():
    reply = run_chat(["What would a tandem rental cost me?", "Oh, good to know."])[-1]
    assert (reply.text, reply.handoff) == ("All right. Can I help with anything else?", None)


def test_question_is_not_recorded_as_a_value():
    reply = run_chat([*REPAIR_MESSAGES[:2], "Why does my plan matter?"])[-1]
    assert (reply.pending_confirmation, "plan" in reply.text) == (None, True)


def test_changed_symptom_is_not_taken_for_a_solution():
    assert (
        run_chat([APP_MESSAGE, "Now it shows an error"])[-1].text == "Did that solve the problem?"
    )


def test_hesitant_yes_is_read_back_again():
    reply = run_chat([*REPAIR_MESSAGES[:3], "Um, I guess so"])[-1]
    assert (reply.pending_confirmation.name, reply.handoff) == ("plan", None)


def test_summary_has_the_problem_and_the_answers():
    summary = run_chat([*REPAIR_MESSAGES[:2], "Let me talk to a person"])[-1].summary
    assert all(message in summary.text for message in REPAIR_MESSAGES[:2])


CREDIT_MESSAGES = ("I was overcharged on my invoice and want a credit", "482913")


LATE_MESSAGES = ("The saddle from your catalog never arrived at my house", "482913")
WARRANTY_MESSAGES = ("My brake lever snapped and should be under warranty", "482913")
FEE_MESSAGES = ("There is a strange locker fee that I never agreed to", "482913")


def run_claim(messages, results=None):
    return run_chat(messages, RepairShopBackend(results), get_claims_model())


@pytest.mark.parametrize(
    "messages",
    [
        ["My frame got scratched in your storage room", "482913"],
        [*LATE_MESSAGES, "Since the spring fair"],
        [*CREDIT_MESSAGES, "$20, as long as my warranty stays valid"],
    ],
    ids=["agents disagree", "unknown duration", "conditional answer"],
)
def test_undecided_change_is_handed_off(messages):
    replies = run_claim(messages)
    assert not any(reply.pending_confirmation for reply in replies)
    assert "A person has to decide" in replies[-1].text


@pytest.mark.parametrize(
    ("messages", "is_allowed"),
    [
        ([*LATE_MESSAGES, "Three weeks"], True),
        ([*LATE_MESSAGES, "1 day"], False),
        ([f"{LATE_MESSAGES[0]}, and it has been 12 days", "482913"], True),
        ([*WARRANTY_MESSAGES, "Yes, right here"], True),
        ([*WARRANTY_MESSAGES, "I threw it away, so no"], False),
    ],
)
def test_answer_selects_the_branch_that_agents_took(messages, is_allowed):
    reply = run_claim(messages)[-1]
    assert (bool(reply.pending_confirmation), reply.handoff) == (is_allowed, None)
    assert ("in a case like this" in reply.text) != is_allowed


def test_declined_change_is_not_proposed_when_the_customer_insists():
    reply = run_claim([*WARRANTY_MESSAGES, "No", WARRANTY_MESSAGES[0]])[-1]
    assert (reply.pending_confirmation, reply.handoff) == (None, "not supported")


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_verdict_selects_the_branch(is_confirmed):
    reply = run_claim(FEE_MESSAGES, {"check-fee": {"confirmed": is_confirmed}})[-1]
    assert (bool(reply.pending_confirmation), reply.handoff) == (is_confirmed, None)
    assert ("show no problem" in reply.text) != is_confirmed


@pytest.mark.parametrize("result", ["Checking the fee ...", {"confirmed": True, "error": "stale"}])
def test_change_is_not_proposed_after_a_check_without_an_answer(result):
    reply = run_claim(FEE_MESSAGES, {"check-fee": result})[-1]
    assert (reply.pending_confirmation, bool(reply.handoff)) == (None, True)


def test_notice_follows_its_change():
    replies = run_claim([*WARRANTY_MESSAGES, "Yes", "Yes"])
    assert ["mechanics usually" in reply.text for reply in replies] == [False] * 3 + [True]


@pytest.mark.parametrize(
    "text", ["Blue, if possible", "Friday if that's okay", "482913 if it helps"]
)
def test_courtesy_is_no_condition(text):
    assert not has_condition(text)


def test_amount_is_requested_and_read_back():
    messages = [*CREDIT_MESSAGES, "All of it", "It's $20, please.", "Make it $15", "Yes"]
    replies = run_chat(messages, backend := RepairShopBackend(), get_claims_model())
    assert all(reply.text.endswith("what should the amount be?") for reply in replies[1:3])
    assert replies[3].text.endswith('for "$20"?')
    assert "$15" in replies[4].text and "$20" not in replies[4].text
    assert backend.calls == ["open-file", "credit"]


@pytest.mark.parametrize("earlier_messages", [[], ["$20"]])
def test_ambiguous_amount_is_not_read_back(earlier_messages):
    messages = [*CREDIT_MESSAGES, *earlier_messages, "I paid $120 and it should have been $70"]
    assert "$120" not in run_chat(messages, model=get_claims_model())[-1].text


@pytest.mark.parametrize(
    "text", ["No, not basic. Premium", "Premium, not basic", "Nope. It's not basic, premium"]
)
def test_correction_is_read_back_without_the_rejected_value(text):
    reply = run_chat([*REPAIR_MESSAGES[:3], text])[-1]
    assert reply.text.lower().startswith('to confirm: shall i note the plan as "premium"?')


def test_result_that_echoes_a_negative_value_is_not_called_a_failure():
    backend = RepairShopBackend({"plan": "The plan 'premium but not monthly' has been noted."})
    messages = [*REPAIR_MESSAGES[:3], "Not basic, premium but not monthly", "Yes"]
    reply = run_chat(messages, backend)[-1]
    assert backend.calls == ["open-file", "plan"]
    assert (reply.text.startswith(OUTCOME_UNKNOWN), reply.handoff) == (True, "not confirmed")


@pytest.mark.parametrize(
    ("text", "is_read_back"),
    [("20", True), ("It's 19.99, thanks", True), ("I don't want credit, I want 2 tubes", False)],
)
def test_only_a_number_is_read_back_as_an_amount(text, is_read_back):
    reply = run_chat([*CREDIT_MESSAGES, text], model=get_claims_model())[-1]
    assert bool(reply.pending_confirmation) == is_read_back


def test_unknown_amount_is_handed_off():
    assert run_chat([*CREDIT_MESSAGES, "I don't know"], model=get_claims_model())[-1].handoff


def test_answer_needs_more_than_one_shared_word(monkeypatch):
    monkeypatch.setattr(answers, "MIN_ANSWER_SIMILARITY", 0.1)
    monkeypatch.setattr(answers, "MIN_CLEAR_SIMILARITY", 0.99)
    assert "$35" not in run_chat(["How heavy is a tandem?"])[0].text
    assert "$35" in run_chat(["What would a tandem rental cost me?"])[0].text


@pytest.mark.parametrize(
    ("response", "expected_text"),
    [("Yes, it crashes every time", "cache"), ("Oh, that is much quicker now", "I am glad")],
)
def test_stated_outcome_of_advice_is_not_requested_again(response, expected_text):
    assert expected_text in run_chat([APP_MESSAGE, response])[-1].text


def test_read_back_has_only_the_value():
    replies = run_chat([*REPAIR_MESSAGES[:2], "Sure, it's basic.", "Yes"])
    assert replies[2].text == 'To confirm: shall I note the plan as "basic"?'
    assert replies[3].text.endswith("To confirm: shall I book a repair?")


def test_question_about_a_read_back_is_declined():
    reply = run_chat([*REPAIR_MESSAGES[:4], "Would the repair include the brakes?"])[-1]
    assert reply.text.startswith("Sorry, I cannot answer that question.")
    assert reply.pending_confirmation.name == "book-repair"


@pytest.mark.parametrize(
    "text",
    [
        "Nope, that's what I needed.",
        "That answers my question!",
        "No, not right now",
        "I see the button, thanks",
    ],
)
def test_closing_message_gets_a_farewell(text):
    reply = run_chat([*REPAIR_MESSAGES, text])[-1]
    assert (reply.action, reply.handoff) == (["say-goodbye"], None)


@pytest.mark.parametrize("text", ["No, that's not what I needed.", "Take care of my brakes"])
def test_open_request_is_not_a_closing_message(text):
    assert not is_final_message(text)


@pytest.mark.parametrize(("text", "is_sent"), [("Uh, sure.", True), ("Um, maybe", False)])
def test_filler_word_does_not_affect_confirmation(text, is_sent):
    run_chat([*REPAIR_MESSAGES[:3], text], backend := RepairShopBackend())
    assert ("plan" in backend.calls) == is_sent


def test_unchanged_symptom_gets_the_next_advice():
    assert "cache" in run_chat([APP_MESSAGE, "Did that, it's as frozen as before"])[-1].text


@pytest.mark.parametrize(
    ("text", "expected_amount"),
    [("$5 and $7, so $12 altogether.", "$12"), ("It cost $9.50.", "$9.50"), ("$5, $7", None)],
)
def test_only_a_single_amount_or_a_sum_is_extracted(text, expected_amount):
    assert find_amount(text) == expected_amount


@pytest.mark.parametrize(
    ("text", "sensitive_value"),
    [
        ("basic, card 4111 2222 3333 4444", "2222"),
        ("basic, card 4111-2222-3333-4444", "2222"),
        ("basic, card 4111 - 2222 - 3333 - 4444", "2222"),
        ("basic, PIN 7391", "7391"),
        ("basic, my password is hunter22", "hunter22"),
    ],
)
def test_read_back_masks_card_numbers_and_secrets(text, sensitive_value):
    reply = run_chat([*REPAIR_MESSAGES[:2], text])[-1]
    assert "basic" in reply.text
    assert sensitive_value not in reply.text


def test_result_masks_an_echoed_card_number():
    backend = RepairShopBackend({"plan": "Card 4111222233334444 has been noted."})
    reply = run_chat([*REPAIR_MESSAGES[:2], "basic, 4111 2222 3333 4444", "Yes"], backend)[-1]
    assert "Card ****4444 has been noted." in reply.text


@pytest.mark.parametrize("text", ["yep", "Yes, thanks"])
def test_any_yes_to_the_outcome_question_ends_the_advice(text):
    assert run_chat([APP_MESSAGE, "I restarted it", text])[-1].text.startswith("I am glad")


@settings(max_examples=25)
@given(st.booleans(), st.lists(st.sampled_from([*MESSAGES, *FEE_MESSAGES]), max_size=4))
def test_reported_facts_are_never_called_missing(is_confirmed, messages):
    results = {"check-fee": {"confirmed": is_confirmed, "finding": "The fee is for March."}}
    for reply in run_claim([*FEE_MESSAGES, *messages], results):
        assert "did not give me" not in reply.text
