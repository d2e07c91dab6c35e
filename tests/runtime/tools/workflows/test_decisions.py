import pytest
from repair_shop import RepairShopBackend, get_claims_model, run_chat

from plainact.assist.workflows import Workflow


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_notice_is_not_said_after_a_check_contradicts_the_customer(monkeypatch, is_confirmed):
    model = get_claims_model()
    notice = next(item for item in model.assistant.list_replies() if "mechanics" in item.text)
    list_steps = Workflow.list_steps

    def list_steps_with_notice(workflow, *arguments):
        notices = [notice.id] if "check-fee" in workflow.taken_steps else []
        return [*notices, *list_steps(workflow, *arguments)]

    monkeypatch.setattr(Workflow, "list_steps", list_steps_with_notice)
    monkeypatch.setattr(Workflow, "is_notice_due", lambda *_: True)
    backend = RepairShopBackend({"check-fee": {"confirmed": is_confirmed}})
    reply = run_chat(["There is a strange locker fee", "482913"], backend, model)[-1]
    assert (notice.text in reply.text) == is_confirmed
