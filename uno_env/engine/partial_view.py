"""From what one player knows of a table to games that agree with it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from uno_env.core import loop
from uno_env.engine.batching import resampled
from uno_env.engine.kernel_calls import FIRST_ROW, step_all
from uno_env.engine.store import Selection
from uno_env.engine.view import View
from uno_env.games.base import GAMES, Game, load_game


def game_of_position(data: Any) -> str:
    """The name of the game that a position looks like. Presets that share a deck cannot be told apart."""
    fitting = (name for name in GAMES if isinstance(data, Mapping) and load_game(name).recognises(data))
    return next(fitting, next(iter(GAMES)))


def is_referees(game: Game, data: Mapping[str, Any]) -> bool:
    """Whether the seat to move sees of a position only what it would at the table, or all that is named."""
    return game.read_partial(data).is_referees


def view_of_position(game: Game, data: Mapping[str, Any]) -> View:
    """The view of the seat to move, for `resample` and `legal_moves`. Its observation may be incomplete."""
    state = game.read_partial(data).states
    # Resuming lists the legal moves. It would also show the seat the backs of cards that only stand in.
    step_all(game, resumed := state.copy(), loop.RESUME)
    state["legal"] = resumed["legal"]
    seats = state["turn"].astype(np.int64)
    return View(game, Selection(state, FIRST_ROW), seats, resampled)
