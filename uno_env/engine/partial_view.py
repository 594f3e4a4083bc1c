"""From what one player knows of a table to games that agree with it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from uno_env.core import loop
from uno_env.engine.kernel_calls import FIRST_ROW, new_step
from uno_env.engine.view import View
from uno_env.games.base import GAMES, Game, load_game


def game_of_position(data: Any) -> str:
    """The name of the game that a position looks like. Presets that share a deck cannot be told apart."""
    fitting = (name for name in GAMES if isinstance(data, Mapping) and load_game(name).recognises(data))
    return next(fitting, next(iter(GAMES)))


def view_of_position(game: Game, data: Mapping[str, Any]) -> View:
    """The view of the seat to move, for `resample` and `legal_moves`. Its observation may be incomplete."""
    record = game.read_partial(data)
    # Resuming lists the legal moves. It would also show the seat the backs of cards that only stand in.
    resumed, nothing = record.copy(), np.zeros(1, np.int64)
    step = new_step(game, 1, observe=False)
    type(game).step_games(resumed, game.rules, FIRST_ROW, loop.RESUME, nothing, False, False, step)
    record["legal"] = resumed["legal"]
    return View(game, record, FIRST_ROW, record["turn"].astype(np.int64), lambda row, start: None)
