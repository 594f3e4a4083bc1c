"""The agent that plays a `cards` network. On a CPU it runs the kernels, and needs no torch."""

from typing import TYPE_CHECKING, Any

import numpy as np

from agents.networks.agent import NetworkAgent
from agents.networks.cards import inputs, passes
from agents.networks.cards.weights import Weights
from uno_env import Game, View
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError

if TYPE_CHECKING:
    from torch import Tensor


class CardsAgent(NetworkAgent):
    """It is made with a `Cards` module, or with `Weights` of arrays, from which it builds one if asked."""

    _network: Any

    @property
    def is_compiled(self) -> bool:
        return isinstance(self._network, Weights) or self._network.has_kernels

    @property
    def network(self) -> Any:
        if isinstance(self._network, Weights):
            from agents.networks.building import built_in_network  # it brings torch

            self._network = built_in_network(self.game, self.architecture, self._network._asdict())
        return self._network

    @network.setter
    def network(self, network: Any) -> None:
        self._network = network

    def inputs(self, view: View) -> Array:
        return inputs.fold(view.game, view.observation)

    def reads(self, game: Game) -> bool:
        return inputs.fits(game)

    def forward(self, inputs: "Tensor", action_mask: "Tensor") -> tuple["Tensor", "Tensor"]:
        if not self.is_compiled:
            return self.network.from_inputs(inputs, action_mask)
        from agents.networks.cards.gradients import CompiledCards  # it brings torch

        self._check_shapes(inputs, action_mask)
        return CompiledCards.apply(inputs, action_mask, *self.network.weights)

    def evaluate(self, inputs: Array, action_mask: Array) -> tuple[Array, Array]:
        if not self.is_compiled:
            return super().evaluate(inputs, action_mask)
        return self._run(passes.evaluate, inputs, action_mask)[:2]

    def act_with_codes(self, view: View) -> tuple[Array, Array]:
        """Also (games, width): the tables' codes, whose product with `table_to_value` is the value."""
        logits, _, (_, codes) = self._run(passes.forward, self.inputs(view), view.action_mask)
        return self.pick(view, logits), codes.tables[-1]

    def _run(self, kernel: Any, inputs: Array, action_mask: Array) -> tuple[Array, Array, Any]:
        weights = self._network if isinstance(self._network, Weights) else self._network.weights.arrays()
        self._check_shapes(inputs, action_mask)
        logits, values = np.empty(action_mask.shape, np.float32), np.empty(len(inputs), np.float32)
        return logits, values, kernel(weights, inputs, action_mask, logits, values)

    def _check_shapes(self, rows: Any, action_mask: Any) -> None:
        """The kernels trust them."""
        wanted = (len(rows), inputs.INPUTS.size), (len(rows), self.game.action_count)
        if (rows.shape, action_mask.shape) != wanted:
            raise InputError(f"`cards` takes `inputs(view)` and the mask, of shapes {wanted}")
