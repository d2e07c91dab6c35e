"""Word the read-back of a call without arguments, from the customer's messages."""

import textwrap
from itertools import filterfalse

from plainact.assist.customer_facts import has_identifier
from plainact.assist.tool_profiles import ToolProfile
from plainact.lang.en import assistant_messages
from plainact.preprocessing.segmentation import split_sentences
from plainact.runtime.tools.quote_masking import SECRET_PLACEHOLDER, mask_message
from plainact.runtime.tools.workflows.call_values import CallValues

MAX_QUOTE_CHARACTERS = 160


def format_call_title(
    title: str, profile: ToolProfile, values: CallValues, description: str
) -> str:
    """Return `title` with the one of `values` that is selected, or else with `description`.

    A tool that `profile` marks as resolving acts on the value, and any other records it.
    """
    value = values.select_value()
    if value == SECRET_PLACEHOLDER:
        return assistant_messages.RECORDED_SECRET.format(title=title)
    if not profile.is_resolving:
        template = (
            assistant_messages.RECORDED_VALUE if value else assistant_messages.RECORDED_PROBLEM
        )
    elif values.is_update:
        template = assistant_messages.CHANGED_VALUE if value else assistant_messages.QUOTED_ANSWER
    elif values.is_amount:
        template = assistant_messages.AMOUNT_VALUE
    else:
        template = assistant_messages.OTHER_VALUE if value else "{title}"
    sentences = split_sentences(mask_message(description))
    text = value or " ".join(filterfalse(has_identifier, sentences)) or " ".join(sentences)
    quote = textwrap.shorten(text, MAX_QUOTE_CHARACTERS, placeholder=" ...")
    return template.format(title=title, text=quote)
