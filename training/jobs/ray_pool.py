"""Jobs on a Ray cluster whose nodes have uno-lab installed."""

import functools
import json
import logging
import os
import socket
import tempfile
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from agents.bots.files import RELOCATED, user_path
from agents.names import Spec
from training.console.signals import handlers_kept
from training.jobs.pools import Pool
from uno_env.inputs.checks import InputError

RETRIES = 10
"""How often Ray starts a job again after losing its node."""


class Bundle(NamedTuple):
    """The users' files that jobs need on a machine that shares no disk: bots, their modules, and weights."""

    token: str
    places: dict[str, str]
    """Each path as it was typed -> its place in the bundle."""
    contents: dict[str, bytes]

    @classmethod
    def of(cls, specs: Iterable[Spec]) -> "Bundle":
        bundle = cls(uuid.uuid4().hex, {}, {})
        named = {typed: files for spec in specs for typed, files in spec.files().items()}
        for number, (typed, files) in enumerate(named.items()):
            path = user_path(typed).absolute()
            bundle.places[typed] = f"{number}/{path.name}"
            for file in files:
                place = file.absolute().relative_to(path.parent).as_posix()
                bundle.contents[f"{number}/{place}"] = file.read_bytes()
        return bundle

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """A job on a node, which finds the files under the names that they were typed with."""
        folder = Path(_scratch(self.token).name)
        for place, content in self.contents.items():
            if not (file := folder / place).exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
        os.environ[RELOCATED] = json.dumps(
            {typed: str(folder / place) for typed, place in self.places.items()}
        )
        try:
            return function(*arguments)
        finally:
            del os.environ[RELOCATED]


class RayPool(Pool):
    def __init__(self, address: str, specs: Iterable[Spec]) -> None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            import ray
        except ImportError:
            raise InputError('a cluster needs an extra: pip install ".[cluster]"') from None
        self._ray, self._ours = ray, not ray.is_initialized()
        if self._ours:
            _require_listener(address)
            try:
                with handlers_kept():  # Ray puts in its own for SIGTERM
                    ray.init(address=address, logging_level=logging.ERROR)
            except (ConnectionError, RuntimeError) as error:
                raise InputError(f"cannot join the Ray cluster at {address}: {error}") from None
        self._bundle = ray.put(Bundle.of(specs))
        self.size = max(1, int(ray.cluster_resources().get("CPU", 1)))
        self._running: dict[Future[Any], Any] = {}

    def submit(self, function: Callable[..., Any], *arguments: Any, **needs: int) -> Future[Any]:
        cores, gpus = needs.get("cores", 1), needs.get("gpus", 0)
        # A job that asks for more than any node has would wait for ever.
        nodes = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
        gpus = min(gpus, max(int(node.get("GPU", 0)) for node in nodes))
        cores = min(cores, max(int(node.get("CPU", 0)) for node in nodes if node.get("GPU", 0) >= gpus) or 1)
        job = self._ray.remote(num_cpus=cores, num_gpus=gpus, max_retries=RETRIES)(Bundle.run)
        reference = job.remote(self._bundle, function, *arguments)
        self._running[future := reference.future()] = reference
        return future

    def result(self, job: Future[Any]) -> Any:
        del self._running[job]
        try:
            return job.result()
        except self._ray.exceptions.RayTaskError as error:
            raise error.cause from error

    def close(self) -> None:
        for reference in self._running.values():
            with suppress(Exception):
                self._ray.cancel(reference, force=True)
        if self._ours:
            self._ray.shutdown()


@functools.lru_cache(maxsize=1)
def _scratch(token: str) -> tempfile.TemporaryDirectory[str]:
    """It lasts from job to job, as do the agents that were loaded from it."""
    return tempfile.TemporaryDirectory(prefix="uno-lab-")


def _require_listener(address: str) -> None:
    """Ray would try a wrong address for many minutes."""
    if address != "auto":
        host, _, port = address.removeprefix("ray://").rpartition(":")
        try:
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        except (OSError, ValueError, OverflowError) as error:
            raise InputError(
                f"no Ray cluster answers at {address} (give HOST:PORT or auto): {error}"
            ) from None
