"""What the versions of `pretrained` share: each picks one of its files for a game."""

from abc import abstractmethod
from pathlib import Path

import uno_env
from agents.base import Agent, Assessment, checked_temperature
from agents.networks import NetworkAgent
from agents.networks.loading import load_network
from uno_env.core.structs import Array
from uno_env.inputs.shell import as_flags, our_command


def train_command(config: str, game: uno_env.Game) -> str:
    settings = {"name": game.name, "players": game.players} | game.changed_options
    return our_command("train", config, *as_flags(settings, "game."))


class Shipped(Agent):
    reads_events = False
    reads_only_observations = True

    def __init__(self, seed: int = 0, temperature: float | None = None) -> None:
        super().__init__(seed)
        self.temperature = None if temperature is None else checked_temperature(temperature)
        self._networks: dict[Path, NetworkAgent] = {}

    @staticmethod
    @abstractmethod
    def file_for(game: uno_env.Game) -> Path:
        """It raises an InputError that says how to train a network, if there is none."""

    def check(self, game: uno_env.Game) -> None:
        self._network(game)

    def act(self, view: uno_env.View) -> Array:
        return self._network(view.game).act(view)

    def act_apart(self, view: uno_env.View) -> Array:
        return self._network(view.game).act_apart(view)

    def assess(self, view: uno_env.View) -> Assessment:
        return self._network(view.game).assess(view)

    def policy(self, view: uno_env.View) -> Array:
        return self._network(view.game).policy(view)

    def _network(self, game: uno_env.Game) -> NetworkAgent:
        if (file := self.file_for(game)) not in self._networks:
            self._networks[file] = load_network(file, temperature=self.temperature, any_rules=True)
        self._networks[file].seed = self.seed
        return self._networks[file]
