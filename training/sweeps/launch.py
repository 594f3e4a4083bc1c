"""Starts or resumes a sweep, and writes its comparison."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from agents.built_in import FIRST
from training.console.commands import resumable
from training.learning.config import Config
from training.outputs.folder import SUMMARY_FILE, is_unused, locked, new_folder, write_json
from training.outputs.versions import versions
from training.runs.launch import load_config
from training.settings.sources import Source, open_settings
from training.sweeps import comparison, curves
from training.sweeps.grid import MAX_RUNS, Sweep, plan, run_name
from training.sweeps.scheduler import run_all
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, checked, whole_number
from uno_env.inputs.documents import read_document, write_document

SWEEP_FILE = "sweep.yaml"


def start(
    config: Source,
    grid: Mapping[str, Sequence[Any]],
    seeds: int | Sequence[int],
    settings: Mapping[str, Any] | None,
    out: str | os.PathLike[str] | None,
    workers: int,
    address: str | None,
    show: bool,
) -> dict[str, Any]:
    """A folder that holds this same sweep is resumed, with the agents' versions that it began with."""
    load_config(config, settings, here=not address)
    folder = None if out is None else Path(out).expanduser()
    saved = None if folder is None or is_unused(folder) else _saved(folder)
    pinned = {"agent_versions": saved.config["agent_versions"]} if saved else {}
    # The config is kept as it was written, so that a grid over `game.name` gets each game's own defaults.
    document, name = open_settings(config, {**(settings or {}), **pinned})
    seeds = seeds if isinstance(seeds, Sequence) else range(whole_number("seeds", seeds, 1, MAX_RUNS))
    sweep = checked(Sweep, {"config": document.data, "grid": grid, "seeds": list(seeds)})
    runs, workers = plan(sweep, here=not address), whole_number("workers", workers, 1, 1024)
    if saved not in (None, sweep):
        raise InputError(f"{folder} holds another sweep; choose a new folder")
    folder = folder or new_folder("sweeps", name)
    with locked(folder), resumable("sweep", folder, "Finished runs are safe"):
        write_document(folder / SWEEP_FILE, sweep.model_dump(mode="json"))
        return _compare(sweep, runs, run_all(runs, folder, workers, address, show), folder)


def resume(folder: Path, workers: int, address: str | None, show: bool) -> dict[str, Any]:
    saved = _saved(folder)
    return start(saved.config, saved.grid, saved.seeds, None, folder, workers, address, show)


def _saved(folder: Path) -> Sweep:
    if not (folder / SWEEP_FILE).is_file():
        raise InputError(f"{folder} holds no sweep: it has no {SWEEP_FILE}")
    document = read_document(folder / SWEEP_FILE)
    with document.blamed():
        sweep = checked(Sweep, document.data)
    return sweep.model_copy(update={"config": open_settings(sweep.config, versions=FIRST)[0].data})


def _compare(
    sweep: Sweep, runs: dict[str, Config], summaries: dict[str, Any], folder: Path
) -> dict[str, Any]:
    cells, points = [], []
    for number, settings in enumerate(sweep.cells()):
        names = [run_name(number, settings, seed) for seed in sweep.seeds]
        rates = [summaries[name]["win_rates"] for name in names]
        across = {name: comparison.across_seeds([rate[name] for rate in rates]) for name in rates[0]}
        cells.append({"settings": settings, "runs": names, "win_rates": across})
        points.append(
            [p for name in names for p in curves.points_of(folder / name, runs[name], summaries[name])]
        )
    summary = {
        "format": formats.SWEEP_SUMMARY.newest,
        "seeds": sweep.seeds,
        "cells": cells,
        "versions": versions(),
    }
    comparison.write_csv(cells, folder / "sweep.csv")
    comparison.plot(cells, folder / "sweep.png")
    curves.write_csv(cells, points, folder / "curves.csv")
    curves.plot(cells, points, folder / "curves.png")
    write_json(folder / SUMMARY_FILE, summary)
    return {**summary, "folder": folder}
