"""From the inputs to a row of features for each held card, each colour, the table, and each legal move.

`module.py` makes the same features in torch, for every face and every move.
"""

from typing import NamedTuple

import numpy as np

from agents.networks.cards.inputs import CHANNELS, CHANNELS_IN_PLAY, FLIPPED, HAND, INPUTS, NUMBERS, ONE, TOP
from agents.networks.matrices import NONE, zeros
from uno_env.core.kernels import array_kernel, inlined
from uno_env.core.structs import MAX_SEATS, Array
from uno_env.games.uno.cards import COLORED_FACES, COLORS, RANKS
from uno_env.games.uno.moves import ACTIONS, COLOR_ACTIONS, DRAW, NAME_COLOR, PLAY_WILD, PLAY_WILD_DRAW, SWAP

FACES_AT, COLORS_AT, RANKS_AT, NUMBERS_AT, SEATS_AT, DARK_AT, _, _ = (
    field.start for field in INPUTS.values()
)
OF_A_COLOR, RANK_MARKS, OF_A_NUMBER, OF_A_SEAT = (
    INPUTS[name].shape[1] for name in ("colors", "ranks", "numbers", "seats")
)
INPUT_SIZE = INPUTS.size
KINDS = 1 + RANKS - NUMBERS
"""A number, or one of the action cards."""

KIND_OF_MOVE = np.digitize(
    np.arange(ACTIONS), [PLAY_WILD, PLAY_WILD_DRAW, NAME_COLOR, *range(DRAW, SWAP + 1)]
)
MOVE_KINDS = int(KIND_OF_MOVE.max()) + 1
COLOR_OF_MOVE = np.full(ACTIONS, NONE)
COLOR_OF_MOVE[COLOR_ACTIONS] = np.arange(COLORS)[:, None]

CARD_FEATURES = 5 * CHANNELS_IN_PLAY + 2 * KINDS + 2 + OF_A_NUMBER
COLOR_FEATURES = KINDS * CHANNELS + OF_A_COLOR + 2
TABLE_FEATURES = (KINDS + 2) * RANK_MARKS + 2 * CHANNELS + MAX_SEATS + INPUT_SIZE - DARK_AT
MOVE_FEATURES = MOVE_KINDS + OF_A_SEAT

# These keep the sums over a colour and over a rank near 1.
COLOR_SCALE, RANK_SCALE = 0.25, 0.5
ONE_CARD = 0.25
"""A hand's size, as an input. Its inverse says how near the seat is to going out."""


class Features(NamedTuple):
    cards: Array
    colors: Array
    tables: Array
    moves: Array
    color_of_card: Array
    """The row in `colors` to which each card belongs. The others are alike, with NONE where there is none."""
    table_of_color: Array
    card_of_move: Array
    color_of_move: Array
    table_of_move: Array
    action_of_move: Array


@array_kernel
def features_of(inputs: Array, masks: Array) -> Features:
    held = legal = 0
    for i in range(len(inputs)):
        for face in range(COLORED_FACES):
            held += inputs[i, FACES_AT + face * CHANNELS + HAND] > 0
        for action in range(ACTIONS):
            legal += masks[i, action]
    of_moves = np.empty((4, legal), np.int64)
    found = Features(
        zeros(held, CARD_FEATURES),
        zeros(len(inputs) * COLORS, COLOR_FEATURES),
        zeros(len(inputs), TABLE_FEATURES),
        zeros(legal, MOVE_FEATURES),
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
    for i in range(len(inputs)):
        for place in range(INPUT_SIZE):
            x[place] = inputs[i, place] * np.float32(1 / ONE)
        _sum_faces(x, in_color, in_rank)
        _describe_table(x, in_rank, found.tables[i])
        for color in range(COLORS):
            _describe_color(x, color, found.colors[i * COLORS + color])
            found.table_of_color[i * COLORS + color] = i

        count = 0
        for face in range(COLORED_FACES):
            listed[count] = face
            count += x[FACES_AT + face * CHANNELS + HAND] > 0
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
            _describe_move(x, action, found.moves[move])
            color = COLOR_OF_MOVE[action]
            found.color_of_move[move] = NONE if color == NONE else i * COLORS + color
            found.card_of_move[move] = card_of_action[action]
            found.table_of_move[move], found.action_of_move[move] = i, action
            move += 1
    return found


@inlined
def _count(x: Array, face: int, channel: int) -> float:
    return x[FACES_AT + face * CHANNELS + channel]


@inlined
def _kind(rank: int) -> int:
    return max(rank + 1 - NUMBERS, 0)


@inlined
def _sum_faces(x: Array, in_color: Array, in_rank: Array) -> None:
    for color in range(COLORS):
        for channel in range(CHANNELS):
            total = np.float32(0)
            for rank in range(RANKS):
                total += _count(x, color * RANKS + rank, channel)
            in_color[color, channel] = total
    for rank in range(RANKS):
        for channel in range(CHANNELS):
            total = np.float32(0)
            for color in range(COLORS):
                total += _count(x, color * RANKS + rank, channel)
            in_rank[rank, channel] = total


@inlined
def _describe_card(x: Array, face: int, legal: int, in_color: Array, in_rank: Array, out: Array) -> None:
    color, rank = face // RANKS, face % RANKS
    for channel in range(CHANNELS_IN_PLAY):
        out[channel] = _count(x, face, channel)
        out[CHANNELS_IN_PLAY + channel] = in_color[color, channel] * np.float32(COLOR_SCALE)
        out[2 * CHANNELS_IN_PLAY + channel] = in_rank[rank, channel] * np.float32(RANK_SCALE)
        out[3 * CHANNELS_IN_PLAY + channel] = min(in_color[color, channel], np.float32(1))
        out[4 * CHANNELS_IN_PLAY + channel] = min(in_rank[rank, channel], np.float32(1))
    at = 5 * CHANNELS_IN_PLAY
    out[at + _kind(rank)], out[at + KINDS + _kind(rank)] = 1, x[DARK_AT]
    at += 2 * KINDS
    out[at], out[at + 1] = legal, x[RANKS_AT + rank * RANK_MARKS + TOP]
    for k in range(OF_A_NUMBER):
        out[at + 2 + k] = x[NUMBERS_AT + rank * OF_A_NUMBER + k]


@inlined
def _describe_color(x: Array, color: int, out: Array) -> None:
    for channel in range(CHANNELS):
        numbers = np.float32(0)
        for rank in range(NUMBERS):
            numbers += _count(x, color * RANKS + rank, channel)
        out[channel] = numbers * np.float32(RANK_SCALE)
    for k in range((RANKS - NUMBERS) * CHANNELS):
        out[CHANNELS + k] = _count(x, color * RANKS + NUMBERS, k)
    for k in range(OF_A_COLOR):
        out[KINDS * CHANNELS + k] = x[COLORS_AT + color * OF_A_COLOR + k]
    out[COLOR_FEATURES - 2], out[COLOR_FEATURES - 1] = x[DARK_AT], 1


@inlined
def _describe_table(x: Array, in_rank: Array, out: Array) -> None:
    for rank in range(RANKS + 2):
        for mark in range(RANK_MARKS):
            out[_kind(rank) * RANK_MARKS + mark] += x[RANKS_AT + rank * RANK_MARKS + mark]
    at = (KINDS + 2) * RANK_MARKS
    for mark in (TOP, FLIPPED):
        for rank in range(RANKS):
            marked = x[RANKS_AT + rank * RANK_MARKS + mark]
            if marked > 0:
                for channel in range(CHANNELS):
                    out[at + channel] += marked * in_rank[rank, channel] * np.float32(RANK_SCALE)
        at += CHANNELS
    for seat in range(MAX_SEATS):
        size = x[SEATS_AT + seat * OF_A_SEAT]
        out[at + seat] = np.float32(ONE_CARD) / size if size > 0 else 0
    at += MAX_SEATS
    for k in range(INPUT_SIZE - DARK_AT):
        out[at + k] = x[DARK_AT + k]


@inlined
def _describe_move(x: Array, action: int, out: Array) -> None:
    out[KIND_OF_MOVE[action]] = 1
    if action >= SWAP:
        for k in range(OF_A_SEAT):
            out[MOVE_KINDS + k] = x[SEATS_AT + (action - SWAP + 1) * OF_A_SEAT + k]
