"""Starts or resumes a sweep, and writes its comparison."""

import csv
import json
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from training.console.commands import resumable
from training.console.progress import say
from training.learning.base import learner_of
from training.learning.config import PPO, Config
from training.migrations.runs import upgraded_results, upgraded_sweep
from training.outputs.folder import SUMMARY_FILE, is_unused, locked, new_folder, versions, write_json
from training.runs.launch import config_of, load_config
from training.runs.metrics import METRICS_FILE
from training.settings.sources import Source, open_settings
from training.sweeps import comparison, curves, differences
from training.sweeps.plan import ARM, Sweep
from training.sweeps.scheduler import run_all
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, checked, whole_number
from uno_env.inputs.documents import Document, read_document, write_document

SWEEP_FILE, CONFIGS_FILE = "sweep.yaml", "configs.json"
"""What was asked for, and each combination's config as it was resolved."""
MAX_RUNS = 10_000


def start(
    config: Source,
    grid: Mapping[str, Sequence[Any]],
    seeds: int | Sequence[int],
    arms: Mapping[str, Any] | None,
    settings: Mapping[str, Any] | None,
    out: str | os.PathLike[str] | None,
    workers: int,
    address: str | None,
    show: bool,
) -> dict[str, Any]:
    """A folder that holds this same sweep is resumed, and gets any arms that are new."""
    document, name = open_settings(config, settings)
    if arms is not None and document.data.get("arms"):
        raise InputError(f"{document.source} has `arms` already, so the argument cannot give any")
    written_arms = document.data.pop("arms", None)
    seeds = seeds if isinstance(seeds, Sequence) else range(whole_number("seeds", seeds, 1, MAX_RUNS))
    asked = {"config": document.data, "grid": grid, "seeds": list(seeds), "arms": arms or written_arms or {}}
    with document.blamed():
        sweep = checked(Sweep, asked)
    runs = math.prod(map(len, sweep.grid.values())) * len(sweep.seeds) * (len(sweep.arms) or 1)
    if not 0 < runs <= MAX_RUNS:
        raise InputError(f"a sweep needs from 1 to {MAX_RUNS:,} runs, and a value for each key of its grid")
    if "seed" in sweep.grid or len(set(sweep.seeds)) < len(sweep.seeds):
        raise InputError("give each seed once, with --seeds and not in the grid")
    folder = None if out is None else Path(out).expanduser()
    workers, kept = whole_number("workers", workers, 1, 1024), list[Config]()
    if folder and not is_unused(folder):
        saved, kept = _saved(folder, here=not address)
        try:
            sweep = saved.with_arms_of(sweep)
        except InputError as error:
            raise InputError(f"{folder} {error}") from None
    configs = [_config_of(sweep, cell, document, here=not address) for cell in sweep.cells()]
    if any(old.load_game() != new.load_game() for old, new in zip(kept, configs, strict=False)):
        raise InputError(f"game.deck has changed since {folder} began; restore it, or choose a new folder")
    configs[: len(kept)] = kept
    return _run(sweep, configs, folder or new_folder("sweeps", name), workers, address, show)


def _config_of(sweep: Sweep, cell: dict[str, Any], written: Document, here: bool) -> Config:
    document = sweep.document_of(cell, written)
    if ARM not in cell:
        return config_of(document, here=here)
    try:
        config = config_of(document, here=here)
    except InputError as error:
        raise InputError(f"arm {cell[ARM]!r}: {error}") from None
    return config if learner_of(config).section == "ppo" else config.model_copy(update={"ppo": PPO()})


def resume(folder: Path, workers: int, address: str | None, show: bool) -> dict[str, Any]:
    workers = whole_number("workers", workers, 1, 1024)
    return _run(*_saved(folder, here=not address), folder, workers, address, show)


def _saved(folder: Path, here: bool) -> tuple[Sweep, list[Config]]:
    """With a config for each cell."""
    if not (folder / SWEEP_FILE).is_file():
        raise InputError(f"{folder} holds no sweep: it has no {SWEEP_FILE}")
    document = read_document(folder / SWEEP_FILE)
    with document.blamed():
        sweep, configs = upgraded_sweep(checked(Sweep, document.data), folder, say)
    if (folder / CONFIGS_FILE).exists():
        configs = json.loads((folder / CONFIGS_FILE).read_bytes())[: len(sweep.cells())]
    written = Document(document.source, sweep.config)
    if not configs:
        return sweep, [_config_of(sweep, cell, written, here) for cell in sweep.cells()]
    return sweep, [load_config(config, None, here=here)[0] for config in configs]


def _run(
    sweep: Sweep, configs: list[Config], folder: Path, workers: int, address: str | None, show: bool
) -> dict[str, Any]:
    runs = {
        name: config.model_copy(update={"seed": seed})
        for config, names in zip(configs, sweep.run_names(), strict=True)
        for name, seed in zip(names, sweep.seeds, strict=True)
    }
    with locked(folder), resumable("sweep", folder, "Finished runs are safe"):
        _store(sweep, configs, folder)
        return _compare(sweep, runs, run_all(runs, folder, workers, address, show), folder)


def _store(sweep: Sweep, configs: list[Config], folder: Path) -> None:
    """`sweep.yaml` first marks the folder as a sweep's, and a new arm enters it only after its configs."""
    if not (folder / SWEEP_FILE).exists():
        write_document(folder / SWEEP_FILE, sweep.model_dump(mode="json"))
    has_new_arms = list(read_document(folder / SWEEP_FILE).data.get("arms", {})) != list(sweep.arms)
    if has_new_arms or not (folder / CONFIGS_FILE).exists():
        write_json(folder / CONFIGS_FILE, [config.model_dump(mode="json") for config in configs])
    if has_new_arms:
        write_document(folder / SWEEP_FILE, sweep.model_dump(mode="json"))


def _finished(folder: Path, config: Config, summary: dict[str, Any]) -> curves.Run:
    with (folder / METRICS_FILE).open(encoding="utf-8", newline="") as file:
        summary, rows = upgraded_results(summary, list(csv.DictReader(file)), config)
    return curves.Run(config.seed, summary, [row for row in rows if row["nominal_steps"]])


def _compare(
    sweep: Sweep, configs: dict[str, Config], summaries: dict[str, Any], folder: Path
) -> dict[str, Any]:
    cells, runs = [], []
    for settings, names in zip(sweep.cells(), sweep.run_names(), strict=True):
        runs.append([_finished(folder / name, configs[name], summaries[name]) for name in names])
        finals = comparison.finals([run.summary for run in runs[-1]])
        cells.append({"settings": settings, "runs": names, **finals})
    summary = {
        "format": formats.SWEEP_SUMMARY.newest,
        "seeds": sweep.seeds,
        "cells": cells,
        "arms": differences.against_the_first(cells, runs) if sweep.arms else [],
        "versions": versions(),
    }
    comparison.write_csv(cells, folder / "sweep.csv")
    comparison.plot(cells, folder / "sweep.png")
    curves.write(cells, runs, folder)
    if sweep.arms:
        differences.write(summary, folder)
    write_json(folder / SUMMARY_FILE, summary)
    return {**summary, "folder": folder}
