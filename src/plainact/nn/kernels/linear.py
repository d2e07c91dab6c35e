"""A linear layer that multiplies 16-bit integers on the CPU.

A CPU does up to twice as many multiply-adds in int16 as in float32. With AVX2, int8 is no faster
than int16, and is less accurate. Each row has its own scale and integer sums are exact, so an
output row does not depend on the rest of its batch.

PyTorch has no int16 product, and LLVM does not vectorize a loop to one, so the innermost loop is
written in LLVM's portable vector IR.
"""

from typing import Any

import numpy as np
import torch
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray
from torch import nn

from plainact.nn.kernels.compilation import (
    FAST_MATH,
    Float32Array,
    compile_kernel,
    declare_intrinsic,
)

# Rows are scaled to this L2 norm. By Cauchy-Schwarz, no dot product can then overflow int32.
ROW_NORM = 32767
TILE_ROWS, TILE_COLUMNS = 6, 16  # the accumulators fit in the registers of AVX2
BLOCK_ROWS = 48  # the inputs that stay in the L2 cache during one pass over the weights

type Int32Array = NDArray[np.int32]


class Int16Projection:
    """The frozen `norm` and `linear`, and then a ReLU if `has_relu`, on NumPy arrays."""

    def __init__(
        self, linear: nn.Linear, norm: nn.LayerNorm | None = None, has_relu: bool = False
    ) -> None:
        weight = linear.weight.numpy()
        self._bias = np.zeros((1, len(weight)), np.float32)
        if linear.bias is not None:
            self._bias += linear.bias.numpy()
        if norm:  # its bias and gain are folded into the linear layer
            if norm.bias is not None:
                self._bias += weight @ norm.bias.numpy()
            weight = weight * norm.weight.numpy()
        self._epsilon, self._min_output = norm.eps if norm else 0.0, 0.0 if has_relu else -np.inf
        pairs, self._scales = _quantize_rows(np.ascontiguousarray(weight), 0.0)
        pairs = np.pad(pairs, ((0, -len(pairs) % TILE_COLUMNS), (0, 0)))
        panels = torch.from_numpy(pairs).unflatten(0, (-1, TILE_COLUMNS)).mT
        self._panels = panels.contiguous().numpy()  # PyTorch aligns its copy to cache lines

    def __call__(self, inputs: Float32Array, residual: Float32Array | None = None) -> Float32Array:
        """Map `inputs`, (rows, inputs), to (rows, outputs), with a relative error below 0.1%.

        `residual`, (rows, outputs), is added in place of the bias.
        """
        addends = self._bias if residual is None else residual
        outputs = np.empty((len(inputs), len(self._scales)), np.float32)  # Numba returns it slowly
        _apply_linear(
            inputs, self._panels, self._scales, addends, self._epsilon, self._min_output, outputs
        )
        return outputs


@compile_kernel(fastmath=FAST_MATH)
def _quantize_rows(rows: Float32Array, epsilon: float) -> tuple[Int32Array, Float32Array]:
    """Return `rows` in int16, two to an int32, and their scales.

    A positive `epsilon` first standardizes each row, as a layer norm does.
    """
    row_count, width = rows.shape
    integers = np.zeros((row_count, width + width % 2), np.int16)
    scales = np.empty(row_count, np.float32)
    for row in range(row_count):
        mean, squared_norm = np.float32(0), np.float32(1e-30)  # zeros need a finite scale
        if epsilon:
            for column in range(width):
                mean += rows[row, column]
            mean /= np.float32(width)
        for column in range(width):
            squared_norm += (rows[row, column] - mean) * (rows[row, column] - mean)
        scales[row] = np.sqrt(squared_norm) / ROW_NORM
        inverse_scale = np.float32(1) / scales[row]
        for column in range(width):
            integers[row, column] = np.int32(np.rint((rows[row, column] - mean) * inverse_scale))
        if epsilon:
            scales[row] /= np.sqrt(squared_norm / width + epsilon)
    return integers.view(np.int32), scales


@compile_kernel()
def _apply_linear(
    inputs: Float32Array,
    panels: Int32Array,
    weight_scales: Float32Array,
    addends: Float32Array,
    epsilon: float,
    min_output: float,
    outputs: Float32Array,
) -> None:
    """Multiply `inputs` by `panels`, (outputs / TILE_COLUMNS, inputs / 2, TILE_COLUMNS).

    `epsilon` is that of `_quantize_rows`. `addends`, (1 or rows, outputs), are added, and the sums
    are raised to `min_output` and written to `outputs`.
    """
    products = np.empty((min(BLOCK_ROWS, len(inputs)), len(panels) * TILE_COLUMNS), np.int32)
    for start in range(0, len(inputs), BLOCK_ROWS):
        pairs, scales = _quantize_rows(inputs[start : start + BLOCK_ROWS], epsilon)
        tiled_row_count = len(pairs) - len(pairs) % TILE_ROWS
        for panel in range(len(panels)):
            for row in range(0, tiled_row_count, TILE_ROWS):
                _multiply_tile(pairs, panels, products, row, panel, TILE_ROWS)
            for row in range(tiled_row_count, len(pairs) - 1, 2):
                _multiply_tile(pairs, panels, products, row, panel, 2)
            if len(pairs) % 2:  # TILE_ROWS is even
                _multiply_tile(pairs, panels, products, len(pairs) - 1, panel, 1)
        for row in range(len(scales)):
            scale, row_addends, row_outputs = (
                scales[row],
                addends[(start + row) % len(addends)],
                outputs[start + row],
            )
            for column in range(len(weight_scales)):
                product = np.float32(products[row, column]) * scale * weight_scales[column]
                row_outputs[column] = max(product + row_addends[column], np.float32(min_output))


@declare_intrinsic
def _multiply_tile(
    typing_context: Any, pairs: Any, panels: Any, products: Any, row: Any, panel: Any, height: Any
) -> Any:
    """Set the tile of `products` that is `height` of `pairs`, from `row`, times one `panel`."""
    int32 = ir.IntType(32)
    sum_vector = ir.VectorType(int32, TILE_COLUMNS)
    pair_vector = ir.VectorType(ir.IntType(16), 2 * TILE_COLUMNS)
    product_vector = ir.VectorType(int32, 2 * TILE_COLUMNS)
    zeros = sum_vector(None)
    even_lanes, odd_lanes = (sum_vector([*range(lane, 2 * TILE_COLUMNS, 2)]) for lane in (0, 1))

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def get_pointer(argument_index: int, *indices: Any) -> Any:
            array_type = signature.args[argument_index]
            array = context.make_array(array_type)(context, builder, arguments[argument_index])
            return cgutils.get_item_pointer(context, builder, array_type, array, indices)

        def widen_pairs(vector: Any) -> Any:
            return builder.sext(builder.bitcast(vector, pair_vector), product_vector)

        first_row, panel_index = arguments[3:5]
        rows = [
            builder.add(first_row, cgutils.intp_t(offset)) for offset in range(height.literal_value)
        ]
        sums = [cgutils.alloca_once_value(builder, zeros) for _ in rows]
        shape = context.make_array(pairs)(context, builder, arguments[0]).shape
        with cgutils.for_range(builder, builder.extract_value(shape, 1)) as loop:
            pointer = get_pointer(1, panel_index, loop.index, cgutils.intp_t(0))
            weights = builder.load(builder.bitcast(pointer, sum_vector.as_pointer()), align=4)
            for row_index, total in zip(rows, sums, strict=True):
                pair = builder.load(get_pointer(0, row_index, loop.index))
                vector = builder.insert_element(zeros, pair, int32(0))
                inputs = widen_pairs(builder.shuffle_vector(vector, zeros, zeros))
                # On x86, LLVM selects one vpmaddwd for this product and the sum of adjacent lanes.
                terms = builder.mul(inputs, widen_pairs(weights))
                halves = (
                    builder.shuffle_vector(terms, terms, lanes) for lanes in (even_lanes, odd_lanes)
                )
                builder.store(builder.add(builder.load(total), builder.add(*halves)), total)
        column = builder.mul(panel_index, cgutils.intp_t(TILE_COLUMNS))
        for row_index, total in zip(rows, sums, strict=True):
            pointer = builder.bitcast(get_pointer(2, row_index, column), sum_vector.as_pointer())
            builder.store(builder.load(total), pointer, align=4)

    return types.void(pairs, panels, products, row, panel, height), generate_code
