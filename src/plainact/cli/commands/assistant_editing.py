"""The subcommands of `edit MODEL` for its tools and its reply inventory."""

from typing import Annotated

from typer import Argument, Context, Option, Typer

import plainact
from plainact.cli.console_format import remove_control_characters

ToolsArgument = Annotated[list[str], Argument(metavar="TOOLS", help="Names of tools.")]
RepliesArgument = Annotated[list[str], Argument(metavar="IDS", help="Ids of replies.")]
UndoFlag = Annotated[bool, Option("--undo", help="Take this edit back.")]

assistant_group = Typer()


@assistant_group.command("tools")
def list_tools(context: Context) -> None:
    """Show the tools, their arguments and their rules."""
    model = plainact.load(context.obj)
    overrides = model.overrides.assistant
    for name, signature in model.tools.items():
        parameters = ", ".join(
            f"{parameter.name}{'' if parameter.is_required else '?'}: {parameter.value_type}"
            for parameter in signature.parameters
        )
        rules = ["read-only" if name in overrides.read_only_tools else "needs confirmation"]
        rules += [
            f"after {required_tool}" for required_tool in overrides.preconditions.get(name, ())
        ]
        rules = ["forbidden"] if name in overrides.forbidden_tools else rules
        print(remove_control_characters(f"{name}({parameters})  {', '.join(rules)}"))


@assistant_group.command("read-only")
def mark_read_only(context: Context, tool_names: ToolsArgument, undo: UndoFlag = False) -> None:
    """Call TOOLS with no confirmation: they change nothing."""
    plainact.load(context.obj).assistant.mark_read_only(tool_names, undo=undo)


@assistant_group.command("require")
def require_tool(
    context: Context,
    tool_name: Annotated[str, Argument(metavar="TOOL", help="The tool that must succeed first.")],
    before: Annotated[str, Option(metavar="TOOL", help="The tool that waits for it.")],
    undo: UndoFlag = False,
) -> None:
    """Make TOOL a precondition of another."""
    plainact.load(context.obj).assistant.require_tool(tool_name, before=before, undo=undo)


@assistant_group.command("forbid-tool")
def forbid_tools(context: Context, tool_names: ToolsArgument, undo: UndoFlag = False) -> None:
    """Never call or suggest TOOLS."""
    plainact.load(context.obj).assistant.forbid_tools(tool_names, undo=undo)


@assistant_group.command("replies")
def list_replies(context: Context) -> None:
    """Show the reply inventory, commonest first.

    The columns are the id, the conversation count, the review status, the kind and the text.
    """
    for reply in plainact.load(context.obj).assistant.list_replies():
        condition = f"after {' or '.join(reply.backed_by)}" if reply.backed_by else "not backed"
        kind = reply.kind if reply.kind == "neutral" else f"{reply.kind}, {condition}"
        fields = (reply.id, str(reply.conversation_count), reply.status, kind, reply.text)
        print(*map(remove_control_characters, fields), sep="\t")


@assistant_group.command("reword")
def reword_reply(
    context: Context,
    reply_id: Annotated[str, Argument(metavar="ID", help="The id of a reply.")],
    text: Annotated[str, Argument(metavar="TEXT", help="Its new wording.")],
) -> None:
    """Say TEXT in place of the reply ID."""
    plainact.load(context.obj).assistant.reword_reply(reply_id, text)


@assistant_group.command("approve")
def approve_replies(
    context: Context,
    reply_ids: RepliesArgument,
    after: Annotated[
        list[str] | None,
        Option(metavar="TOOL", help="Only once this tool has succeeded. Repeatable."),
    ] = None,
) -> None:
    """Approve the replies IDS."""
    plainact.load(context.obj).assistant.approve_replies(reply_ids, after=after or ())


@assistant_group.command("forbid-reply")
def forbid_replies(context: Context, reply_ids: RepliesArgument) -> None:
    """Never say or suggest the replies IDS."""
    plainact.load(context.obj).assistant.forbid_replies(reply_ids)


@assistant_group.command("approved-only")
def set_approved_only(context: Context, undo: UndoFlag = False) -> None:
    """Use only approved replies."""
    plainact.load(context.obj).assistant.set_approved_only(not undo)
