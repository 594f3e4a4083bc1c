"""The definition of the `cards` network, in plain torch."""

import torch
from torch import Tensor, nn

from agents.networks.cards import features
from agents.networks.cards.features import COLOR_SCALE, ONE_CARD, RANK_SCALE
from agents.networks.cards.inputs import (
    CHANNELS_IN_PLAY,
    FLIPPED,
    HAND,
    INPUTS,
    NUMBERS,
    ONE,
    OPTIONS,
    TOP,
    folding,
)
from agents.networks.cards.weights import Weights, shapes
from agents.networks.logits import MASKED, PLAY_BIAS
from uno_env import Game
from uno_env.games.uno.cards import COLORED_FACES, COLORS, RANKS
from uno_env.games.uno.moves import ACTIONS, SWAP

GAINS = Weights(
    **dict.fromkeys(("card", "color", "table", "deeper"), 2**0.5),
    **dict.fromkeys(("move", "card_to_move", "color_to_move", "table_to_move"), 1.0),
    **dict.fromkeys(("card_to_color", "color_to_table"), 0.5),
    **dict.fromkeys(("score", "table_to_value"), 0.01),
)


class Cards(nn.Module):
    """Treats all colours alike and all numbers alike, and has the same weights for every table and deck.

    Each held card gets a code from what is known of its face, its colour and its rank. Those are summed into
    a code for each colour, and those into one for the table, which gives the value. A move is scored from the
    codes of its card, its colour and the table.
    """

    constant: Tensor
    sources: Tensor
    factors: Tensor
    kind_of_rank: Tensor
    kind_of_move: Tensor
    color_of_move: Tensor
    play_bias: Tensor

    def __init__(self, game: Game, width: int = 128, depth: int = 2) -> None:
        super().__init__()
        for name, shape, gain in zip(Weights._fields, shapes(width, depth), GAINS, strict=True):
            inputs = shape[-2:][0]
            self.register_parameter(name, nn.Parameter(torch.randn(shape) * gain / inputs**0.5))
        # So an option that training never meets adds no noise.
        self.weights.table.data[-OPTIONS:] = 0

        constant, targets, sources, factors = map(torch.tensor, folding(game))
        buffers = {
            "constant": constant.float(),
            "sources": torch.zeros(INPUTS.size, dtype=torch.int64).index_put((targets,), sources),
            "factors": torch.zeros(INPUTS.size).index_put((targets,), factors),
            "kind_of_rank": nn.functional.one_hot((torch.arange(RANKS + 2) + 1 - NUMBERS).relu()).float(),
            "kind_of_move": nn.functional.one_hot(torch.tensor(features.KIND_OF_MOVE)).float(),
            "color_of_move": (torch.tensor(features.COLOR_OF_MOVE)[:, None] == torch.arange(COLORS)).float(),
            "play_bias": PLAY_BIAS * torch.tensor(game.play_actions),
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent=False)

    @property
    def weights(self) -> Weights:
        return Weights(*(getattr(self, name) for name in Weights._fields))

    @property
    def has_kernels(self) -> bool:
        """Whether `passes.py` can work on the weights where they are."""
        return self.factors.is_cpu and self.factors.dtype == torch.float32

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        inputs = (observation[:, self.sources] * self.factors).floor().clamp(max=255) + self.constant
        return self.from_inputs(inputs, action_mask)

    def from_inputs(self, inputs: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """The same for observations that are folded already, and so may come from different games."""
        x, weights = INPUTS.split(inputs.to(self.factors.dtype) / ONE), self.weights
        held = x["faces"][..., HAND, None] > 0
        cards = (self._card_features(x, action_mask) @ weights.card).relu() * held
        colors = (self._color_features(x) @ weights.color + cards.sum(2) @ weights.card_to_color).relu()
        table = (self._table_features(x) @ weights.table + colors.sum(1) @ weights.color_to_table).relu()
        for layer in weights.deeper.unbind():
            table = (table @ layer).relu()

        moves = (
            self._move_features(x) @ weights.move
            + _for_moves(cards.flatten(1, 2) @ weights.card_to_move, first=0)
            + self.color_of_move @ (colors @ weights.color_to_move)
            + (table @ weights.table_to_move)[:, None]
        ).relu()
        logits = (moves * (self.kind_of_move @ weights.score)).sum(2).float() + self.play_bias
        return torch.where(action_mask, logits, MASKED), (table @ weights.table_to_value).float()

    def _card_features(self, x: dict[str, Tensor], action_mask: Tensor) -> Tensor:
        """(B, colours, ranks, features)."""
        faces = x["faces"][..., :CHANNELS_IN_PLAY]
        in_color, in_rank = faces.sum(2, keepdim=True), faces.sum(1, keepdim=True)
        kind = self.kind_of_rank[:RANKS, : features.KINDS]
        parts = [
            *(
                faces,
                in_color * COLOR_SCALE,
                in_rank * RANK_SCALE,
                in_color.clamp(max=1),
                in_rank.clamp(max=1),
            ),
            *(kind, kind * x["dark"][:, None, None]),
            action_mask[:, :COLORED_FACES].reshape(-1, COLORS, RANKS, 1).to(faces.dtype),
            x["ranks"][:, None, :RANKS, TOP, None],
            x["numbers"][:, None],
        ]
        return _joined(parts, like=faces)

    def _color_features(self, x: dict[str, Tensor]) -> Tensor:
        """(B, colours, features)."""
        numbers, actions = x["faces"][:, :, :NUMBERS].sum(2), x["faces"][:, :, NUMBERS:].flatten(2)
        dark = x["dark"][:, None]
        return _joined(
            [numbers * RANK_SCALE, actions, x["colors"], dark, torch.ones_like(dark)], like=numbers
        )

    def _table_features(self, x: dict[str, Tensor]) -> Tensor:
        """(B, features)."""
        marked_kinds = self.kind_of_rank.T @ x["ranks"]
        of_marked_ranks = x["ranks"][:, :RANKS, [TOP, FLIPPED]].transpose(1, 2) @ x["faces"].sum(1)
        sizes = x["seats"][..., 0]
        nearly_out = (sizes > 0) * ONE_CARD / sizes.clamp(min=1 / ONE)
        parts = [marked_kinds.flatten(1), of_marked_ranks.flatten(1) * RANK_SCALE, nearly_out]
        return torch.cat([*parts, x["dark"], x["table"], x["options"]], dim=1)

    def _move_features(self, x: dict[str, Tensor]) -> Tensor:
        """(B, actions, features)."""
        swapped_with = _for_moves(x["seats"][:, 1:], first=SWAP)
        return _joined([self.kind_of_move, swapped_with], like=swapped_with)


def _joined(parts: list[Tensor], like: Tensor) -> Tensor:
    return torch.cat([part.expand(*like.shape[:-1], -1) for part in parts], dim=-1)


def _for_moves(rows: Tensor, first: int) -> Tensor:
    """Rows for the actions from `first` on, with zeros for all others."""
    return nn.functional.pad(rows, (0, 0, first, ACTIONS - first - rows.shape[1]))
