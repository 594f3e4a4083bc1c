"""Starts or resumes a tournament, and writes its summary and report."""

import json
import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from training.console.commands import resume_command
from training.outputs.folder import SUMMARY_FILE, is_unused, locked, new_folder, write_json, write_yaml
from training.settings.sources import Source, open_settings
from training.tournaments import report
from training.tournaments.journal import JOURNAL_FILE
from training.tournaments.player import Arena
from training.tournaments.scheduler import Director
from training.tournaments.settings import Settings
from training.tournaments.standings import summarise
from uno_env.inputs.checks import checked
from uno_env.inputs.files import write_atomically

SETTINGS_FILE, REPORT_FILE = "tournament.yaml", "report.html"
MAY_CHANGE = {"workers", "address", "forfeit", "move_seconds"}
"""When a tournament is resumed."""


@dataclass(frozen=True, repr=False)
class Standings:
    summary: dict[str, Any]
    """What `summary.json` holds."""
    folder: Path

    def __repr__(self) -> str:
        columns, rows = report.leaderboard(self.summary)
        widths = [max(map(len, column)) for column in zip(columns, *rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in (columns, *rows)]
        return "\n".join([*lines, *report.remarks(self.summary)])

    def _repr_html_(self) -> str:
        return report.render(self.summary, "leaderboard.html")


def load_settings(source: Source, overrides: Mapping[str, Any]) -> tuple[Settings, str]:
    document, name = open_settings(source, overrides, "tournament")
    with document.blamed():
        return checked(Settings, document.data), name


def run(
    settings: Settings, name: str, out: str | os.PathLike[str] | None, objects: dict[str, Any], show: bool
) -> Standings:
    """A folder that holds this same tournament is resumed."""
    if objects and (settings.workers > 1 or settings.address or settings.move_seconds):
        raise ValueError("workers, address and move_seconds need agents by name, such as bot.py:choose")
    folder = None if out is None else Path(out).expanduser()
    if folder:
        _require_fit(folder, settings)
    with closing(Arena(settings, objects)) as arena:
        arena.load(list(settings.entrants))
        folder = folder or new_folder("tournaments", name)
        with locked(folder):
            _require_fit(folder, settings)
            write_yaml(folder / SETTINGS_FILE, settings.model_dump(mode="json"))
            director = Director(settings, folder, arena)
            scores = director.run(show)
            summary = summarise(
                scores, {label: side.agent.version for label, side in arena.sides.items()}, director.test
            )
            write_atomically(folder / REPORT_FILE, report.render(summary))
            write_json(folder / SUMMARY_FILE, summary)
            (folder / JOURNAL_FILE).unlink()
    return Standings(summary, folder)


def resume(run_folder: str | os.PathLike[str], overrides: Mapping[str, Any], show: bool) -> Standings:
    folder = Path(run_folder).expanduser()
    if not (folder / SETTINGS_FILE).is_file():
        raise ValueError(f"{folder} holds no tournament to resume: it has no {SETTINGS_FILE}")
    if fixed := sorted(overrides.keys() - MAY_CHANGE):
        raise ValueError(f"a resumed tournament keeps its {', '.join(fixed)}")
    if (folder / SUMMARY_FILE).exists():
        return Standings(json.loads((folder / SUMMARY_FILE).read_bytes()), folder)
    return run(*load_settings(folder / SETTINGS_FILE, overrides), folder, {}, show)


def _require_fit(folder: Path, settings: Settings) -> None:
    if is_unused(folder):
        return
    if not (folder / SETTINGS_FILE).exists():
        raise ValueError(f"{folder} is not empty; choose a new folder for the tournament")
    if (folder / SUMMARY_FILE).exists():
        raise ValueError(f"{folder} already holds a finished tournament; choose another folder")
    earlier = load_settings(folder / SETTINGS_FILE, {})[0]
    if earlier.model_dump(exclude=MAY_CHANGE) != settings.model_dump(exclude=MAY_CHANGE):
        raise ValueError(
            f"{folder} holds another tournament; choose a new folder, or: "
            f"{resume_command('tournament', folder)}"
        )
