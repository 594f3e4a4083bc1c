"""Pools of workers on this machine."""

import inspect
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, TypeVar

import loky

from agents.bots.child import become_child
from uno_env.inputs.files import ResourceError

T = TypeVar("T")
Waiting = Generator[Callable[[float], None], None, T]
"""Work that has to wait now and then. Each time it yields a function that waits for up to so many seconds."""
LISTENING_SECONDS = 0.01
"""How long to wait on one of those before looking at the next."""


class Pool(ABC):
    size: int

    @abstractmethod
    def submit(self, function: Callable[..., Any], *arguments: Any, **needs: int) -> Future[Any]:
        """At most `size` jobs at a time. A cluster sets aside the `cores` and `gpus` that one needs."""

    def finished(self, jobs: Collection[Future[Any]]) -> Collection[Future[Any]]:
        """It waits a moment for one."""
        return wait(jobs, timeout=1, return_when=FIRST_COMPLETED).done

    def result(self, job: Future[Any]) -> Any:
        """What it returned or raised."""
        return job.result()

    def close(self) -> None:  # noqa: B027
        """Stop all jobs."""


class ThisProcess(Pool):
    """It runs one job at a time. While one is `Waiting`, it goes on with the others."""

    def __init__(self, size: int = 1) -> None:
        self.size = size
        self._jobs: dict[Future[Any], Waiting[Any]] = {}

    def submit(self, function: Callable[..., Any], *arguments: Any, **needs: int) -> Future[Any]:
        job: Future[Any] = Future()
        self._jobs[job] = _as_waiting(function, arguments)
        return job

    def finished(self, jobs: Collection[Future[Any]]) -> Collection[Future[Any]]:
        waits = set()
        for job, work in self._jobs.items():
            try:
                waits.add(next(work))
                continue
            except StopIteration as end:
                job.set_result(end.value)
            except Exception as error:
                job.set_exception(error)
            del self._jobs[job]
            return [job]
        for wait_a_while in waits:
            wait_a_while(LISTENING_SECONDS)
        return []


def _as_waiting(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Waiting[Any]:
    result = function(*arguments)
    return (yield from result) if inspect.isgenerator(result) else result


def to_its_end(work: Waiting[T]) -> T:
    try:
        while True:
            next(work)(LISTENING_SECONDS)
    except StopIteration as end:
        return end.value


class LocalPool(Pool):
    """Unlike multiprocessing's, loky's workers never import the caller's script.

    Each has an executor to itself, since an executor that loses a worker fails all of its jobs.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._all: list[loky.ProcessPoolExecutor] = []
        """Ctrl-C may strike while one is neither idle nor busy."""
        self._idle: list[loky.ProcessPoolExecutor] = []
        self._busy: dict[Future[Any], loky.ProcessPoolExecutor] = {}

    def submit(self, function: Callable[..., Any], *arguments: Any, **needs: int) -> Future[Any]:
        try:
            if not self._idle:
                self._all.append(_new_executor())
                self._idle.append(self._all[-1])
            executor = self._idle.pop()
            self._busy[job := executor.submit(function, *arguments)] = executor
        except loky.BrokenProcessPool:  # its worker was lost, in a job or since
            return self.submit(function, *arguments)
        return job

    def result(self, job: Future[Any]) -> Any:
        self._idle.append(self._busy.pop(job))
        try:
            return job.result()
        except loky.BrokenProcessPool as error:
            raise ResourceError("a worker process was lost") from error

    def close(self) -> None:
        for executor in self._all:
            executor.shutdown(kill_workers=True)


def _new_executor() -> loky.ProcessPoolExecutor:
    no_restarts = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}  # it would take loading torch for a leak
    return loky.ProcessPoolExecutor(1, initializer=_start_worker, initargs=(os.getpid(),), env=no_restarts)


def _start_worker(parent: int) -> None:
    become_child(parent)
    os.dup2(2, 1)  # what users' code prints stays out of the command's own output
