"""From the inputs to a row of features for each held card, each colour, the table, and each legal move.

The layouts below name each feature, and a weights file stores those names. `module.py` makes the same
features in torch, for every face and every move.
"""

from collections.abc import Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from agents.networks.cards.backs import FRONTS, KINDS, SIDE, describe_sides
from agents.networks.cards.chains import CHAIN, HANDS, describe_chains, describe_chains_after
from agents.networks.cards.inputs import (
    CHANNELS,
    CHANNELS_IN_PLAY,
    FLIPPED,
    HAND,
    INPUTS,
    NUMBERS,
    OF_A_COLOR,
    OF_A_NUMBER,
    OF_A_SEAT,
    ONE,
    ONE_CARD,
    PLAIN,
    RANK_MARKS,
    TOP,
    copies_of,
)
from agents.networks.matrices import NONE, zeros
from uno_env import Field, Layout
from uno_env.core.kernels import array_kernel, inlined
from uno_env.core.structs import MAX_SEATS, Array
from uno_env.games.layout import starts_of
from uno_env.games.uno.cards import COLORED_FACES, COLORS, RANKS
from uno_env.games.uno.moves import ACTIONS, COLOR_ACTIONS, DRAW, NAME_COLOR, PLAY_WILD, PLAY_WILD_DRAW, SWAP

INPUT_SIZE = INPUTS.size
FLOAT_BYTES = 4
"""A user's features follow the inputs' bytes, as float32."""

KIND_OF_MOVE = np.digitize(
    np.arange(ACTIONS), [PLAY_WILD, PLAY_WILD_DRAW, NAME_COLOR, *range(DRAW, SWAP + 1)]
)
MOVE_KINDS = int(KIND_OF_MOVE.max()) + 1
COLOR_OF_MOVE = np.full(ACTIONS, NONE)
COLOR_OF_MOVE[COLOR_ACTIONS] = np.arange(COLORS)[:, None]

CARD = Layout(
    [
        Field("face", (CHANNELS_IN_PLAY,), "The copies of its face, in each channel."),
        Field("color", (CHANNELS_IN_PLAY,), "The cards of its colour."),
        Field("rank", (CHANNELS_IN_PLAY,), "The cards of its rank."),
        Field("any_of_color", (CHANNELS_IN_PLAY,), "Those of its colour, up to 1."),
        Field("any_of_rank", (CHANNELS_IN_PLAY,), "Those of its rank, up to 1."),
        Field("kind", (KINDS,), "Marks its kind."),
        Field("dark_kind", (KINDS,), "The same, if the dark side is in play."),
        Field("legal", (1,), "1 if it can be played."),
        Field("top_rank", (1,), "1 if it has the top card's rank."),
        Field("number", (OF_A_NUMBER,), "What tells its number apart, if anything does."),
    ]
)
COLOR = Layout(
    [
        Field("numbers", (CHANNELS,), "Its number cards, in each channel."),
        Field("actions", ((RANKS - NUMBERS) * CHANNELS,), "Each of its action cards."),
        Field("marks", (OF_A_COLOR,), "Its row of the inputs' `colors`."),
        Field("dark", (1,), "1 if the dark side is in play."),
        Field("bias", (1,), "1."),
    ]
)
TABLE = Layout(
    [
        Field("marked_kinds", ((KINDS + 2) * RANK_MARKS,), "The inputs' `ranks`, with the numbers summed."),
        Field("of_top_rank", (CHANNELS,), "The cards of the top card's rank, in each channel."),
        Field("of_flipped_rank", (CHANNELS,), "Those of the rank that a flip turns up."),
        Field("nearly_out", (MAX_SEATS,), "One over each hand's size."),
        *PLAIN,
    ]
)
MOVE = Layout(
    [
        Field("kind", (MOVE_KINDS,), "Marks its kind."),
        Field("swapped_with", (OF_A_SEAT,), "For a swap, that seat's row of the inputs' `seats`."),
    ]
)
FURTHER = {
    "backs": {
        "move": [
            Field("front", (SIDE.size,), "The side in play of its card, as in `backs.SIDE`."),
            Field("back", (SIDE.size,), "The other side."),
        ]
    },
    "chains": {
        "color": [Field("chains", (len(HANDS), CHAIN.size), "Each hand's `CHAIN` from this colour.")],
        "table": [Field("chains", (len(HANDS), CHAIN.size), "Each hand's from the top card of its side.")],
        "move": [
            Field("chains", (len(FRONTS), CHAIN.size), "Both seats' from the card that it leaves on top.")
        ],
    },
}
"""The inputs that a network may have or lack, by the matrix that reads them."""

IN, IN_CARD, IN_COLOR, IN_TABLE, IN_MOVE = map(starts_of, (INPUTS, CARD, COLOR, TABLE, MOVE))
CARD_FEATURES, TABLE_FEATURES, MOVE_FEATURES = CARD.size, TABLE.size, MOVE.size
OF_A_SIDE = SIDE.size
PLAIN_INPUTS = sum(field.size for field in PLAIN)

# These keep the sums over a colour and over a rank near 1.
COLOR_SCALE, RANK_SCALE = 0.25, 0.5


class Features(NamedTuple):
    cards: Array
    colors: Array
    tables: Array
    moves: Array
    own_tables: Array
    own_moves: Array
    """These two are a user's, with no columns if there are none."""
    color_of_card: Array
    """The row in `colors` to which each card belongs. The others are alike, with NONE where there is none."""
    table_of_color: Array
    card_of_move: Array
    color_of_move: Array
    table_of_move: Array
    action_of_move: Array


def layouts(further: Mapping[str, Any]) -> dict[str, Layout]:
    """By the matrix that reads them. `further` says which of FURTHER the network has."""
    usual = {"card": CARD, "color": COLOR, "table": TABLE, "move": MOVE}
    added = [fields for name, fields in FURTHER.items() if further.get(name)]
    return {
        matrix: Layout(chain(layout.values(), *(fields.get(matrix, []) for fields in added)))
        for matrix, layout in usual.items()
    }


def further_of(table: Any, move: Any) -> dict[str, bool]:
    """Which of FURTHER a network has, from its matrices of those names."""
    return {"backs": len(move) > MOVE_FEATURES + OF_A_SIDE, "chains": len(table) > TABLE_FEATURES}


@array_kernel
def features_of(
    inputs: Array, masks: Array, of_a_color: int, of_a_table: int, of_a_move: int, by_table: int, by_move: int
) -> Features:
    """The first three numbers are the sizes of the `layouts`, and the other two count a user's features."""
    held = legal = 0
    for i in range(len(inputs)):
        for face in range(COLORED_FACES):
            held += inputs[i, IN.faces + face * CHANNELS + HAND] > 0
        for action in range(ACTIONS):
            legal += masks[i, action]
    of_moves = np.empty((4, legal), np.int64)
    found = Features(
        zeros(held, CARD_FEATURES),
        zeros(len(inputs) * COLORS, of_a_color),
        zeros(len(inputs), of_a_table),
        zeros(legal, of_a_move),
        zeros(len(inputs), by_table),
        zeros(legal, by_move),
        np.empty(held, np.int64),
        np.empty(len(inputs) * COLORS, np.int64),
        of_moves[0],
        of_moves[1],
        of_moves[2],
        of_moves[3],
    )
    x, in_color, in_rank = zeros(1, INPUT_SIZE)[0], zeros(COLORS, CHANNELS), zeros(RANKS, CHANNELS)
    card_of_action, listed = np.empty(ACTIONS, np.int64), np.empty(ACTIONS + 1, np.int64)
    card = move = 0
    has_backs, has_chains = of_a_move > MOVE_FEATURES + OF_A_SIDE, of_a_table > TABLE_FEATURES
    for i in range(len(inputs)):
        for place in range(INPUT_SIZE):
            x[place] = inputs[i, place] * np.float32(1 / ONE)
        own = inputs[i, inputs.shape[1] - FLOAT_BYTES * (by_table + ACTIONS * by_move) :].view(np.float32)
        for k in range(by_table):
            found.own_tables[i, k] = own[k]
        _sum_faces(x, in_color, in_rank)
        _describe_table(x, in_rank, found.tables[i])
        for color in range(COLORS):
            _describe_color(x, color, found.colors[i * COLORS + color])
            found.table_of_color[i * COLORS + color] = i
        of_tops = found.tables[i, TABLE_FEATURES:]
        if has_chains:
            describe_chains(x, in_color, found.colors[i * COLORS :], of_tops)

        count = 0
        for face in range(COLORED_FACES):
            listed[count] = face
            count += x[IN.faces + face * CHANNELS + HAND] > 0
        for action in range(ACTIONS):
            card_of_action[action] = NONE
        for place in range(count):
            face = listed[place]
            _describe_card(x, face, masks[i, face], in_color, in_rank, found.cards[card])
            found.color_of_card[card], card_of_action[face] = i * COLORS + face // RANKS, card
            card += 1

        count = 0
        for action in range(ACTIONS):
            listed[count] = action
            count += masks[i, action]
        for place in range(count):
            action = listed[place]
            row, color = found.moves[move], COLOR_OF_MOVE[action]
            _describe_move(x, action, row)
            if has_backs:
                front, back = row[MOVE_FEATURES:], row[MOVE_FEATURES + OF_A_SIDE :]
                describe_sides(x, inputs[i], masks[i], action, front, back)
            if has_chains:
                describe_chains_after(x, in_color, action, color, of_tops, row)
            for k in range(by_move):
                found.own_moves[move, k] = own[by_table + action * by_move + k]
            found.color_of_move[move] = NONE if color == NONE else i * COLORS + color
            found.card_of_move[move] = card_of_action[action]
            found.table_of_move[move], found.action_of_move[move] = i, action
            move += 1
    return found


@inlined
def _kind(rank: int) -> int:
    return max(rank + 1 - NUMBERS, 0)


@inlined
def _sum_faces(x: Array, in_color: Array, in_rank: Array) -> None:
    for color in range(COLORS):
        for channel in range(CHANNELS):
            total = np.float32(0)
            for rank in range(RANKS):
                total += copies_of(x, color * RANKS + rank, channel)
            in_color[color, channel] = total
    for rank in range(RANKS):
        for channel in range(CHANNELS):
            total = np.float32(0)
            for color in range(COLORS):
                total += copies_of(x, color * RANKS + rank, channel)
            in_rank[rank, channel] = total


@inlined
def _describe_card(x: Array, face: int, legal: int, in_color: Array, in_rank: Array, out: Array) -> None:
    color, rank = face // RANKS, face % RANKS
    for channel in range(CHANNELS_IN_PLAY):
        out[IN_CARD.face + channel] = copies_of(x, face, channel)
        out[IN_CARD.color + channel] = in_color[color, channel] * np.float32(COLOR_SCALE)
        out[IN_CARD.rank + channel] = in_rank[rank, channel] * np.float32(RANK_SCALE)
        out[IN_CARD.any_of_color + channel] = min(in_color[color, channel], np.float32(1))
        out[IN_CARD.any_of_rank + channel] = min(in_rank[rank, channel], np.float32(1))
    out[IN_CARD.kind + _kind(rank)] = 1
    out[IN_CARD.dark_kind + _kind(rank)] = x[IN.dark]
    out[IN_CARD.legal] = legal
    out[IN_CARD.top_rank] = x[IN.ranks + rank * RANK_MARKS + TOP]
    for k in range(OF_A_NUMBER):
        out[IN_CARD.number + k] = x[IN.numbers + rank * OF_A_NUMBER + k]


@inlined
def _describe_color(x: Array, color: int, out: Array) -> None:
    for channel in range(CHANNELS):
        numbers = np.float32(0)
        for rank in range(NUMBERS):
            numbers += copies_of(x, color * RANKS + rank, channel)
        out[IN_COLOR.numbers + channel] = numbers * np.float32(RANK_SCALE)
    for k in range((RANKS - NUMBERS) * CHANNELS):
        out[IN_COLOR.actions + k] = copies_of(x, color * RANKS + NUMBERS, k)
    for k in range(OF_A_COLOR):
        out[IN_COLOR.marks + k] = x[IN.colors + color * OF_A_COLOR + k]
    out[IN_COLOR.dark], out[IN_COLOR.bias] = x[IN.dark], 1


@inlined
def _describe_table(x: Array, in_rank: Array, out: Array) -> None:
    for rank in range(RANKS + 2):
        for mark in range(RANK_MARKS):
            out[IN_TABLE.marked_kinds + _kind(rank) * RANK_MARKS + mark] += x[
                IN.ranks + rank * RANK_MARKS + mark
            ]
    for mark, at in ((TOP, IN_TABLE.of_top_rank), (FLIPPED, IN_TABLE.of_flipped_rank)):
        for rank in range(RANKS):
            marked = x[IN.ranks + rank * RANK_MARKS + mark]
            if marked > 0:
                for channel in range(CHANNELS):
                    out[at + channel] += marked * in_rank[rank, channel] * np.float32(RANK_SCALE)
    for seat in range(MAX_SEATS):
        size = x[IN.seats + seat * OF_A_SEAT]
        out[IN_TABLE.nearly_out + seat] = np.float32(ONE_CARD) / size if size > 0 else 0
    for k in range(PLAIN_INPUTS):
        out[IN_TABLE.dark + k] = x[IN.dark + k]


@inlined
def _describe_move(x: Array, action: int, out: Array) -> None:
    out[IN_MOVE.kind + KIND_OF_MOVE[action]] = 1
    if action >= SWAP:
        for k in range(OF_A_SEAT):
            out[IN_MOVE.swapped_with + k] = x[IN.seats + (action - SWAP + 1) * OF_A_SEAT + k]
