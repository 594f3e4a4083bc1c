"""A file of records as arrays of decisions. The games are played again in batches."""

import functools
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np

from uno_env.core.loop import Step
from uno_env.core.structs import Array
from uno_env.engine.batching import Batch
from uno_env.engine.deal_numbers import DEAL_LIMIT
from uno_env.engine.transcript import ILLEGAL
from uno_env.engine.view import View
from uno_env.games.base import Game, load_game, load_stored_game
from uno_env.inputs.checks import InputError, seed_key
from uno_env.replays.records import Record, at_line, numbered_records, replay

GAMES_AT_ONCE = 1024
NO_ACTION = -1

Inputs = Callable[[View], Array]


class _Entry(NamedTuple):
    place: int
    line: int
    record: Record
    game: Game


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
    arrays = _room_for(entries, inputs)
    for start in range(0, len(entries), GAMES_AT_ONCE):
        by_game = defaultdict(list)
        for entry in entries[start : start + GAMES_AT_ONCE]:
            by_game[entry.game].append(entry)
        parts = [
            part for alike in by_game.values() for part in _Replays(path, alike).decisions(forced, inputs)
        ]
        games = np.concatenate([np.empty(0, np.int64), *(part["game"] for part in parts)])
        places = filled + np.argsort(games, kind="stable").argsort()
        filled += len(places)
        for part in parts:
            own, places = np.split(places, [len(part["game"])])
            for name, array in arrays.items():
                array[own] = part[name]
    return {name: array[:filled] for name, array in arrays.items()}


def _room_for(entries: list[_Entry], inputs: Inputs | None) -> dict[str, Array]:
    """A row for every move. Those that are never written take no memory."""
    game, moves = entries[0].game, sum(len(entry.record.moves) for entry in entries)
    longest_label = max(len(label) for entry in entries for label in entry.record.agents or [""])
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


def _entries(path: str | os.PathLike[str]) -> Iterator[_Entry]:
    first = None
    for place, (line, _, record) in enumerate(numbered_records(path)):
        with at_line(path, line):
            if record.result is None:
                raise InputError("it has no result, so the game was broken off")
            game, as_played = _games(record.game, json.dumps(record.options))
            if as_played != (first := first or as_played):
                raise InputError(f"its game is {as_played!r}, but those before it are of {first!r}")
            if record.agents and len(record.agents) != game.players:
                raise InputError(f"it names {len(record.agents)} agents for {game.players} seats")
        yield _Entry(place, line, record, game)


@functools.lru_cache(maxsize=64)
def _games(name: str, options: str) -> tuple[Game, Game]:
    """A record's game, and the same without `on_illegal`, which a resumed tournament may have changed."""
    game = load_stored_game(name, json.loads(options))
    return game, load_game(game, on_illegal="raise")


class _Replays:
    """Records of one game. The longest come first, so those that go on are always the first rows."""

    def __init__(self, path: str | os.PathLike[str], entries: list[_Entry]) -> None:
        self.path, self.game = path, entries[0].game
        self.entries = sorted(entries, key=lambda entry: -len(entry.record.moves))
        self.records = [entry.record for entry in self.entries]
        self.lengths = np.array([len(record.moves) for record in self.records])
        self.starts = self.lengths.cumsum() - self.lengths

        names = dict.fromkeys(moves := list(chain.from_iterable(record.moves for record in self.records)))
        numbers = {name: number for number, name in enumerate(names)}
        self.moves = np.fromiter(map(numbers.__getitem__, moves), np.int64, len(moves))
        self.illegal = numbers.get(ILLEGAL) if self.game.options["on_illegal"] != "raise" else None
        actions = [{name: action for action, name in enumerate(naming)} for naming in self.game.namings]
        self.actions = np.array([[its.get(name, NO_ACTION) for name in names] for its in actions], np.int64)
        """By naming, and by a move's number."""

    def decisions(self, forced: bool, inputs: Inputs | None) -> list[dict[str, Array]]:
        """A part for each count of moves."""
        game, batch = self.game, Batch(self.game, len(self.records), autoreset=False)
        self._refuse(
            [max(record.deal, record.playing) >= DEAL_LIMIT or not record.moves for record in self.records]
        )
        keys = {seed: seed_key(seed) for seed in {record.seed for record in self.records}}
        batch.store.states["seed"] = [keys[record.seed] for record in self.records]
        step = batch.reset(deals=[record.deal for record in self.records])
        last, totals, parts = Step(*(array.copy() for array in step)), step.reward.copy(), []
        for count in range(self.lengths[0]):
            live = np.count_nonzero(self.lengths > count)
            mask, moves = step.action_mask[:live], self.moves[self.starts[:live] + count]
            actions = self.actions[game.naming(batch.state[:live]), moves]
            legal, choices = mask[np.arange(live), actions] & (actions != NO_ACTION), mask.sum(axis=1)
            self._refuse(~legal & ((moves != self.illegal) | (choices == 0)))
            rows = np.flatnonzero(legal & (choices > (not forced)))
            seen = {"observation": step.observation[rows], "action_mask": mask[rows]}
            if len(rows):
                seen |= {"inputs": inputs(batch.view(rows))} if inputs else {}
                parts.append(seen | {"action": actions[rows], "seat": step.player[rows], "game": rows})
            step = batch.step(np.where(legal, actions, mask.argmin(axis=1)), slice(live))
            totals[:live] += step.reward
            for name in ("terminated", "truncated", "winners", "scores"):
                getattr(last, name)[:live] = getattr(step, name)

        ends = zip(
            last.winners.tolist(), last.scores.tolist(), last.truncated.tolist(), self.records, strict=True
        )
        self._refuse(~(last.terminated | last.truncated) | [_differs(*end) for end in ends])
        labels = np.array([record.agents or [""] * game.players for record in self.records])
        places = np.array([entry.place for entry in self.entries])
        for part in parts:
            own = part["game"], part["seat"]
            part |= {
                "won": last.winners[own],
                "outcome": totals[own],
                "agent": labels[own],
                "game": places[own[0]],
            }
        return parts

    def _refuse(self, wrong: Any) -> None:
        """Replaying a record alone finds the words for what is wrong with it."""
        for entry in sorted(self.entries[row] for row in np.flatnonzero(wrong)):
            with at_line(self.path, entry.line):
                replay(entry.record.model_dump())


def _differs(won: list[bool], scores: list[int], truncated: bool, record: Record) -> bool:
    found = {"winners": list(compress(range(len(won)), won)), "scores": scores, "truncated": truncated}
    return found != vars(record.result)
