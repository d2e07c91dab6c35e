"""A pretrained text encoder from the model hub or from a directory."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from cachetools import LRUCache
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from plainact.nn.batching import map_batches, scale_batch_size
from plainact.nn.device import get_device
from plainact.nn.packing import PackedBatch
from plainact.nn.pretrained_checkpoint import (
    Checkpoint,
    read_checkpoint,
    resolve_checkpoint,
    write_checkpoint,
)
from plainact.preprocessing.tokenizer import detokenize

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

CACHE_SIZE = 100_000  # sentences: 150 MB at width 384
CPU_BATCH_SIZE = 16  # the activations of a larger batch do not fit the processor's cache


def select_default_encoder(language_code: str) -> str:
    """Return the model hub name of the default encoder for logs in `language_code`."""
    return ENGLISH_ENCODER if language_code == "en" else MULTILINGUAL_ENCODER


def load_pretrained_encoder(name_or_path: str | Path) -> PretrainedEncoder:
    """Load the encoder `name_or_path`, a directory or a model hub name, on the CPU."""
    return PretrainedEncoder(read_checkpoint(resolve_checkpoint(name_or_path)))


class PretrainedEncoder(nn.Module):
    """A frozen TextEncoder of subword tokens, made from `checkpoint`, that also embeds sentences.

    On the CPU it multiplies in int16, and no result depends on the rest of its batch.
    """

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.bert, self.width = checkpoint.bert, checkpoint.bert.config.hidden_size
        self._checkpoint, tokenizer = checkpoint, checkpoint.tokenizer
        # tokenizers 1 needs this step, but an environment with transformers has tokenizers 0.x.
        self._tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
        self._cache = LRUCache[str, NDArray[np.float32]](CACHE_SIZE)
        self._cache_lock = Lock()

    @classmethod
    def load(cls, directory: Path) -> PretrainedEncoder:
        """Load the copy that `save` wrote into `directory`. It never uses the network."""
        return cls(read_checkpoint(directory))

    def save(self, directory: Path) -> None:
        """Write a self-contained copy of the encoder into `directory`."""
        write_checkpoint(self._checkpoint, directory)

    def embed_sentences(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return the L2-normalized embeddings of `texts`, (len(texts), width).

        A text is truncated to the checkpoint's maximum length. Results are cached by text.
        """
        with self._cache_lock:
            embeddings = {text: self._cache[text] for text in texts if text in self._cache}
        if new_texts := [text for text in dict.fromkeys(texts) if text not in embeddings]:
            batch_size = scale_batch_size(CPU_BATCH_SIZE, self)
            rows = map_batches(
                self._embed_batch, self._tokenize_texts(new_texts), len, batch_size, "Embedding"
            )
            new_embeddings = dict(zip(new_texts, rows, strict=True))
            embeddings |= new_embeddings
            with self._cache_lock:
                self._cache.update(new_embeddings)
        return np.array([embeddings[text] for text in texts], np.float32).reshape(-1, self.width)

    def pack_texts(self, texts: Iterable[Sequence[str]]) -> PackedBatch:
        """Return the subword ids of the tokenized `texts`, on the encoder's device.

        The ids include the start and end tokens, so they do not align with the input tokens.
        """
        return PackedBatch(self._tokenize_texts([*map(detokenize, texts)]), get_device(self))

    def embed_tokens(self, token_ids: Tensor, word_dropout: float = 0) -> Tensor:
        """Map `token_ids`, (tokens,), to (tokens, width), zeroing `word_dropout` of the rows."""
        embeddings = self.bert.embeddings.word_embeddings(token_ids)
        if not word_dropout:
            return embeddings
        return embeddings * (torch.rand_like(embeddings[:, :1]) >= word_dropout)

    def encode_embeddings(self, embeddings: Tensor, batch: PackedBatch) -> Tensor:
        """Map `embeddings`, laid out as `batch`, to hidden states. Both are (tokens, width)."""
        return self.bert(embeddings, batch)

    def _tokenize_texts(self, texts: Sequence[str]) -> list[list[int]]:
        # The tokenizer rejects unpaired surrogates, which JSON input can contain.
        valid_texts = [text.encode(errors="replace").decode() for text in texts]
        return [encoding.ids for encoding in self._tokenizer.encode_batch(valid_texts)]

    def _embed_batch(self, sequences: list[list[int]]) -> list[NDArray[np.float32]]:
        batch = PackedBatch(sequences, get_device(self))
        with torch.autocast(batch.ids.device.type, enabled=False):
            states = self.encode_embeddings(self.embed_tokens(batch.ids), batch)
        pooled_states = (
            states[batch.starts] if self._checkpoint.pooling == "cls" else batch.mean(states)
        )
        # A view would keep its whole batch in the cache.
        return [row.copy() for row in F.normalize(pooled_states).cpu().numpy()]
