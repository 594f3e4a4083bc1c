"""How many of each face a hand or pile has, in two integers.

No coloured face has more than two copies, so the first integer has a bit for one copy and the second for
another. Each wild has four bits in the first, one for each copy. The bits lie where the `play` actions do.
"""

from collections.abc import Iterable

import numpy as np

from uno_env.core import bits
from uno_env.core.intrinsics import spread
from uno_env.core.kernels import kernel
from uno_env.core.structs import Array
from uno_env.games.uno import moves
from uno_env.games.uno.cards import COLORED_FACES, COLORS, RANKS, WILD, WILD_DRAW


def _actions(numbers: Iterable[int]) -> int:
    return int(np.uint64(sum(1 << number for number in numbers)).view(np.int64))


# Sets of `play` actions: of each face, each colour (and no colour), and each rank (and the wilds').
COLORED = _actions(range(COLORED_FACES))
WILDS = _actions(range(moves.PLAY_WILD, moves.PLAY_WILD_DRAW))
WILD_DRAWS = _actions(range(moves.PLAY_WILD_DRAW, moves.NAME_COLOR))
PLAYS_OF_FACE = np.array([*(1 << face for face in range(COLORED_FACES)), WILDS, WILD_DRAWS], np.int64)
PLAYS_OF_COLOR = np.array(
    [*(_actions(range(c * RANKS, (c + 1) * RANKS)) for c in range(COLORS)), 0], np.int64
)
PLAYS_OF_RANK = np.array(
    [*(_actions(range(rank, COLORED_FACES, RANKS)) for rank in range(RANKS)), WILDS, WILD_DRAWS], np.int64
)


def plays_in_colors(colors: tuple[int, ...]) -> int:
    """The plays of these colours' faces, and of the wilds that name them."""
    return _actions(
        action for action in moves.COLOR_ACTIONS[list(colors)].ravel().tolist() if action < moves.NAME_COLOR
    )


@kernel
def add(counts: Array, face: int) -> None:
    counts[1] |= counts[0] & PLAYS_OF_FACE[face] & COLORED
    counts[0] |= bits.lowest_alone(PLAYS_OF_FACE[face] & ~counts[0])


@kernel
def remove(counts: Array, face: int) -> None:
    counts[0] ^= bits.lowest_alone(PLAYS_OF_FACE[face] & counts[0] & ~counts[1])
    counts[1] &= ~PLAYS_OF_FACE[face]


@kernel
def plays(counts: Array) -> int:
    """Every `play` action that these faces have."""
    return counts[0] | WILDS * (counts[0] & WILDS != 0) | WILD_DRAWS * (counts[0] & WILD_DRAWS != 0)


@kernel
def write(counts: Array, out: Array, start: int) -> None:
    """A byte for each face. This zeroes the six bytes after them, so write fields in rising order."""
    spread(out, start, 64, counts[0] & COLORED, counts[1])
    out[start + WILD], out[start + WILD_DRAW] = (
        bits.size(counts[0] & WILDS),
        bits.size(counts[0] & WILD_DRAWS),
    )
