"""A file of records as arrays of decisions."""

import functools
import json
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from uno_env.core.structs import Array
from uno_env.engine.batching import Batch
from uno_env.engine.view import View
from uno_env.games.base import Game, load_game, load_stored_game
from uno_env.inputs.checks import InputError
from uno_env.replays.batched import Replays, replays_of
from uno_env.replays.records import Record, at_line, numbered_records

Inputs = Callable[[View], Array]


def load_arrays(
    path: str | os.PathLike[str], forced: bool = False, inputs: Inputs | None = None
) -> dict[str, Array]:
    """Every decision in a file of finished games with the same options, for imitation or offline learning.

    The arrays have a row for each: `observation`, `action_mask`, `action`, `seat`, `agent` (its label, if
    any), `game` (the record's place in the file), `won`, and `outcome`, the seat's total reward. Illegal
    moves are left out, and so are forced ones unless `forced` asks for them. A function from a view to
    rows, such as a network's `inputs`, adds an array of that name.
    """
    entries, filled = list(_entries(path)), 0
    if not entries:
        raise InputError(f"{path} holds no record")
    lines, games, records = zip(*entries, strict=True)
    arrays = _room_for(games[0], records, inputs)
    for batches in replays_of(dict(enumerate(zip(games, records, strict=True)))):
        parts = [part for replays in batches for part in _decisions(replays, forced, inputs)]
        if faults := {place: error for replays in batches for place, error in replays.faults()}:
            with at_line(path, lines[min(faults)]):
                raise faults[min(faults)]
        owners = np.concatenate([np.empty(0, np.int64), *(part["game"] for part in parts)])
        places = filled + np.argsort(owners, kind="stable").argsort()
        filled += len(places)
        for part in parts:
            own, places = np.split(places, [len(part["game"])])
            for name, array in arrays.items():
                array[own] = part[name]
    return {name: array[:filled] for name, array in arrays.items()}


def _room_for(game: Game, records: Sequence[Record], inputs: Inputs | None) -> dict[str, Array]:
    """A row for every move. Those that are never written take no memory."""
    moves = sum(len(record.moves) for record in records)
    longest_label = max(len(label) for record in records for label in record.agents or [""])
    rows: dict[str, Any] = {
        "observation": (np.uint8, (game.layout.size,)),
        "action_mask": (np.bool_, (game.action_count,)),
        "action": np.int64,
        "seat": np.int64,
        "won": np.bool_,
        "outcome": np.float32,
        "game": np.int64,
        "agent": (np.str_, max(longest_label, 1)),
    }
    if inputs:
        (batch := Batch(game, 1)).reset()
        example = inputs(batch.view())
        rows["inputs"] = example.dtype, example.shape[1:]
    return {name: np.empty(moves, np.dtype(row)) for name, row in rows.items()}


def _entries(path: str | os.PathLike[str]) -> Iterator[tuple[int, Game, Record]]:
    """Each record, after its first line and its game."""
    first = None
    for line, _, record in numbered_records(path):
        with at_line(path, line):
            if record.result is None:
                raise InputError("it has no result, so the game was broken off")
            game, as_played = _games(record.game, json.dumps(record.options))
            if as_played != (first := first or as_played):
                raise InputError(f"its game is {as_played!r}, but those before it are of {first!r}")
            if record.agents and len(record.agents) != game.players:
                raise InputError(f"it names {len(record.agents)} agents for {game.players} seats")
        yield line, game, record


@functools.lru_cache(maxsize=64)
def _games(name: str, options: str) -> tuple[Game, Game]:
    """A record's game, and the same without `on_illegal`, which a resumed tournament may have changed."""
    game = load_stored_game(name, json.loads(options))
    return game, load_game(game, on_illegal="raise")


def _decisions(replays: Replays, forced: bool, inputs: Inputs | None) -> list[dict[str, Array]]:
    """A part for each count of moves."""
    parts = []
    for step, actions, legal in replays.play():
        choices = step.action_mask[: len(legal)].sum(axis=1)
        if len(rows := np.flatnonzero(legal & (choices > (not forced)))):
            seen = {"observation": step.observation[rows], "action_mask": step.action_mask[rows]}
            seen |= {"inputs": inputs(replays.batch.view(rows))} if inputs else {}
            parts.append(seen | {"action": actions[rows], "seat": step.player[rows], "game": rows})
    labels = np.array([record.agents or [""] * replays.batch.players for record in replays.records])
    places, ends = np.array(replays.places), replays.ends
    for part in parts:
        own = part["game"], part["seat"]
        part |= {
            "won": ends.winners[own],
            "outcome": ends.reward[own],
            "agent": labels[own],
            "game": places[own[0]],
        }
    return parts
