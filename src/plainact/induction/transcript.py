"""A conversation as redacted text, which the step tagger and the topic model learn from."""

from collections.abc import Sequence
from typing import NamedTuple

from plainact.preprocessing.annotations import AnnotatedDialogue


class TranscriptTurn(NamedTuple):
    """The `user`'s and the `agent`'s text, with placeholders for values, and the `tool_names`."""

    user: str
    agent: str
    tool_names: tuple[str, ...] = ()


class Transcript(NamedTuple):
    """The `turns`, and a `trailing_user` message that no agent answered."""

    turns: Sequence[TranscriptTurn]
    trailing_user: str = ""


def build_transcript(dialogue: AnnotatedDialogue) -> Transcript:
    """Return the redacted text of `dialogue`, without agent text that is not to be learned."""
    turns = [
        TranscriptTurn(
            turn.user.delexicalized_text,
            "" if source_turn.is_context_only else turn.agent.delexicalized_text,
            tuple(call.name for call in source_turn.tool_calls),
        )
        for turn, source_turn in zip(dialogue.turns, dialogue.source.turns, strict=True)
    ]
    return Transcript(turns, dialogue.trailing_user.delexicalized_text)
