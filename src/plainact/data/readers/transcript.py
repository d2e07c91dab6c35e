"""Read a plain transcript: one conversation, in lines that begin with `User:` and `Agent:`."""

import re

from plainact.data.active_options import ActiveOptions, normalize_speaker
from plainact.data.builder import check_message_length
from plainact.data.markup import strip_markup
from plainact.data.message_rows import Fragment, MessageRow
from plainact.data.readers.protocol import LogFile, ReadContext
from plainact.data.speaker_roles import DEFAULT_ROLES, Speaker
from plainact.errors import PlainactError
from plainact.lang.en.log_formats import STRUCTURED_ONLY_SPEAKERS

MAX_TITLE_CHARACTERS = 4000
# Group 1 is the speaker. A time may precede or follow it: "[10:32] User:", "Agent (10:33):".
_SPEAKER_LABEL = re.compile(
    r"^[ \t]*(?:\[[^\]\n]{1,40}\] ?)?([^\W\d][\w .'-]{0,30}?) ?(?:\([^)\n]{1,40}\))? ?:(?!//)",
    re.MULTILINE,
)


class TranscriptReader:
    """The reader of plain-text transcripts. A file's stem is its dialogue's id."""

    def matches_format(self, file: LogFile, context: ReadContext) -> bool:
        """Return whether a line near the start of `file` has a speaker known to `context`."""
        if file.path.suffix.lower() in (".csv", ".tsv"):
            return False
        return bool(_find_speaker_labels(file.head[:MAX_TITLE_CHARACTERS], context.options))

    def read(self, file: LogFile, context: ReadContext) -> None:
        """Add the conversation in `file` to the message table of `context`."""
        text, builder = file.text, context.builder
        builder.format = "transcripts"
        labels = _find_speaker_labels(text, context.options)
        roles = {label[1]: _get_role(label[1], context.options) for label in labels}
        if not {"user", "agent"}.issubset(roles.values()):
            for label in _SPEAKER_LABEL.finditer(text):
                if label[1] not in roles:
                    raise PlainactError(
                        f"{file.path}: is {label[1]!r} a speaker? Name it with --user or --agent."
                    )
        if text[: labels[0].start()].strip():
            builder.skip_counts["titles above a transcript left out"] += 1
        fragment = Fragment(file.stem, is_record=True, is_ordered=True)
        end_offsets = [*(label.start() for label in labels[1:]), len(text)]
        line_number = 1 + text.count("\n", 0, labels[0].start())
        for label, end in zip(labels, end_offsets, strict=True):
            body = strip_markup(text[label.end() : end].strip())
            row = MessageRow(Speaker((label[1],)), body, "", file.path, line_number)
            check_message_length(body, row.location)
            fragment.rows.append(row)
            line_number += text.count("\n", label.start(), end)
        context.message_table.fragments.append(fragment)


def _get_role(speaker: str, options: ActiveOptions) -> str | None:
    key = normalize_speaker(speaker)
    default_role = None if key in STRUCTURED_ONLY_SPEAKERS else DEFAULT_ROLES.get(key)
    return options.speaker_roles.get(key) or options.get_saved_role(key) or default_role


def _find_speaker_labels(text: str, options: ActiveOptions) -> list[re.Match[str]]:
    """Return the labels of known speakers. A line such as "Total: 5" continues its message."""
    return [label for label in _SPEAKER_LABEL.finditer(text) if _get_role(label[1], options)]
