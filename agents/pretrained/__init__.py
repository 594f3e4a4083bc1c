"""The networks that ship with the package. Each version is a folder of weights, and never changes.

`NAME_Np` plays the game of that name with N seats and the usual rules, and a plain `NAME` any table that it
can read. `casual` is classic with house rules. The config `pretrained_v2_NAME` makes each of `v2`.
"""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from agents.names import NEWEST
from agents.networks import weights
from agents.networks.agent import NetworkAgent, load_network
from agents.sampling import checked_temperature
from agents.scripted.chance import Random
from agents.scripted.heuristic import Heuristic
from uno_env import Agent, Game, View
from uno_env.core.structs import Array
from uno_env.engine.agent import Assessment
from uno_env.inputs.checks import InputError
from uno_env.inputs.shell import as_flags, our_command

LATEST = NEWEST["pretrained"]
PATIENCE = {"pretrained-v2": 3000}
"""Seats that hoard cards can wait for ever. After so many moves in a UNO round, it plays as `heuristic`.

That has loops of its own, so after twice as many it plays as `random`.
"""


class Pretrained(Agent):
    version: str = LATEST
    reads_events = False
    reads_only_observations = batch_invariant = True  # no game that can be solved outlasts its patience

    def __init__(self, seed: int = 0, temperature: float | None = None) -> None:
        super().__init__(seed)
        self.temperature = None if temperature is None else checked_temperature(temperature)
        self._networks: dict[Path, NetworkAgent] = {}

    def check(self, game: Game) -> None:
        self.network_for(game)

    def act(self, view: View) -> Array:
        actions = self.network_for(view.game).act(view)
        for stand_in, places in self._stand_ins(view):
            actions[places] = stand_in.act(view.select(places))
        return actions

    def assess(self, view: View) -> Assessment:
        probabilities, value = self.network_for(view.game).assess(view)
        return Assessment(self._hurried(view, probabilities), value)

    def policy(self, view: View) -> Array:
        return self._hurried(view, self.network_for(view.game).policy(view))

    def worlds(self, view: View, count: int, seed: int = 0, *, skip_forced: bool = False) -> Any:
        return self.network_for(view.game).worlds(view, count, seed, skip_forced=skip_forced)

    def patience_in(self, game: Game) -> int | None:
        return PATIENCE.get(self.version) if game.family == "uno" else None

    def network_for(self, game: Game) -> NetworkAgent:
        if (file := file_for(game, self.version)) not in self._networks:
            self._networks[file] = load_network(file, temperature=self.temperature, any_rules=True)
        self._networks[file].seed = self.seed
        return self._networks[file]

    def _hurried(self, view: View, probabilities: Array) -> Array:
        for stand_in, places in self._stand_ins(view):
            probabilities[places] = stand_in.policy(view.select(places))
        return probabilities

    def _stand_ins(self, view: View) -> Iterator[tuple[Heuristic | Random, Array]]:
        """Each with the games that have outlasted its patience so far."""
        if (patience := self.patience_in(view.game)) and (waits := view.moves_in_round() // patience).any():
            for script, is_its_turn in (Heuristic, waits == 1), (Random, waits > 1):
                if is_its_turn.any():
                    yield script(self.seed), np.flatnonzero(is_its_turn)


def files_of(version: str = LATEST) -> dict[str, Path]:
    folder = Path(__file__).parent / version.removeprefix("pretrained-")
    return {file.stem: file for file in sorted(folder.glob("*.safetensors"))}


@functools.lru_cache(maxsize=128)
def file_for(game: Game, version: str = LATEST, any_rules: bool = False) -> Path:
    """With `any_rules`, as for weights to start training from, a file only has to read the game's inputs."""
    name, files = "classic" if game.name == "casual" else game.name, files_of(version)
    for_these_seats, for_any_table = files.get(f"{name}_{game.players}p"), files.get(name)
    if (
        for_these_seats
        and game.options_of_play == weights.describe(for_these_seats).load_game().options_of_play
    ):
        return for_these_seats
    for file in filter(None, [for_any_table, for_these_seats if any_rules else None]):
        if load_network(file).model.reads(game):
            return file
    settings = {"name": game.name, "players": game.players} | game.changed_options
    recipe = f"{name}_{'mmd' if game.guess_actions else 'ppo'}"
    raise InputError(
        f"{version} has no network for {game!r}, only {', '.join(files)}.\n"
        f"To train one: {our_command('train', recipe, *as_flags(settings, 'game.'))}"
    )


def strongest_for(game: Game) -> str:
    """The agent that a command takes if none is named."""
    return "pretrained" if Pretrained().plays(game) else "heuristic"
