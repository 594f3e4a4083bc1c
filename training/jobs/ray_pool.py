"""Jobs on a Ray cluster whose nodes have uno-lab installed."""

import logging
import os
import socket
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from agents.specs import Spec
from training.console.signals import handlers_kept
from training.jobs.file_bundle import runtime_env
from uno_env.inputs.checks import InputError

RETRIES = 10
"""How often Ray starts a job again after losing its node."""


class RayPool:
    def __init__(self, address: str, specs: Iterable[Spec]) -> None:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        try:
            import ray
        except ImportError:
            raise InputError('a cluster needs an extra: pip install ".[cluster]"') from None
        self._ray, self._ours = ray, not ray.is_initialized()
        self._for_each_job: dict[str, Any] = {"max_retries": RETRIES}
        with tempfile.TemporaryDirectory(prefix="uno-lab-") as scratch:
            files = runtime_env(specs, Path(scratch, "files"))
            if self._ours:
                _require_listener(address)
                try:
                    with handlers_kept():  # Ray puts in its own for SIGTERM
                        ray.init(address=address, runtime_env=files, logging_level=logging.ERROR)
                except (ConnectionError, RuntimeError) as error:
                    raise InputError(f"cannot join the Ray cluster at {address}: {error}") from None
            elif files:
                # Only `ray.init` takes a local folder, and the caller has made that call already.
                from ray._private.runtime_env.working_dir import upload_working_dir_if_needed as upload

                self._for_each_job["runtime_env"] = upload(
                    files, include_gitignore=False, scratch_dir=scratch
                )
        self.size = max(1, int(ray.cluster_resources().get("CPU", 1)))
        self._running: dict[Future[Any], Any] = {}

    def submit(
        self, function: Callable[..., Any], *arguments: Any, cores: int = 1, gpus: int = 0
    ) -> Future[Any]:
        # A job that asks for more than any node has would wait for ever.
        nodes = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
        gpus = min(gpus, max(int(node.get("GPU", 0)) for node in nodes))
        cores = min(cores, max(int(node.get("CPU", 0)) for node in nodes if node.get("GPU", 0) >= gpus) or 1)
        job = self._ray.remote(num_cpus=cores, num_gpus=gpus, **self._for_each_job)(function)
        reference = job.remote(*arguments)
        self._running[future := reference.future()] = reference
        return future

    def result(self, future: Future[Any]) -> Any:
        del self._running[future]
        try:
            return future.result()
        except self._ray.exceptions.RayTaskError as error:
            raise error.cause from error

    def close(self) -> None:
        for reference in self._running.values():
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
            raise InputError(
                f"no Ray cluster answers at {address} (give HOST:PORT or auto): {error}"
            ) from None
