"""Block operations on small contiguous arrays. Numba's slice assignments go element by element."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


@intrinsic
def clear(context: Any, array: Any) -> Any:
    """`array[...] = 0`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = context.make_array(array)(context, builder, args[0])
        cgutils.memset(builder, block.data, builder.mul(block.nitems, block.itemsize), 0)
        return context.get_dummy_value()

    return (types.void(array), generate) if array.is_contig else None


@intrinsic
def copy_into(context: Any, target: Any, start: Any, source: Any) -> Any:
    """`target[start : start + source.size] = source.ravel()`, for arrays of one dtype that do not overlap."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        to = context.make_array(target)(context, builder, args[0])
        block = context.make_array(source)(context, builder, args[2])
        if context.enable_boundscheck:
            last = builder.add(args[1], builder.sub(block.nitems, block.nitems.type(1)))
            cgutils.do_boundscheck(context, builder, last, to.nitems)
        cgutils.raw_memcpy(builder, builder.gep(to.data, [args[1]]), block.data, block.nitems, block.itemsize)
        return context.get_dummy_value()

    fits = target.is_contig and source.is_contig and target.dtype == source.dtype
    return (types.void(target, types.intp, source), generate) if fits else None


@intrinsic
def prefetch(context: Any, array: Any, row: Any, offset: Any) -> Any:
    """Start to load the cache line that lies `offset` bytes into `array[row]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block, word = context.make_array(array)(context, builder, args[0]), cgutils.int32_t
        start = builder.bitcast(block.data, cgutils.voidptr_t)
        address = builder.gep(start, [builder.add(builder.mul(args[1], block.itemsize), args[2])])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, word(0), word(3), word(1)])  # to read, keep close, data
        return context.get_dummy_value()

    return types.void(array, types.intp, types.intp), generate


@intrinsic
def close_gap(context: Any, cards: Any, place: Any, end: Any) -> Any:
    """`cards[place : end - 1] = cards[place + 1 : end]`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block, one = context.make_array(cards)(context, builder, args[0]), args[1].type(1)
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, args[1], args[2])
            cgutils.do_boundscheck(context, builder, builder.sub(args[2], one), block.nitems)
        gap, after = builder.gep(block.data, [args[1]]), builder.add(args[1], one)
        source, count = builder.gep(block.data, [after]), builder.sub(args[2], after)
        cgutils.raw_memmove(builder, gap, source, count, block.itemsize)
        return context.get_dummy_value()

    return (types.void(cards, types.intp, types.intp), generate) if cards.is_contig else None


def _lanes(context: Any, builder: Any, kind: Any, array: Any, start: Any, width: int) -> Any:
    """A pointer to `width` bytes of an array, as one vector."""
    block = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, start, block.nitems)
        cgutils.do_boundscheck(context, builder, builder.add(start, start.type(width - 1)), block.nitems)
    return builder.bitcast(
        builder.gep(block.data, [start]), ir.VectorType(cgutils.int8_t, width).as_pointer()
    )


def _bit_spreader(width: int) -> Any:
    """Make `spread(out, start, ones, more)`: byte `start + i` becomes the sum of the two sets' bits `i`."""

    @intrinsic
    def spread(context: Any, out: Any, start: Any, ones: Any, more: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            flags, lanes = ir.VectorType(cgutils.bool_t, width), ir.VectorType(cgutils.int8_t, width)
            first, second = (
                builder.zext(builder.bitcast(builder.trunc(bits, ir.IntType(width)), flags), lanes)
                for bits in args[2:]
            )
            builder.store(
                builder.add(first, second), _lanes(context, builder, out, args[0], args[1], width), align=1
            )
            return context.get_dummy_value()

        return (types.void(out, types.intp, types.int64, types.int64), generate) if out.is_contig else None

    return spread


spread_8, spread_64 = _bit_spreader(8), _bit_spreader(64)


@intrinsic
def places_of(context: Any, cards: Any, start: Any, card: Any) -> Any:
    """The set of `i` below 16 for which byte `start + i` is `card`."""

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
