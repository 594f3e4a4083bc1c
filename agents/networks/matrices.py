"""The matrix operations of a compiled network, on float32 arrays with a row for each item.

A row's result never depends on the other rows, so a network plays alike however the games are batched. A
BLAS library does not promise that, and runs threads of its own.
"""

from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from uno_env.core.kernels import array_kernel, intrinsic_for, kernel, summing_kernel
from uno_env.core.structs import CACHE_LINE, Array, new_states

NONE = -1
"""In place of a row's number."""
ZERO = np.float32(0)
TILE_WIDTH = 32
"""Every layer's width is a multiple of this."""
HAS_AVX512 = bool(binding.get_host_cpu_features().get("avx512f"))
TALL, NARROW = (8, 32) if HAS_AVX512 else (6, 16)
"""The shape of the usual tile, which must fit in the vector registers."""


def _add_tile(left: Array, right: Array, out: Array, row: int, column: int, height: int, width: int) -> None:
    """One tile of `out += left @ right`. `height` and `width` must be constants."""
    rows, columns = slice(row, row + height), slice(column, column + width)
    out[rows, columns] += left[rows] @ right[:, columns]


@intrinsic_for(_add_tile)
def add_tile(
    context: Any, left: Any, right: Any, out: Any, row: Any, column: Any, height: Any, width: Any
) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kinds, word = (left, right, out), cgutils.int32_t
        arrays = [
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(kinds, args, strict=False)
        ]
        lanes, first_row, first_column = ir.VectorType(ir.FloatType(), width.literal_value), args[3], args[4]
        rows = [builder.add(first_row, first_row.type(i)) for i in range(height.literal_value)]
        fma = ir.FunctionType(lanes, [lanes] * 3)
        multiply_add = cgutils.get_or_insert_function(builder.module, fma, f"llvm.fmuladd.v{lanes.count}f32")

        def address(array: Any, *index: Any) -> Any:
            return cgutils.get_item_pointer(context, builder, kinds[arrays.index(array)], array, index)

        def strip(array: Any, row: Any) -> Any:
            return builder.bitcast(address(array, row, first_column), lanes.as_pointer())

        factors, weights, totals = arrays
        sums = [cgutils.alloca_once_value(builder, builder.load(strip(totals, i), align=4)) for i in rows]
        with cgutils.for_range(builder, builder.extract_value(weights.shape, 0)) as loop:
            weight = builder.load(strip(weights, loop.index), align=4)
            for i, total in zip(rows, sums, strict=True):
                one = builder.insert_element(
                    lanes(None), builder.load(address(factors, i, loop.index)), word(0)
                )
                factor = builder.shuffle_vector(one, one, ir.VectorType(word, lanes.count)(None))
                builder.store(builder.call(multiply_add, [factor, weight, builder.load(total)]), total)
        for i, total in zip(rows, sums, strict=True):
            builder.store(builder.load(total), strip(totals, i), align=4)
        return context.get_dummy_value()

    fits = right.layout == out.layout == "C" and all(
        isinstance(one, types.IntegerLiteral) for one in (height, width)
    )
    return (types.void(left, right, out, types.intp, types.intp, height, width), generate) if fits else None


@kernel
def add_product(out: Array, left: Array, right: Array) -> None:
    """`out += left @ right`."""
    assert left.shape == (out.shape[0], right.shape[0])
    assert right.shape[1] == out.shape[1] and out.shape[1] % TILE_WIDTH == 0
    if not len(right):
        return
    tiled = len(out) - len(out) % TALL
    for row in range(0, tiled, TALL):
        for column in range(0, out.shape[1], NARROW):
            add_tile(left, right, out, row, column, TALL, NARROW)
    paired = len(out) - len(out) % 2
    for row in range(tiled, paired, 2):
        for column in range(0, out.shape[1], TILE_WIDTH):
            add_tile(left, right, out, row, column, 2, TILE_WIDTH)
    for row in range(paired, len(out)):
        for column in range(0, out.shape[1], TILE_WIDTH):
            add_tile(left, right, out, row, column, 1, TILE_WIDTH)


@array_kernel
def zeros(rows: int, columns: int) -> Array:
    """It starts at a cache line, so that no strip of a tile straddles two."""
    memory = np.zeros(rows * columns + CACHE_LINE // 4, np.float32)
    start = -np.int64(memory.ctypes.data) % CACHE_LINE // 4
    return memory[start : start + rows * columns].reshape(rows, columns)


def aligned(array: Array) -> Array:
    """A copy in float32 that starts at a cache line, as weights should."""
    copy = new_states(np.dtype(np.float32), array.size).reshape(array.shape)
    copy[:] = array
    return copy


@array_kernel
def product(left: Array, right: Array) -> Array:
    out = zeros(len(left), right.shape[1])
    add_product(out, left, right)
    return out


@summing_kernel
def dot(first: Array, second: Array) -> Any:
    total = ZERO
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@kernel
def add_scaled(out: Array, row: Array, factor: Any) -> None:
    for i in range(len(out)):
        out[i] += factor * row[i]


@kernel
def add_picked(out: Array, source: Array, picks: Array) -> None:
    """`out += source[picks]`, but for those that are NONE."""
    for i in range(len(picks)):
        if picks[i] != NONE:
            add_scaled(out[i], source[picks[i]], np.float32(1))


@kernel
def add_pooled(out: Array, source: Array, groups: Array) -> None:
    """Add each row of `source` to the row of `out` that `groups` gives it. This undoes a pick, backwards."""
    for i in range(len(groups)):
        if groups[i] != NONE:
            add_scaled(out[groups[i]], source[i], np.float32(1))


@array_kernel
def picked(source: Array, picks: Array) -> Array:
    out = zeros(len(picks), source.shape[1])
    add_picked(out, source, picks)
    return out


@array_kernel
def pooled(source: Array, groups: Array, count: int) -> Array:
    out = zeros(count, source.shape[1])
    add_pooled(out, source, groups)
    return out


@kernel
def rectify(codes: Array) -> None:
    """ReLU, in place."""
    for i in range(codes.size):
        codes.flat[i] = ZERO if codes.flat[i] < ZERO else codes.flat[i]


@kernel
def rectify_backwards(gradient: Array, codes: Array) -> None:
    for i in range(codes.size):
        gradient.flat[i] = gradient.flat[i] if codes.flat[i] > ZERO else ZERO
