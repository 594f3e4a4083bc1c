"""`pretrained-v0`, for five tables with the usual rules. The config `pretrained_NAME` makes each file."""

import functools
from pathlib import Path

import uno_env
from agents.pretrained.base import Shipped, train_command
from uno_env.inputs.checks import InputError

FOLDER = Path(__file__).parent
SHIPPED = {
    "classic_2p": ("classic-v0", 2),
    "classic_4p": ("classic-v0", 4),
    "flip_2p": ("flip-v0", 2),
    "flip_4p": ("flip-v0", 4),
    "your_call_2p": ("your_call-v0", 2),
}


def weights_for(game: uno_env.Game) -> Path:
    """The file whose inputs fit this game, whatever its other options."""
    for name, (its, players) in SHIPPED.items():
        if players == game.players and uno_env.load_game(its, players=players).layout == game.layout:
            return FOLDER / f"{name}.safetensors"
    raise InputError(f"pretrained-v0 has no network whose inputs fit {game!r}, only {', '.join(SHIPPED)}")


class Pretrained(Shipped):
    @staticmethod
    @functools.lru_cache(maxsize=64)
    def file_for(game: uno_env.Game) -> Path:
        def distance(name: str) -> tuple[bool, bool, int]:
            theirs, players = SHIPPED[name]
            return (
                theirs != game.id,
                uno_env.load_game(theirs).family != game.family,
                abs(players - game.players),
            )

        nearest = min(SHIPPED, key=distance)
        usual = uno_env.load_game(SHIPPED[nearest][0], players=SHIPPED[nearest][1])
        if (usual.id, usual.options_of_play) != (game.id, game.options_of_play):
            raise InputError(
                f"pretrained-v0 has no network for {game!r}, only for the default options of "
                f"{', '.join(SHIPPED)}.\nTo train one: {train_command(f'pretrained_{nearest}', game)}"
            )
        return FOLDER / f"{nearest}.safetensors"
