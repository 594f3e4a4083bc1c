"""How far a hand gets by a chain of the cards that keep the turn between two seats.

Those are the skips, the reverses and the draw cards. Each follows another of its colour or its kind, so a
chain reaches a set of colours, and is taken to play all such cards in them. One more card may end it.
"""

from typing import Any

import numpy as np

from agents.networks.cards.backs import BACKS, FACE_OF_MOVE, FRONTS
from agents.networks.cards.inputs import (
    CHANNELS,
    FLIPPED,
    FLIPPED_COLOR,
    HAND,
    IN_FORCE,
    INPUTS,
    OF_A_COLOR,
    OF_A_SEAT,
    ONE_CARD,
    RANK_MARKS,
    TOP,
    copies_of,
)
from agents.networks.matrices import NONE
from uno_env import Field, Layout
from uno_env.core.kernels import inlined, kernel
from uno_env.core.structs import Array
from uno_env.games.layout import starts_of
from uno_env.games.uno.cards import COLORED_FACES, COLORS, DRAW_CARD, FLIP, RANKS, SKIP, WILD

CHAIN = Layout(
    [
        Field("length", (1,), "The cards that keep the turn."),
        Field("penalties", (1,), "The draw cards among them."),
        Field("ends", (1,), "The other coloured cards that can follow, up to 1."),
        Field("near", (1,), "One over one more than the cards that are left. Wild draws link all colours."),
        Field("out", (1,), "1 if none is left."),
    ]
)
HANDS = (*FRONTS, *BACKS)
"""The observer's hand and the next seat's, on the side in play and then on the other."""
IN_CHAIN, IN = starts_of(CHAIN), starts_of(INPUTS)
OF_A_CHAIN, OF_BOTH_SEATS = CHAIN.size, len(FRONTS) * CHAIN.size
LENGTH_SCALE, PENALTY_SCALE = 0.25, 0.5
LIKELY = 0.4
"""A card links its colour and its kind if the hand holds more than this share of a copy."""
ROUNDS = FLIP - SKIP + 1
"""Each round of linking adds a kind, until the last."""


@kernel
def describe_chains(x: Array, in_color: Array, of_colors: Array, of_tops: Array) -> None:
    """Each hand's from the top card of its side, and at the ends of `of_colors`, from each colour."""
    first = of_colors.shape[1] - len(of_tops)
    for hand, channel in enumerate(HANDS):
        seat, is_back, at = hand % 2, hand >= 2, hand * OF_A_CHAIN
        top = _marked(x, IN.colors + (FLIPPED_COLOR if is_back else IN_FORCE), COLORS, OF_A_COLOR)
        rank = _marked(x, IN.ranks + (FLIPPED if is_back else TOP), RANKS, RANK_MARKS)
        _describe(x, in_color, channel, seat, top, rank, of_tops[at:])
        for color in range(COLORS):
            _describe(x, in_color, channel, seat, color, NONE, of_colors[color, first + at :])


@kernel
def describe_chains_after(
    x: Array, in_color: Array, action: int, color: int, of_tops: Array, of_move: Array
) -> None:
    """At the end of `of_move`: both seats', once a move of this colour is made."""
    face, out = FACE_OF_MOVE[action], of_move[len(of_move) - OF_BOTH_SEATS :]
    rank = face % RANKS if action < COLORED_FACES else NONE
    if color == NONE or rank == FLIP:
        for k in range(OF_BOTH_SEATS):
            out[k] = of_tops[k + OF_BOTH_SEATS * (rank == FLIP)]
        return
    _add_to_hand(x, in_color, face, np.float32(-1))
    for seat, channel in enumerate(FRONTS):
        _describe(x, in_color, channel, seat, color, rank, out[seat * OF_A_CHAIN :])
    _add_to_hand(x, in_color, face, np.float32(1))


@inlined
def _add_to_hand(x: Array, in_color: Array, face: int, copies: Any) -> None:
    if face >= WILD:
        x[IN.wilds + face - WILD] += copies
    elif face != NONE:
        x[IN.faces + face * CHANNELS + HAND] += copies
        in_color[face // RANKS, HAND] += copies
    x[IN.seats] += copies * np.float32(ONE_CARD) * (face != NONE)


@kernel
def _linked_colors(x: Array, channel: int, color: int, rank: int) -> int:
    """A bit for each colour that a chain can reach, from a top card of this colour and rank."""
    colors, kinds = 1 << color if color >= 0 else 0, 1 << rank if rank >= 0 else 0
    for _ in range(ROUNDS):
        before = kinds
        for other in range(COLORS):
            held = 0
            for kind in range(SKIP, FLIP):
                held |= (copies_of(x, other * RANKS + kind, channel) > LIKELY) << kind
            if colors >> other & 1 or kinds & held:
                colors, kinds = colors | 1 << other, kinds | held
        if kinds == before:
            break
    return colors


@kernel
def _describe(x: Array, in_color: Array, channel: int, seat: int, color: int, rank: int, out: Array) -> None:
    """For the seat's hand in this channel. The top card's colour or rank may be NONE."""
    colors, zero, one = _linked_colors(x, channel, color, rank), np.float32(0), np.float32(1)
    length = penalties = ends = every_link = zero
    for other in range(COLORS):
        links = zero
        for kind in range(SKIP, FLIP):
            links += copies_of(x, other * RANKS + kind, channel)
        every_link += links
        if colors >> other & 1:
            length, ends = length + links, ends + in_color[other, channel] - links
            penalties += copies_of(x, other * RANKS + DRAW_CARD, channel)
        elif 0 <= rank < RANKS:
            ends += copies_of(x, other * RANKS + rank, channel)
    wilds, wild_draws = x[IN.wilds + 2 * channel], x[IN.wilds + 2 * channel + 1]
    shed = length + min(wild_draws, one) * (every_link - length) + wild_draws
    size = x[IN.seats + seat * OF_A_SEAT] * np.float32(1 / ONE_CARD)
    left = max(size - shed - min(ends + wilds + wild_draws, one), zero)
    out[IN_CHAIN.length] = length * np.float32(LENGTH_SCALE)
    out[IN_CHAIN.penalties] = penalties * np.float32(PENALTY_SCALE)
    out[IN_CHAIN.ends], out[IN_CHAIN.near] = min(ends, one), one / (one + left)
    out[IN_CHAIN.out] = max(one - left, zero)


@kernel
def _marked(x: Array, start: int, count: int, stride: int) -> int:
    """The place of the one mark among so many inputs, or NONE."""
    found = NONE
    for place in range(count):
        found = place if x[start + place * stride] > 0 else found
    return found
