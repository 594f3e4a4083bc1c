"""Operations on small contiguous arrays, as hand-made machine code. Each stands below its definition."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from uno_env.core.kernels import intrinsic_for
from uno_env.core.structs import Array


def _clear(array: Array) -> None:
    array[:] = 0


@intrinsic_for(_clear)
def clear(context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = context.make_array(array)(context, builder, args[0])
        cgutils.memset(builder, block.data, builder.mul(block.nitems, block.itemsize), 0)
        return context.get_dummy_value()

    return (types.void(array), generate) if array.is_contig else None


def _prefetch(array: Array, row: int, offset: int) -> None:
    """Start to load the cache line that lies `offset` bytes into `array[row]`."""


@intrinsic_for(_prefetch)
def prefetch(context: Any, array: Any, row: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block, word = context.make_array(array)(context, builder, args[0]), cgutils.int32_t
        start = builder.bitcast(block.data, cgutils.voidptr_t)
        address = builder.gep(start, [builder.add(builder.mul(args[1], block.itemsize), args[2])])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, word(0), word(3), word(1)])  # to read, keep close, data
        return context.get_dummy_value()

    return types.void(array, types.intp, types.intp), generate


def _lanes(context: Any, builder: Any, kind: Any, array: Any, start: Any, width: int) -> Any:
    """A pointer to `width` bytes of an array, as one vector."""
    block = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, start, block.nitems)
        cgutils.do_boundscheck(context, builder, builder.add(start, start.type(width - 1)), block.nitems)
    return builder.bitcast(
        builder.gep(block.data, [start]), ir.VectorType(cgutils.int8_t, width).as_pointer()
    )


def _spread(out: Array, start: int, width: int, ones: int, more: int) -> None:
    """Byte `start + i` becomes the sum of the two sets' bits `i`. `width` must be a constant."""
    for bit in range(width):
        out[start + bit] = (ones >> bit & 1) + (more >> bit & 1)


@intrinsic_for(_spread)
def spread(context: Any, out: Any, start: Any, width: Any, ones: Any, more: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        count = width.literal_value
        flags, lanes = ir.VectorType(cgutils.bool_t, count), ir.VectorType(cgutils.int8_t, count)
        first, second = (
            builder.zext(builder.bitcast(builder.trunc(bits, ir.IntType(count)), flags), lanes)
            for bits in args[3:]
        )
        target = _lanes(context, builder, out, args[0], args[1], count)
        builder.store(builder.add(first, second), target, align=1)
        return context.get_dummy_value()

    fits = out.is_contig and isinstance(width, types.IntegerLiteral)
    return (types.void(out, types.intp, width, types.int64, types.int64), generate) if fits else None


def _places_of(cards: Array, start: int, card: int) -> int:
    """The set of `i` below 16 for which byte `start + i` is `card`."""
    places = 0
    for place in range(16):
        places |= (cards[start + place] == card) << place
    return places


@intrinsic_for(_places_of)
def places_of(context: Any, cards: Any, start: Any, card: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = builder.load(_lanes(context, builder, cards, args[0], args[1], 16), align=1)
        wanted = block.type(None)
        for lane in range(16):
            wanted = builder.insert_element(
                wanted, builder.trunc(args[2], cgutils.int8_t), cgutils.int32_t(lane)
            )
        return builder.zext(
            builder.bitcast(builder.icmp_unsigned("==", block, wanted), ir.IntType(16)), args[1].type
        )

    return (types.int64(cards, types.int64, types.int64), generate) if cards.is_contig else None
