"""Block operations on small contiguous arrays. Numba's slice assignments go element by element."""

from typing import Any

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
