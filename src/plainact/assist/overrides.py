"""An owner's edits of an assistant. No weight changes."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from plainact.assist.inventory import InventoryEntry
from plainact.assist.outcomes import SupportingResult, classify_sentence
from plainact.assist.tool_results import classify_result
from plainact.data.corpus import ToolCall


class AssistantOverrides(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The assistant's part of `edits.json`. Replies are named by their ids.

    Attributes:
        read_only_tools: The tools that change nothing, and so need no confirmation.
        forbidden_tools: The tools that are never called or suggested.
        preconditions: By tool, the tools that must have succeeded before it.
        reworded_replies: The text that replaces a reply's.
        approved_replies: By reply, the tools whose success backs it, if it needs any.
        forbidden_replies: The replies that are never said or suggested.
        approved_only: Whether only approved replies are said or suggested.
    """

    read_only_tools: tuple[str, ...] = ()
    forbidden_tools: tuple[str, ...] = ()
    preconditions: dict[str, tuple[str, ...]] = {}
    reworded_replies: dict[str, str] = {}
    approved_replies: dict[str, tuple[str, ...]] = {}
    forbidden_replies: tuple[str, ...] = ()
    approved_only: bool = False

    def is_reply_allowed(self, reply_id: str) -> bool:
        """Return whether the reply `reply_id` may be used at all."""
        is_approved = reply_id in self.approved_replies or not self.approved_only
        return is_approved and reply_id not in self.forbidden_replies

    def apply_to_entry(self, entry: InventoryEntry, language_code: str) -> InventoryEntry:
        """Return `entry`, which is in `language_code`, as reworded and approved."""
        if text := self.reworded_replies.get(entry.id):
            kind = classify_sentence(text, language_code)
            # What backed a report does not back a claim that something was done.
            supporting_results = () if kind == "claim" and entry.kind != "claim" else entry.backings
            kind = entry.kind if kind == "neutral" or entry.kind == "claim" else kind
            entry = replace(entry, text=text, kind=kind, backings=supporting_results)
        tool_names = self.approved_replies.get(entry.id)
        if tool_names:
            supporting_results = tuple(SupportingResult(name, "success") for name in tool_names)
            kind = "report" if entry.kind == "neutral" else entry.kind
            return replace(entry, kind=kind, backings=supporting_results)
        is_general = tool_names is not None and entry.kind == "report" and not entry.backings
        return replace(entry, kind="neutral") if is_general else entry

    def list_prerequisites(self, tool_name: str) -> set[str]:
        """Return every tool that must precede `tool_name`, directly or through another."""
        names = {*self.preconditions.get(tool_name, ())}
        for _ in self.preconditions:
            names = names.union(*(self.preconditions.get(name, ()) for name in names))
        return names

    def find_next_required_tool(self, tool_name: str, calls: Sequence[ToolCall]) -> str | None:
        """Return `tool_name` if `calls` meet its preconditions, and else the first tool due.

        A precondition is met if that tool's latest call succeeded. For a cycle, return None.
        """
        statuses = {call.name: classify_result(call.result) for call in calls}
        for _ in range(len(self.preconditions) + 1):
            required_names = self.preconditions.get(tool_name, ())
            unmet_names = [name for name in required_names if statuses.get(name) != "success"]
            if not unmet_names:
                return tool_name
            tool_name = unmet_names[0]
        return None
