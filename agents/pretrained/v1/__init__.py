"""`pretrained-v1`, for any table. The config `pretrained_v1_NAME` makes each file."""

import functools
from pathlib import Path

import uno_env
from agents.pretrained.base import Shipped, train_command
from uno_env.inputs.checks import InputError

FOLDER = Path(__file__).parent
SHIPPED = ("classic_2p", "flip_2p", "your_call_2p", "classic", "flip", "your_call")
"""Three for two seats with the usual rules, and three for all else. `casual` is classic with house rules."""


class Pretrained(Shipped):
    @staticmethod
    @functools.lru_cache(maxsize=64)
    def file_for(game: uno_env.Game) -> Path:
        if game.family == "your_call" and "deck" in game.changed_options:
            raise InputError(
                f"pretrained has no network for {game!r}, since it knows only the default deck.\n"
                f"To train one: {train_command('your_call_ppo', game)}"
            )
        usual = uno_env.load_game("classic" if game.name == "casual" else game.name)
        is_usual = game.options_of_play == usual.options_of_play
        return FOLDER / f"{usual.name}{'_2p' * is_usual}.safetensors"
