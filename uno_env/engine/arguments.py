"""What a caller passes to a batch, checked and turned into what kernels take."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np

from uno_env.core.loop import Step
from uno_env.core.structs import Array
from uno_env.engine.kernel_calls import new_step
from uno_env.games.base import Game
from uno_env.inputs.checks import InputError, brief, numbers_below, within
from uno_env.inputs.documents import read_document


def switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def mask(given: Any, games: int) -> Array:
    given = np.asarray(given)
    if given.dtype != np.bool_ or given.shape != (games,):
        raise InputError(f"a mask must be {games} bools, not {given.dtype} of shape {given.shape}")
    return given


def rows(given: Any, games: int, distinct: bool) -> Array:
    if isinstance(given, slice):
        return np.arange(*given.indices(games), dtype=np.int64)
    given = np.asarray(given)
    if given.dtype == np.bool_:
        return np.flatnonzero(mask(given, games))
    given = numbers_below("rows", given, games)
    if distinct and not (given[1:] > given[:-1]).all() and len(np.unique(given)) < len(given):
        raise InputError("rows names a game twice")
    return given


def for_rows(values: Any, chosen: Array, games: int) -> Any:
    """Of values that were given for all games, those of the chosen rows."""
    for_all = values is not None and len(chosen) < games and np.shape(values) == (games,)
    return np.asarray(values)[chosen] if for_all else values


def positions(game: Game, given: Any, chosen: Array, games: int) -> Array:
    """A state for each chosen row."""
    if isinstance(given, Mapping | str | os.PathLike):
        return _position(game, given).repeat(len(chosen))
    if not isinstance(given, list | tuple) or len(given) not in (len(chosen), games):
        raise InputError(f"positions must be one position or a list of {len(chosen)}: {brief(given)}")
    states = np.zeros(len(chosen), game.dtype)
    for i, place in enumerate(chosen.tolist() if len(given) == games else range(len(chosen))):
        with within("positions", place) if games > 1 else nullcontext():
            states[i] = _position(game, given[place])[0]
    return states


def _position(game: Game, given: Any) -> Array:
    if not isinstance(given, str | os.PathLike):
        return game.read_position(given)
    document = read_document(given)
    with document.blamed():
        return game.read_position(document.data)


def check_buffers(game: Game, out: Any, count: int) -> None:
    if not isinstance(out, Step):
        raise InputError(f"out must be a Step, such as an earlier one, not {type(out).__name__}")
    models = new_step(game, 0, observe=np.size(out.observation) > 0)
    for name, given, model in zip(Step._fields, out, models, strict=True):
        shape = (count, *model.shape[1:])
        fits = isinstance(given, np.ndarray) and given.dtype == model.dtype and given.shape == shape
        if not (fits and given.flags.carray):
            raise InputError(f"out.{name} must be a writable, contiguous {model.dtype} array {shape}")
