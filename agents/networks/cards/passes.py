"""The forward and backward passes of `module.Cards`, compiled. They visit only held cards and legal moves."""

from typing import NamedTuple

from agents.networks.cards.features import KIND_OF_MOVE, Features, features_of
from agents.networks.cards.weights import Weights
from agents.networks.logits import MASKED, PLAY_BIAS
from agents.networks.matrices import (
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
    add_product(tables[0], colors_of_tables, weights.color_to_table)
    rectify(tables[0])
    for layer in range(len(weights.deeper)):
        add_product(tables[layer + 1], tables[layer], weights.deeper[layer])
        rectify(tables[layer + 1])

    cards_of_moves = picked(cards, features.card_of_move)
    moves = picked(product(tables[-1], weights.table_to_move), features.table_of_move)
    add_product(moves, features.moves, weights.move)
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
        _forward(weights, features_of(inputs[block], masks[block]), logits[block], values[block])


@array_entry_point
def forward(
    weights: Weights, inputs: Array, masks: Array, logits: Array, values: Array
) -> tuple[Features, Codes]:
    """`evaluate` for one block, with what `backward` needs."""
    features = features_of(inputs, masks)
    return features, _forward(weights, features, logits, values)


@array_entry_point
def backward(
    transposed: Weights,
    features: Features,
    codes: Codes,
    logit_errors: Array,
    value_errors: Array,
    gradient: Weights,
) -> None:
    """Add one block to `gradient`. An error is the loss's derivative; the layers come in reverse order."""
    move_errors = zeros(len(codes.moves), transposed.score.shape[1])
    for move in range(len(move_errors)):
        action = features.action_of_move[move]
        error, kind = logit_errors[features.table_of_move[move], action], KIND_OF_MOVE[action]
        add_scaled(move_errors[move], transposed.score[kind], error)
        add_scaled(gradient.score[kind], codes.moves[move], error)
    rectify_backwards(move_errors, codes.moves)
    errors_of_tables = pooled(move_errors, features.table_of_move, len(value_errors))
    errors_of_colors = pooled(move_errors, features.color_of_move, len(codes.colors))
    add_product(gradient.move, features.moves.T, move_errors)
    add_product(gradient.card_to_move, codes.cards_of_moves.T, move_errors)
    add_product(gradient.color_to_move, codes.colors.T, errors_of_colors)
    add_product(gradient.table_to_move, codes.tables[-1].T, errors_of_tables)

    table_errors = product(errors_of_tables, transposed.table_to_move)
    for i in range(len(value_errors)):
        add_scaled(table_errors[i], transposed.table_to_value, value_errors[i])
        add_scaled(gradient.table_to_value, codes.tables[-1][i], value_errors[i])
    for layer in range(len(transposed.deeper) - 1, -1, -1):
        rectify_backwards(table_errors, codes.tables[layer + 1])
        add_product(gradient.deeper[layer], codes.tables[layer].T, table_errors)
        table_errors = product(table_errors, transposed.deeper[layer])
    rectify_backwards(table_errors, codes.tables[0])
    add_product(gradient.table, features.tables.T, table_errors)
    add_product(gradient.color_to_table, codes.colors_of_tables.T, table_errors)

    color_errors = picked(product(table_errors, transposed.color_to_table), features.table_of_color)
    add_product(color_errors, errors_of_colors, transposed.color_to_move)
    rectify_backwards(color_errors, codes.colors)
    add_product(gradient.color, features.colors.T, color_errors)
    add_product(gradient.card_to_color, codes.cards_of_colors.T, color_errors)

    card_errors = picked(product(color_errors, transposed.card_to_color), features.color_of_card)
    add_pooled(card_errors, product(move_errors, transposed.card_to_move), features.card_of_move)
    rectify_backwards(card_errors, codes.cards)
    add_product(gradient.card, features.cards.T, card_errors)
