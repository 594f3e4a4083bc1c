"""Runs a tournament: hands out jobs, saves what comes back, and stops on a fault, a signal or a verdict."""

import heapq
import json
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from itertools import chain, islice, repeat, takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.user_bots.functions import AsyncBot, FunctionBot
from training.console.commands import resume_command, stopped
from training.console.progress import Progress, say
from training.console.signals import interrupt_on_sigterm
from training.evaluation.duplicate import GAMES_AT_ONCE, deals_for, rotations
from training.evaluation.sequential import SequentialTest
from training.jobs.pools import Pool, ThisProcess, open_pool
from training.outputs.folder import SUMMARY_FILE
from training.tournaments.faults import is_users
from training.tournaments.games_csv import GamesCsv
from training.tournaments.journal import FINISHED_JOURNAL_FILE, JOURNAL_FILE, Journal
from training.tournaments.parts import Part
from training.tournaments.player import JobPlayer, play_job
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


class Job(NamedTuple):
    next: int
    """The first of `numbers`, by which jobs are ordered."""
    pairing: int
    first: int
    """The first game of its range."""
    numbers: Array
    """The games that are still to play."""


class Scheduler:
    def __init__(self, settings: Settings, folder: Path, player: JobPlayer) -> None:
        self.settings, self.folder, self.player = settings, folder, player
        self.fingerprints = {label: player.fingerprint(label) for label in player.agents}
        self.games_csv = GamesCsv(folder, settings)
        present = [i for i, labels in enumerate(settings.pairings) if not player.absent.keys() & labels]
        self.scores = Scores(settings, present)
        self.test = SequentialTest(**settings.sequential.model_dump()) if settings.sequential else None
        self._fault: dict[str, Any] | None = None
        self._listed: tuple[int, int, int] | None = (-1, 0, 0)
        """The last game in `games.csv`, for as long as that is in order."""

    def run(self, show: bool, afresh: bool, broken_off: Callable[[Scores], None]) -> Scores:
        """Nothing in a folder changes before the pool has opened. `afresh` drops the games that it holds."""
        settings, scores = self.settings, self.scores
        title = f"{len(self.player.agents)} agents play {settings.load_game()!r}"
        specs = [
            *map(settings.entrants.__getitem__, self.player.agents),
            *filter(None, [settings.fallback_spec]),
        ]
        with (
            interrupt_on_sigterm(),
            closing(open_pool(settings.workers, settings.address, specs)) as pool,
            closing(self._take_over(afresh)),
        ):
            try:
                with Progress(title, scores.planned, "games", scores.played, show) as progress:
                    self._play(pool, progress)
            except (KeyboardInterrupt, InputError) as stop:
                if (so_far := scores.so_far())[0]:
                    broken_off(self._counted(*so_far))
                if isinstance(stop, InputError):
                    raise
                raise stopped(
                    stop, f"Stopped with {scores.played:,} games saved", "tournament", self.folder
                ) from None
            if self.test and self.test.verdict:  # workers may have played beyond its end
                scores = self._counted(list(scores.places), self.test.deals)
            if self._listed is None or self.test:
                self.games_csv.rewrite(scores.covered(self.journal.jobs()))
        return scores

    def _take_over(self, afresh: bool) -> Journal:
        path, finished = self.folder / JOURNAL_FILE, self.folder / FINISHED_JOURNAL_FILE
        (self.folder / SUMMARY_FILE).unlink(missing_ok=True)
        if finished.exists():
            finished.replace(path)
        if afresh:
            path.unlink(missing_ok=True)
        for notice in keep_valid_games(path, self.settings, self.fingerprints):
            say(notice)
        write_document(self.folder / SETTINGS_FILE, self.settings.model_dump(mode="json"))
        self.journal = Journal(path)
        for part in self.scores.covered(self.journal.jobs()):
            self.scores.add(part)
            self._listed = None
        self.games_csv.rewrite(self.scores.covered(self.journal.jobs()))
        return self.journal

    def _counted(self, pairings: list[int], deals: int) -> Scores:
        scores = Scores(self.settings, pairings, deals)
        for part in scores.covered(self.journal.jobs()):
            scores.add(part)
        return scores

    def _job_size(self, pairing: int) -> int:
        """In games. It depends on the agents alone, so that the batches are the same for any workers."""
        if self.player.has(pairing, AsyncBot):
            return 1
        sizes = [SEQUENTIAL_JOB if self.test else GAMES_AT_ONCE]
        for label in self.settings.pairings[pairing]:
            if (wanted := (agent := self.player.agents[label]).traits.games_at_once) is not None:
                sizes.append(whole_number(f"games_at_once of {label}", wanted, 1))
            elif is_users(agent):
                sizes.append(FUNCTION_JOB if isinstance(agent, FunctionBot) else CLASS_JOB)
        game = self.settings.load_game()
        return deals_for(game, min(sizes)) * rotations(game)

    def _jobs(self, waits: bool) -> Iterator[Job]:
        """Those with an `async` bot or the others, deal by deal, until there is a fault."""
        total = self.settings.deals * self.settings.rotations
        sizes = {
            one: self._job_size(one) for one in self.scores.places if self.player.has(one, AsyncBot) == waits
        }
        starts = [zip(range(0, total, size), repeat(pairing)) for pairing, size in sizes.items()]
        for first, pairing in takewhile(lambda _: not self._fault, heapq.merge(*starts)):
            if len(missing := self.scores.missing(pairing, first, first + sizes[pairing])):
                yield Job(int(missing[0]), pairing, first, missing)

    def _play(self, pool: Pool, progress: Progress) -> None:
        """Games that wait on a bot need no workers, so this process plays them."""
        waiting = self.player.play_concurrently((job.pairing, job.first) for job in self._jobs(waits=True))
        with closing(waiting):
            parts = chain(self._from_pool(pool, progress), waiting)
            while not self._decided() and (done := next(parts, None)):
                self._save(*done)
                progress.update(self.scores.played)
        if self._fault:
            raise InputError(self._account(self._fault))

    def _from_pool(self, pool: Pool, progress: Progress) -> Iterator[tuple[int, Part]]:
        """The job that is furthest behind goes next, so that all pairings are about equally far."""
        jobs, queue, running = self._jobs(waits=False), list[Job](), dict[Future[Part], Job]()
        shared = uuid.uuid4().hex, self.settings.model_dump(mode="json")
        play: Any = [self.player.play] if isinstance(pool, ThisProcess) else [play_job, *shared]
        while True:
            while not self._fault and len(running) < pool.size:
                for job in islice(jobs, 1):
                    heapq.heappush(queue, job)
                if not queue:
                    break
                job = heapq.heappop(queue)
                running[pool.submit(*play, job.pairing, job.numbers)] = job
            if not running:
                return
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                job, part = running.pop(future), pool.result(future)
                yield job.first, part
                left = np.setdiff1d(job.numbers, part.rows["number"], assume_unique=True)
                idle = min(pool.size - len(running), len(left))  # all of them share a slow job
                for share in np.array_split(left, idle) if idle else ():
                    heapq.heappush(queue, job._replace(next=int(share[0]), numbers=share))
            progress.update(self.scores.played)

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
            if not self.settings.forfeit:
                self._fault = self._fault or record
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
