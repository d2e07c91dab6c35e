"""From an agent turn to its action: its placeholders, and words that a model predicts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

import torch
from msgspec import Struct, field
from torch import Tensor, nn

from plainact.nn.batching import map_batches
from plainact.nn.memory import KeyValueMemory
from plainact.nn.packing import PackedBatch
from plainact.nn.text_encoder import BuiltinEncoder, TextEncoder
from plainact.nn.transformer import TransformerConfig
from plainact.ontology.acts import Action, find_placeholders
from plainact.preprocessing.annotations import AnnotatedDialogue, iterate_turns
from plainact.preprocessing.tokenizer import Tokens
from plainact.preprocessing.vocabulary import START_TOKEN, select_frequent_tokens

MIN_TOKEN_DIALOGUES = 3


class TaggerConfig(Struct, frozen=True):
    """An action tagger's architecture.

    Attributes:
        transformer: The encoder's sizes.
        tokens: Its vocabulary.
        memory_words: The words that it can retrieve.
        max_words: The most words in an action, beside placeholders.
        lexical_prior: Added to the logit of a memory word that occurs in the turn.
        min_words: The fewest words that it retrieves.
    """

    transformer: TransformerConfig = field(name="shape")
    tokens: list[str] = field(name="words")
    memory_words: list[str] = field(name="memory")
    max_words: int = field(name="hops")
    lexical_prior: float = 0
    min_words: int = field(default=0, name="fewest")

    def create_encoder(self) -> TextEncoder:
        """Return an untrained encoder."""
        return BuiltinEncoder(self.tokens, self.transformer)


class ResponseEncoder(nn.Module):
    """Reads an agent turn alone with `encoder`, since the user's answer would leak the future."""

    def __init__(self, encoder: TextEncoder) -> None:
        super().__init__()
        self.encoder = encoder

    def encode(
        self, responses: Sequence[Tokens], word_dropout: float = 0
    ) -> tuple[PackedBatch, Tensor]:
        """Return the layout and hidden states, (tokens, width), of `responses`.

        Each begins with the start token. `word_dropout` of the tokens are masked.
        """
        batch = self.encoder.pack_texts((START_TOKEN, *response) for response in responses)
        return batch, self.encoder.encode_embeddings(
            self.encoder.embed_tokens(batch.ids, word_dropout), batch
        )

    def encode_pooled(self, responses: Sequence[Tokens], word_dropout: float = 0) -> Tensor:
        """Return (batch, width), a vector for each of `responses` under `word_dropout`."""
        batch, hidden_states = self.encode(responses, word_dropout)
        return batch.sum(hidden_states) * batch.lengths[:, None] ** -0.5


class ActionTagger(ABC):
    """Gives each agent turn its action."""

    @abstractmethod
    def tag_responses(self, responses: Sequence[Tokens]) -> list[Action]:
        """Return the action of each of the delexicalized `responses`."""

    def annotate_actions(self, dialogues: Sequence[AnnotatedDialogue]) -> None:
        """Set the action of each turn of `dialogues`."""
        turns = [*iterate_turns(dialogues)]
        actions = self.tag_responses([turn.agent.delexicalized_tokens for turn in turns])
        for turn, action in zip(turns, actions, strict=True):
            turn.action = action


class NeuralTagger(ResponseEncoder, ActionTagger):
    """A tagger of the architecture in `config`."""

    def __init__(self, config: TaggerConfig) -> None:
        super().__init__(config.create_encoder())
        self.config = config

    @abstractmethod
    def predict_words(self, responses: list[Tokens]) -> list[list[str]]:
        """Return the action words, beside placeholders, of one batch of `responses`."""

    def tag_responses(self, responses: Sequence[Tokens]) -> list[Action]:
        """Return the action of each of the delexicalized `responses`."""
        distinct_responses = list(dict.fromkeys(responses))
        words = map_batches(self.predict_words, distinct_responses, len, title="labelling")
        words_by_response = dict(zip(distinct_responses, words, strict=True))
        return [build_action(response, words_by_response[response]) for response in responses]


class MemoryTagger(NeuralTagger):
    """A tagger that retrieves the `memory_words` of `config` (Eq. 5-7)."""

    def __init__(self, config: TaggerConfig) -> None:
        super().__init__(config)
        self.word_ids = {word: word_id for word_id, word in enumerate(config.memory_words)}
        self.memory = KeyValueMemory(len(self.word_ids), self.encoder.width)

    def get_word_ids(self, tokens: Sequence[str]) -> list[int]:
        """Return the memory's ids of those `tokens` that it has."""
        return [self.word_ids[token] for token in tokens if token in self.word_ids]

    def retrieve_words(
        self, responses: Sequence[Tokens], temperature: float = 0, use_gate: bool = True
    ) -> Tensor:
        """Return one-hot words, (batch, hops, memory words), for `responses`.

        They are sampled at a positive `temperature`. Unless `use_gate`, every hop is made.
        """
        query, config = self.encode_pooled(responses), self.config
        response_word_ids = PackedBatch([*map(self.get_word_ids, responses)], query.device)
        prior = torch.zeros(len(responses), len(self.word_ids), device=query.device)
        prior[response_word_ids.sequence_indices, response_word_ids.ids] = config.lexical_prior
        min_hops = config.min_words if use_gate else config.max_words
        return self.memory.retrieve_words(query, config.max_words, prior, temperature, min_hops)

    def predict_words(self, responses: list[Tokens]) -> list[list[str]]:
        """Return the words that the memory retrieves for each of `responses`."""
        words: list[list[str]] = [[] for _ in responses]
        if self.word_ids:
            for row, word_id in self.retrieve_words(responses).sum(1).nonzero().tolist():
                words[row].append(self.config.memory_words[word_id])
        return words


def build_action(response: Tokens, words: Iterable[str]) -> Action:
    """Return the action with `words` and the placeholders of `response`."""
    return tuple(sorted({*find_placeholders(response), *words}))


def select_response_tokens(
    dialogues: Sequence[AnnotatedDialogue], max_size: int = 4000
) -> list[str]:
    """Return up to `max_size` delexicalized tokens that agents use in several of `dialogues`."""
    documents = (
        [token for turn in dialogue.turns for token in turn.agent.delexicalized_tokens]
        for dialogue in dialogues
    )
    return select_frequent_tokens(documents, MIN_TOKEN_DIALOGUES, max_size)
