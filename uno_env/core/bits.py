"""Sets of seats, faces and actions, as the bits of an integer."""

import numpy as np

from uno_env.core.kernels import inlined, kernel


@kernel
def size(bits: int) -> int:
    count = np.int64(0)
    while bits:  # the compiler knows this loop, and makes one instruction of it
        bits &= bits - 1
        count += 1
    return count  # type: ignore[return-value]


@kernel
def lowest(bits: int) -> int:
    return size(~bits & bits - 1)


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


@inlined
def nth(bits: int, place: int) -> int:
    """The member at `place`, counting from 0 and from the lowest."""
    member = 0
    for width in (32, 16, 8, 4, 2, 1):  # without branches, so that a loop over games can be vectorised
        lower = size(bits >> member & (1 << width) - 1)
        beyond = place >= lower
        member, place = member + width * beyond, place - lower * beyond
    return member


@inlined
def nth_of_two(low: int, high: int, place: int) -> int:
    """The same for a set in two integers."""
    beyond = place >= size(low)
    return 64 * beyond + nth(high * beyond | low * (not beyond), place - size(low) * beyond)
