"""The `cards` network as an agent uses it. On a CPU it runs the kernels, and needs no torch."""

import functools
import secrets
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from agents.networks.base import Architecture, Network, fill
from agents.networks.cards import passes
from agents.networks.cards.features import FLOAT_BYTES, FURTHER, further_of, layouts
from agents.networks.cards.inputs import INPUTS, PAIRED_INPUTS, fold
from agents.networks.cards.passes import Weights, shapes
from agents.networks.encoders import OWN, Encoder, FeatureCounts, OwnFeatures
from agents.networks.matrices import aligned
from agents.networks.weights import FirstLayer, Inputs, check_fit
from uno_env import Game, View
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, whole_number

if TYPE_CHECKING:
    from torch import Tensor


class CardsNetwork(Network):
    """It is made with a `Cards` module, or with `Weights` of arrays, from which it builds one if asked."""

    module_class, family, takes = "agents.networks.cards.module:Cards", "uno", OwnFeatures

    @property
    def module(self) -> Any:
        if isinstance(arrays := self._module, Weights):
            sizes = self.sizes(len(arrays.table_to_value), len(arrays.deeper) + 1)
            inputs = {**further_of(arrays.table, arrays.move), "features": _counts(self.encoder)}
            self._module = self.new_module(self.game, {"kind": "cards", **sizes, **inputs})
            fill(self._module, {name: getattr(arrays, name) for name in self._module.state_dict()})
        return self._module

    @property
    def is_compiled(self) -> bool:  # type: ignore[override]
        """It plays in the kernels even while its module learns on another device."""
        return isinstance(self._module, Weights) or self._module.factors.element_size() == 4

    @property
    def reads_backs(self) -> bool:
        return further_of(self._module.table, self._module.move)["backs"]

    @classmethod
    def further_inputs(cls, game: Game, asked: Mapping[str, Any]) -> dict[str, Any]:
        return {name: True for name in FURTHER if asked[name] and (name != "backs" or name in game.layout)}

    @classmethod
    def named_inputs(cls, game: Game, architecture: Architecture) -> Inputs:
        return {matrix: FirstLayer(layout, axis=0) for matrix, layout in layouts(architecture).items()}

    @classmethod
    def stored_module(
        cls,
        game: Game,
        architecture: Architecture,
        encoder: Encoder | None,
        tensors: dict[str, Any],
        own: Any,
    ) -> Weights:
        width, depth = (whole_number(key, architecture.get(key), 1) for key in ("width", "depth"))
        wanted = shapes(width, depth, architecture, _counts(encoder))._asdict()
        if encoder is None:
            tensors = {name: np.zeros(wanted[name]) for name in OWN} | tensors
        check_fit(wanted, tensors)
        return Weights(**{name: aligned(array) for name, array in tensors.items()})

    def inputs(self, view: View) -> Array:
        folded = fold(view.game, view.observation, self.reads_backs)
        return np.hstack([folded, self.encoder(view).view(np.uint8)]) if self.encoder else folded

    def reads(self, game: Game) -> bool:
        return game.family == self.family

    def forward(self, inputs: "Tensor", action_mask: "Tensor", *memory: "Tensor") -> tuple["Tensor", ...]:
        if not self.module.has_kernels:
            return self.module.from_inputs(inputs, action_mask)
        from agents.networks.cards.module import CompiledCards  # it brings torch

        self._check_shapes(inputs, action_mask)
        return CompiledCards.apply(inputs, action_mask, *self.module.weights)

    def evaluate(self, *arrays: Array, bfloat16: bool = False) -> tuple[Array, ...]:
        if not self.is_compiled:
            return super().evaluate(*arrays, bfloat16=bfloat16)
        return self._run(passes.evaluate, *arrays)[:2]

    def logits_and_codes(self, view: View) -> tuple[Array, Array]:
        """The codes are (games, width), and their product with `table_to_value` is the value."""
        logits, _, (_, codes) = self._run(passes.forward, self.inputs(view), view.action_mask)
        return logits, codes.tables[-1]

    def arrays(self) -> Weights:
        return self._module if isinstance(self._module, Weights) else self._module.arrays()

    def stamp(self) -> int:
        """Answers that were given under the same stamp still hold. A torch module may change at any time."""
        return self._stamp if isinstance(self._module, Weights) else secrets.randbits(62)

    @functools.cached_property
    def _stamp(self) -> int:
        return secrets.randbits(62)

    def _run(self, kernel: Any, inputs: Array, action_mask: Array) -> tuple[Array, Array, Any]:
        self._check_shapes(inputs, action_mask)
        logits, values = np.empty(action_mask.shape, np.float32), np.empty(len(inputs), np.float32)
        return logits, values, kernel(self.arrays(), inputs, action_mask, logits, values)

    def _check_shapes(self, rows: Any, action_mask: Any) -> None:
        """The kernels trust them."""
        size, actions = (PAIRED_INPUTS if self.reads_backs else INPUTS).size, self.game.action_count
        own = FeatureCounts(len(self._module.own_table), len(self._module.own_move))
        wanted = (len(rows), size + FLOAT_BYTES * own.size(actions)), (len(rows), actions)
        if (rows.shape, action_mask.shape) != wanted:
            raise InputError(f"`cards` takes `inputs(view)` and the mask, of shapes {wanted}")


def _counts(encoder: Encoder | None) -> FeatureCounts:
    return encoder.counts if isinstance(encoder, OwnFeatures) else FeatureCounts()
