"""A config's `vary`: the games that come of drawing some options from lists."""

import math
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from agents.networks.agent import Vary
from uno_env import Game, load_game
from uno_env.inputs.checks import InputError, suggestion

TRIES = 1000
"""Draws that break a rule, such as teams at a table of three, are made again this often."""
EXAMPLES = 4


def draw(game: Game, vary: Vary, rng: np.random.Generator) -> Game:
    def drawn() -> Game:
        return load_game(
            game, **{key: values[int(rng.integers(len(values)))] for key, values in vary.items()}
        )

    for _ in range(TRIES):
        with suppress(InputError):
            return drawn()
    return drawn()


def every_game(game: Game, vary: Vary, most: int) -> list[Game] | None:
    """None if the lists allow more than `most` choices."""
    if math.prod(map(len, vary.values())) > most:
        return None
    games = []
    for values in product(*vary.values()):
        with suppress(InputError):
            games.append(load_game(game, **dict(zip(vary, values, strict=True))))
    return games


def game_with(game: Game, vary: Vary, key: str, value: Any) -> Game:
    """One of the games in which an option has this value."""
    return draw(game, {**vary, key: [value]}, np.random.default_rng(0))


def examples(game: Game, vary: Vary) -> list[Game]:
    """A few of the games, from the lists' first values to their last. `game` leads, if the lists allow it."""
    games = [game] if all(game.options[key] in values for key, values in vary.items()) else []
    for place, share in enumerate(np.linspace(0, 1, EXAMPLES)):
        options = {key: values[round(share * (len(values) - 1))] for key, values in vary.items()}
        try:
            games.append(load_game(game, **options))
        except InputError:
            games.append(draw(game, vary, np.random.default_rng(place)))
    return list(dict.fromkeys(games))


def checked_vary(game: Game, vary: Vary) -> dict[str, list[Any]]:
    """With each value as a game spells it. One that no game can have is refused."""
    for key, values in vary.items():
        if key not in game.options:
            raise InputError(f"is no option of {game.name}; {suggestion(key, game.options)}", (key,))
        if not values:
            raise InputError("needs at least one value", (key,))
    spelt: dict[str, list[Any]] = {key: [] for key in vary}
    for key, values in vary.items():
        for place, value in enumerate(values):
            try:
                spelt[key].append(game_with(game, vary, key, value).options[key])
            except InputError as error:
                if error.place[:1] == (key,):
                    raise InputError(error.problem, (key, place, *error.place[1:])) from None
                raise InputError(f"no game can have this value; {error}", (key, place)) from None
    return spelt
