"""Plays a tournament's jobs in one process."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

import uno_env
from agents.loading import load_player
from agents.specs import fingerprint_of
from training.evaluation.duplicate import decided_outcome, rotations, seat_games
from training.jobs.threads import torch_threads
from training.tournaments.bot_process import BotProcess
from training.tournaments.faults import Entrant, Fault, HaltError
from training.tournaments.settings import Settings
from uno_env.core.structs import HABITS, Array
from uno_env.inputs.checks import InputError
from uno_env.replays.records import new_record, new_result

JOB_SECONDS = 0.25
"""A job that plays game by game hands its results in after this long, so a slow bot's come one by one."""
BATCH_SECONDS = 3
"""Quick functions play about as many games at once as take this long."""
MOST_GROWTH = 8


def row_type(players: int) -> np.dtype[np.void]:
    """A finished game. `forfeit` is the seat that forfeited, or -1. A truncated game has winners too."""
    plain = [("number", "<i8"), ("moves", "<i4"), ("truncated", "?"), ("forfeit", "i1")]
    by_seat = [("winners", "?", players), ("scores", "<i4", players), ("habits", "<i4", (players, HABITS, 2))]
    return np.dtype([*plain, *by_seat])


@dataclass
class Part:
    """What a job has finished."""

    pairing: int
    rows: Array
    records: list[str] = field(default_factory=list)
    """A line for each row, if records are wanted."""
    timings: list[tuple[float, int]] = field(default_factory=list)
    """Seconds and decisions, for each of the two agents."""
    fingerprints: list[str] = field(default_factory=list)
    """Of the two agents, as they were when they played."""
    faults: list[dict[str, Any]] = field(default_factory=list)
    """Records of the games up to a fault: the first of each bot."""


class JobPlayer:
    def __init__(self, settings: Settings, objects: dict[str, Any] | None = None) -> None:
        """`objects` are the agents that a caller passed as such, by label."""
        self.settings, self._objects = settings, objects or {}
        self.game = uno_env.load_game(
            settings.load_game(), on_illegal="forfeit" if settings.forfeit else "raise"
        )
        self.entrants: dict[str, Entrant] = {}
        self._processes: dict[str, BotProcess] = {}
        self._at_once: dict[int, int] = {}
        self._fingerprints: dict[str, str] = {}

    def fingerprint(self, label: str) -> str:
        """Of the agent as it was last loaded. A bot's process loads it again after a crash."""
        return self._processes[label].fingerprint if label in self._processes else self._fingerprints[label]

    def load(self, labels: list[str]) -> None:
        """Load these agents, and list together all that fail."""
        settings, failures = self.settings, {}
        wanted = {label: settings.entrants[label] for label in labels if label not in self.entrants}
        for label, spec in wanted.items():
            if label not in self._objects and spec.is_user_code:
                self._processes[label] = BotProcess(spec, settings.seed, self.game, settings.move_seconds)
        for label, spec in wanted.items():
            process = self._processes.get(label)
            try:
                if label in self._objects:
                    agent = load_player(self._objects[label], settings.seed)
                    self._fingerprints[label] = fingerprint_of(agent)
                elif process:
                    agent = process.agent()
                else:
                    self._fingerprints[label], agent = spec.fingerprint(), spec.load(settings.seed)
                agent.traits.check(settings.load_game())
                self.entrants[label] = Entrant(label, agent, settings.forfeit, process)
            except InputError as error:
                failures[label] = str(error)
        if len(failures) == 1:
            raise InputError("agent {}: {}".format(*failures.popitem()))
        if failures:
            listed = "".join(f"\n  {label}: {error}" for label, error in failures.items())
            raise InputError(f"{len(failures)} agents cannot play:{listed}")

    def play(self, pairing: int, numbers: Array) -> Part:
        """Play these games, or as many as fit the time if a function plays. A fault may cut it short."""
        self.load(list(self.settings.pairings[pairing]))
        entrants = [self.entrants[label] for label in self.settings.pairings[pairing]]
        has_function = any(entrant.is_function for entrant in entrants)
        for entrant in entrants:
            entrant.seconds, entrant.decisions, entrant.apart = 0, 0, has_function
        part = Part(pairing, np.zeros(0, row_type(self.game.players)))
        deadline = time.perf_counter() + JOB_SECONDS
        with torch_threads(1):  # so that a network rounds alike, however many workers there are
            while (
                len(numbers) and time.perf_counter() < deadline and (self.settings.forfeit or not part.faults)
            ):
                batch, numbers = np.split(
                    numbers, [self._at_once.get(pairing, 1) if has_function else len(numbers)]
                )
                started = time.perf_counter()
                self._play_batch(part, entrants, batch)
                if self._may_batch(entrants):
                    seconds = max(time.perf_counter() - started, BATCH_SECONDS / MOST_GROWTH)
                    self._at_once[pairing] = max(int(len(batch) * BATCH_SECONDS / seconds), 1)
        part.timings = [(entrant.seconds, entrant.decisions) for entrant in entrants]
        part.fingerprints = [self.fingerprint(entrant.label) for entrant in entrants]
        return part

    def _may_batch(self, entrants: list[Entrant]) -> bool:
        """Only where that cannot change a result: a class's state may depend on the batch, and a crash loses
        the memories of every game under way.
        """
        return all(entrant.agent.act_apart for entrant in entrants) and not self.settings.forfeit

    def _play_batch(self, part: Part, entrants: list[Entrant], numbers: Array) -> None:
        settings = self.settings
        keep_moves = settings.records or any(entrant.is_users for entrant in entrants)
        seating = seat_games(self.game, entrants, settings.seed, numbers, part.pairing, keep_moves)
        with suppress(HaltError):
            seating.play()
        outcome = decided_outcome(seating)
        rows = np.zeros(len(numbers), part.rows.dtype)
        rows["number"], rows["truncated"], rows["forfeit"] = numbers, outcome.truncated, -1
        rows["winners"], rows["scores"] = outcome.winners, outcome.scores
        rows["moves"], rows["habits"] = seating.batch.statistics()

        for entrant in entrants:
            for fault in entrant.faults:
                row = seating.batch.view().game_id.tolist().index(fault.game_id)
                rows["forfeit"][row] = fault.seat if settings.forfeit else -1
                if not any(known["fault"]["bot"] == fault.bot for known in part.faults):
                    part.faults.append(self._fault_record(seating, part.pairing, numbers, row, fault))
            entrant.faults.clear()
        ended = np.flatnonzero(outcome.ended)
        part.rows = np.concatenate([part.rows, rows[ended]])
        for row in ended.tolist() if settings.records else ():
            won = outcome.winners[row] & ~outcome.truncated[row]  # a record states what the env reports
            result = new_result(won, outcome.scores[row], outcome.truncated[row])
            part.records.append(
                json.dumps(self._record(seating, part.pairing, numbers, row) | {"result": result})
            )

    def _record(self, seating: uno_env.Seating, pairing: int, numbers: Array, row: int) -> dict[str, Any]:
        deal, rotation = divmod(int(numbers[row]), rotations(self.game))
        moves = [name for _, _, name in seating.batch.moves(row)]
        labels = [self.settings.pairings[pairing][place] for place in seating.plan[row]]
        playing = pairing * rotations(self.game) + rotation
        return new_record(self.game, self.settings.seed, deal, playing, moves, agents=labels)

    def _fault_record(
        self, seating: uno_env.Seating, pairing: int, numbers: Array, row: int, fault: Fault
    ) -> dict[str, Any]:
        record = self._record(seating, pairing, numbers, row)
        if self.settings.forfeit:
            record["moves"].pop()
        return {**record, "fault": {**asdict(fault), "name": self.settings.entrants[fault.bot].name}}

    def close(self) -> None:
        for process in self._processes.values():
            process.close()


_current: tuple[str, JobPlayer] | None = None


def play_job(token: str, data: dict[str, Any], pairing: int, numbers: Array) -> Part:
    """In a worker, which keeps its agents for as long as the jobs carry the same token."""
    global _current
    if _current is None or _current[0] != token:
        if _current:
            _current[1].close()
        _current = token, JobPlayer(Settings.model_validate(data))
    return _current[1].play(pairing, numbers)
