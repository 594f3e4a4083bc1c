"""The public history: a state's last events as an array, and any event in names."""

from collections.abc import Iterable, Sequence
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


def events_since(state: Any, count: int) -> list[list[int]]:
    """The events after the first `count`, as far as the state still has them."""
    total = int(state["history_count"])
    return state["history"][np.arange(max(count, total - HISTORY), total) % HISTORY].tolist()


def name_events(game: Game, events: Iterable[Sequence[int]]) -> list[dict[str, Any]]:
    named = []
    for seat, kind, value, detail in events:
        who = None if seat == NO_SEAT else seat
        particulars = game.name_event(who, kind, value, detail)
        named.append({"seat": who, "kind": game.event_kinds[kind], **particulars})
    return named


def restore_history(game: Game, state: Any, events: Sequence[Sequence[int]], count: int | None) -> None:
    """Put a position's `history` and `history_count` into its state."""
    count = len(events) if count is None else count
    if len(events) != min(count, HISTORY):
        raise InputError(f"has {len(events)} events, but history_count is {count}", ("history",))
    for place, event in enumerate(events):
        try:
            name_events(game, [event])
            known = event[1] > 0 and (event[0] < game.players or event[0] == NO_SEAT)
        except IndexError:
            known = False
        if not known:
            raise InputError(f"{list(event)} is no event ({', '.join(EVENT_COLUMNS)})", ("history", place))
        state.history[(count - len(events) + place) % HISTORY] = event
    state.history_count = count
