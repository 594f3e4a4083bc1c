"""The networks that ship with the package. The config `pretrained_NAME` makes `v0/NAME.safetensors`."""

from pathlib import Path

import uno_env
from agents.base import Agent, Assessment, checked_temperature
from agents.networks import NetworkAgent
from agents.networks.loading import load_network
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError
from uno_env.inputs.shell import as_flags, our_command

FOLDER = Path(__file__).with_name("v0")
SHIPPED = {
    "classic_2p": ("classic-v0", 2),
    "classic_4p": ("classic-v0", 4),
    "flip_2p": ("flip-v0", 2),
    "flip_4p": ("flip-v0", 4),
    "your_call_2p": ("your_call-v0", 2),
}


def network_for(game: uno_env.Game) -> str | None:
    """The name of the shipped network for this game, if there is one."""
    usual = game.options_of_play == uno_env.load_game(game.id, players=game.players).options_of_play
    return next((name for name, its in SHIPPED.items() if usual and its == (game.id, game.players)), None)


def weights_for(game: uno_env.Game) -> Path:
    """The shipped file whose inputs fit this game, whatever its other options."""
    for name, (its, players) in SHIPPED.items():
        if players == game.players and uno_env.load_game(its, players=players).layout == game.layout:
            return FOLDER / f"{name}.safetensors"
    raise InputError(f"pretrained has no network whose inputs fit {game!r}, only {', '.join(SHIPPED)}")


def strongest_for(game: uno_env.Game) -> str:
    """The agent that a command takes if none is named."""
    return "pretrained" if network_for(game) else "heuristic"


def train_command(game: uno_env.Game) -> str:
    def distance(name: str) -> tuple[bool, bool, int]:
        theirs, players = SHIPPED[name]
        return theirs != game.id, uno_env.load_game(theirs).family != game.family, abs(players - game.players)

    nearest = min(SHIPPED, key=distance)
    settings = {"name": game.name, "players": game.players} | game.changed_options
    return our_command("train", f"pretrained_{nearest}", *as_flags(settings, "game."))


class Pretrained(Agent):
    reads_events = False
    reads_only_observations = True

    def __init__(self, seed: int = 0, temperature: float | None = None) -> None:
        super().__init__(seed)
        self.temperature = None if temperature is None else checked_temperature(temperature)
        self._networks: dict[uno_env.Game, NetworkAgent] = {}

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
        if game not in self._networks:
            if (name := network_for(game)) is None:
                raise InputError(
                    f"pretrained has no network for {game!r}, only for the default options of "
                    f"{', '.join(SHIPPED)}.\nTo train one: {train_command(game)}"
                )
            self._networks[game] = load_network(FOLDER / f"{name}.safetensors", temperature=self.temperature)
        self._networks[game].seed = self.seed
        return self._networks[game]
