"""A sweep's settings, and the runs that follow from them."""

import math
import re
from itertools import product
from typing import Annotated, Any

from pydantic import Field

from training.learning.config import Config
from training.runs.launch import load_config
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, Model, Seed, Whole

MAX_RUNS = 10_000


class Sweep(Model):
    format: Annotated[Whole, formats.SWEEP] = 1
    config: dict[str, Any]
    grid: dict[str, list[Any]]
    seeds: list[Seed] = Field(min_length=1)

    def cells(self) -> list[dict[str, Any]]:
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]


def run_name(number: int, cell: dict[str, Any], seed: int) -> str:
    words = "-".join(f"{key.rpartition('.')[2]}-{value}" for key, value in cell.items())
    return re.sub(r"[^\w.]+", "-", f"{number}-{words[:80]}-seed-{seed}")


def plan(sweep: Sweep, here: bool) -> dict[str, Config]:
    """Every run's config by its folder's name, all checked before any of them starts."""
    if not 0 < math.prod(map(len, sweep.grid.values())) * len(sweep.seeds) <= MAX_RUNS:
        raise InputError(f"a sweep needs from 1 to {MAX_RUNS:,} runs, and a value for each key of its grid")
    if "seed" in sweep.grid or len(set(sweep.seeds)) < len(sweep.seeds):
        raise InputError("give each seed once, with --seeds and not in the grid")
    runs: dict[str, Config] = {}
    for number, cell in enumerate(sweep.cells()):
        config, _ = load_config(sweep.config, cell, here=here)
        runs |= {
            run_name(number, cell, seed): config.model_copy(update={"seed": seed}) for seed in sweep.seeds
        }
    return runs
