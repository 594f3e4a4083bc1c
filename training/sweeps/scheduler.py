"""Trains a sweep's runs on a pool, each in a run folder of its own."""

import io
import json
import tempfile
import traceback
import zipfile
from concurrent.futures import Future
from contextlib import closing
from pathlib import Path
from typing import Any

from training.console.commands import stopped
from training.console.progress import Progress, say
from training.console.signals import interrupt_on_sigterm
from training.jobs import open_pool
from training.jobs.pools import Pool
from training.learning.config import Config
from training.outputs.folder import CONFIG_FILE, SUMMARY_FILE, keep_copies
from training.runs import launch
from uno_env.inputs.checks import InputError
from uno_env.inputs.files import ResourceError, write_atomically


def train_here(config: dict[str, Any], folder: str) -> None:
    if Path(folder, CONFIG_FILE).exists():
        launch.resume(folder, None, None, show=False)
    else:
        launch.start(config, folder, None, None, show=False)


def train_elsewhere(config: dict[str, Any]) -> bytes:
    """On a node that shares no disk with the sweep. Returns the finished run folder, zipped."""
    with tempfile.TemporaryDirectory(prefix="uno-lab-") as scratch, io.BytesIO() as data:
        folder = Path(scratch)
        train_here(config, scratch)
        with zipfile.ZipFile(data, "w") as archive:
            for file in folder.rglob("*"):
                if file.is_file() and not file.name.startswith("."):
                    archive.write(file, file.relative_to(folder))
        return data.getvalue()


def _unpack(data: bytes, folder: Path) -> None:
    """`summary.json` comes last, since it marks a run as finished."""
    if folder.exists():  # it was begun on this machine
        folder.rename(keep_copies(folder.parent, [], folder.name) / folder.name)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        archive.extractall(folder, [name for name in archive.namelist() if name != SUMMARY_FILE])
        write_atomically(folder / SUMMARY_FILE, archive.read(SUMMARY_FILE))


def _submit(pool: Pool, config: Config, folder: Path | None) -> Future[Any]:
    data = config.model_dump(mode="json")
    job: Any = (train_elsewhere, data) if folder is None else (train_here, data, str(folder))
    gpus = config.workers if config.device.startswith("cuda") else 0
    return pool.submit(*job, cores=config.workers * config.threads, gpus=gpus)


def _name_changed_files(runs: dict[str, Config], summaries: dict[str, Any]) -> None:
    stale: dict[str, list[str]] = {}
    for name, summary in summaries.items():
        for file, now in runs[name].fingerprints().items():
            used = [one["fingerprint"] for one in summary.get("code_versions", {}).get(file, [])]
            if {summary.get("fingerprints", {}).get(file, now), *used} != {now}:
                stale.setdefault(file, []).append(name)
    for file, names in stale.items():
        say(f"{file} has changed since these runs used it. To train one again, remove its folder and resume:")
        say(f"  {', '.join(names)}")


def run_all(
    runs: dict[str, Config], folder: Path, workers: int, address: str | None, show: bool
) -> dict[str, Any]:
    """Train whatever is unfinished, and return every run's summary. One that fails stops no other."""
    waiting = [name for name in runs if not (folder / name / SUMMARY_FILE).exists()]
    running: dict[Future[Any], str] = {}
    failures: list[str] = []
    named = (spec for name in waiting for spec in runs[name].named_files())
    try:
        with (
            interrupt_on_sigterm(),
            closing(open_pool(min(workers, len(waiting)), address, named)) as pool,
            Progress(f"Sweep in {folder}", len(runs), "runs", len(runs) - len(waiting), show) as progress,
        ):
            while waiting or running:
                while waiting and len(running) < pool.size:
                    name = waiting.pop(0)
                    running[_submit(pool, runs[name], None if address else folder / name)] = name
                for future in pool.finished(running):
                    name = running.pop(future)
                    try:
                        if data := pool.result(future):
                            _unpack(data, folder / name)
                    except (InputError, ResourceError) as error:
                        failures.append(f"\n  {name}: {error}")
                    except Exception:
                        failures.append(f"\n  {name}: {traceback.format_exc().rstrip()}")
                    progress.update(len(runs) - len(waiting) - len(running), [f"last: {name}"])
    except KeyboardInterrupt as stop:
        raise stopped(stop, "Stopped", "sweep", folder) from None
    if failures:
        raise InputError(
            f"{len(failures)} of {len(runs)} runs failed; the others are finished:{''.join(failures)}"
        )
    summaries = {name: json.loads((folder / name / SUMMARY_FILE).read_bytes()) for name in runs}
    _name_changed_files(runs, summaries)
    return summaries
