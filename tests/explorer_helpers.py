"""A corpus with known topics, dates and tool calls, and a reader of the explorer's data."""

import base64
import gzip
import json
import re
from datetime import datetime, timedelta

from browser_helpers import HTML_MARKUP
from msgspec.structs import replace

from plainact.data.corpus import Dialogue, ToolCall, Turn

FIRST_MONDAY = datetime(2024, 3, 4, 10)
CONVERSATION_COUNT = 120  # 30 a week
FORMULA = '=HYPERLINK("x")'


def make_support_corpus(template_corpus):
    """Return `template_corpus` with other dialogues, as public logs.

    Every conversation calls `refund`. Of each ten, the first never calls `verify` and the second
    calls it late. The topic "outage" occurs only in the last week. Conversation 0 has markup.
    """
    dialogues = []
    for index in range(CONVERSATION_COUNT):
        start = FIRST_MONDAY + timedelta(weeks=index // 30, days=index % 5)
        calls = [[], [ToolCall("verify")], [ToolCall("refund")], []]
        if index % 10 < 2:
            calls[1], calls[3] = [], calls[1] if index % 10 else []
        texts = [
            ("Someone stole my card.", "Could I get your name, please?"),
            ("It is on the card.", "What is your PIN?"),
            ("I forgot it.", "Your report has been submitted." if index else FORMULA),
            ("Thank you.", "Goodbye and take care."),
        ]
        turns = [
            Turn(
                *pair,
                tool_calls=(*turn_calls,),
                time=(start + timedelta(minutes=minute)).isoformat(),
            )
            for minute, (pair, turn_calls) in enumerate(zip(texts, calls, strict=True))
        ]
        topic = "outage" if index >= 100 else "theft"
        metadata = {"channel": "app" if index % 3 else "web"}
        dialogues.append(Dialogue(f"chat-{index}", "train", turns, metadata=metadata, topic=topic))
    markup_dialogue = dialogues[0]
    markup_dialogue.id = markup_dialogue.topic = markup_dialogue.turns[0].user = HTML_MARKUP
    markup_dialogue.metadata = {"channel": HTML_MARKUP}
    markup_dialogue.trailing_tool_calls = (ToolCall(HTML_MARKUP),)
    return replace(template_corpus, dialogues=dialogues, is_public=True)


def extract_page_json(page):
    """Return the JSON text that is embedded in the HTML `page`."""
    return gzip.decompress(base64.b64decode(re.search(r'stream">([^<]*)<', page)[1])).decode()


def extract_page_data(page):
    """Return the data that is embedded in the HTML `page`."""
    return json.loads(extract_page_json(page))
