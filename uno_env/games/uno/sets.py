"""Sets of cards, in two integers. On each side a card has a slot, which is its bit in them.

No coloured face has more than two copies, so each integer has a bit for one of them.
Each wild has four bits in the first, one for each copy. The bits lie where the `play` actions do.
"""

from collections.abc import Iterable

import numpy as np

from uno_env.core import bits
from uno_env.core.intrinsics import places_with, spread
from uno_env.core.kernels import inlined, kernel
from uno_env.core.structs import Array
from uno_env.games.uno import moves
from uno_env.games.uno.cards import COLORED_FACES, COLORS, RANKS, WILD

Cards = tuple[int, int]
NO_CARDS = (0, 0)
SLOTS = 128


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


def slot_of(face: int, copy: int) -> int:
    if face < WILD:
        return 64 * copy + face
    return (moves.PLAY_WILD if face == WILD else moves.PLAY_WILD_DRAW) + copy


def of_slots(slots: list[int]) -> Cards:
    return _actions(slot for slot in slots if slot < 64), _actions(slot - 64 for slot in slots if slot >= 64)


@kernel
def add_if(cards: Array, slot: int, wanted: bool) -> None:
    cards[slot >> 6] |= wanted << (slot & 63)


@kernel
def toggle(cards: Array, slot: int) -> None:
    """Add a card that is not there, or remove one that is."""
    cards[slot >> 6] ^= 1 << (slot & 63)


@inlined
def of_seat(seats_by_slot: Array, seat: int) -> Cards:
    return places_with(seats_by_slot, 0, 1 << seat), places_with(seats_by_slot, 64, 1 << seat)


@kernel
def common(one: Array | Cards, other: Array | Cards) -> Cards:
    return one[0] & other[0], one[1] & other[1]


@kernel
def choose(where: Cards, inside: Cards, outside: Cards) -> Cards:
    """The cards of `inside` that are in `where`, and those of `outside` that are not.

    LLVM would take `a & w | b & ~w` for a choice between vectors of bits, which only AVX-512 makes quickly.
    """
    return outside[0] ^ (inside[0] ^ outside[0]) & where[0], outside[1] ^ (inside[1] ^ outside[1]) & where[1]


@kernel
def take_lowest(cards: Cards) -> tuple[int, Cards]:
    """The lowest slot of a set that has one, and the set without it."""
    first, second = bits.lowest_alone(cards[0]), bits.lowest_alone(cards[1]) * (cards[0] == 0)
    return bits.lowest(first | second) + 64 * (first == 0), (cards[0] ^ first, cards[1] ^ second)


@kernel
def plays(cards: Array) -> int:
    """Every `play` action that these cards have."""
    return cards[0] | cards[1] | WILDS * (cards[0] & WILDS != 0) | WILD_DRAWS * (cards[0] & WILD_DRAWS != 0)


@inlined
def write_counts(cards: Cards, more: Cards, unit: int, out: Array, start: int, rows: int, row: int) -> None:
    """Count both sets by face, in one row of a field of faces and of the wilds that follow that field."""
    spread(out, start + row * COLORED_FACES, COLORED_FACES, (cards[0], cards[1], more[0], more[1]), unit)
    wilds = start + rows * COLORED_FACES + 2 * row
    out[wilds] = unit * (bits.size(cards[0] & WILDS) + bits.size(more[0] & WILDS))
    out[wilds + 1] = unit * (bits.size(cards[0] & WILD_DRAWS) + bits.size(more[0] & WILD_DRAWS))
