"""The formatting of results for a terminal."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from plainact.evaluation.report import Report
    from plainact.runtime.reply import Reply
    from plainact.summary import CorpusSummary

MAX_ALTERNATIVES = 3
MAX_PLACEHOLDER_LIST_CHARACTERS = 300
# Text from a corpus must not inject terminal escape sequences.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def format_json(result: object) -> str:
    """Return `result` as indented JSON."""
    import msgspec

    return msgspec.json.format(msgspec.json.encode(result).decode())


def format_reply(reply: Reply) -> str:
    """Return a table of the text of `reply` and its explanation."""
    state_text = "; ".join(
        f"{domain}: {_format_pairs(slots, '=')}" for domain, slots in reply.state.items()
    )
    if state_text and reply.match_count is not None:
        state_text += f"  ({reply.match_count} {'match' if reply.match_count == 1 else 'matches'})"
    alternatives = (
        _format_action(alternative.action, alternative.probability)
        for alternative in reply.alternatives[:MAX_ALTERNATIVES]
    )
    return _format_table(
        [
            ("state", state_text),
            ("action", None if reply.handoff else _format_action(reply.action, reply.probability)),
            ("or else", " | ".join(alternatives)),
            ("rule", reply.rule),
            ("hand-off", reply.handoff),
            ("summary", reply.summary.text if reply.summary else None),
            ("reply", reply.text),
        ],
        label_width=10,
    )


def format_summary(summary: CorpusSummary) -> str:
    """Return a table of the corpus statistics and the preview in `summary`."""
    return _format_table(
        [
            ("format", summary.format),
            ("fingerprint", summary.fingerprint),
            ("dialogues", f"{summary.dialogues} ({_format_pairs(summary.splits)})"),
            ("agent turns", summary.agent_turns),
            ("slots", ", ".join(summary.slots) or "none: the values that users mention stand in"),
            ("tables", _format_pairs(summary.tables)),
            ("redaction", "on" if summary.redacted else "off"),
            ("most hidden", _format_pairs(summary.hidden_words)),
            ("tools", _format_pairs(summary.tools)),
            *summary.mapping.items(),
            *(("note", f"{count} {reason}") for reason, count in summary.notes.items()),
            *((f"  {role}>", text) for turn in summary.preview for role, text in turn.items()),
        ]
    )


def format_report(report: Report) -> str:
    """Return a table of the scores in `report`."""
    interval_rows = (
        (metric, f"{getattr(report, metric):.1f}  (95%: {lower_bound} to {upper_bound})")
        for metric, (lower_bound, upper_bound) in report.intervals.items()
    )
    domain_rows = (
        (
            f"  {domain}",
            f"inform {scores.inform:.1f}, success {scores.success:.1f}, bleu {scores.bleu:.1f}",
        )
        for domain, scores in report.domains.items()
    )
    attribution = report.blame
    return _format_table(
        [
            *interval_rows,
            ("action accuracy", report.action_accuracy),
            ("joint goal accuracy", report.joint_goal_accuracy),
            ("trigrams", report.trigrams),
            ("placeholders a turn", report.placeholders_per_turn),
            ("asked share", report.asked_share),
            ("dialogues", report.dialogues),
            *domain_rows,
            ("wrong turns", _format_pairs(attribution.turns) if attribution else None),
            (
                "failed dialogues",
                _format_pairs(attribution.dialogues) if attribution and report.domains else None,
            ),
            ("signature", report.signature),
        ]
    )


def format_score_warnings(report: Report, only_submitted: bool) -> Iterator[str]:
    """Yield a warning for each defect in the predictions of `report`.

    With `only_submitted`, missing dialogues were left out of the scores.
    """
    consequence = "not scored" if only_submitted else "scored as failures"
    if missing_ids := report.missing_dialogues:
        yield (
            f"{len(missing_ids)} dialogues, such as {missing_ids[0]}, "
            f"are missing and {consequence}."
        )
    if report.missing_turns:
        yield f"{report.missing_turns} turns are missing at the ends of dialogues."
    if placeholder_list := _format_pairs(report.unknown_placeholders):
        truncated_list = placeholder_list[:MAX_PLACEHOLDER_LIST_CHARACTERS]
        yield f"unknown placeholders were dropped: {truncated_list}"


def remove_control_characters(line: str) -> str:
    """Return `line` with a space for each character that a terminal would interpret."""
    return _CONTROL_CHARACTER.sub(" ", line)


def _format_table(rows: Iterable[tuple[str, object]], label_width: int = 21) -> str:
    """Return one line for each of `rows` whose value is not None or empty."""
    lines = (f"{label:{label_width}}{value}" for label, value in rows if value not in (None, ""))
    return "\n".join(map(remove_control_characters, lines))


def _format_pairs(values: Mapping[str, object], separator: str = " ") -> str:
    return ", ".join(f"{name}{separator}{value}" for name, value in values.items())


def _format_action(action: Iterable[str], probability: float) -> str:
    return f"{' '.join(action) or '(no words)'} ({probability:.2f})"
