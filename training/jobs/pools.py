"""Where jobs run: in this process, in local ones, or on Ray."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any, Protocol

import loky

from agents.specs import Spec
from training.jobs.child import become_child
from training.jobs.ray_pool import RayPool
from uno_env.inputs.files import ResourceError


class Pool(Protocol):
    size: int

    def submit(
        self, function: Callable[..., Any], *arguments: Any, cores: int = 1, gpus: int = 0
    ) -> Future[Any]:
        """At most `size` jobs at a time. A cluster sets aside the cores and GPUs that one needs."""

    def result(self, future: Future[Any]) -> Any:
        """What the job returned or raised."""

    def close(self) -> None: ...


class ThisProcess:
    """Runs each job at once."""

    size = 1

    def submit(self, function: Callable[..., Any], *arguments: Any, **needs: int) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future

    def result(self, future: Future[Any]) -> Any:
        return future.result()

    def close(self) -> None:
        pass


class LocalPool:
    """Unlike multiprocessing's, loky's workers never import the caller's script.

    Each has an executor to itself, since an executor that loses a worker fails all of its jobs.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self._idle: list[loky.ProcessPoolExecutor] = []
        self._busy: dict[Future[Any], loky.ProcessPoolExecutor] = {}

    def submit(self, function: Callable[..., Any], *arguments: Any, **needs: int) -> Future[Any]:
        try:
            executor = self._idle.pop() if self._idle else _new_executor()
            self._busy[future := executor.submit(function, *arguments)] = executor
        except loky.BrokenProcessPool:  # its worker was lost, in a job or since
            return self.submit(function, *arguments)
        return future

    def result(self, future: Future[Any]) -> Any:
        self._idle.append(self._busy.pop(future))
        try:
            return future.result()
        except loky.BrokenProcessPool as error:
            raise ResourceError("a worker process was lost") from error

    def close(self) -> None:
        for executor in (*self._idle, *self._busy.values()):
            executor.shutdown(kill_workers=True)


def _new_executor() -> loky.ProcessPoolExecutor:
    no_restarts = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}  # it would take loading torch for a leak
    return loky.ProcessPoolExecutor(1, initializer=_start_worker, initargs=(os.getpid(),), env=no_restarts)


def _start_worker(parent: int) -> None:
    become_child(parent)
    os.dup2(2, 1)  # what users' code prints stays out of the command's own output


def open_pool(workers: int, address: str | None, specs: Iterable[Spec]) -> Pool:
    """The files of `specs` travel to a cluster."""
    if address:
        return RayPool(address, specs)
    return LocalPool(workers) if workers > 1 else ThisProcess()
