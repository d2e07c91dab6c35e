"""The field types of request bodies."""

from typing import Annotated

from pydantic import Field

from plainact.runtime.conversation import MAX_MESSAGE_CHARACTERS

MessageText = Annotated[str, Field(min_length=1, max_length=MAX_MESSAGE_CHARACTERS)]
Identifier = Annotated[str, Field(min_length=1, max_length=200)]
