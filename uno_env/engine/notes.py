"""What a bot keeps beside a move: plain data, of a bounded size."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from uno_env.inputs.checks import InputError

MOST_NAMES, LONGEST_NAME, LONGEST_TEXT = 16, 64, 4000
LARGEST_NUMBER = 1e18

Note = dict[str, Any]


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def extended(note: Note, data: Mapping[str, Any]) -> Note:
    """Numbers under one name add up, so that a move's retries are all paid for. Other values replace."""
    note = dict(note)
    for name, given in data.items():
        earlier, value = note.get(name := name[:LONGEST_NAME]), _plain(given)
        note[name] = earlier + value if is_number(earlier) and is_number(value) else value
    if len(note) > MOST_NAMES:
        raise InputError(f"a move's note holds at most {MOST_NAMES} names, not {len(note)}")
    return note


def _plain(value: Any) -> Any:
    """Whatever JSON cannot hold, or is too long, becomes text."""
    if not isinstance(value, str):
        try:
            text = json.dumps(value, allow_nan=False, default=_as_data)
        except (ValueError, TypeError):
            return _plain(str(value))
        value = json.loads(text)
        if len(text) > LONGEST_TEXT or (is_number(value) and abs(value) > LARGEST_NUMBER):
            value = text
    is_long = isinstance(value, str) and len(value) > LONGEST_TEXT
    return value[: LONGEST_TEXT - 1] + "…" if is_long else value


def _as_data(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return float(value) if hasattr(value, "__float__") else str(value)
