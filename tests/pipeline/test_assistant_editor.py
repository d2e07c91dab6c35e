import pytest
from help_desk import find_reply_id, get_help_desk_model
from typer.testing import CliRunner

import plainact
from plainact.cli.commands.editing import edit_group


@pytest.fixture
def model(copy_model):
    return copy_model(get_help_desk_model())


def test_commands_save_edits_and_list_them(model):
    def run_edit(*arguments):
        result = CliRunner().invoke(edit_group, [str(model.directory), *arguments])
        assert result.exit_code == 0, result.output
        return result.output

    reply_id = find_reply_id(model, "I have refunded")
    run_edit("read-only", "find_order")
    run_edit("require", "verify_customer", "--before", "refund_order")
    run_edit("reword", reply_id, "$[amount] has been refunded.")
    run_edit("approve", reply_id)
    tools = run_edit("tools")
    assert "find_order(order_id: text)  read-only" in tools
    assert "refund_order(order_id: text)  needs confirmation, after verify_customer" in tools
    assert "approved\tclaim, after refund_order\t$[amount] has been" in run_edit("replies")


def test_rewording_into_a_claim_needs_a_tool(model):
    reply_id = find_reply_id(model, "I can help")
    model.assistant.reword_reply(reply_id, "I have cancelled it.")
    with pytest.raises(plainact.PlainactError, match="says that something was done"):
        model.assistant.approve_replies([reply_id])


def test_rewording_rejects_unknown_placeholder(model):
    with pytest.raises(plainact.PlainactError, match=r"\[total\] is not a placeholder"):
        model.assistant.reword_reply(find_reply_id(model, "I have refunded"), "You get [total].")


def test_cyclic_precondition_is_rejected(model):
    model.assistant.require_tool("verify_customer", before="refund_order")
    with pytest.raises(plainact.PlainactError, match="cycle"):
        model.assistant.require_tool("refund_order", before="verify_customer")


def test_unknown_tool_is_named(model):
    with pytest.raises(plainact.PlainactError, match="No tool is called 'refund'"):
        model.assistant.mark_read_only(["refund"])
