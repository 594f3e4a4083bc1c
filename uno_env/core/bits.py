"""Sets of seats, faces and actions, as the bits of an integer."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from uno_env.core.kernels import kernel


@intrinsic
def _population(context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def _trailing_zeros(context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


@kernel
def size(bits: int) -> int:
    return _population(bits)


@kernel
def lowest(bits: int) -> int:
    return _trailing_zeros(bits)


@kernel
def lowest_alone(bits: int) -> int:
    """The set of the lowest member, if there is one."""
    return bits & np.int64(np.uint64(0) - np.uint64(bits))  # type: ignore[return-value]


@kernel
def shifted_down(bits: int, count: int) -> int:
    """Shift right without copying the sign."""
    return np.int64(np.uint64(bits) >> np.uint64(count))  # type: ignore[return-value]


@kernel
def has(bits: int, member: int) -> bool:
    return (bits >> member) & 1 == 1


@kernel
def nth(bits: int, place: int) -> int:
    """The member at `place`, counting from 0 and from the lowest."""
    for _ in range(place):
        bits ^= 1 << lowest(bits)
    return lowest(bits)


@kernel
def nth_of_two(low: int, high: int, place: int) -> int:
    """The same for a set in two integers."""
    return nth(low, place) if place < size(low) else 64 + nth(high, place - size(low))
