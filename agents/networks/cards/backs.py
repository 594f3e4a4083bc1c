"""What a move of Flip reads of both sides of its card: the one that it plays, draws, or keeps by passing.

The pairing leaves a face two backs, or a wild four, and the backs that the seat knows of its hand mostly
tell which it is. Each feature is the mean over the faces that the card may have.
"""

from typing import Any

import numpy as np

from agents.networks.cards.inputs import (
    DRAW_BACK,
    DRAW_HINT,
    FIRST_COPY,
    HAND,
    NEXT_BACKS,
    NEXT_HAND,
    NUMBERS,
    OF_A_COLOR,
    OWN_BACKS,
    PAIRED_INPUTS,
    RANK_MARKS,
    copies_of,
)
from agents.networks.matrices import NONE
from uno_env import Field, Layout
from uno_env.core.kernels import inlined, kernel
from uno_env.core.structs import Array
from uno_env.games.layout import starts_of
from uno_env.games.uno.cards import COLOR_OF, COLORED_FACES, COLORS, FACES, RANK_OF, RANKS, WILD, WILD_DRAW
from uno_env.games.uno.moves import ACTIONS, DRAW, NAME_COLOR, PASS

KINDS = 1 + RANKS - NUMBERS
"""A number, or one of the action cards."""
COLOR_MARKS = 4

FRONTS, BACKS = (HAND, NEXT_HAND), (OWN_BACKS, NEXT_BACKS)
"""The channels of the observer's hand and of the next seat's, with which each side is compared."""
SIDE = Layout(
    [
        Field("kind", (KINDS + 2,), "Marks a number, or its kind of action card or wild."),
        Field("color", (len(FRONTS), KINDS), "Each hand's cards of its colour, by kind."),
        Field("rank", (len(FRONTS),), "Those of its rank."),
        Field("any_of_color", (len(FRONTS),), "Those of its colour, up to 1."),
        Field("any_of_rank", (len(FRONTS),), "Those of its rank, up to 1."),
        Field("color_marks", (COLOR_MARKS,), "The table's fields of one colour, at its colour."),
        Field("rank_marks", (RANK_MARKS,), "Its row of the inputs' `ranks`."),
    ]
)
IN_SIDE, IN = starts_of(SIDE), starts_of(PAIRED_INPUTS)
COUNT_SCALE = 0.5
UNSEEN = 0.001
"""The weight of a back that the seat does not know to be in its hand."""

FACE_OF_MOVE = np.full(ACTIONS, NONE)
FACE_OF_MOVE[:NAME_COLOR] = [*range(COLORED_FACES), *[WILD] * COLORS, *[WILD_DRAW] * COLORS]
COPIES = int(FIRST_COPY[-1])


@inlined
def _copies_of_any(x: Array, face: int, channel: int) -> float:
    return copies_of(x, face, channel) if face < WILD else x[IN.wilds + 2 * channel + face - WILD]


@kernel
def describe_sides(x: Array, inputs: Array, mask: Array, action: int, front: Array, back: Array) -> None:
    """`x` is the row of `inputs` as numbers, without the pairing."""
    if action < NAME_COLOR:
        _describe_held(x, inputs, FACE_OF_MOVE[action], front, back)
    elif action == PASS:
        kept = NONE
        for play in range(NAME_COLOR):
            if mask[play] and FACE_OF_MOVE[play] != kept:
                kept = FACE_OF_MOVE[play]
                _describe_held(x, inputs, kept, front, back)
    elif action == DRAW:
        for face in range(FACES):
            chance = _copies_of_any(x, face, DRAW_HINT)
            if chance > 0:
                _describe(x, face, FRONTS, chance, front)
            has_color = face >= WILD or x[IN.colors + COLOR_OF[face] * OF_A_COLOR + DRAW_BACK] > 0
            if has_color and x[IN.ranks + RANK_OF[face] * RANK_MARKS + DRAW_BACK] > 0:
                _describe(x, face, BACKS, np.float32(1), back)


@kernel
def _describe_held(x: Array, inputs: Array, face: int, front: Array, back: Array) -> None:
    _describe(x, face, FRONTS, np.float32(1), front)
    pairing = inputs[IN.pairing + COPIES * (x[IN.dark] > 0) :]
    backs, total = pairing[FIRST_COPY[face] : FIRST_COPY[face + 1]], np.float32(0)
    for other in backs:
        if other:
            total += _weight_of_back(x, np.int64(other) - 1)
    for other in backs:
        if other:
            _describe(x, np.int64(other) - 1, BACKS, _weight_of_back(x, np.int64(other) - 1) / total, back)


@inlined
def _weight_of_back(x: Array, face: Any) -> Any:
    return _copies_of_any(x, face, OWN_BACKS) + np.float32(UNSEEN)


@kernel
def _describe(x: Array, face: Any, channels: tuple[int, int], chance: Any, out: Array) -> None:
    color, rank, one = COLOR_OF[face], RANK_OF[face], np.float32(1)
    out[IN_SIDE.kind + max(rank + 1 - NUMBERS, 0)] += chance
    for mark in range(RANK_MARKS):
        out[IN_SIDE.rank_marks + mark] += chance * x[IN.ranks + rank * RANK_MARKS + mark]
    if face >= WILD:
        return
    for mark in range(COLOR_MARKS):
        out[IN_SIDE.color_marks + mark] += chance * x[IN.colors + color * OF_A_COLOR + mark]
    scaled = chance * np.float32(COUNT_SCALE)
    for hand, channel in enumerate(channels):
        of_color = of_rank = np.float32(0)
        for other in range(NUMBERS):
            of_color += copies_of(x, color * RANKS + other, channel)
        out[IN_SIDE.color + hand * KINDS] += scaled * of_color
        for kind in range(1, KINDS):
            copies = copies_of(x, color * RANKS + NUMBERS + kind - 1, channel)
            out[IN_SIDE.color + hand * KINDS + kind] += scaled * copies
            of_color += copies
        for other in range(COLORS):
            of_rank += copies_of(x, other * RANKS + rank, channel)
        out[IN_SIDE.rank + hand] += scaled * of_rank
        out[IN_SIDE.any_of_color + hand] += chance * min(of_color, one)
        out[IN_SIDE.any_of_rank + hand] += chance * min(of_rank, one)
