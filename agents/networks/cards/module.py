"""The definition of the `cards` network in plain torch, and its kernels as one operation of torch's."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from agents.networks.base import MASKED, PLAY_BIAS
from agents.networks.cards import passes
from agents.networks.cards.backs import KINDS
from agents.networks.cards.backs_module import Sides, joined
from agents.networks.cards.chains_module import chain_features
from agents.networks.cards.features import (
    CARD,
    COLOR,
    COLOR_OF_MOVE,
    COLOR_SCALE,
    FLOAT_BYTES,
    KIND_OF_MOVE,
    MOVE,
    RANK_SCALE,
    TABLE,
    further_of,
    layouts,
)
from agents.networks.cards.inputs import (
    CHANNELS_IN_PLAY,
    FLIPPED,
    HAND,
    INPUTS,
    NUMBERS,
    ONE,
    ONE_CARD,
    OPTIONS,
    PAIRED_INPUTS,
    TOP,
    folding,
)
from agents.networks.cards.passes import Weights, shapes
from agents.networks.encoders import OWN, FeatureCounts, require_no_own_features
from agents.networks.transfers import from_device
from uno_env import Game
from uno_env.games.uno.cards import COLORED_FACES, COLORS, RANKS
from uno_env.games.uno.moves import ACTIONS, SWAP

GAINS = dict(
    **dict.fromkeys(("card", "color", "table", "deeper"), 2**0.5),
    **dict.fromkeys(("move", "card_to_move", "color_to_move", "table_to_move"), 1.0),
    **dict.fromkeys(("card_to_color", "color_to_table"), 0.5),
    **dict.fromkeys(("score", "table_to_value"), 0.01),
)


class Cards(nn.Module):
    """Treats all colours alike and all numbers alike, and has the same weights for every table and deck.

    Each held card gets a code from what is known of its face, its colour and its rank. Those are summed into
    a code for each colour, and those into one for the table, which gives the value. A move is scored from the
    codes of its card, its colour and the table. `backs` and `chains` add the inputs of `features.FURTHER`.
    """

    table: nn.Parameter
    move: nn.Parameter
    constant: Tensor
    sources: Tensor
    factors: Tensor
    kind_of_rank: Tensor
    kind_of_move: Tensor
    color_of_move: Tensor
    play_bias: Tensor

    def __init__(
        self,
        game: Game,
        width: int = 128,
        depth: int = 2,
        backs: bool = False,
        chains: bool = False,
        features: Sequence[int] = (),
    ) -> None:
        super().__init__()
        self.own = FeatureCounts(*features)
        matrices = shapes(width, depth, {"backs": backs, "chains": chains}, self.own)
        for name, shape in matrices._asdict().items():
            if name not in OWN:
                inputs = shape[-2:][0]
                self.register_parameter(name, nn.Parameter(torch.randn(shape) * GAINS[name] / inputs**0.5))
            elif any(self.own):
                self.register_parameter(name, nn.Parameter(torch.zeros(shape)))
            else:
                self.register_buffer(name, torch.zeros(shape), persistent=False)
        for option in OPTIONS:  # so that one which training never meets adds no noise
            self.weights.table.data[TABLE[option].slice] = 0

        constant, targets, sources, factors = map(torch.tensor, folding(game, backs=True))
        buffers = {
            "constant": constant.float(),
            "sources": torch.zeros(len(constant), dtype=torch.int64).index_put((targets,), sources),
            "factors": torch.zeros(len(constant)).index_put((targets,), factors),
            "kind_of_rank": nn.functional.one_hot((torch.arange(RANKS + 2) + 1 - NUMBERS).relu()).float(),
            "kind_of_move": nn.functional.one_hot(torch.tensor(KIND_OF_MOVE)).float(),
            "color_of_move": (torch.tensor(COLOR_OF_MOVE)[:, None] == torch.arange(COLORS)).float(),
            "play_bias": PLAY_BIAS * torch.tensor(game.play_actions),
        }
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer, persistent=False)
        self.sides = Sides()

    def load_state_dict(self, state_dict: Any, *arguments: Any, **settings: Any) -> Any:
        """From then on it reads the inputs that those weights do."""
        if {"table", "move"} <= state_dict.keys() and len(state_dict["move"]) != len(self.move):
            for name, layout in layouts(further_of(state_dict["table"], state_dict["move"])).items():
                matrix = self.get_parameter(name)
                matrix.data = matrix.new_zeros(layout.size, matrix.shape[1])
        return super().load_state_dict(state_dict, *arguments, **settings)

    @property
    def weights(self) -> Weights:
        return Weights(*(getattr(self, name) for name in Weights._fields))

    def arrays(self) -> Weights:
        return Weights(*from_device(self.weights))

    @property
    def has_kernels(self) -> bool:
        """Whether `passes.py` can work on the weights where they are. `torch.compile` cannot see into it."""
        return (
            self.factors.is_cpu and self.factors.dtype == torch.float32 and not torch.compiler.is_compiling()
        )

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        require_no_own_features(self.own)
        inputs = (observation[:, self.sources] * self.factors).floor().clamp(max=255) + self.constant
        return self.from_inputs(inputs, action_mask)

    def from_inputs(self, inputs: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        """The same for observations that are folded already, and so may come from different games."""
        x, weights = INPUTS.split(inputs[:, : INPUTS.size].to(self.factors.dtype) / ONE), self.weights
        by_table, by_move = self._own_features(inputs)
        rows = [self._color_features(x), self._table_features(x), self._move_features(x, inputs, action_mask)]
        if further_of(self.table, self.move)["chains"]:
            chains = chain_features(x, self.sides.face_of_move, self.color_of_move)
            rows = [torch.cat(parts, -1) for parts in zip(rows, chains, strict=True)]
        of_colors, of_tables, of_moves = rows
        held = x["faces"][..., HAND, None] > 0
        cards = (self._card_features(x, action_mask) @ weights.card).relu() * held
        colors = (of_colors @ weights.color + cards.sum(2) @ weights.card_to_color).relu()
        table = of_tables @ weights.table + colors.sum(1) @ weights.color_to_table
        table = (table + by_table).relu()
        for layer in weights.deeper.unbind():
            table = (table @ layer).relu()

        moves = (
            of_moves @ weights.move
            + _for_moves(cards.flatten(1, 2) @ weights.card_to_move, first=0)
            + self.color_of_move @ (colors @ weights.color_to_move)
            + (table @ weights.table_to_move)[:, None]
            + by_move
        ).relu()
        logits = (moves * (self.kind_of_move @ weights.score)).sum(2).float() + self.play_bias
        return torch.where(action_mask, logits, MASKED), (table @ weights.table_to_value).float()

    def _own_features(self, inputs: Tensor) -> tuple[Tensor | int, Tensor | int]:
        """What they add to the table's first layer, and to each move's."""
        if not (size := FLOAT_BYTES * self.own.size(ACTIONS)):
            return 0, 0
        own = inputs[:, -size:].clone(memory_format=torch.contiguous_format).view(torch.float32)
        by_table, by_move = self.own.split(own.to(self.factors.dtype), ACTIONS)
        return by_table @ self.weights.own_table, by_move @ self.weights.own_move

    def _card_features(self, x: dict[str, Tensor], action_mask: Tensor) -> Tensor:
        """(B, colours, ranks, features)."""
        faces = x["faces"][..., :CHANNELS_IN_PLAY]
        in_color, in_rank = faces.sum(2, keepdim=True), faces.sum(1, keepdim=True)
        kind = self.kind_of_rank[:RANKS, :KINDS]
        named = {
            "face": faces,
            "color": in_color * COLOR_SCALE,
            "rank": in_rank * RANK_SCALE,
            "any_of_color": in_color.clamp(max=1),
            "any_of_rank": in_rank.clamp(max=1),
            "kind": kind,
            "dark_kind": kind * x["dark"][:, None, None],
            "legal": action_mask[:, :COLORED_FACES].reshape(-1, COLORS, RANKS, 1).to(faces.dtype),
            "top_rank": x["ranks"][:, None, :RANKS, TOP, None],
            "number": x["numbers"][:, None],
        }
        return joined(CARD, named, like=faces)

    def _color_features(self, x: dict[str, Tensor]) -> Tensor:
        """(B, colours, features)."""
        named = {
            "numbers": x["faces"][:, :, :NUMBERS].sum(2) * RANK_SCALE,
            "actions": x["faces"][:, :, NUMBERS:].flatten(2),
            "marks": x["colors"],
            "dark": x["dark"][:, None],
            "bias": torch.ones_like(x["dark"][:, None]),
        }
        return joined(COLOR, named, like=x["colors"])

    def _table_features(self, x: dict[str, Tensor]) -> Tensor:
        """(B, features)."""
        of_marked_rank = x["ranks"][:, :RANKS].transpose(1, 2) @ x["faces"].sum(1) * RANK_SCALE
        sizes = x["seats"][..., 0]
        named = {
            "marked_kinds": (self.kind_of_rank.T @ x["ranks"]).flatten(1),
            "of_top_rank": of_marked_rank[:, TOP],
            "of_flipped_rank": of_marked_rank[:, FLIPPED],
            "nearly_out": (sizes > 0) * ONE_CARD / sizes.clamp(min=1 / ONE),
        }
        return joined(TABLE, x | named, like=sizes)

    def _move_features(self, x: dict[str, Tensor], inputs: Tensor, action_mask: Tensor) -> Tensor:
        """(B, actions, features)."""
        swapped_with = _for_moves(x["seats"][:, 1:], first=SWAP)
        usual = joined(MOVE, {"kind": self.kind_of_move, "swapped_with": swapped_with}, like=swapped_with)
        if not further_of(self.table, self.move)["backs"]:
            return usual
        pairing = PAIRED_INPUTS["pairing"].read(inputs).long()
        return torch.cat([usual, *self.sides(x, pairing, action_mask)], -1)


class CompiledCards(torch.autograd.Function):
    """`apply(inputs, action_mask, *weights)` gives what `Cards.from_inputs` does."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, action_mask: Tensor, *tensors: Tensor) -> Any:
        weights = Weights(*from_device(tensors))
        rows, masks = inputs.contiguous().numpy(), action_mask.contiguous().numpy()
        logits, values = np.empty(masks.shape, np.float32), np.empty(len(masks), np.float32)
        holder: Any = torch.empty(0)
        holder.passes = [
            passes.forward(weights, rows[block], masks[block], logits[block], values[block])
            for block in _blocks(len(masks))
        ]
        context.weights = weights
        context.save_for_backward(holder)  # so that the backward pass frees what it holds
        return torch.from_numpy(logits), torch.from_numpy(values)

    @staticmethod
    def backward(context: Any, d_logits: Tensor, d_values: Tensor) -> Any:
        transposed, gradient = context.weights.transposed(), Weights(*map(np.zeros_like, context.weights))
        of_logits, of_values = d_logits.contiguous().numpy(), d_values.contiguous().numpy()
        blocks = list(zip(_blocks(len(of_values)), context.saved_tensors[0].passes, strict=True))
        for block, (features, codes) in reversed(blocks):  # the last are still in the processor's cache
            passes.backward(transposed, features, codes, of_logits[block], of_values[block], gradient)
        return None, None, *map(torch.from_numpy, gradient)


def _blocks(rows: int) -> list[slice]:
    return [slice(start, start + passes.BLOCK) for start in range(0, rows, passes.BLOCK)]


def _for_moves(rows: Tensor, first: int) -> Tensor:
    """Rows for the actions from `first` on, with zeros for all others."""
    return nn.functional.pad(rows, (0, 0, first, ACTIONS - first - rows.shape[1]))
