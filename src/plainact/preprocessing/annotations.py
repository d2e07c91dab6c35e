"""The annotated turn, which every stage reads and adds to, in training and in live chat alike."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from plainact.data.corpus import Dialogue
from plainact.ontology.acts import Action
from plainact.ontology.state import INITIAL_STATE, BeliefState, BookingCounts
from plainact.preprocessing.delexicalization import delexicalize_text
from plainact.preprocessing.tokenizer import Span, Tokens, find_token_offsets
from plainact.preprocessing.value_extractor import Mention
from plainact.preprocessing.vocabulary import UNKNOWN_TOKEN

CONTEXT_WINDOW_TURNS = 24  # so that a turn costs no more in a longer dialogue


class Utterance(NamedTuple):
    """One message, preprocessed.

    Attributes:
        text: The original text.
        tokens: Its last tokens, in lower case and redacted.
        mentions: The slot values among `tokens`.
        delexicalized_tokens: `tokens` with placeholders for the confident mentions.
        stored_text: The value of `delexicalized_text`, where the other fields do not give it.
    """

    text: str
    tokens: Tokens
    mentions: list[Mention]
    delexicalized_tokens: Tokens
    stored_text: str | None = None

    @property
    def delexicalized_text(self) -> str:
        """The whole of `text`, redacted, with placeholders for its values.

        Case and punctuation are kept.
        """
        if self.stored_text is not None:
            return self.stored_text
        if not self.mentions and UNKNOWN_TOKEN not in self.tokens:
            return self.text
        return delexicalize_text(self.text, self.offsets, self.tokens, self.mentions)

    @property
    def offsets(self) -> list[Span]:
        """The span in `text` of each of `tokens`. Few stages need them, so they are not stored."""
        return find_token_offsets(self.text)[-len(self.tokens) :] if self.tokens else []


EMPTY_UTTERANCE = Utterance("", (), [], ())


@dataclass(slots=True)
class AnnotatedTurn:
    """A user's message and the agent's response, with what the stages have found.

    Attributes:
        user: Set by the preprocessor.
        agent: Set by the preprocessor.
        gold_state: The corpus's state after `user`. It is empty if there is none or it is withheld.
        bookings: The bookings confirmed so far.
        predicted_state: Set by a state tracker.
        action: The words for what `agent` does. Set by the action tagger, or by the live policy.
    """

    user: Utterance
    agent: Utterance
    gold_state: BeliefState = INITIAL_STATE
    bookings: BookingCounts = field(default_factory=dict)
    predicted_state: BeliefState | None = None
    action: Action = ()

    @property
    def state(self) -> BeliefState:
        """The state that later stages act on: the predicted one if there is one."""
        return self.predicted_state or self.gold_state


class AnnotatedDialogue(NamedTuple):
    """The annotated `turns` and `trailing_user` message of the logged dialogue `source`."""

    source: Dialogue
    turns: list[AnnotatedTurn]
    trailing_user: Utterance

    def get_history(self, turn_index: int) -> list[AnnotatedTurn]:
        """Return the context window: the turns before `turn_index` that a model may read."""
        return self.turns[max(0, turn_index - CONTEXT_WINDOW_TURNS) : turn_index]

    def get_user_response(self, turn_index: int) -> Utterance:
        """Return the user's message that follows the agent's in turn `turn_index`."""
        is_last = turn_index + 1 == len(self.turns)
        return self.trailing_user if is_last else self.turns[turn_index + 1].user

    def copy(self) -> AnnotatedDialogue:
        """Return a copy whose turns can be annotated without changing these."""
        return self._replace(turns=[*map(copy, self.turns)])


def get_last_state(history: Sequence[AnnotatedTurn]) -> BeliefState:
    """Return the state at the end of `history`, which may be empty."""
    return history[-1].state if history else INITIAL_STATE


def iterate_turns(dialogues: Iterable[AnnotatedDialogue]) -> Iterator[AnnotatedTurn]:
    """Yield every turn of `dialogues`, in order."""
    return chain.from_iterable(dialogue.turns for dialogue in dialogues)


def count_turns(dialogues: Iterable[AnnotatedDialogue]) -> int:
    """Return the number of turns in `dialogues`."""
    return sum(len(dialogue.turns) for dialogue in dialogues)


def subsample_dialogues(
    dialogues: Sequence[AnnotatedDialogue], max_turn_count: int
) -> list[AnnotatedDialogue]:
    """Return evenly spaced `dialogues` that have at most about `max_turn_count` turns."""
    turn_count = max(count_turns(dialogues), max_turn_count)
    sample_size = max(1, len(dialogues) * max_turn_count // turn_count)
    return [dialogues[index * len(dialogues) // sample_size] for index in range(sample_size)]
