"""The pages in `results/`."""

import csv
import dataclasses
import os
import platform
import re
from pathlib import Path
from typing import Any

import training
import uno_env
from agents.networks.matrices import HAS_AVX512
from training.outputs.folder import versions

RESULTS = Path(__file__).resolve().parents[1] / "results"


def markdown_table(columns: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (columns, ["---"] * len(columns), *rows))


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    libraries = ", ".join(f"{name} {version}" for name, version in versions().items())
    vectors = "with" if HAS_AVX512 else "without"
    return f"{model[1] if model else platform.processor()} {vectors} AVX-512, {os.cpu_count()} cores, {platform.system()}; {libraries}"


def write_page(name: str, title: str, *blocks: str) -> None:
    made = f"Made by `python -m benchmarks.{name}` on {machine()}."
    text = "\n\n".join([f"# {title}", made, *blocks]) + "\n"
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.md").write_text(text, encoding="utf-8")
    print(text)


def write_rows(name: str, rows: list[dict[str, Any]]) -> None:
    with (RESULTS / name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def measured(agent: Any, opponent: Any, game: uno_env.Game, games: int) -> str:
    return percent_with_interval(dataclasses.asdict(training.win_rate(agent, opponent, game, games)))


def percent_with_interval(rate: dict[str, Any]) -> str:
    return f"**{rate['win_rate']:.1%}** ({100 * rate['low']:.1f} to {100 * rate['high']:.1f})"
