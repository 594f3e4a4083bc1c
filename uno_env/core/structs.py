"""Structs: plain annotated classes that give mypy their fields and numpy their dtype.

`GameState`, `Knowledge` and `Rules` are the fields that every game has. The shared loop reads no others.
"""

import functools
from collections.abc import Iterable
from typing import Annotated, Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Counts are signed: in numba, subtracting unsigned fields wraps round.
Bool = Annotated[bool, np.bool_]
Int8 = Annotated[int, np.int8]
Int16 = Annotated[int, np.int16]
Int32 = Annotated[int, np.int32]
Int64 = Annotated[int, np.int64]

MAX_SEATS = 10
NOBODY = -1
HABITS = 2
HISTORY = 64
MAX_COUNT = 255
"""Where a count in an observation stops."""
POINTS_PER_REWARD = 100
EVENT_COLUMNS = ("seat", "kind", "value", "detail")
NO_SEAT = 255
"""In an event's `seat` column: nobody did it."""

CACHE_LINE = 64

RUNNING, TERMINATED, TRUNCATED = range(3)
RAISE, FORFEIT, PENALTY = range(3)
ON_ILLEGAL = {"raise": RAISE, "forfeit": FORFEIT, "penalty": PENALTY}


class GameState:
    status: Int8
    turn: Int8
    winners: Int16  # a set of seats
    asked_seats: Int16  # the seats that have been asked for a move
    history_count: Int32
    move_count: Int32  # of the whole game, private moves included
    game_id: Int64
    seed: Int64
    deal: Int64
    next_deal: Int64  # what this row of the batch deals when it restarts
    stream: Int64
    legal: Annotated[Array, np.int64, 2]  # a set of actions
    decisions: Annotated[Array, np.int32, MAX_SEATS]  # each seat's moves that were not forced
    score: Annotated[Array, np.int32, MAX_SEATS]
    reward: Annotated[Array, np.float32, MAX_SEATS]  # earned, and not yet reported
    habits: Annotated[Array, np.int32, (MAX_SEATS, HABITS, 2)]  # chances, and times taken: see Game.habits
    history: Annotated[Array, np.uint8, (HISTORY, len(EVENT_COLUMNS))]  # a ring


class Knowledge:
    """What one seat may know of a game, and nothing that is hidden from it. Each game adds its own fields."""

    seat: Int8
    turn: Int8  # the seat itself if it is to move, and else NOBODY
    history_count: Int32
    score: Annotated[Array, np.int32, MAX_SEATS]
    history: Annotated[Array, np.uint8, (HISTORY, len(EVENT_COLUMNS))]


class Rules:
    players: Int8
    teams: Bool
    on_illegal: Int8
    points_reward: Bool
    action_count: Int16
    plays: Int64  # the set of `play ...` actions, which all lie below 64
    hot_line_count: Int8
    hot_lines: Annotated[Array, np.int16, 64]  # offsets of the parts of a game's state that most moves touch


@functools.cache
def dtype_of(struct: type) -> np.dtype[np.void]:
    """The structured dtype of an annotated class. Small fields come first, to share cache lines."""
    fields = []
    for name, hint in get_type_hints(struct, include_extras=True).items():
        if hasattr(hint, "__metadata__"):
            kind, *shape = hint.__metadata__
            fields.append((name, np.dtype((kind, *shape)) if shape else np.dtype(kind)))
        else:
            fields.append((name, dtype_of(hint)))
    dtype = np.dtype(sorted(fields, key=lambda field: field[1].itemsize), align=True)
    if issubclass(struct, GameState) and (spare := -dtype.itemsize % CACHE_LINE):
        return np.dtype(
            [*((name, dtype[name]) for name in dtype.names or ()), ("padding", np.uint8, spare)], align=True
        )
    return dtype


def new_states(dtype: np.dtype[Any], count: int) -> Array:
    """Zeros that start at a cache line."""
    size = count * dtype.itemsize
    memory = np.zeros(size + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype)


def fields_of(one: Array) -> Any:
    """The struct in an array of one, with its fields as attributes. Writing to it writes to the array."""
    return one.view(np.recarray)[0]


def mark_hot_lines(rules: Any, dtype: Any, by_seat: dict[str, int], cold: Iterable[str] = ()) -> None:
    """Moves read the whole state, but for `cold` fields, and of those in `by_seat` so many bytes a seat."""
    hot = np.ones(dtype.itemsize, np.bool_)
    for name, used in (dict.fromkeys(("habits", "history", *cold), 0) | by_seat).items():
        kind, start = dtype.fields[name][:2]
        rows = hot[start : start + kind.itemsize].reshape(kind.shape[0], -1)
        rows[:, used:] = rows[rules.players :] = False
    lines = np.unique(np.flatnonzero(hot) // CACHE_LINE) * CACHE_LINE
    rules.hot_line_count, rules.hot_lines[: len(lines)] = len(lines), lines
