"""The agent that plays a network, and how it is saved and loaded."""

import copy
import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from agents import beliefs
from agents.networks import weights
from agents.networks.base import Architecture, kind_named, own_code
from agents.networks.encoders import Encoder, OwnFeatures, load_encoder
from agents.sampling import COLDEST, checked_temperature, sample, softmax
from uno_env import Agent, Game, View, load_game
from uno_env.core.structs import Array
from uno_env.engine.agent import Assessment, MemoryKey, memory_keys
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, brief
from uno_env.inputs.files import write_atomically

if TYPE_CHECKING:
    from torch import Tensor, nn

ROUNDING = np.float32(1e-4)
"""Well above the most by which torch's logits differ between batches of different sizes."""

Vary = Mapping[str, Sequence[Any]]
"""Option -> the values that training drew it from."""


class NetworkAgent(Agent):
    game: Game
    belief: beliefs.BeliefNetwork | None = None

    def __init__(
        self,
        network: "nn.Module",
        game: Game,
        architecture: Architecture,
        temperature: float = 0,
        seed: int = 0,
        encoder: Encoder | None = None,
        hedge: float = 0,
        vary: Vary | None = None,
        any_rules: bool = False,
    ) -> None:
        """Without a `kind` in its `architecture`, it cannot be saved."""
        super().__init__(seed)
        if isinstance(hedge, bool | str) or not 0 <= hedge <= 0.5:
            raise InputError(f"hedge must be a number from 0 to 0.5, not {brief(hedge)}")
        if hedge and game.guess_actions is None:
            raise InputError(f"{game.name} has no guess to hedge, so hedge must be 0")
        if not isinstance(any_rules, bool):
            raise InputError(f"any_rules must be true or false, not {brief(any_rules)}")
        self.name, self.game, self.architecture = "network", game, architecture
        self.model = kind_named(architecture.get("kind", ""))(network, game, encoder)
        """The torch module, with its inputs."""
        self.temperature = checked_temperature(temperature)
        """0 takes the likeliest move, and 1 samples the policy as it was trained."""
        self.hedge = float(hedge)
        """The least probability that each answer to a guess keeps."""
        self.vary, self.any_rules, self._accepted = vary or {}, any_rules, {game}
        self.bfloat16 = False
        """A learner sets this on its own copies. Autocast would cover any other code on its thread too."""
        self.reads_events = getattr(encoder and encoder.function, "reads_events", False)
        self.reads_only_observations = encoder is None
        self.batch_invariant = not self.model.memory_size
        self._start_memories()

    @property
    def network(self) -> "nn.Module":
        return self.model.module

    def with_network(self, network: "nn.Module", temperature: float, seed: int) -> Self:
        """A copy for a learner, with a module of the same kind. It has no hedge, and rounds as it comes."""
        agent = copy.copy(self)
        agent.model = type(self.model)(network, self.game, self.model.encoder)
        agent.temperature, agent.seed, agent.hedge, agent.batch_invariant = temperature, seed, 0, False
        agent._start_memories()
        return agent

    def check(self, game: Game) -> None:
        if game in self._accepted:
            return
        if self.any_rules and not self.model.reads(game):
            raise InputError(
                f"{self.name} was made for {self.game!r}, and cannot read the inputs of {game!r}"
            )
        if not self.any_rules and not self._was_trained_for(game):
            varied = ", ".join(f"{key} in {brief(list(values))}" for key, values in self.vary.items())
            seats = self.vary.get("players", [self.game.players])
            problem = f"{self.name} was trained for {self.game!r}{f' with {varied}' if varied else ''}"
            problem += f", and cannot play {game!r}"
            if game.players not in seats:
                problem += f" ({' or '.join(map(str, seats))} players, not {game.players})"
            if self.model.reads(game):
                problem += ". To try it there on purpose, add (any_rules=true) to its name"
            raise InputError(problem)
        self._accepted.add(game)

    def inputs(self, view: View) -> Array:
        return self.model.inputs(view)

    def forward(self, inputs: "Tensor", action_mask: "Tensor") -> tuple["Tensor", ...]:
        """The network's logits and values for some `inputs(view)`, with their gradients."""
        if self.model.memory_size:
            raise InputError(
                "a network with a `memory_size` needs a learner of your own, which carries its memory"
            )
        return self.model.forward(inputs, action_mask)

    def evaluate(self, inputs: Array, action_mask: Array) -> tuple[Array, ...]:
        """The same for numpy arrays."""
        return self.model.evaluate(inputs, action_mask, bfloat16=self.bfloat16)

    @property
    def is_thread_safe(self) -> bool:
        """A user's code may keep state, and torch has threads of its own."""
        return self.model.is_compiled and self.model.encoder is None

    def act(self, view: View) -> Array:
        logits, _, *memories = self._outputs(view)
        if memories:
            self._memories.update(zip(memory_keys(view), memories[0], strict=True))
        if not self.batch_invariant or self.model.is_compiled or len(view) == 1:
            return self.pick(view, logits)
        # Torch's rounding depends on the batch, so a choice that it could tip is made again alone.
        actions = self.pick(view, logits.copy())
        order = np.arange(logits.shape[1]) - actions[:, None]
        tipped = [self.pick(view, logits + ROUNDING * rivals) != actions for rivals in (order < 0, order > 0)]
        for i in np.flatnonzero(np.any(tipped, axis=0)):
            actions[i] = self.act(view.select([i]))[0]
        return actions

    def pick(self, view: View, logits: Array) -> Array:
        temperature = self._played_temperature
        logits = self._floored(logits, temperature)
        return sample(logits, view.action_mask, view.random_keys(self.seed), temperature)[0]

    def assess(self, view: View) -> Assessment:
        """The policy as it was trained, whatever the temperature, with `hedge` applied; and its value."""
        logits, value, *_ = self._outputs(view)
        return Assessment(softmax(self._floored(logits, 1), view.action_mask), value)

    def policy(self, view: View) -> Array:
        """Each move's probability as it really plays: at its temperature, and with its `hedge`."""
        logits, mask = self._outputs(view)[0], view.action_mask
        if temperature := self._played_temperature:
            return softmax(self._floored(logits, temperature).astype(np.float64) / temperature, mask)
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

    def _outputs(self, view: View) -> tuple[Array, ...]:
        """Logits and values, and from a network with a memory, each seat's next one."""
        self.check(view.game)
        if not (size := self.model.memory_size):
            return self.evaluate(self.inputs(view), view.action_mask)
        memories = np.zeros((len(view), size), np.float32)
        for i, (key, first) in enumerate(zip(memory_keys(view), view.first.tolist(), strict=True)):
            if not first and key in self._memories:
                memories[i] = self._memories[key]
        outputs = self.model.evaluate(self.inputs(view), view.action_mask, memories)
        if [output.shape for output in outputs[2:]] != [memories.shape]:
            raise InputError(f"a network with a memory must return (logits, value, memory {memories.shape})")
        return outputs

    def _start_memories(self) -> None:
        self._memories: dict[MemoryKey, Array] = {}
        if self.model.memory_size:
            self.finish = self._forget

    def _forget(self, view: View, rewards: Array) -> None:
        for key in memory_keys(view):
            self._memories.pop(key, None)

    def _was_trained_for(self, game: Game) -> bool:
        drawn = {
            key: game.options[key] for key, values in self.vary.items() if game.options.get(key) in values
        }
        with suppress(InputError):
            return (
                game.id == self.game.id
                and load_game(self.game, **drawn).options_of_play == game.options_of_play
            )
        return False

    def to_bytes(self) -> bytes:
        """The contents of a `policy.safetensors`."""
        encoder, inputs = self.model.encoder, self.model.named_inputs(self.game, self.architecture)
        tensors = self.network.state_dict()
        if self.belief:
            inputs, tensors = inputs | beliefs.named_inputs(self.game), tensors | self.belief.tensors()
        description = weights.Description(
            format=formats.WEIGHTS.newest,
            game=self.game.id,
            options=self.game.options,
            vary={key: list(values) for key, values in self.vary.items()},
            architecture=self.architecture,
            inputs={matrix: list(layer.inputs) for matrix, layer in inputs.items()},
            encoder=encoder.name if encoder else None,
            temperature=self.temperature,
            hedge=self.hedge,
        )
        return weights.to_bytes(tensors, description)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that `agents.load` reads."""
        if not self.architecture.get("kind"):
            raise InputError(f"{self.name} has parts of your own, which no weights file could build again")
        write_atomically(Path(path).expanduser(), self.to_bytes())


def load_network(
    path: Path,
    seed: int = 0,
    temperature: float | None = None,
    network: Any = None,
    encoder: Any = None,
    hedge: float | None = None,
    any_rules: bool = False,
    features: Any = None,
) -> NetworkAgent:
    """A file that names a user's code never gets it imported: the caller must name it too."""
    description = weights.describe(path)
    architecture, kind = description.architecture, description.architecture.get("kind")
    if not kind or not isinstance(kind, str):
        raise InputError(f"{path} names no network: the `kind` in its architecture is {brief(kind)}")
    needed = own_code(architecture, description.encoder)
    for key, given in {"network": network, "encoder": encoder, "features": features}.items():
        if key in needed and given is None:
            wanted = ", ".join(f"{key}={name}" for key, name in needed.items())
            raise InputError(f'{path} needs code of its own. If you trust it, name it: "{path}({wanted})"')
        if given is not None and key not in needed:
            raise InputError(f"{path} was trained with the built-in {key}, so it takes no `{key}`")
    try:
        game, model = description.load_game(), kind_named(kind)
        model.check_use(kind, game, encoder := load_encoder(game, encoder, features))
        if isinstance(encoder, OwnFeatures) and list(encoder.counts) != architecture.get("features"):
            trained = brief(architecture.get("features"))
            raise InputError(
                f"it reads {trained} features, but {encoder.name} returns {list(encoder.counts)}"
            )
        tensors = weights.read_tensors(path, model.named_inputs(game, architecture))
        module = model.stored_module(game, architecture, encoder, tensors, network)
        belief = beliefs.read_belief(path, game)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    temperature = description.temperature if temperature is None else temperature
    hedge = description.hedge if hedge is None else hedge
    agent = NetworkAgent(
        module, game, architecture, temperature, seed, encoder, hedge, description.vary, any_rules
    )
    agent.belief = belief
    return agent
