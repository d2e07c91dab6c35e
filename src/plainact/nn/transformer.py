"""The transformer that every built-in network is made of.

Choices made for a CPU:
- tokens are packed, and padded only inside PyTorch's attention;
- pre-norm layers with ReLU and no biases, so there are few passes over memory;
- no dropout, whose random masks cost as much as the matrix products. Models drop input words
  instead, and the optimizer decays weights;
- the decoder's layers share one projection of the encoder's output.

LayerFunction defines a layer once, for both of `nn.backends`.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import cast

import numpy as np
import torch
from msgspec import Struct, field
from torch import Tensor, nn
from torch.nn import functional as F

from plainact.constraints import LayerSize
from plainact.nn.attention import MASK_VALUE, KeyValues, PackedSource, compute_attention
from plainact.nn.backends import (
    TORCH_BACKEND,
    Array,
    Backend,
    Projection,
    can_use_kernels,
    load_kernel_backend,
)
from plainact.nn.packing import PackedBatch

MAX_POSITIONS = 320
EMBEDDING_STD = 0.3


class TransformerConfig(Struct, frozen=True, forbid_unknown_fields=True):
    """The sizes of a transformer stack."""

    layer_count: LayerSize = field(default=3, name="layers")
    width: LayerSize = 128
    head_count: LayerSize = field(default=4, name="heads")
    feed_forward_width: LayerSize = field(default=256, name="hidden")

    def __post_init__(self) -> None:
        if self.width % self.head_count:
            raise ValueError(
                f"`width` ({self.width}) must be a multiple of `heads` ({self.head_count})"
            )

    @property
    def head_width(self) -> int:
        """The width of one attention head."""
        return self.width // self.head_count


def create_embedding(vocabulary_size: int, width: int) -> nn.Embedding:
    """Return a table of `vocabulary_size` vectors of `width`, at the scale of the activations."""
    embedding = nn.Embedding(vocabulary_size, width)
    nn.init.normal_(embedding.weight, std=EMBEDDING_STD)
    return embedding


def create_factorized_embedding(
    vocabulary_size: int, width: int, embedding_size: int | None
) -> nn.Module:
    """Return `vocabulary_size` vectors of `embedding_size`, if given, projected to `width`."""
    if embedding_size is None:
        return create_embedding(vocabulary_size, width)
    projection = nn.Linear(embedding_size, width, bias=False)
    nn.init.normal_(projection.weight, std=embedding_size**-0.5)
    return nn.Sequential(create_embedding(vocabulary_size, embedding_size), projection)


class TransformerLayer(nn.Module):
    """The parameters of one layer of the sizes in `config`; a decoder's `has_cross_attention`."""

    def __init__(self, config: TransformerConfig, has_cross_attention: bool) -> None:
        super().__init__()
        width, create_linear = config.width, partial(nn.Linear, bias=False)
        norm_count = 3 if has_cross_attention else 2
        self.norms = nn.ModuleList(nn.LayerNorm(width, bias=False) for _ in range(norm_count))
        self.query_key_value = create_linear(width, 3 * width)
        self.output_projection = create_linear(width, width)
        self.up_projection = create_linear(width, config.feed_forward_width)
        self.down_projection = create_linear(config.feed_forward_width, width)
        if has_cross_attention:
            self.cross_query = create_linear(width, width)
            self.cross_output_projection = create_linear(width, width)


class LayerFunction:
    """What `layer` computes, in the operations of `backend`."""

    def __init__(self, layer: TransformerLayer, backend: Backend) -> None:
        create_projection, norms = backend.create_projection, layer.norms
        self._query_key_value = create_projection(layer.query_key_value, norms[0])
        self._output_projection = create_projection(layer.output_projection)
        self._up_projection = create_projection(layer.up_projection, norms[1], has_relu=True)
        self._down_projection = create_projection(layer.down_projection)
        if hasattr(layer, "cross_query"):
            self._cross_query = create_projection(layer.cross_query, norms[2])
            self._cross_output_projection = create_projection(layer.cross_output_projection)

    def __call__(
        self,
        hidden_states: Array,
        self_attention: Callable[[Array], Array],
        cross_attention: Callable[[Array], Array] | None = None,
    ) -> Array:
        """Transform `hidden_states`, (tokens, width). Each sublayer adds to them.

        `self_attention` and `cross_attention` map projections to (tokens, width). They are
        arguments so that training and cached decoding share this code.
        """
        attention_output = self_attention(self._query_key_value(hidden_states))
        hidden_states = self._output_projection(attention_output, hidden_states)
        if cross_attention:
            attention_output = cross_attention(self._cross_query(hidden_states))
            hidden_states = self._cross_output_projection(attention_output, hidden_states)
        return self._down_projection(self._up_projection(hidden_states), hidden_states)


class _TransformerStack(nn.Module):
    def __init__(self, config: TransformerConfig, has_cross_attention: bool) -> None:
        super().__init__()
        self.config = config
        self.position_embedding = create_embedding(MAX_POSITIONS, config.width)
        self.layers = nn.ModuleList(
            TransformerLayer(config, has_cross_attention) for _ in range(config.layer_count)
        )
        self.norm = nn.LayerNorm(config.width)

    def bind_layers(self, backend: Backend) -> list[LayerFunction]:
        """Return the layers in the operations of `backend`."""
        return [LayerFunction(cast(TransformerLayer, layer), backend) for layer in self.layers]

    def _split_heads(self, padded_states: Tensor, count: int) -> tuple[Tensor, ...]:
        """Split (batch, length, count * width) into `count` of (batch, heads, length, -1)."""
        head_states = padded_states.unflatten(2, (count, self.config.head_count, -1)).permute(
            2, 0, 3, 1, 4
        )
        return head_states.contiguous().unbind()

    def _attend_to_self(self, batch: PackedBatch, bias: Tensor, projections: Tensor) -> Tensor:
        queries, keys, values = self._split_heads(batch.pad(projections), 3)
        outputs = compute_attention(queries, KeyValues(keys, values, bias))
        return batch.unpad(outputs, len(projections))


class TransformerEncoder(_TransformerStack):
    """A bidirectional stack of the sizes in `config`."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config, has_cross_attention=False)
        # A small model is slow to learn local attention, so a depthwise convolution supplies it.
        self.convolution_kernel = nn.Parameter(torch.randn(3, config.width) * 0.3)

    def forward(self, embeddings: Tensor, batch: PackedBatch) -> Tensor:
        """Map `embeddings`, laid out as `batch`, to hidden states. Both are (tokens, width)."""
        positions, padded_embeddings = batch.positions[:, None], F.pad(embeddings, (0, 0, 2, 1))
        hidden_states = (
            embeddings
            + self.position_embedding(batch.positions)
            + padded_embeddings[:-3] * (positions > 1) * self.convolution_kernel[0]
            + padded_embeddings[1:-2] * (positions > 0) * self.convolution_kernel[1]
            + padded_embeddings[3:] * (positions.roll(-1) > 0) * self.convolution_kernel[2]
        )
        if can_use_kernels(hidden_states, self.convolution_kernel):
            backend, layers = load_kernel_backend(), self._kernel_layers
            self_attention = self._bind_packed_attention(backend, batch)
            hidden_states = backend.convert_tensor(hidden_states)
        else:
            layers, hidden_states = (
                self.bind_layers(TORCH_BACKEND),
                batch.round_up_rows(hidden_states),
            )
            self_attention = partial(self._attend_to_self, batch, _build_padding_bias(batch))
        for layer in layers:
            hidden_states = layer(hidden_states, self_attention)
        return self.norm(torch.as_tensor(hidden_states))[: len(positions)]

    @cached_property
    def _kernel_layers(self) -> list[LayerFunction]:
        return self.bind_layers(load_kernel_backend())

    def _bind_packed_attention(
        self, backend: Backend, batch: PackedBatch
    ) -> Callable[[Array], Array]:
        """Return self-attention within each sequence of `batch`, with no padding."""
        attend_to_entries = backend.create_attention(self.config.head_count, self.config.head_width)
        lengths = batch.lengths.numpy()
        starts = batch.starts.numpy().repeat(lengths)
        spans = np.arange(len(starts)), starts, lengths.repeat(lengths)
        return lambda rows: attend_to_entries(rows, rows, *spans)


class TransformerDecoder(_TransformerStack):
    """A causal stack with cross-attention, of the sizes in `config`."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config, has_cross_attention=True)
        self.source_key_value = nn.Linear(config.width, 2 * config.width, bias=False)

    def project_source(self, encoder_states: Tensor, batch: PackedBatch) -> PackedSource:
        """Return what to cross-attend to in `encoder_states`, (tokens, width), of `batch`."""
        if can_use_kernels(encoder_states, self.source_key_value.weight):
            table = self._kernel_source_projection(
                load_kernel_backend().convert_tensor(encoder_states)
            )
            return PackedSource(torch.from_numpy(table), batch)
        return PackedSource(self.source_key_value(batch.round_up_rows(encoder_states)), batch)

    def forward(self, embeddings: Tensor, batch: PackedBatch, source: PackedSource) -> Tensor:
        """Decode all `embeddings`, (tokens, width), of `batch` at once, attending to `source`.

        In training the result has extra rows: see `PackedBatch.round_up_rows`.
        """
        hidden_states = batch.round_up_rows(embeddings + self.position_embedding(batch.positions))
        causal_bias = hidden_states.new_full((batch.padded_shape[1],) * 2, MASK_VALUE).triu(1)
        keys, values = self._split_heads(source.batch.pad(source.table), 2)
        padded_source = KeyValues(keys, values, _build_padding_bias(source.batch))

        def attend_to_source(queries: Tensor) -> Tensor:
            outputs = compute_attention(self._split_heads(batch.pad(queries), 1)[0], padded_source)
            return batch.unpad(outputs, len(queries))

        self_attention = partial(self._attend_to_self, batch, causal_bias)
        for layer in self.bind_layers(TORCH_BACKEND):
            hidden_states = layer(hidden_states, self_attention, attend_to_source)
        return self.norm(hidden_states)

    @cached_property
    def _kernel_source_projection(self) -> Projection:
        return load_kernel_backend().create_projection(self.source_key_value)


def _build_padding_bias(batch: PackedBatch) -> Tensor:
    return ~batch.mask[:, None, None] * MASK_VALUE
