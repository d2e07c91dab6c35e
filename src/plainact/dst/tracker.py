"""The interface of the neural state trackers, and what they share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct, field
from torch import Tensor, nn

from plainact.nn.transformer import EMBEDDING_STD, TransformerConfig
from plainact.ontology.schema import Schema
from plainact.ontology.state import State
from plainact.preprocessing.annotations import AnnotatedDialogue, AnnotatedTurn, Utterance
from plainact.preprocessing.vocabulary import Vocabulary

StateUpdate = dict[int, str | None]  # new values by slot index; None clears a slot
TrackerKind = Literal["turn", "dialogue"]


class TrackerConfig(Struct, frozen=True):
    """A tracker's architecture. A default describes a saved model that lacks the field.

    Attributes:
        transformer: The encoder's sizes.
        tokens: Its vocabulary.
        slots: The (domain, slot) pairs that are tracked.
        constants: Values that users imply without saying them, such as "yes" or `dontcare`.
        common_values: Values that have an embedding. Others are known only by their slot.
        previous_user_token_count: How much of the previous user message a turn tracker reads.
        kind: Whether it reads one turn and the previous state, or the whole context window.
    """

    transformer: TransformerConfig = field(name="shape")
    tokens: list[str] = field(name="words")
    slots: list[tuple[str, str]]
    constants: list[str]
    common_values: list[str] = []
    previous_user_token_count: int = field(default=0, name="looks_back")
    kind: TrackerKind = "turn"


class Tracker[Input = Any](nn.Module, ABC):
    """A tracker of the slots in `config`, whose values are normalized as in `schema`."""

    def __init__(self, config: TrackerConfig, schema: Schema) -> None:
        super().__init__()
        self.config, self.schema = config, schema
        self._known_tokens = frozenset(config.tokens)
        self._common_value_ids = {
            value: index for index, value in enumerate(config.common_values, 1)
        }

    @abstractmethod
    def build_input(self, history: Sequence[AnnotatedTurn], user: Utterance) -> Input:
        """Featurize the message `user`, which follows the context window `history`."""

    @abstractmethod
    def predict_updates(self, inputs: list[Input]) -> list[StateUpdate]:
        """Return the slots that the new message of each of `inputs` changes."""

    @abstractmethod
    def annotate_states(self, dialogues: Sequence[AnnotatedDialogue]) -> None:
        """Set the predicted state of each turn of `dialogues`. No gold state is read."""

    def apply_update(self, state: State, update: StateUpdate) -> State:
        """Return a copy of `state` with `update` applied."""
        new_state = {domain: dict(slots) for domain, slots in state.items()}
        for slot_index, value in update.items():
            domain, slot = self.config.slots[slot_index]
            if value is None:
                new_state.get(domain, {}).pop(slot, None)
            else:
                new_state.setdefault(domain, {})[slot] = self.schema.normalize_value(slot, value)
        return {domain: slots for domain, slots in new_state.items() if slots}


class SlotEmbedding(nn.Embedding):
    """A vector of `width` for each of `slots`: its own, plus its domain's and its name's.

    Slots thereby share evidence.
    """

    def __init__(self, slots: Sequence[tuple[str, str]], width: int) -> None:
        domains, names = zip(*slots, strict=True)
        domain_vocabulary, name_vocabulary = (
            Vocabulary(sorted({*words})) for words in (domains, names)
        )
        self._factor_sizes = [len(slots), len(domain_vocabulary), len(name_vocabulary)]
        self._domain_ids = domain_vocabulary.encode(domains)
        self._name_ids = name_vocabulary.encode(names)
        super().__init__(sum(self._factor_sizes), width)
        nn.init.normal_(self.weight, std=EMBEDDING_STD)

    def compose_vectors(self) -> Tensor:
        """Return (slots, width)."""
        own_vectors, domain_vectors, name_vectors = self.weight.split(self._factor_sizes)
        shared_vectors = domain_vectors[self._domain_ids] + name_vectors[self._name_ids]
        return (own_vectors + shared_vectors) * 0.3
