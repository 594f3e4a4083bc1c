"""A batch's states as named arrays, so that stored games do not depend on how a state lies in memory."""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from uno_env.core.structs import Array
from uno_env.engine import migrations
from uno_env.games.base import Game
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError

PREFIX = "state/"


def write_states(game: Game, states: Array) -> dict[str, Any]:
    fields = {name: states[name].copy() for name in states.dtype.names or ()}
    named = {PREFIX + name: values for name, values in fields.items()}
    return {"format": formats.BATCH.newest, **named, "digest": _digest(game, fields)}


def read_states(game: Game, stored: Mapping[str, Any], count: int) -> Array:
    """A field that the state has gained is derived or starts as zeros, and one that it lost is left out."""
    fields = _intact_fields(game, stored)
    if fields is None or any(len(values) != count for values in fields.values()):
        raise InputError("this state is damaged, or of other options or another size")
    states = np.zeros(count, game.dtype)
    for name in fields.keys() & set(game.dtype.names or ()):
        states[name] = fields[name]
    if fields.keys() != set(game.dtype.names or ()):
        game.entry_points.refresh_games(states, game.rules)
    return states


def _digest(game: Game, fields: Mapping[str, Array]) -> int:
    digest = zlib.crc32(repr(game).encode())
    for name in sorted(fields):
        digest = zlib.crc32(np.ascontiguousarray(fields[name]).data, zlib.crc32(name.encode(), digest))
    return digest


def _intact_fields(game: Game, stored: Mapping[str, Any]) -> dict[str, Array] | None:
    if migrations.holds_raw_states(stored):
        return migrations.fields_of_raw_states(game, stored)
    fields = {key.removeprefix(PREFIX): stored[key] for key in stored if key.startswith(PREFIX)}
    return migrations.with_todays_names(fields) if stored["digest"] == _digest(game, fields) else None
