"""Where jobs run: in this process, in local ones, or on Ray. A job is a `module:name` and its arguments."""

import queue
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from training.jobs.child import Child, resolve


def at_once(function: Any, *arguments: Any) -> Future[Any]:
    future: Future[Any] = Future()
    try:
        future.set_result(function(*arguments))
    except ValueError as error:
        future.set_exception(error)
    return future


class Pool:
    """Runs each job at once, in this process."""

    size = 1
    shares_files = in_this_process = True

    def submit(self, function: str, *arguments: Any) -> Future[Any]:
        return at_once(resolve(function), *arguments)

    def close(self) -> None:
        pass


class LocalPool(Pool):
    """Unlike multiprocessing's, these workers never import the caller's script, and die with it."""

    in_this_process = False

    def __init__(self, size: int) -> None:
        self.size = size
        self._children = [Child() for _ in range(size)]
        self._idle: queue.SimpleQueue[Child] = queue.SimpleQueue()
        for child in self._children:
            self._idle.put(child)
        self._threads = ThreadPoolExecutor(size)

    def submit(self, function: str, *arguments: Any) -> Future[Any]:
        def work() -> Any:
            child = self._idle.get()
            try:
                return child.call(function, *arguments)
            finally:
                self._idle.put(child)

        return self._threads.submit(work)

    def close(self) -> None:
        for child in self._children:
            child.kill()
        self._threads.shutdown(cancel_futures=True)
        for child in self._children:
            child.close()


def open_pool(workers: int, address: str | None) -> Pool:
    if address:
        from training.jobs.ray_pool import RayPool

        return RayPool(address)
    return LocalPool(workers) if workers > 1 else Pool()
