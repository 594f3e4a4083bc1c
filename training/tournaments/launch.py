"""Starts or resumes a tournament, and writes its summary and report."""

import json
import os
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agents.built_in import FIRST, NEWEST
from training.console.commands import resumable, resume_command
from training.outputs.folder import SUMMARY_FILE, is_unused, locked, new_folder, write_json
from training.settings.sources import Source, open_settings
from training.tournaments import report
from training.tournaments.journal import JOURNAL_FILE
from training.tournaments.player import JobPlayer
from training.tournaments.scheduler import SETTINGS_FILE, Scheduler
from training.tournaments.settings import Settings
from training.tournaments.standings import summarise
from uno_env.inputs.checks import InputError, checked
from uno_env.inputs.files import write_atomically

REPORT_FILE = "report.html"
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


def load_settings(
    source: Source, overrides: Mapping[str, Any], versions: Mapping[str, str] = NEWEST
) -> tuple[Settings, str]:
    document, name = open_settings(source, overrides, "tournament", versions)
    with document.blamed():
        return checked(Settings, document.data), name


def run(
    settings: Settings, name: str, out: str | os.PathLike[str] | None, objects: dict[str, Any], show: bool
) -> Standings:
    """A folder that holds this same tournament is resumed."""
    if objects and (settings.workers > 1 or settings.address or settings.move_seconds):
        raise InputError("workers, address and move_seconds need agents by name, such as bot.py:choose")
    folder = None if out is None else Path(out).expanduser()
    if folder:
        settings = _fitted(folder, settings)
    with closing(JobPlayer(settings, objects)) as player:
        player.load(list(settings.entrants))
        folder = folder or new_folder("tournaments", name)
        with locked(folder), resumable("tournament", folder, "Finished games are safe"):
            _fitted(folder, settings)
            scheduler = Scheduler(settings, folder, player)
            scores = scheduler.run(show)
            summary = summarise(
                scores,
                {label: entrant.agent.version for label, entrant in player.entrants.items()},
                scheduler.test,
            )
            write_atomically(folder / REPORT_FILE, report.render(summary))
            write_json(folder / SUMMARY_FILE, summary)
            (folder / JOURNAL_FILE).unlink()
    return Standings(summary, folder)


def resume(run_folder: str | os.PathLike[str], overrides: Mapping[str, Any], show: bool) -> Standings:
    folder = Path(run_folder).expanduser()
    if not (folder / SETTINGS_FILE).is_file():
        raise InputError(f"{folder} holds no tournament to resume: it has no {SETTINGS_FILE}")
    if fixed := sorted(overrides.keys() - MAY_CHANGE):
        raise InputError(f"a resumed tournament keeps its {', '.join(fixed)}")
    if (folder / SUMMARY_FILE).exists():
        return Standings(json.loads((folder / SUMMARY_FILE).read_bytes()), folder)
    return run(*load_settings(folder / SETTINGS_FILE, overrides, FIRST), folder, {}, show)


def _fitted(folder: Path, settings: Settings) -> Settings:
    """The settings to play in this folder. A tournament that has begun there keeps its agents' versions."""
    if is_unused(folder):
        return settings
    if not (folder / SETTINGS_FILE).exists():
        raise InputError(f"{folder} is not empty; choose a new folder for the tournament")
    if (folder / SUMMARY_FILE).exists():
        raise InputError(f"{folder} already holds a finished tournament; choose another folder")
    earlier = load_settings(folder / SETTINGS_FILE, {}, FIRST)[0]
    settings = load_settings(settings, {"agent_versions": earlier.agent_versions})[0]
    if earlier.model_dump(exclude=MAY_CHANGE) != settings.model_dump(exclude=MAY_CHANGE):
        raise InputError(
            f"{folder} holds another tournament; choose a new folder, or: "
            f"{resume_command('tournament', folder)}"
        )
    return settings
