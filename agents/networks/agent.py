"""The agent that plays a network."""

import copy
import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from agents.base import Agent, Assessment, checked_temperature, normalised
from agents.networks import weights
from agents.networks.coverage import Coverage, Vary
from agents.networks.encoders import Encoder, input_shape
from agents.networks.sampling import sample
from uno_env import Game, View
from uno_env.core.structs import Array
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, brief
from uno_env.inputs.files import write_atomically

if TYPE_CHECKING:
    from torch import Tensor, nn

COLDEST = 1e-6
"""In place of temperature 0, where a guess with a floor must still be sampled."""
ROUNDING = np.float32(1e-4)
"""Well above the most by which a logit differs between batches of different sizes."""


def _softmax(logits: Array, mask: Array) -> Array:
    legal = np.where(mask, logits, np.finfo(logits.dtype).min)
    return normalised(np.exp(legal - legal.max(axis=1, keepdims=True), where=mask, out=np.zeros_like(legal)))


class NetworkAgent(Agent):
    def __init__(
        self,
        network: "nn.Module",
        game: Game,
        architecture: dict[str, Any],
        temperature: float = 0,
        seed: int = 0,
        encoder: Encoder | None = None,
        hedge: float = 0,
        vary: Vary | None = None,
        any_rules: bool = False,
    ) -> None:
        super().__init__(seed)
        if isinstance(hedge, bool | str) or not 0 <= hedge <= 0.5:
            raise InputError(f"hedge must be a number from 0 to 0.5, not {brief(hedge)}")
        if hedge and game.guess_actions is None:
            raise InputError(f"{game.name} has no guess to hedge, so hedge must be 0")
        if not isinstance(any_rules, bool):
            raise InputError(f"any_rules must be true or false, not {brief(any_rules)}")
        self.hedge = float(hedge)
        """The least probability that each answer to a guess keeps."""
        self.network, self.game, self.architecture = network, game, architecture
        self.temperature = checked_temperature(temperature)
        """0 takes the likeliest move, and 1 samples the policy as it was trained."""
        self.name = "network"
        self.encoder = encoder
        self.reads_events = getattr(encoder and encoder.function, "reads_events", False)
        self.reads_only_observations = encoder is None
        self.coverage, self.any_rules = Coverage(game, vary or {}), any_rules
        self.bfloat16 = False
        """A learner sets this on its own copies. Autocast would cover any other code on its thread too."""
        self._accepted = {game}

    def with_network(self, network: "nn.Module", temperature: float, seed: int) -> Self:
        """An agent like this one, with a network of the same kind, and no hedge."""
        agent = copy.copy(self)
        vars(agent).pop("traits", None)
        agent.network, agent.temperature, agent.seed, agent.hedge = network, temperature, seed, 0
        return agent

    def inputs(self, view: View) -> Array:
        return view.observation if self.encoder is None else self.encoder(view)

    def reads(self, game: Game) -> bool:
        """Whether this game's inputs and actions fit the network, whatever it was trained for."""

        def form(game: Game) -> Any:
            fields = {name: field.shape for name, field in game.layout.items()}
            return game.family, game.action_count, input_shape(game, self.encoder) or fields

        return form(game) == form(self.game)

    def check(self, game: Game) -> None:
        if game in self._accepted:
            return
        if not self.any_rules:
            advice = ". To try it there on purpose, add (any_rules=true) to its name"
            self.coverage.require(self.name, game, advice * self.reads(game))
        elif not self.reads(game):
            raise InputError(
                f"{self.name} was made for {self.game!r}, and cannot read the inputs of {game!r}"
            )
        self._accepted.add(game)

    def forward(self, inputs: "Tensor", action_mask: "Tensor") -> tuple["Tensor", "Tensor"]:
        """The network's logits and values for some `inputs(view)`, with their gradients."""
        return self.network(inputs, action_mask)

    def evaluate(self, inputs: Array, action_mask: Array) -> tuple[Array, Array]:
        """The same for numpy arrays."""
        from agents.networks.in_torch import evaluate  # it brings torch

        return evaluate(self.forward, self.network, inputs, action_mask, self.bfloat16)

    def act(self, view: View) -> Array:
        return self.pick(view, self._outputs(view)[0])

    def act_apart(self, view: View) -> Array:
        """Torch's rounding depends on the batch, so a choice that it could tip is made again alone."""
        logits = self._outputs(view)[0]
        actions = self.pick(view, logits.copy())
        sides = np.sign(np.arange(logits.shape[1]) - actions[:, None])
        before, after = (self.pick(view, logits + ROUNDING * (sides == side)) for side in (-1, 1))
        for i in np.flatnonzero((before != actions) | (after != actions)) if len(view) > 1 else ():
            actions[i] = self.act(view.select([i]))[0]
        return actions

    def _outputs(self, view: View) -> tuple[Array, Array]:
        self.check(view.game)
        return self.evaluate(self.inputs(view), view.action_mask)

    def pick(self, view: View, logits: Array) -> Array:
        temperature = self._played_temperature
        logits = self._floored(logits, temperature)
        return sample(logits, view.action_mask, view.random_keys(self.seed), temperature)[0]

    def assess(self, view: View) -> Assessment:
        """The policy as it was trained, whatever the temperature, with `hedge` applied; and its value."""
        logits, value = self._outputs(view)
        return Assessment(_softmax(self._floored(logits, 1), view.action_mask), value)

    def policy(self, view: View) -> Array:
        """Each move's probability as it really plays: at its temperature, and with its `hedge`."""
        logits, mask = self._outputs(view)[0], view.action_mask
        if temperature := self._played_temperature:
            return _softmax(self._floored(logits, temperature).astype(np.float64) / temperature, mask)
        return np.eye(mask.shape[1])[self.pick(view, logits)] * mask

    @property
    def _played_temperature(self) -> float:
        return self.temperature or (COLDEST if self.hedge else 0)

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
            vary={key: list(values) for key, values in self.coverage.vary.items()},
            architecture=self.architecture,
            encoder=self.encoder.name if self.encoder else None,
            temperature=self.temperature,
            hedge=self.hedge,
        )
        return weights.to_bytes(self.network.state_dict(), description)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that `agents.load` reads."""
        write_atomically(Path(path).expanduser(), self.to_bytes())
