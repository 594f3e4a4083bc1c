"""The agent that plays a network."""

import math
import os
from contextlib import nullcontext
from itertools import pairwise
from operator import index
from pathlib import Path
from typing import Any

import torch
from torch import nn

from agents.base import Agent, Assessment, checked_temperature
from agents.networks import weights
from agents.networks.building import ARCHITECTURES, Encoder, build_network, input_shape, load_encoder
from agents.networks.sampling import sample
from uno_env import Game, View
from uno_env.core.structs import Array
from uno_env.games.base import load_stored_game
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, brief
from uno_env.inputs.files import write_atomically

ROW_BLOCK = 64
COLDEST = 1e-6
"""In place of temperature 0, where a guess with a floor must still be sampled."""


def require_same_game(name: str, trained: Game, asked: Game) -> None:
    if trained.id != asked.id or trained.options_of_play != asked.options_of_play:
        players = f" ({trained.players} players, not {asked.players})" * (trained.players != asked.players)
        raise InputError(f"{name} was trained for {trained!r}, and cannot play {asked!r}{players}")


class NetworkAgent(Agent):
    def __init__(
        self,
        network: nn.Module,
        game: Game,
        architecture: dict[str, Any],
        temperature: float = 0,
        seed: int = 0,
        encoder: Encoder | None = None,
        hedge: float = 0,
    ) -> None:
        super().__init__(seed)
        if isinstance(hedge, bool | str) or not 0 <= hedge <= 0.5:
            raise InputError(f"hedge must be a number from 0 to 0.5, not {brief(hedge)}")
        if hedge and game.guess_actions is None:
            raise InputError(f"{game.name} has no guess to hedge, so hedge must be 0")
        self.hedge = float(hedge)
        """The least probability that each answer to a guess keeps."""
        self.network, self.game, self.architecture = network, game, architecture
        self.temperature = checked_temperature(temperature)
        """0 takes the likeliest move, and 1 samples the policy as it was trained."""
        self.name = "network"
        self.encoder = encoder
        self.reads_events = getattr(encoder and encoder.function, "reads_events", False)
        self.bfloat16 = False
        """A learner sets this on its own copies. Autocast would cover any other code on its thread too."""
        self._accepted = game

    def with_network(self, network: nn.Module, temperature: float, seed: int) -> "NetworkAgent":
        """An agent like this one, with a network of the same kind."""
        agent = NetworkAgent(network, self.game, self.architecture, temperature, seed, self.encoder)
        agent.bfloat16 = self.bfloat16
        return agent

    def inputs(self, view: View) -> Array:
        return view.observation if self.encoder is None else self.encoder(view)

    def check(self, game: Game) -> None:
        if game is not self._accepted:
            require_same_game(self.name, self.game, game)
            self._accepted = game

    def evaluate(self, observation: Array, action_mask: Array) -> tuple[Array, Array]:
        """The network's logits and values, for numpy arrays."""
        device, count = next(self.network.parameters()).device, len(observation)
        inputs = [torch.from_numpy(array).to(device) for array in (observation, action_mask)]
        if self.bfloat16 and device.type == "cpu" and (spare := -count % ROW_BLOCK):
            # In bfloat16 each new shape compiles its own matrix kernels, which takes longer than they run.
            inputs = [torch.cat([tensor, tensor[:1].expand(spare, *tensor.shape[1:])]) for tensor in inputs]
        with torch.no_grad(), torch.autocast(device.type, torch.bfloat16) if self.bfloat16 else nullcontext():
            logits, value = self.network(*inputs)
        return logits[:count].float().cpu().numpy(), value.reshape(-1)[:count].float().cpu().numpy()

    def act(self, view: View) -> Array:
        self.check(view.game)
        logits, _ = self.evaluate(self.inputs(view), view.action_mask)
        temperature = self.temperature or (COLDEST if self.hedge else 0)
        logits = self._floored(logits, temperature)
        return sample(logits, view.action_mask, view.random_keys(self.seed), temperature)[0]

    def assess(self, view: View) -> Assessment:
        """The policy as it was trained, whatever the temperature, with `hedge` applied; and its value."""
        self.check(view.game)
        logits, value = self.evaluate(self.inputs(view), view.action_mask)
        mask = torch.from_numpy(view.action_mask)
        probabilities = (
            torch.from_numpy(self._floored(logits, 1)).masked_fill(~mask, -math.inf).softmax(1).nan_to_num()
        )
        return Assessment(probabilities.numpy(), value)

    def _floored(self, logits: Array, temperature: float) -> Array:
        if self.hedge and self.game.guess_actions:
            first, second = self.game.guess_actions
            widest = temperature * math.log(1 / self.hedge - 1)
            logits[:, first] = (logits[:, first] - logits[:, second]).clip(-widest, widest)
            logits[:, second] = 0
        return logits

    def to_bytes(self) -> bytes:
        """The contents of a `policy.safetensors`."""
        description = weights.Description(
            format=formats.WEIGHTS.newest,
            game=self.game.id,
            options=self.game.options,
            architecture=self.architecture,
            encoder=self.encoder.name if self.encoder else None,
            temperature=self.temperature,
            hedge=self.hedge,
        )
        return weights.to_bytes(self.network.state_dict(), description)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that `agents.load` reads."""
        write_atomically(Path(path).expanduser(), self.to_bytes())


def load_network(
    path: Path,
    seed: int = 0,
    temperature: float | None = None,
    network: Any = None,
    encoder: Any = None,
    hedge: float | None = None,
) -> NetworkAgent:
    """A file that names a user's class or encoder never gets it imported: the caller must name it too."""
    tensors, description = weights.read(path)
    architecture, kind = description.architecture, description.architecture.get("kind")
    if not kind or not isinstance(kind, str):
        raise InputError(f"{path} names no network: the `kind` in its architecture is {brief(kind)}")
    needed = {"network": None if kind in ARCHITECTURES else kind, "encoder": description.encoder}
    given = {"network": network, "encoder": encoder}
    for key in needed:
        if needed[key] and given[key] is None:
            wanted = ", ".join(f"{key}={name}" for key, name in needed.items() if name)
            raise InputError(f'{path} needs code of its own. If you trust it, name it: "{path}({wanted})"')
        if given[key] is not None and not needed[key]:
            raise InputError(f"{path} was trained with the built-in {key}, so it takes no `{key}`")
    try:
        game, encoder = load_stored_game(description.game, description.options), load_encoder(encoder)
        if network is None:
            _check_size(architecture, tensors)
        module = build_network(game, network or ARCHITECTURES[kind], architecture, input_shape(game, encoder))
        weights.fill(module, tensors)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    temperature = description.temperature if temperature is None else temperature
    hedge = description.hedge if hedge is None else hedge
    return NetworkAgent(module.eval(), game, architecture, temperature, seed, encoder, hedge)


def _check_size(architecture: dict[str, Any], tensors: dict[str, torch.Tensor]) -> None:
    """A small file must not make us build a huge network."""
    width, depth = architecture.get("width", 0), architecture.get("depth", 0)
    try:
        stacks = [
            architecture.get("pi", []),
            architecture.get("vf", []),
            [width] * min(depth, len(tensors) + 1),
        ]
        needed = sum(sum(map(math.prod, pairwise([1, *map(index, stack)]))) for stack in stacks)
    except TypeError:
        raise InputError(f"the sizes in {brief(architecture)} must be whole numbers") from None
    if min(size for stack in [[width or 1], *stacks] for size in stack) < 1:
        raise InputError(f"the sizes in {brief(architecture)} must be above 0")
    if needed > sum(tensor.numel() for tensor in tensors.values()) or max(map(len, stacks)) > len(tensors):
        raise InputError(f"its tensors are too few for {brief(architecture)}")
