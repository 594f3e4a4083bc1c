"""Jobs on a Ray cluster whose nodes have uno-lab installed."""

import logging
import os
import socket
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from training.jobs.child import resolve
from training.jobs.pools import Pool

RETRIES = 10
"""How often Ray starts a job again after losing its node."""


def _work(function: str, *arguments: Any) -> Any:
    try:
        return False, resolve(function)(*arguments)
    except (ValueError, OSError) as error:
        return True, str(error)


class RayPool(Pool):
    shares_files = in_this_process = False

    def __init__(self, address: str) -> None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            import ray
        except ImportError:
            raise ValueError('a cluster needs an extra: pip install ".[cluster]"') from None
        self._ray, self._ours = ray, not ray.is_initialized()
        if self._ours:
            _require_listener(address)
            try:
                ray.init(address=address, logging_level=logging.ERROR)
            except (ConnectionError, RuntimeError) as error:
                raise ValueError(f"cannot join the Ray cluster at {address}: {error}") from None
        self.size = max(1, int(ray.cluster_resources().get("CPU", 1)))
        self._remote = ray.remote(max_retries=RETRIES)(_work)
        self._running: set[Any] = set()

    def submit(self, function: str, *arguments: Any) -> Future[Any]:
        reference, future = self._remote.remote(function, *arguments), Future[Any]()
        self._running.add(reference)

        def settle(done: Future[Any]) -> None:
            self._running.discard(reference)
            try:
                failed, answer = done.result()
                if failed:
                    raise ValueError(answer)
                future.set_result(answer)
            except BaseException as error:
                future.set_exception(error)

        reference.future().add_done_callback(settle)
        return future

    def close(self) -> None:
        for reference in list(self._running):
            with suppress(Exception):
                self._ray.cancel(reference, force=True)
        if self._ours:
            self._ray.shutdown()


def _require_listener(address: str) -> None:
    """Ray would try a wrong address for many minutes."""
    if address != "auto":
        host, _, port = address.removeprefix("ray://").rpartition(":")
        try:
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        except (OSError, ValueError, OverflowError) as error:
            raise ValueError(
                f"no Ray cluster answers at {address} (give HOST:PORT or auto): {error}"
            ) from None
