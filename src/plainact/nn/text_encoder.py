"""The interface through which the tracker, the action tagger and the bot read text."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from torch import Tensor, nn

from plainact.nn.augmentation import apply_word_dropout
from plainact.nn.device import get_device
from plainact.nn.packing import PackedBatch
from plainact.nn.transformer import (
    TransformerConfig,
    TransformerEncoder,
    create_factorized_embedding,
)
from plainact.preprocessing.vocabulary import Vocabulary


class TextEncoder(Protocol):
    """Encodes text in three steps, so that a caller can add its own features to the embeddings."""

    width: int

    def pack_texts(self, texts: Iterable[Sequence[str]]) -> PackedBatch:
        """Return the token ids of the tokenized `texts`, on the encoder's device."""
        ...

    def embed_tokens(self, token_ids: Tensor, word_dropout: float = 0) -> Tensor:
        """Map `token_ids`, (tokens,), to (tokens, width), dropping `word_dropout` of them."""
        ...

    def encode_embeddings(self, embeddings: Tensor, batch: PackedBatch) -> Tensor:
        """Map `embeddings`, laid out as `batch`, to hidden states. Both are (tokens, width)."""
        ...


class BuiltinEncoder(nn.Module):
    """A TextEncoder of whole `tokens` that is trained from scratch.

    Its sizes are `config`, and its token vectors have `embedding_size` if that is given.
    """

    def __init__(
        self, tokens: Sequence[str], config: TransformerConfig, embedding_size: int | None = None
    ) -> None:
        super().__init__()
        self.vocabulary, self.width = Vocabulary(tokens), config.width
        self.token_embedding = create_factorized_embedding(
            len(self.vocabulary), config.width, embedding_size
        )
        self.transformer = TransformerEncoder(config)

    def pack_texts(self, texts: Iterable[Sequence[str]]) -> PackedBatch:
        """Return the token ids of the tokenized `texts`, on the encoder's device."""
        return PackedBatch([*map(self.vocabulary.encode, texts)], get_device(self))

    def embed_tokens(self, token_ids: Tensor, word_dropout: float = 0) -> Tensor:
        """Map `token_ids`, (tokens,), to (tokens, width), dropping `word_dropout` of them."""
        return self.token_embedding(apply_word_dropout(token_ids, word_dropout))

    def encode_embeddings(self, embeddings: Tensor, batch: PackedBatch) -> Tensor:
        """Map `embeddings`, laid out as `batch`, to hidden states. Both are (tokens, width)."""
        return self.transformer(embeddings, batch)
