"""A batch's states as named arrays, so that stored games do not depend on how a state lies in memory."""

import ast
import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from uno_env.core.structs import Array
from uno_env.games.base import Game
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError

PREFIX = "state/"
REFUSAL = "this state is damaged, or of other options or another size"


def write_states(game: Game, states: Array) -> dict[str, Any]:
    fields = {name: states[name].copy() for name in states.dtype.names or ()}
    named = {PREFIX + name: values for name, values in fields.items()}
    return {"format": formats.BATCH.newest, **named, "digest": _digest(game, fields)}


def read_states(game: Game, stored: Mapping[str, Any], count: int) -> Array:
    """A field that the state has gained is derived or starts as zeros, and one that it lost is left out."""
    if formats.BATCH.check(int(stored.get("format", 1))) == 1:
        fields = _fields_of_format_1(game, stored)
    else:
        fields = {key.removeprefix(PREFIX): stored[key] for key in stored if key.startswith(PREFIX)}
        if stored["digest"] != _digest(game, fields):
            raise InputError(REFUSAL)
    if any(len(values) != count for values in fields.values()):
        raise InputError(REFUSAL)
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


def _fields_of_format_1(game: Game, stored: Mapping[str, Any]) -> dict[str, Array]:
    """It held the raw bytes, in the layout that the file beside this one keeps for each family."""
    layout = json.loads(Path(__file__).with_name("format_1_layouts.json").read_bytes())[game.family]
    raw = np.ascontiguousarray(stored["games"])
    if stored["digest"] != zlib.crc32(raw.data, zlib.crc32(f"{game!r} {layout}".encode())):
        raise InputError(REFUSAL)
    states = raw.view(np.lib.format.descr_to_dtype(ast.literal_eval(layout)))
    return {name: states[name] for name in states.dtype.names or ()}
