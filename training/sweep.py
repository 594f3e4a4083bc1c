"""Train a config's arms, times a grid of settings, times seeds, and compare them.

python -m training.sweep flip_ppo --grid ppo.entropy=0.01,0.05 --seeds 3 --set steps=2e6 --workers 2
python -m training.sweep --resume results/sweeps/flip_ppo-20270101-120000
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from training.console import commands
from training.console.progress import print_table, say
from training.settings.sources import Source

__all__ = ["resume", "sweep"]


def sweep(
    config: Source,
    grid: Mapping[str, Sequence[Any]] | None = None,
    seeds: int | Sequence[int] = 3,
    *,
    arms: Mapping[str, Mapping[str, Any]] | None = None,
    settings: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | None = None,
    workers: int = 1,
    address: str | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Train every combination in `grid`, such as `{"ppo.entropy": [0.01, 0.05]}`, with each seed.

    `arms` are named variants of the config, which may list them itself. Each is compared with the first.
    `settings` change the config for all runs. `workers` runs train at once, or as many as the Ray cluster
    at `address` has cores. Returns what `summary.json` holds, and the `folder`.
    """
    from training.sweeps import launch  # it brings torch

    return launch.start(config, grid or {}, seeds, arms, settings, out, workers, address, progress)


def resume(
    folder: str | os.PathLike[str], *, workers: int = 1, address: str | None = None, progress: bool = True
) -> dict[str, Any]:
    """Go on with a sweep: finished runs stay, and the others go on from their checkpoints."""
    from training.sweeps import launch

    return launch.resume(Path(folder).expanduser(), workers, address, progress)


def main() -> None:
    parser = commands.Parser("sweep", __doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("config", nargs="?", help="a training config, by path or shipped name")
    source.add_argument("--resume", metavar="DIR", help="go on with the sweep in this folder")
    parser.add_argument("--grid", action="append", default=[], metavar="KEY=A,B", help="may be repeated")
    parser.add_count("--seeds", "seeds 0 to N - 1 (default: 3)")
    parser.add_set("steps=2e6: for every run; may be repeated")
    parser.add_count("--workers", "runs at once", 1)
    parser.add_argument("--address", help="a Ray cluster to run on instead: HOST:PORT, or auto")
    parser.add_out("sweeps", "<config>")
    arguments = parser.parse_args()
    where = {"workers": arguments.workers, "address": arguments.address}
    if arguments.resume:
        if arguments.grid or arguments.set or arguments.out or arguments.seeds is not None:
            parser.error("--resume goes only with --workers and --address")
        summary = resume(arguments.resume, **where)
    else:
        grid = commands.parse_settings(arguments.grid, "--grid", as_lists=True)
        seeds = 3 if arguments.seeds is None else arguments.seeds
        settings = commands.parse_settings(arguments.set)
        summary = sweep(arguments.config, grid, seeds, settings=settings, out=arguments.out, **where)

    from training.sweeps import comparison, differences  # they bring matplotlib

    if summary["arms"]:
        print_table(*differences.table(summary["arms"]), text_columns=(0, 1))
        say(differences.caption(summary))
    else:
        print_table(*comparison.table(summary["cells"]), text_columns=(0, 1))
    say(f"The runs, the table and the learning curves are in {summary['folder']}")


if __name__ == "__main__":
    commands.run(main)
