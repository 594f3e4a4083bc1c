"""The forward and backward passes of `module.Cards`, compiled. They visit only held cards and legal moves."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from agents.networks.base import MASKED, PLAY_BIAS
from agents.networks.cards.features import (
    KIND_OF_MOVE,
    MOVE_KINDS,
    Features,
    features_of,
    layouts,
)
from agents.networks.encoders import FeatureCounts
from agents.networks.matrices import (
    TILE_WIDTH,
    add_picked,
    add_pooled,
    add_product,
    add_scaled,
    dot,
    picked,
    pooled,
    product,
    rectify,
    rectify_backwards,
    zeros,
)
from uno_env.core.kernels import array_entry_point, array_kernel
from uno_env.core.structs import Array
from uno_env.games.uno.moves import NAME_COLOR

BLOCK = 128
"""This many decisions go through the layers together, and stay in the processor's cache."""


class Weights(NamedTuple):
    """Each matrix is (inputs, outputs). None needs a bias, since each kind of row has a constant feature."""

    card: Any
    color: Any
    card_to_color: Any
    table: Any
    color_to_table: Any
    deeper: Any
    """(depth - 1, width, width)."""
    move: Any
    card_to_move: Any
    color_to_move: Any
    table_to_move: Any
    score: Any
    """A row for each kind of move."""
    table_to_value: Any
    own_table: Any
    own_move: Any
    """These two read a user's features. Without any they have no rows, and are not stored."""

    def transposed(self) -> "Weights":
        """For arrays: each matrix as (outputs, inputs), as the backward pass reads them."""
        *matrices, score, value, own_table, own_move = self
        turned = (matrix.swapaxes(-1, -2).copy() for matrix in matrices)
        return Weights._make([*turned, score, value, own_table, own_move])


def shapes(width: int, depth: int, further: Mapping[str, Any], own: FeatureCounts) -> Weights:
    """The table's code has `width` units, a colour's or a move's half as many, and a card's a quarter."""
    table, color, card = (-(-width // (share * TILE_WIDTH)) * TILE_WIDTH for share in (1, 2, 4))
    rows = {matrix: layout.size for matrix, layout in layouts(further).items()}
    return Weights(
        card=(rows["card"], card),
        color=(rows["color"], color),
        card_to_color=(card, color),
        table=(rows["table"], table),
        color_to_table=(color, table),
        deeper=(depth - 1, table, table),
        move=(rows["move"], color),
        card_to_move=(card, color),
        color_to_move=(color, color),
        table_to_move=(table, color),
        score=(MOVE_KINDS, color),
        table_to_value=(table,),
        own_table=(own.by_table, table),
        own_move=(own.by_move, color),
    )


class Codes(NamedTuple):
    """What each layer read and gave, for the backward pass."""

    cards: Array
    cards_of_colors: Array
    colors: Array
    colors_of_tables: Array
    tables: Array
    """(depth, decisions, width)."""
    cards_of_moves: Array
    moves: Array


@array_kernel
def _features(weights: Weights, inputs: Array, masks: Array) -> Features:
    color, table, move = len(weights.color), len(weights.table), len(weights.move)
    return features_of(inputs, masks, color, table, move, len(weights.own_table), len(weights.own_move))


@array_kernel
def _forward(weights: Weights, features: Features, logits: Array, values: Array) -> Codes:
    cards = product(features.cards, weights.card)
    rectify(cards)

    cards_of_colors = pooled(cards, features.color_of_card, len(features.colors))
    colors = product(features.colors, weights.color)
    add_product(colors, cards_of_colors, weights.card_to_color)
    rectify(colors)

    colors_of_tables = pooled(colors, features.table_of_color, len(values))
    depth, width = len(weights.deeper) + 1, len(weights.table_to_value)
    tables = zeros(depth * len(values), width).reshape(depth, len(values), width)
    add_product(tables[0], features.tables, weights.table)
    add_product(tables[0], features.own_tables, weights.own_table)
    add_product(tables[0], colors_of_tables, weights.color_to_table)
    rectify(tables[0])
    for layer in range(len(weights.deeper)):
        add_product(tables[layer + 1], tables[layer], weights.deeper[layer])
        rectify(tables[layer + 1])

    cards_of_moves = picked(cards, features.card_of_move)
    moves = picked(product(tables[-1], weights.table_to_move), features.table_of_move)
    add_product(moves, features.moves, weights.move)
    add_product(moves, features.own_moves, weights.own_move)
    add_product(moves, cards_of_moves, weights.card_to_move)
    add_picked(moves, product(colors, weights.color_to_move), features.color_of_move)
    rectify(moves)

    for i in range(logits.size):
        logits.flat[i] = MASKED
    for move in range(len(moves)):
        i, action = features.table_of_move[move], features.action_of_move[move]
        score = dot(moves[move], weights.score[KIND_OF_MOVE[action]])
        logits[i, action] = score + PLAY_BIAS * (action < NAME_COLOR)
    for i in range(len(values)):
        values[i] = dot(tables[-1][i], weights.table_to_value)
    return Codes(cards, cards_of_colors, colors, colors_of_tables, tables, cards_of_moves, moves)


@array_entry_point
def evaluate(weights: Weights, inputs: Array, masks: Array, logits: Array, values: Array) -> None:
    for start in range(0, len(inputs), BLOCK):
        block = slice(start, start + BLOCK)
        _forward(weights, _features(weights, inputs[block], masks[block]), logits[block], values[block])


@array_entry_point
def forward(
    weights: Weights, inputs: Array, masks: Array, logits: Array, values: Array
) -> tuple[Features, Codes]:
    """`evaluate` for one block, with what `backward` needs."""
    features = _features(weights, inputs, masks)
    return features, _forward(weights, features, logits, values)


@array_entry_point
def backward(
    transposed: Weights,
    features: Features,
    codes: Codes,
    d_logits: Array,
    d_values: Array,
    gradient: Weights,
) -> None:
    """Add one block to `gradient`. `d_x` is the loss's derivative by `x`. The last layer is first."""
    d_moves = zeros(len(codes.moves), transposed.score.shape[1])
    for move in range(len(d_moves)):
        action = features.action_of_move[move]
        d_logit, kind = d_logits[features.table_of_move[move], action], KIND_OF_MOVE[action]
        add_scaled(d_moves[move], transposed.score[kind], d_logit)
        add_scaled(gradient.score[kind], codes.moves[move], d_logit)
    rectify_backwards(d_moves, codes.moves)
    d_moves_by_table = pooled(d_moves, features.table_of_move, len(d_values))
    d_moves_by_color = pooled(d_moves, features.color_of_move, len(codes.colors))
    add_product(gradient.move, features.moves.T, d_moves)
    add_product(gradient.own_move, features.own_moves.T, d_moves)
    add_product(gradient.card_to_move, codes.cards_of_moves.T, d_moves)
    add_product(gradient.color_to_move, codes.colors.T, d_moves_by_color)
    add_product(gradient.table_to_move, codes.tables[-1].T, d_moves_by_table)

    d_tables = product(d_moves_by_table, transposed.table_to_move)
    for i in range(len(d_values)):
        add_scaled(d_tables[i], transposed.table_to_value, d_values[i])
        add_scaled(gradient.table_to_value, codes.tables[-1][i], d_values[i])
    for layer in range(len(transposed.deeper) - 1, -1, -1):
        rectify_backwards(d_tables, codes.tables[layer + 1])
        add_product(gradient.deeper[layer], codes.tables[layer].T, d_tables)
        d_tables = product(d_tables, transposed.deeper[layer])
    rectify_backwards(d_tables, codes.tables[0])
    add_product(gradient.table, features.tables.T, d_tables)
    add_product(gradient.own_table, features.own_tables.T, d_tables)
    add_product(gradient.color_to_table, codes.colors_of_tables.T, d_tables)

    d_colors = picked(product(d_tables, transposed.color_to_table), features.table_of_color)
    add_product(d_colors, d_moves_by_color, transposed.color_to_move)
    rectify_backwards(d_colors, codes.colors)
    add_product(gradient.color, features.colors.T, d_colors)
    add_product(gradient.card_to_color, codes.cards_of_colors.T, d_colors)

    d_cards = picked(product(d_colors, transposed.card_to_color), features.color_of_card)
    add_pooled(d_cards, product(d_moves, transposed.card_to_move), features.card_of_move)
    rectify_backwards(d_cards, codes.cards)
    add_product(gradient.card, features.cards.T, d_cards)
