"""Many records of one game, played again in a batch, which is many times as fast as one by one."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, compress
from typing import NamedTuple

import numpy as np

from uno_env.core.loop import Step
from uno_env.core.structs import Array
from uno_env.engine.batching import Batch
from uno_env.engine.deal_numbers import DEAL_LIMIT
from uno_env.engine.transcript import ILLEGAL
from uno_env.games.base import Game, load_game
from uno_env.inputs.checks import InputError, seed_key
from uno_env.replays.records import Record, replay

GAMES_AT_ONCE = 1024
NO_ACTION = -1


class Moves(NamedTuple):
    """The next move of each game that goes on. Those are the batch's first rows."""

    before: Step
    actions: Array
    legal: Array


class Replays:
    """The longest records come first, so those that go on are always the first rows."""

    def __init__(self, game: Game, records: Mapping[int, Record]) -> None:
        """`records` are by their places, such as in a file."""
        self.places = sorted(records, key=lambda place: -len(records[place].moves))
        self.records = [records[place] for place in self.places]
        self._allows_illegal = game.options["on_illegal"] != "raise"
        lenient = game if self._allows_illegal else load_game(game, on_illegal="forfeit")
        self.batch = Batch(lenient, len(records), autoreset=False)
        self._suspect = np.array([max(one.deal, one.playing) >= DEAL_LIMIT for one in self.records])
        keys = {seed: seed_key(seed) for seed in {record.seed for record in self.records}}
        self.batch.store.states["seed"] = [keys[record.seed] for record in self.records]
        self._step = self.batch.reset(deals=[record.deal % DEAL_LIMIT for record in self.records])
        self.ends = Step(*(array.copy() for array in self._step))
        """Once all are played: each game's outcome, with its total rewards."""

    def play(self) -> Iterator[Moves]:
        """An impossible move forfeits its game, and `faults` then names it."""
        game, step = self.batch.game, self._step
        lengths = np.array([len(record.moves) for record in self.records])
        starts = lengths.cumsum() - lengths
        named = list(chain.from_iterable(one.moves for one in self.records))
        numbers = {name: number for number, name in enumerate(dict.fromkeys(named))}
        all_moves = np.fromiter(map(numbers.__getitem__, named), np.int64, len(named))
        illegal = numbers.get(ILLEGAL) if self._allows_illegal else None
        namings = [{name: action for action, name in enumerate(naming)} for naming in game.namings]
        by_naming = np.array([[its.get(name, NO_ACTION) for name in numbers] for its in namings], np.int64)
        for count in range(lengths[0]):
            live = np.count_nonzero(lengths > count)
            mask, moves = step.action_mask[:live], all_moves[starts[:live] + count]
            actions = by_naming[game.naming(self.batch.state[:live]), moves]
            legal = mask[np.arange(live), actions] & (actions != NO_ACTION)
            self._suspect[:live] |= ~legal & ((moves != illegal) | ~mask.any(axis=1))
            yield Moves(step, actions, legal)
            step = self.batch.step(np.where(legal, actions, mask.argmin(axis=1)), slice(live))
            self.ends.reward[:live] += step.reward
            for name in ("terminated", "truncated", "winners", "scores"):
                getattr(self.ends, name)[:live] = getattr(step, name)

    def faults(self) -> Iterator[tuple[int, InputError]]:
        """After `play`, by place. Replaying a record alone finds the words for what is wrong with it."""
        ends = self.ends
        results = zip(
            ends.winners.tolist(), ends.scores.tolist(), ends.truncated.tolist(), self.records, strict=True
        )
        suspect = self._suspect | ~(ends.terminated | ends.truncated) | [_differs(*one) for one in results]
        for row in np.flatnonzero(suspect):
            try:
                replay(self.records[row].model_dump())
            except InputError as error:
                yield self.places[row], error


def _differs(won: list[bool], scores: list[int], truncated: bool, record: Record) -> bool:
    found = {"winners": list(compress(range(len(won)), won)), "scores": scores, "truncated": truncated}
    return record.result is not None and found != vars(record.result)


def replays_of(records: Mapping[int, tuple[Game, Record]]) -> Iterator[list[Replays]]:
    """For each GAMES_AT_ONCE of the records in order, a batch for each game among them."""
    places = list(records)
    for start in range(0, len(places), GAMES_AT_ONCE):
        by_game: dict[Game, dict[int, Record]] = defaultdict(dict)
        for place in places[start : start + GAMES_AT_ONCE]:
            game, record = records[place]
            by_game[game][place] = record
        yield [Replays(game, alike) for game, alike in by_game.items()]


def faults_of(records: Mapping[int, tuple[Game, Record]]) -> dict[int, InputError]:
    """By place: what is wrong with those that have an impossible move or a false result."""
    faults: dict[int, InputError] = {}
    for replays in chain.from_iterable(replays_of(records)):
        for _ in replays.play():
            pass
        faults |= dict(replays.faults())
    return faults
