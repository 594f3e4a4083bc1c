"""Classic UNO, UNO Flip and Your Call, as fast reinforcement-learning environments."""

import functools
import importlib
import sys
from typing import Any

import gymnasium
import pettingzoo

from uno_env.core.loop import Step
from uno_env.engine.agent import Agent
from uno_env.engine.batching import Batch
from uno_env.engine.migrations import MOVED_MODULES
from uno_env.engine.picture import Picture
from uno_env.engine.seating import CALLER, Outcome, Seating
from uno_env.engine.table import Table
from uno_env.engine.view import View
from uno_env.envs.pettingzoo_env import Env
from uno_env.games.base import GAMES, Game, load_game
from uno_env.games.layout import Field, Layout
from uno_env.inputs.checks import InputError
from uno_env.replays.arrays import load_arrays
from uno_env.replays.records import read_records, replay
from uno_env.replays.slider import step_through

__version__ = "0.2.0"
__all__ = [
    "CALLER",
    "Agent",
    "Batch",
    "Env",
    "Field",
    "Game",
    "InputError",
    "Layout",
    "Outcome",
    "Picture",
    "Seating",
    "Step",
    "Table",
    "View",
    "batch",
    "env",
    "load_arrays",
    "load_game",
    "openspiel_game",
    "read_records",
    "replay",
    "step_through",
]


def env(
    game: str | Game = "classic", *, render_mode: str | None = None, skip_forced: bool = False, **options: Any
) -> Env:
    """One game as a PettingZoo AEC environment. With `skip_forced`, only real choices are asked for."""
    return Env(load_game(game, **options), render_mode, skip_forced)


def batch(
    game: str | Game = "classic",
    games: int = 1024,
    *,
    seed: int = 0,
    threads: int = 1,
    autoreset: bool = True,
    skip_forced: bool = False,
    **options: Any,
) -> Batch:
    """Many games in one array. With `autoreset`, a game that ends is dealt again in the same step."""
    game = load_game(game, **options)
    return Batch(game, games, seed=seed, threads=threads, autoreset=autoreset, skip_forced=skip_forced)


def openspiel_game(
    game: str | Game = "classic", *, skip_forced: bool = False, seed: int = 0, **options: Any
) -> Any:
    """The game as a `pyspiel.Game`. If it shuffles during play, chance picks one of the deals of `seed`."""
    from uno_env.envs.openspiel import SpielGame  # it needs an extra

    return SpielGame.of(load_game(game, **options), skip_forced, seed)


sys.modules.update({old: importlib.import_module(new) for old, new in MOVED_MODULES.items()})

for _name in GAMES:
    if hasattr(pettingzoo, "register"):  # from PettingZoo 1.27
        pettingzoo.register("aec", f"uno/{_name}-v0", functools.partial(env, f"{_name}-v0"))
    gymnasium.register(
        f"uno/{_name}-v0",
        entry_point="uno_env.envs.gymnasium_env:SeatEnv",
        vector_entry_point="uno_env.envs.gymnasium_env:SeatVectorEnv",
        kwargs={"game": f"{_name}-v0"},
    )
