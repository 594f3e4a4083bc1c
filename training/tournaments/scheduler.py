"""Runs a tournament: hands out jobs, saves what comes back, and stops on a fault, a signal or a verdict."""

import heapq
import json
import uuid
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from training.console.commands import resume_command, stopped
from training.console.progress import Progress, say
from training.console.signals import interrupt_on_sigterm
from training.evaluation.duplicate import GAMES_AT_ONCE, deals_for, rotations
from training.evaluation.sequential import SequentialTest
from training.jobs.pools import Pool, ThisProcess, open_pool
from training.tournaments.games_csv import GamesCsv
from training.tournaments.journal import JOURNAL_FILE, Journal
from training.tournaments.player import JobPlayer, Part, play_job
from training.tournaments.resuming import keep_valid_games
from training.tournaments.scores import Scores
from training.tournaments.settings import Settings
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, whole_number
from uno_env.inputs.documents import write_document
from uno_env.inputs.files import write_atomically
from uno_env.inputs.shell import our_command

SETTINGS_FILE = "tournament.yaml"
FUNCTION_JOB, CLASS_JOB, SEQUENTIAL_JOB = 2048, 1024, 256
"""The most games in a job, by what plays in it."""

Job = tuple[int, int, Array]
"""The first game of its range, its pairing, and the games that are still to play."""


class Scheduler:
    def __init__(self, settings: Settings, folder: Path, player: JobPlayer) -> None:
        self.settings, self.folder, self.player = settings, folder, player
        self.fingerprints = {label: player.fingerprint(label) for label in settings.entrants}
        self.games_csv = GamesCsv(folder, settings)
        self.scores = Scores(settings)
        self.test = SequentialTest(**settings.sequential.model_dump()) if settings.sequential else None
        self._listed: tuple[int, int, int] | None = (-1, 0, 0)
        """The last game in `games.csv`, for as long as that is in order."""

    def run(self, show: bool) -> Scores:
        """Nothing in a folder changes before the pool has opened."""
        settings = self.settings
        title = f"{len(settings.entrants)} agents play {settings.load_game()!r}"
        with (
            interrupt_on_sigterm(),
            closing(open_pool(settings.workers, settings.address, settings.entrants.values())) as pool,
            closing(self._take_over()),
        ):
            try:
                with Progress(title, self.scores.planned, "games", self.scores.played, show) as progress:
                    self._play(pool, progress)
            except KeyboardInterrupt as stop:
                account = f"Stopped with {self.scores.played:,} games saved"
                raise stopped(stop, account, "tournament", self.folder) from None
            if self.test and self.test.verdict:
                self.scores = Scores(settings, self.test.deals)
                for part in self._parts_so_far():
                    self.scores.add(part)
            if self._listed is None or self.test:
                self.games_csv.rewrite(self._parts_so_far())
        return self.scores

    def _take_over(self) -> Journal:
        for notice in keep_valid_games(self.folder / JOURNAL_FILE, self.settings, self.fingerprints):
            say(notice)
        write_document(self.folder / SETTINGS_FILE, self.settings.model_dump(mode="json"))
        self.journal = Journal(self.folder / JOURNAL_FILE)
        for part in self.journal.jobs():
            self.scores.add(part)
            self._listed = None
        self.games_csv.rewrite(self.journal.jobs())
        return self.journal

    def _parts_so_far(self) -> Iterator[Part]:
        """Without the games that workers played beyond a sequential test's end."""
        for part in self.journal.jobs():
            kept = int(np.searchsorted(part.rows["number"], self.scores.deals * self.settings.rotations))
            if kept:
                yield Part(part.pairing, part.rows[:kept], part.records[:kept], part.timings)

    def _job_size(self, pairing: int) -> int:
        """In games. It depends on the agents alone, so that the batches are the same for any workers."""
        sizes = [SEQUENTIAL_JOB if self.test else GAMES_AT_ONCE]
        for entrant in (self.player.entrants[label] for label in self.settings.pairings[pairing]):
            if (wanted := entrant.agent.traits.games_at_once) is not None:
                sizes.append(whole_number(f"games_at_once of {entrant.label}", wanted, 1))
            elif entrant.is_users:
                sizes.append(FUNCTION_JOB if entrant.is_function else CLASS_JOB)
        game = self.settings.load_game()
        return deals_for(game, min(sizes)) * rotations(game)

    def _jobs(self) -> Iterator[Job]:
        """Deal by deal, so that all pairings are about equally far at any time."""
        total = self.settings.deals * self.settings.rotations
        sizes = [self._job_size(pairing) for pairing in range(len(self.settings.pairings))]
        starts = [zip(range(0, total, size), repeat(pairing)) for pairing, size in enumerate(sizes)]
        for first, pairing in heapq.merge(*starts):
            if len(missing := self.scores.missing(pairing, first, first + sizes[pairing])):
                yield first, pairing, missing

    def _play(self, pool: Pool, progress: Progress) -> None:
        jobs, unfinished, running = self._jobs(), deque[Job](), dict[Future[Part], Job]()
        shared = uuid.uuid4().hex, self.settings.model_dump(mode="json")
        play: Any = [self.player.play] if isinstance(pool, ThisProcess) else [play_job, *shared]
        fault: dict[str, Any] | None = None
        while True:
            going_on = fault is None and not self._decided()
            while (
                going_on
                and len(running) < pool.size
                and (job := unfinished.popleft() if unfinished else next(jobs, None))
            ):
                running[pool.submit(*play, *job[1:])] = job
            if not running or self._decided():
                break
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                (first, pairing, numbers), part = running.pop(future), pool.result(future)
                self._save(first, part)
                if len(left := np.setdiff1d(numbers, part.rows["number"], assume_unique=True)):
                    idle = min(pool.size - len(running), len(left))  # all of them share a slow job
                    unfinished.extend((first, pairing, share) for share in np.array_split(left, idle))
                if part.faults and not self.settings.forfeit:
                    fault = fault or part.faults[0]
            progress.update(self.scores.played)
        if fault:
            raise InputError(self._account(fault))

    def _decided(self) -> bool:
        return self.test is not None and self.test.add(self.scores.head_to_head(self.test.deals)) is not None

    def _save(self, first: int, part: Part) -> None:
        for label, fingerprint in zip(self.settings.pairings[part.pairing], part.fingerprints, strict=True):
            if fingerprint != self.fingerprints[label]:
                command = resume_command("tournament", self.folder)
                raise InputError(f"{label} has changed in mid-tournament. To play its games again: {command}")
        for record in part.faults:
            path = self._fault_file(record)
            if not (self.settings.forfeit and path.exists()):
                write_atomically(path, json.dumps(record) + "\n")
        if len(part.rows):
            self.journal.add(first, part)
            self.scores.add(part)
            self.games_csv.append(part)
            numbers = part.rows["number"].tolist()
            in_order = self._listed is not None and self._listed < (first, part.pairing, numbers[0])
            self._listed = (first, part.pairing, numbers[-1]) if in_order else None

    def _fault_file(self, record: dict[str, Any]) -> Path:
        return self.folder / f"fault-{list(self.settings.entrants).index(record['fault']['bot'])}.jsonl"

    def _account(self, record: dict[str, Any]) -> str:
        fault, path = record["fault"], self._fault_file(record)
        return (
            f"bot {fault['bot']} {fault['problem']}\n{fault['traceback']}"
            f"It was in seat {fault['seat']} of deal {record['deal']}. To see it again: "
            f"{our_command('tournament', '--replay', path, fault['name'])}\n"
            f"{self.scores.played:,} finished games are saved. Mend the bot, or add --forfeit, and go on: "
            f"{resume_command('tournament', self.folder)}"
        )
