"""The `cards` network's matrices, and their shapes."""

from typing import Any, NamedTuple

from agents.networks.cards.features import (
    CARD_FEATURES,
    COLOR_FEATURES,
    MOVE_FEATURES,
    MOVE_KINDS,
    TABLE_FEATURES,
)
from agents.networks.matrices import TILE_WIDTH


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

    def arrays(self) -> "Weights":
        """For tensors: numpy arrays that share their memory."""
        return Weights(*(tensor.numpy(force=True) for tensor in self))

    def transposed(self) -> "Weights":
        """For arrays: each matrix as (outputs, inputs), as the backward pass reads them."""
        *matrices, score, value = self
        return Weights._make([*(matrix.swapaxes(-1, -2).copy() for matrix in matrices), score, value])


def shapes(width: int, depth: int) -> Weights:
    """The table's code has `width` units, a colour's or a move's half as many, and a card's a quarter."""
    table, color, card = (-(-width // (share * TILE_WIDTH)) * TILE_WIDTH for share in (1, 2, 4))
    return Weights(
        card=(CARD_FEATURES, card),
        color=(COLOR_FEATURES, color),
        card_to_color=(card, color),
        table=(TABLE_FEATURES, table),
        color_to_table=(color, table),
        deeper=(depth - 1, table, table),
        move=(MOVE_FEATURES, color),
        card_to_move=(card, color),
        color_to_move=(color, color),
        table_to_move=(table, color),
        score=(MOVE_KINDS, color),
        table_to_value=(table,),
    )
