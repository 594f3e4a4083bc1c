"""The agent that plays a network with a memory, of which each seat has its own in each game."""

import inspect
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from agents.networks.agent import NetworkAgent
from agents.user_bots.functions import Owner, owners_of
from uno_env import View
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError

if TYPE_CHECKING:
    from torch import Tensor, nn


def remembers(network: Any) -> bool:
    return hasattr(network, "memory_size") and len(inspect.signature(network.forward).parameters) > 2


class RecurrentAgent(NetworkAgent):
    """Its network has a `memory_size`, and maps `(inputs, mask, memory)` to `(logits, value, memory)`."""

    act_apart = None  # type: ignore[assignment]  # asking twice would move its memory on twice

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._memories: dict[Owner, Array] = {}

    def with_network(self, network: "nn.Module", temperature: float, seed: int) -> Self:
        agent = super().with_network(network, temperature, seed)
        agent._memories = {}
        return agent

    def forward(self, inputs: "Tensor", action_mask: "Tensor") -> tuple["Tensor", "Tensor"]:
        raise InputError(
            "a network with a `memory_size` needs a learner of your own, which carries its memory"
        )

    def act(self, view: View) -> Array:
        logits, _, memories = self._step(view)
        self._memories.update(zip(owners_of(view), memories, strict=True))
        return self.pick(view, logits)

    def finish(self, view: View, rewards: Array) -> None:
        for owner in owners_of(view):
            self._memories.pop(owner, None)

    def _outputs(self, view: View) -> tuple[Array, Array]:
        return self._step(view)[:2]

    def _step(self, view: View) -> tuple[Array, Array, Array]:
        import torch

        self.check(view.game)
        size: Any = self.network.memory_size
        memories = np.zeros((len(view), size), np.float32)
        for i, (owner, first) in enumerate(zip(owners_of(view), view.first.tolist(), strict=True)):
            if not first and owner in self._memories:
                memories[i] = self._memories[owner]
        device, arrays = (
            next(self.network.parameters()).device,
            (self.inputs(view), view.action_mask, memories),
        )
        with torch.no_grad():
            outputs = self.network(*(torch.from_numpy(array).to(device) for array in arrays))
        if not isinstance(outputs, tuple | list) or len(outputs) != 3 or outputs[2].shape != memories.shape:
            raise InputError(f"a network with a memory must return (logits, value, memory {memories.shape})")
        logits, value, after = (output.float().cpu().numpy() for output in outputs)
        return logits, value.reshape(-1), after
