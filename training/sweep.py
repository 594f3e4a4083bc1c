"""Train a grid of settings times seeds, and compare their win rates.

python -m training.sweep flip_ppo --grid ppo.entropy=0.01,0.05 --seeds 3 --set steps=2e6 --workers 2
python -m training.sweep --resume results/sweeps/flip_ppo-20270101-120000
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from training.console import commands
from training.console.progress import say
from training.outputs.folder import SUMMARY_FILE, is_unused, locked, new_folder, write_json, write_yaml
from training.outputs.versions import versions
from training.settings.sources import Source
from training.tournaments.report import print_table
from uno_env.inputs.checks import checked, whole_number
from uno_env.inputs.documents import read_document

__all__ = ["resume", "sweep"]


def sweep(
    config: Source,
    grid: Mapping[str, Sequence[Any]] | None = None,
    seeds: int | Sequence[int] = 3,
    *,
    settings: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int = 1,
    address: str | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Train every combination in `grid`, such as `{"ppo.entropy": [0.01, 0.05]}`, with each seed.

    `settings` change the config for all runs. `workers` runs train at once, or as many as the Ray cluster
    at `address` has cores. Returns what `summary.json` holds, and the `folder`.
    """
    from training.runs.launch import load_config
    from training.settings.sources import open_settings
    from training.sweeps import launch

    load_config(config, settings)
    # The config is kept as it was written, so that a grid over `game.name` gets each game's own defaults.
    document, name = open_settings(config, settings)
    seeds = list(
        seeds if isinstance(seeds, Sequence) else range(whole_number("seeds", seeds, 1, launch.MAX_RUNS))
    )
    wanted = checked(launch.Sweep, {"config": document.data, "grid": grid or {}, "seeds": seeds})
    runs, workers = launch.plan(wanted), whole_number("workers", workers, 1, 1024)
    folder = new_folder("sweeps", name) if out is None else Path(out).expanduser()
    if not is_unused(folder) and _saved(folder) != wanted:
        raise ValueError(f"{folder} holds another sweep; choose a new folder")
    with locked(folder):
        write_yaml(folder / launch.SWEEP_FILE, wanted.model_dump(mode="json"))
        return _compare(wanted, launch.run_all(runs, folder, workers, address, progress), folder)


def resume(
    folder: str | os.PathLike[str], *, workers: int = 1, address: str | None = None, progress: bool = True
) -> dict[str, Any]:
    """Go on with a sweep: finished runs stay, and the others go on from their checkpoints."""
    saved = _saved(Path(folder).expanduser())
    return sweep(
        saved.config, saved.grid, saved.seeds, out=folder, workers=workers, address=address, progress=progress
    )


def _saved(folder: Path) -> Any:
    from training.sweeps.launch import SWEEP_FILE, Sweep

    if not (folder / SWEEP_FILE).is_file():
        raise ValueError(f"{folder} holds no sweep: it has no {SWEEP_FILE}")
    document = read_document(folder / SWEEP_FILE)
    with document.blamed():
        return checked(Sweep, document.data)


def _compare(wanted: Any, summaries: dict[str, Any], folder: Path) -> dict[str, Any]:
    from training.sweeps import comparison
    from training.sweeps.launch import run_name

    cells = []
    for number, settings in enumerate(wanted.cells()):
        names = [run_name(number, settings, seed) for seed in wanted.seeds]
        rates = [summaries[name]["win_rates"] for name in names]
        across = {
            name: comparison.across_seeds([rate[name]["win_rate"] for rate in rates]) for name in rates[0]
        }
        cells.append({"settings": settings, "runs": names, "win_rates": across})
    summary = {"format": 1, "seeds": wanted.seeds, "cells": cells, "versions": versions()}
    comparison.write_csv(cells, folder / "sweep.csv")
    comparison.plot(cells, folder / "sweep.png")
    write_json(folder / SUMMARY_FILE, summary)
    return {**summary, "folder": folder}


def main() -> None:
    parser = commands.Parser("sweep", __doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("config", nargs="?", help="a training config, by path or shipped name")
    source.add_argument("--resume", metavar="DIR", help="go on with the sweep in this folder")
    parser.add_argument("--grid", action="append", default=[], metavar="KEY=A,B", help="may be repeated")
    parser.add_argument("--seeds", type=commands.count, metavar="N", help="seeds 0 to N - 1 (default: 3)")
    parser.add_set("steps=2e6: for every run; may be repeated")
    parser.add_argument(
        "--workers", type=commands.count, default=1, metavar="N", help="runs at once (default: 1)"
    )
    parser.add_argument("--address", help="a Ray cluster to run on instead: HOST:PORT, or auto")
    parser.add_argument("--out", metavar="DIR", help="a new folder (default: results/sweeps/<config>-<time>)")
    arguments = parser.parse_args()
    where = {"workers": arguments.workers, "address": arguments.address}
    if arguments.resume:
        if arguments.grid or arguments.set or arguments.out or arguments.seeds is not None:
            parser.error("--resume goes only with --workers and --address")
        summary = resume(arguments.resume, **where)
    else:
        grid = commands.parse_settings(arguments.grid, "--grid", as_lists=True)
        seeds, settings = (
            3 if arguments.seeds is None else arguments.seeds,
            commands.parse_settings(arguments.set),
        )
        summary = sweep(arguments.config, grid, seeds, settings=settings, out=arguments.out, **where)

    from training.sweeps.comparison import table

    print_table(*table(summary["cells"]), text_columns=(0, 1))
    say(f"The runs, sweep.csv and sweep.png are in {summary['folder']}")


if __name__ == "__main__":
    commands.run(main)
