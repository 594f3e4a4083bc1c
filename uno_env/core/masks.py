"""A bool mask as a set of actions, so that agents' kernels visit only the legal ones."""

from uno_env.core import bits
from uno_env.core.intrinsics import places_of
from uno_env.core.kernels import inlined
from uno_env.core.structs import Array


@inlined
def actions_in(mask: Array, word: int) -> int:
    """The set of the legal actions from `64 * word` to `64 * word + 63`, counted from the first of them."""
    first, end, found = 64 * word, min(64 * word + 64, len(mask)), 0
    if len(mask) < 16:
        for action in range(first, end):
            found |= mask[action] << action
        return found
    for start in range(first, end, 16):
        overlap = max(start + 16 - end, 0)  # the last sixteen may reach back into those before
        found |= places_of(mask, start - overlap, 1) >> overlap << start - first
    return found


@inlined
def list_actions(mask: Array, out: Array) -> int:
    """Write the legal actions into `out`, in order, and return how many there are."""
    count = 0
    for word in range(2):
        actions = actions_in(mask, word)
        while actions:
            out[count] = 64 * word + bits.lowest(actions)
            actions ^= bits.lowest_alone(actions)
            count += 1
    return count
