"""Where jobs run: in this process, in local ones, or on Ray."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any, Protocol

import loky

from agents.specs import Spec
from training.jobs.child import become_child
from training.jobs.ray_pool import RayPool
from uno_env.inputs.checks import InputError
from uno_env.inputs.files import ResourceError


class Pool(Protocol):
    size: int

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]: ...

    def result(self, future: Future[Any]) -> Any:
        """What the job returned or raised."""

    def close(self) -> None: ...


class ThisProcess:
    """Runs each job at once."""

    size = 1

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*arguments))
        except InputError as error:
            future.set_exception(error)
        return future

    def result(self, future: Future[Any]) -> Any:
        return future.result()

    def close(self) -> None:
        pass


class LocalPool:
    """Unlike multiprocessing's, loky's workers never import the caller's script."""

    def __init__(self, size: int) -> None:
        self.size = size
        no_restarts = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e18"}  # it would take loading torch for a leak
        self._executor = loky.ProcessPoolExecutor(
            size, initializer=_start_worker, initargs=(os.getpid(),), env=no_restarts
        )

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return self._executor.submit(function, *arguments)

    def result(self, future: Future[Any]) -> Any:
        try:
            return future.result()
        except loky.BrokenProcessPool as error:
            raise ResourceError("a worker process was lost") from error

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _start_worker(parent: int) -> None:
    become_child(parent)
    os.dup2(2, 1)  # what users' code prints stays out of the command's own output


def open_pool(workers: int, address: str | None, specs: Iterable[Spec]) -> Pool:
    """The files of `specs` travel to a cluster."""
    if address:
        return RayPool(address, specs)
    return LocalPool(workers) if workers > 1 else ThisProcess()
