"""Runs a grid of settings times seeds, each as a run folder of its own."""

import io
import json
import math
import re
import tempfile
import zipfile
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import Field

from agents import specs
from training.console.commands import Stopped, resume_command
from training.console.progress import Progress
from training.console.signals import interrupt_on_sigterm
from training.jobs.file_bundle import Luggage
from training.jobs.pools import open_pool
from training.learning.config import SELF, SNAPSHOTS, Config
from training.outputs.folder import CONFIG_FILE, SUMMARY_FILE, write_yaml
from training.runs import launch
from uno_env.inputs.checks import Format, Model, Seed
from uno_env.inputs.files import write_atomically

SWEEP_FILE = "sweep.yaml"
MAX_RUNS = 10_000


class Sweep(Model):
    format: Format = 1
    config: dict[str, Any]
    grid: dict[str, list[Any]]
    seeds: list[Seed] = Field(min_length=1)

    def cells(self) -> list[dict[str, Any]]:
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]


def run_name(number: int, cell: dict[str, Any], seed: int) -> str:
    words = "-".join(f"{key.rpartition('.')[2]}-{value}" for key, value in cell.items())
    return re.sub(r"[^\w.]+", "-", f"{number}-{words[:80]}-seed-{seed}")


def plan(sweep: Sweep) -> dict[str, Config]:
    """Every run's config by its folder's name, all checked before any of them starts."""
    if not 0 < math.prod(map(len, sweep.grid.values())) * len(sweep.seeds) <= MAX_RUNS:
        raise ValueError(f"a sweep needs from 1 to {MAX_RUNS:,} runs, and a value for each key of its grid")
    if "seed" in sweep.grid or len(set(sweep.seeds)) < len(sweep.seeds):
        raise ValueError("give each seed once, with --seeds and not in the grid")
    runs: dict[str, Config] = {}
    for number, cell in enumerate(sweep.cells()):
        config, _ = launch.load_config(sweep.config, cell)
        runs |= {
            run_name(number, cell, seed): config.model_copy(update={"seed": seed}) for seed in sweep.seeds
        }
    return runs


def train_here(config: dict[str, Any], folder: str) -> None:
    if Path(folder, CONFIG_FILE).exists():
        launch.resume(folder, None, None, show=False)
    else:
        launch.start(config, folder, None, None, show=False)


def train_elsewhere(config: dict[str, Any], luggage: Luggage) -> bytes:
    """On a node that shares no disk with the sweep. Returns the finished run folder, zipped."""
    with tempfile.TemporaryDirectory(prefix="uno-lab-") as scratch, io.BytesIO() as data:
        folder = Path(scratch)
        train_here(_renamed(config, luggage.local), scratch)
        with zipfile.ZipFile(data, "w") as archive:
            for file in folder.rglob("*"):
                if file.is_file() and not file.name.startswith("."):
                    archive.write(file, file.relative_to(folder))
        return data.getvalue()


def _renamed(config: dict[str, Any], rename: Any) -> dict[str, Any]:
    """The config with `rename` applied to whatever may name a file. Opponents keep their labels."""

    def labelled(name: str) -> str:
        label, new = specs.parse(name).label, rename(name)
        return new if new == name or label != name else f"{name.replace('=', ' ')}={new}"

    network = {
        key: rename(value) for key in ("kind", "encoder", "weights") if (value := config["network"][key])
    }
    return config | {
        "opponents": {
            name if name in (SELF, SNAPSHOTS) else rename(name): weight
            for name, weight in config["opponents"].items()
        },
        "evaluation": config["evaluation"]
        | {"opponents": list(map(labelled, config["evaluation"]["opponents"]))},
        "network": config["network"] | network,
        "shaping": config["shaping"] and rename(config["shaping"]),
    }


def _unpack(data: bytes, config: dict[str, Any], folder: Path) -> None:
    """`summary.json` comes last, since it marks a run as finished."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        archive.extractall(folder, [name for name in archive.namelist() if name != SUMMARY_FILE])
        write_yaml(folder / CONFIG_FILE, config)
        write_atomically(folder / SUMMARY_FILE, archive.read(SUMMARY_FILE))


def run_all(
    runs: dict[str, Config], folder: Path, workers: int, address: str | None, show: bool
) -> dict[str, Any]:
    """Train whatever is unfinished, and return every run's summary. One that fails stops no other."""
    waiting = [name for name in runs if not (folder / name / SUMMARY_FILE).exists()]
    running: dict[Future[Any], str] = {}
    failures: list[str] = []
    try:
        with (
            interrupt_on_sigterm(),
            closing(open_pool(min(workers, len(waiting)), address)) as pool,
            Progress(f"Sweep in {folder}", len(runs), "runs", len(runs) - len(waiting), show) as progress,
        ):
            while waiting or running:
                while waiting and len(running) < pool.size:
                    config = runs[name := waiting.pop(0)].model_dump(mode="json")
                    if pool.shares_files:
                        running[pool.submit(f"{__name__}:train_here", config, str(folder / name))] = name
                    else:
                        files: list[str] = []
                        _renamed(config, lambda name, files=files: files.append(name) or name)
                        running[pool.submit(f"{__name__}:train_elsewhere", config, Luggage(files))] = name
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    name = running.pop(future)
                    try:
                        if data := future.result():
                            _unpack(data, runs[name].model_dump(mode="json"), folder / name)
                    except ValueError as error:
                        failures.append(f"\n  {name}: {error}")
                    progress.update(len(runs) - len(waiting) - len(running), [f"last: {name}"])
    except KeyboardInterrupt as stop:
        raise Stopped(
            f"Stopped. To go on: {resume_command('sweep', folder)}", getattr(stop, "status", None)
        ) from None
    if failures:
        raise ValueError(
            f"{len(failures)} of {len(runs)} runs failed; the others are finished:{''.join(failures)}"
        )
    return {name: json.loads((folder / name / SUMMARY_FILE).read_bytes()) for name in runs}
