"""Operations on small contiguous arrays, as hand-made machine code. Each stands below its definition."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from uno_env.core.kernels import intrinsic_for
from uno_env.core.structs import Array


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
    """A pointer to `width` items of an array, as one vector."""
    block = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, start, block.nitems)
        cgutils.do_boundscheck(context, builder, builder.add(start, start.type(width - 1)), block.nitems)
    lanes = ir.VectorType(context.get_data_type(kind.dtype), width)
    return builder.bitcast(builder.gep(block.data, [start]), lanes.as_pointer())


def _repeated(builder: Any, number: Any, lanes: Any) -> Any:
    first = builder.insert_element(lanes(None), builder.trunc(number, lanes.element), cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, lanes.count)(None))


def _spread(out: Array, start: int, width: int, sets: tuple[int, ...], unit: int) -> None:
    """Byte `start + i` becomes `unit` times the sum of the sets' bits `i`. `width` must be a constant."""
    for bit in range(width):
        total = 0
        for members in sets:
            total += members >> bit & 1
        out[start + bit] = unit * total


@intrinsic_for(_spread)
def spread(context: Any, out: Any, start: Any, width: Any, sets: Any, unit: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        count, whole = width.literal_value, 8 if width.literal_value <= 8 else 64
        units = _repeated(builder, args[4], ir.VectorType(cgutils.int8_t, whole))
        total = zeros = units.type(None)
        for members in cgutils.unpack_tuple(builder, args[3]):
            flags = builder.bitcast(
                builder.trunc(members, ir.IntType(whole)), ir.VectorType(cgutils.bool_t, whole)
            )
            total = builder.add(total, builder.select(flags, units, zeros))
        wanted = builder.shuffle_vector(
            total, total, ir.VectorType(cgutils.int32_t, count)(list(range(count)))
        )
        builder.store(wanted, _lanes(context, builder, out, args[0], args[1], count), align=1)
        return context.get_dummy_value()

    fits = out.is_contig and isinstance(width, types.IntegerLiteral)
    words = types.UniTuple(types.int64, len(sets))
    return (types.void(out, types.intp, width, words, types.int64), generate) if fits else None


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
        wanted = _repeated(builder, args[2], block.type)
        return builder.zext(
            builder.bitcast(builder.icmp_unsigned("==", block, wanted), ir.IntType(16)), args[1].type
        )

    return (types.int64(cards, types.int64, types.int64), generate) if cards.is_contig else None


def _places_with(sets: Array, start: int, members: int) -> int:
    """The set of `i` below 64 for which `sets[start + i]` has any of these members."""
    places = 0
    for place in range(64):
        places |= (sets[start + place] & members != 0) << place
    return places


@intrinsic_for(_places_with)
def places_with(context: Any, sets: Any, start: Any, members: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = builder.load(_lanes(context, builder, sets, args[0], args[1], 64), align=1)
        found = builder.and_(block, _repeated(builder, args[2], block.type))
        return builder.bitcast(builder.icmp_unsigned("!=", found, block.type(None)), args[1].type)

    return (types.int64(sets, types.int64, types.int64), generate) if sets.is_contig else None
