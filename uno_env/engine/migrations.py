"""What earlier releases stored, turned into today's form as it is read. No other file here knows of it.

Records of format 1 need nothing, since they only lack fields that are optional.
"""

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

MOVED_MODULES = {"uno_env.spaces": "uno_env.envs.spaces"}
"""Stable-Baselines3 pickles the action space into a saved model, under the module that then held it."""

_RENAMED_FIELDS = {"knowers": "seen_by", "settlers": "identified_by"}


def holds_raw_states(stored: Mapping[str, Any]) -> bool:
    """A batch of format 1 did, in place of named fields."""
    return formats.BATCH.check(int(stored.get("format", 1))) == 1


def fields_of_raw_states(game: Game, stored: Mapping[str, Any]) -> dict[str, Array] | None:
    """By the layout that the file beside this one keeps for each family. None if the checksum is wrong."""
    layout = json.loads(Path(__file__).with_name("format_1_layouts.json").read_bytes())[game.family]
    raw = np.ascontiguousarray(stored["games"])
    if stored["digest"] != zlib.crc32(raw.data, zlib.crc32(f"{game!r} {layout}".encode())):
        return None
    states = raw.view(np.lib.format.descr_to_dtype(ast.literal_eval(layout)))
    return {name: states[name] for name in states.dtype.names or ()}


def with_todays_names(fields: Mapping[str, Array]) -> dict[str, Array]:
    return {_RENAMED_FIELDS.get(name, name): values for name, values in fields.items()}
