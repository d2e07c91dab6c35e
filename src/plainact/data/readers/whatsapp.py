"""Read a chat that WhatsApp exported as text, on iOS or Android."""

import re

from plainact.data.builder import check_message_length
from plainact.data.message_rows import Fragment, MessageRow
from plainact.data.readers.protocol import LogFile, ReadContext
from plainact.data.speaker_roles import Speaker
from plainact.data.turn_assembly import IGNORED_MESSAGES_NOTE
from plainact.lang.en.log_formats import WHATSAPP_EDIT_MARK, WHATSAPP_PLACEHOLDER

_LEFT_TO_RIGHT_MARK = "\N{LEFT-TO-RIGHT MARK}"  # on iOS, it starts each automatic text
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202b\u202c"))
_TIMESTAMP = r"\d{1,4}[./-]\d\d?[./-]\d{1,4},?\s\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[ap]\.?\s?m\.?)?"
# "[05/03/2024, 10:00:00] " on iOS, and "05/03/2024, 10:00 - " on Android.
_MESSAGE_START = re.compile(
    rf"^\u200e?(?:\[({_TIMESTAMP})\]|({_TIMESTAMP})\s-)\s", re.IGNORECASE | re.MULTILINE
)
_AUTHOR = re.compile(r"([^:\n]{1,60}): ?")


class WhatsAppReader:
    """The reader of WhatsApp exports. A file is one conversation, and its stem is the id."""

    def matches_format(self, file: LogFile, context: ReadContext) -> bool:
        """Return whether `file` starts with a message's date and time."""
        return bool(_MESSAGE_START.match(file.head))

    def read(self, file: LogFile, context: ReadContext) -> None:
        """Add the conversation in `file` to the message table of `context`."""
        text, builder = file.text, context.builder
        builder.format = "whatsapp"
        fragment = Fragment(file.stem, is_record=True, is_ordered=True)
        starts = [*_MESSAGE_START.finditer(text)]
        line_number, offset = 1, 0
        for start, end in zip(starts, [*map(re.Match.start, starts[1:]), len(text)], strict=True):
            line_number += text.count("\n", offset, start.start())
            offset = start.start()
            author = _AUTHOR.match(text, start.end(), end)
            body = text[author.end() : end].strip() if author else ""
            if (
                not author
                or body[:1] == _LEFT_TO_RIGHT_MARK
                or WHATSAPP_PLACEHOLDER.fullmatch(body)
            ):
                builder.skip_counts[IGNORED_MESSAGES_NOTE] += 1
                continue
            name = author[1].translate(_DIRECTION_MARKS).strip()
            body = body.removesuffix(WHATSAPP_EDIT_MARK).translate(_DIRECTION_MARKS)
            date, time = (start[1] or start[2]).split(maxsplit=1)
            timestamp = f"{date} {re.sub(r'(?<=\d)\.(?=\d)', ':', time)}"
            speaker = Speaker((name,), is_user_by_default=True)
            row = MessageRow(speaker, body, timestamp, file.path, line_number)
            check_message_length(body, row.location)
            fragment.rows.append(row)
        context.message_table.fragments.append(fragment)
