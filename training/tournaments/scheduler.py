"""Runs a tournament: hands out jobs, saves what comes back, and stops on a fault, a signal or a verdict."""

import heapq
import json
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing
from functools import partial
from itertools import islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.bots import Bot
from training.console.commands import resume_command, stopped
from training.console.progress import Progress, say
from training.console.signals import interrupt_on_sigterm
from training.evaluation.duplicate import GAMES_AT_ONCE, deals_for
from training.evaluation.sequential import SequentialTest
from training.jobs import open_pool, torch_threads
from training.jobs.pools import Pool, ThisProcess
from training.outputs.folder import SUMMARY_FILE, store_settings
from training.tournaments import journal
from training.tournaments.entrants import Entrants, play_job
from training.tournaments.games_csv import GamesCsv
from training.tournaments.journal import JOURNAL_FILE, Journal, Part
from training.tournaments.scores import Scores
from training.tournaments.versions import Versions
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, whole_number
from uno_env.inputs.files import write_atomically
from uno_env.inputs.shell import our_command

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
    def __init__(self, entrants: Entrants, settings_file: Path) -> None:
        self.entrants, self.settings = entrants, entrants.settings
        self.settings_file, self.folder = settings_file, settings_file.parent
        self.versions = Versions(self.folder)
        for label, spec in self.settings.entrants.items():
            self.versions.identify(label, spec, entrants.fingerprint(label), entrants.state(label))
        self.games_csv = GamesCsv(self.folder, self.settings)
        sequential = self.settings.sequential
        self.test = SequentialTest(**sequential.model_dump()) if sequential else None
        self._fault: dict[str, Any] | None = None
        self._listed: tuple[int, int, int] | None = (-1, 0, 0)
        """The last game in `games.csv`, for as long as that is in order."""

    def run(self, show: bool, broken_off: Callable[[Scores], None]) -> Scores:
        """Nothing in a folder changes before the pool has opened."""
        settings, present = self.settings, self.entrants.agents
        specs = [*map(settings.entrants.__getitem__, present), *filter(None, [settings.fallback_spec])]
        with (
            interrupt_on_sigterm(),
            torch_threads(1),  # so that a network rounds alike, however many workers there are
            closing(open_pool(settings.workers, settings.address, specs)) as pool,
            closing(self._take_over()),
        ):
            scores, title = self.scores, f"{len(present)} agents play {settings.load_game()!r}"
            try:
                with Progress(title, scores.planned, "games", scores.played, show) as progress:
                    self._play(pool, self._jobs(waiting=False), progress)
                    # Games that wait on an `async` bot need no workers.
                    self._play(ThisProcess(settings.concurrency), self._jobs(waiting=True), progress)
                if self._fault:
                    raise InputError(self._account(self._fault))
            except (KeyboardInterrupt, InputError) as stop:
                if (so_far := scores.so_far())[0]:
                    broken_off(self._counted(*so_far))
                if isinstance(stop, InputError):
                    raise
                raise stopped(
                    stop, f"Stopped with {scores.played:,} games saved", "tournament", self.folder
                ) from None
            finally:
                for label in self.entrants.objects:  # play itself may have changed their states
                    self.versions.add_state(label, self.entrants.state(label) or "")
            if self.test and self.test.verdict:  # workers may have played beyond its end
                scores = self._counted(list(scores.places), self.test.deals)
            if self._listed is None or self.test:
                self.games_csv.rewrite(self._current_parts(scores.deals))
        return scores

    def _take_over(self) -> Journal:
        path, stored = self.folder / JOURNAL_FILE, journal.journal_in(self.folder)
        if not stored and self.games_csv.has_games():
            raise InputError(
                f"{self.folder} has lost its journal, so it is left as it is; choose a new folder"
            )
        (self.folder / SUMMARY_FILE).unlink(missing_ok=True)
        if stored and None in journal.entries(stored.replace(path)):
            journal.write_anew(path, journal.entries(path), say)
        store_settings(self.settings_file, self.settings.model_dump(mode="json"))
        self.versions.save()
        self.journal = Journal(path)
        self.scores = self._counted(list(range(len(self.settings.pairings))), self.settings.deals)
        self._name_changed_entrants()
        if self.entrants.absent:
            self.scores = self._counted(self._pairings_that_can_end(), self.settings.deals)
        if stored:
            self._listed = None
        self.games_csv.rewrite(self._current_parts(self.settings.deals))
        return self.journal

    def _changed_in(self, part: Part) -> list[str]:
        """Its agents that are not as they were when they played it."""
        played = zip(self.settings.pairings[part.pairing], part.fingerprints, strict=True)
        return [label for label, fingerprint in played if fingerprint != self.versions.current[label].id]

    def _current_parts(self, deals: int) -> Iterator[Part]:
        for part in self.journal.jobs(lambda part: not self._changed_in(part)):
            if (kept := part.rows["number"] < deals * self.settings.rotations).any():
                yield part.only(kept)

    def _counted(self, pairings: list[int], deals: int) -> Scores:
        scores = Scores(self.settings, pairings, deals)
        for part in self._current_parts(deals):
            if part.pairing in scores.places:
                scores.add(part)
        return scores

    def _name_changed_entrants(self) -> None:
        outdated: dict[str, set[tuple[int, int]]] = defaultdict(set)
        for part in self.journal.parts():
            for label in self._changed_in(part):
                numbers = np.intersect1d(part.rows["number"], self.scores.missing(part.pairing))
                outdated[label] |= set(zip(repeat(part.pairing), numbers.tolist()))
        for label, games in outdated.items():
            if games and label not in self.entrants.absent:
                say(f"{label} has changed, so its {len(games):,} games are played again.")

    def _pairings_that_can_end(self) -> list[int]:
        """Those of an absent entrant count if it has played them to the end, and both ways round."""
        pairings = self.settings.pairings
        unfinished = {frozenset(labels) for i, labels in enumerate(pairings) if len(self.scores.missing(i))}
        stuck = {pair for pair in unfinished if pair & self.entrants.absent.keys()}
        return [i for i, labels in enumerate(pairings) if frozenset(labels) not in stuck]

    def _job_size(self, pairing: int) -> int:
        """In games. It depends on the agents alone, so that the batches are the same for any workers."""
        if self._waits(pairing):
            return 1
        sizes = [SEQUENTIAL_JOB if self.test else GAMES_AT_ONCE]
        for label in self.settings.pairings[pairing]:
            if (agent := self.entrants.agents[label]).games_at_once is not None:
                sizes.append(whole_number(f"games_at_once of {label}", agent.games_at_once, 1))
            elif isinstance(agent, Bot):
                sizes.append(FUNCTION_JOB if agent.host.traits.is_function else CLASS_JOB)
        return deals_for(self.settings.load_game(), min(sizes)) * self.settings.rotations

    def _waits(self, pairing: int) -> bool:
        return any(bot.host.traits.is_async for bot in self.entrants.bots(pairing))

    def _jobs(self, waiting: bool) -> Iterator[Job]:
        """Those with an `async` bot or the others, deal by deal."""
        total = self.settings.deals * self.settings.rotations
        unfinished = (one for one in self.scores.places if len(self.scores.missing(one)))
        sizes = {one: self._job_size(one) for one in unfinished if self._waits(one) == waiting}
        starts = [zip(range(0, total, size), repeat(pairing)) for pairing, size in sizes.items()]
        for first, pairing in heapq.merge(*starts):
            if len(missing := self.scores.missing(pairing, first, first + sizes[pairing])):
                yield Job(int(missing[0]), pairing, first, missing)

    def _play(self, pool: Pool, jobs: Iterator[Job], progress: Progress) -> None:
        """The job that is furthest behind goes next, so that all pairings are about equally far."""
        queue, running = list[Job](), dict[Future[Part], Job]()
        in_a_worker = partial(play_job, uuid.uuid4().hex, self.settings.model_dump(mode="json"))
        play = self.entrants.play if isinstance(pool, ThisProcess) else in_a_worker
        while not self._decided():
            while not self._fault and len(running) < pool.size:
                for job in islice(jobs, 1):
                    heapq.heappush(queue, job)
                if not queue:
                    break
                job = heapq.heappop(queue)
                running[pool.submit(play, job.pairing, job.numbers)] = job
            if not running:
                return
            for future in pool.finished(running):
                job, part = running.pop(future), pool.result(future)
                self._save(job.first, part)
                left = np.setdiff1d(job.numbers, part.rows["number"], assume_unique=True)
                idle = min(pool.size - len(running), len(left))  # all of them share a slow job
                for share in np.array_split(left, idle) if idle else ():
                    heapq.heappush(queue, job._replace(next=int(share[0]), numbers=share))
            progress.update(self.scores.played)

    def _decided(self) -> bool:
        return self.test is not None and self.test.add(self.scores.head_to_head(self.test.deals)) is not None

    def _save(self, first: int, part: Part) -> None:
        labels, versions = self.settings.pairings[part.pairing], self.versions
        for label, code, files in zip(labels, part.fingerprints, part.opened, strict=True):
            if not versions.confirm(label, code, files):
                command = resume_command("tournament", self.folder)
                raise InputError(f"{label} has changed in mid-tournament. To play its games again: {command}")
        part.fingerprints = [versions.current[label].id for label in labels]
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
