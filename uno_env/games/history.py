"""The public history: a state's last events as an array, and any event in names."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import pydantic

from uno_env.core.structs import EVENT_COLUMNS, HISTORY, NO_SEAT, Array
from uno_env.games.base import Game
from uno_env.inputs.checks import InputError, Whole

Count = Annotated[Whole, pydantic.Field(ge=0, le=2**30)]
Byte = Annotated[Whole, pydantic.Field(ge=0, le=255)]
EventRows = Annotated[list[tuple[Byte, Byte, Byte, Byte]], pydantic.Field(max_length=HISTORY)]


def recent_events(games: Array, rows: Array) -> Array:
    """(rows, 64, 4) uint8: each game's last events, the newest last, with zeros before the first."""
    numbers = games["history_count"][rows, None] + np.arange(-HISTORY, 0)
    events = games["history"][rows[:, None], numbers % HISTORY]
    events[numbers < 0] = 0
    return events


def events_since(state: Any, count: int) -> Array:
    """The events after the first `count`, as far as a state or a seat's knowledge still has them."""
    total = int(state["history_count"])
    return state["history"].take(np.arange(max(count, total - HISTORY), total), axis=0, mode="wrap")


def named_event(game: Game, seat: int, kind: int, value: int, detail: int) -> dict[str, Any]:
    who = None if seat == NO_SEAT else seat
    return {"seat": who, "kind": game.event_kinds[kind], **game.name_event(who, kind, value, detail)}


def restore_history(game: Game, state: Any, events: Sequence[Sequence[int]], count: int | None) -> None:
    """Put a position's `history` and `history_count` into its state."""
    count = len(events) if count is None else count
    if len(events) != min(count, HISTORY):
        raise InputError(f"has {len(events)} events, but history_count is {count}", ("history",))
    for place, event in enumerate(events):
        try:
            named_event(game, *event)
            known = event[1] > 0 and (event[0] < game.players or event[0] == NO_SEAT)
        except IndexError:
            known = False
        if not known:
            raise InputError(f"{list(event)} is no event ({', '.join(EVENT_COLUMNS)})", ("history", place))
        state.history[(count - len(events) + place) % HISTORY] = event
    state.history_count = count
