"""Starts or resumes a tournament, and writes its summary and report."""

import json
import os
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agents import names
from training.console.commands import resumable, resume_command
from training.console.progress import print_table, say
from training.migrations.tournaments import upgrade_journal, upgraded_settings
from training.outputs.folder import SUMMARY_FILE, is_unused, locked, new_folder, write_json
from training.settings.sources import Source, open_settings
from training.tournaments import report
from training.tournaments.entrants import Entrants
from training.tournaments.games_csv import GAMES_FILE
from training.tournaments.journal import FINISHED_JOURNAL_FILE, JOURNAL_FILE
from training.tournaments.scheduler import Scheduler
from training.tournaments.scores import Scores
from training.tournaments.settings import Settings, as_entrants, left_out_by
from training.tournaments.standings import summarise
from training.tournaments.versions import Versions
from uno_env.inputs.checks import InputError
from uno_env.inputs.files import write_atomically
from uno_env.replays.records import RECORDS_FILE

SETTINGS_FILE, RESOLVED_FILE = "tournament.yaml", "tournament.resolved.yaml"
"""The settings are stored as the second if the first is the user's own."""
REPORT_FILE, SO_FAR_FILE = "report.html", "summary_so_far.json"
OUTPUTS = (
    JOURNAL_FILE,
    FINISHED_JOURNAL_FILE,
    GAMES_FILE,
    RECORDS_FILE,
    SUMMARY_FILE,
    SO_FAR_FILE,
    REPORT_FILE,
)
MAY_CHANGE = {"workers", "address", "forfeit", "move_seconds", "retries", "fallback", "concurrency"}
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

    def show(self) -> None:
        print_table(*report.leaderboard(self.summary), text_columns=(1,))
        say("\n".join([*report.remarks(self.summary), f"Report: {self.folder / REPORT_FILE}"]))


def load_settings(source: Source, overrides: Mapping[str, Any]) -> tuple[Settings, str]:
    document, name = open_settings(source, overrides, "tournament")
    with document.blamed():
        return upgraded_settings(document.data, say), name


def run(
    settings: Settings, name: str, out: str | os.PathLike[str] | None, objects: dict[str, Any], show: bool
) -> Standings:
    """A folder that holds this same tournament is resumed."""
    folder = None if out is None else Path(out).expanduser()
    earlier = _unfinished_in(folder, settings) if folder else None
    if earlier:
        settings, _ = load_settings(settings, {"order": earlier.order})
    with closing(_entrants(settings, objects, earlier)) as entrants:
        folder = folder or new_folder("tournaments", name)
        with locked(folder):
            _unfinished_in(folder, settings)
            return _play(entrants, folder, show)


def resume(
    run_folder: str | os.PathLike[str],
    overrides: Mapping[str, Any],
    added: list[str],
    objects: dict[str, Any],
    show: bool,
) -> Standings:
    """Play what is missing, of the `added` agents and of more `games` too."""
    folder = Path(run_folder).expanduser()
    if not (earlier := _stored(folder)):
        raise InputError(f"{folder} holds no tournament to resume: it has no {SETTINGS_FILE} with its games")
    if fixed := sorted(overrides.keys() - MAY_CHANGE - {"games"}):
        raise InputError(f"a resumed tournament keeps its {', '.join(fixed)}")
    settings = _extended(load_settings(earlier, overrides)[0], added)
    if settings.deals < earlier.deals:
        raise InputError(f"games is the total for each pairing, and cannot fall below {earlier.games:,}")
    if (folder / SUMMARY_FILE).exists() and _size(settings) == _size(earlier) and not objects:
        summary = json.loads((folder / SUMMARY_FILE).read_bytes())
        if not _is_outdated(summary, settings, folder):
            return Standings(summary, folder)
    before = _settings_file(folder).read_bytes()
    with closing(_entrants(settings, objects, earlier)) as entrants, locked(folder):
        if _settings_file(folder).read_bytes() != before:
            raise InputError(f"another process has just changed {folder}; try again")
        return _play(entrants, folder, show)


def _has_outputs(folder: Path) -> bool:
    return any((folder / name).exists() for name in OUTPUTS)


def _settings_file(folder: Path) -> Path:
    """A `tournament.yaml` that was there before any games is the user's own, and is never written to."""
    is_taken = (folder / SETTINGS_FILE).exists() and not _has_outputs(folder)
    return folder / (RESOLVED_FILE if is_taken or (folder / RESOLVED_FILE).exists() else SETTINGS_FILE)


def _stored(folder: Path) -> Settings | None:
    return load_settings(file, {})[0] if (file := _settings_file(folder)).is_file() else None


def _unfinished_in(folder: Path, settings: Settings) -> Settings | None:
    """The settings of this same tournament, if it has begun there. Any other use of the folder is refused."""
    if is_unused(folder):
        return None
    if not (earlier := _stored(folder)):
        if _has_outputs(folder) or not (folder / SETTINGS_FILE).exists():
            raise InputError(f"{folder} is not empty; choose a new folder for the tournament")
        return None
    if (folder / SUMMARY_FILE).exists():
        raise InputError(f"{folder} already holds a finished tournament; choose another folder")
    if earlier.model_dump(exclude={*MAY_CHANGE, "order", "left_out"}) != settings.model_dump(
        exclude={*MAY_CHANGE, "order", "left_out"}
    ):
        command = resume_command("tournament", folder)
        raise InputError(f"{folder} holds another tournament; choose a new folder, or: {command}")
    return earlier


def _size(settings: Settings) -> tuple[int, int]:
    return len(settings.entrants), settings.deals


def _extended(settings: Settings, added: list[str]) -> Settings:
    """Those that it has already are passed over, so that a whole folder can be added again."""

    def identity(spec: names.Spec) -> tuple[str, str, str]:
        return spec.label, spec.version or spec.target, repr(spec.parameters)

    known = set(map(identity, settings.entrants.values()))
    new = [name for name in as_entrants(added) if identity(names.parse(name)) not in known]
    left_out = left_out_by(added, settings.left_out)
    return load_settings(settings, {"agents": [*settings.agents, *new], "left_out": left_out})[0]


def _is_outdated(summary: dict[str, Any], settings: Settings, folder: Path) -> bool:
    """Files that cannot be found from here, as after a move, count as unchanged."""
    found = {label: spec for label, spec in settings.entrants.items() if spec.is_found}
    played, versions = summary.get("fingerprints", {}), Versions(folder)
    for label in found.keys() & played.keys():
        versions.identify(label, found[label], found[label].fingerprint())
    is_changed = any(versions.fingerprint(label) != played[label] for label in versions.current)
    may_load = any(not found[label].version for label in found.keys() & summary.get("not_loaded", {}).keys())
    return is_changed or may_load or summary.get("left_out", {}) != settings.left_out


def _entrants(settings: Settings, objects: dict[str, Any], earlier: Settings | None) -> Entrants:
    if objects and (settings.workers > 1 or settings.address or settings.move_seconds):
        raise InputError("workers, address and move_seconds need agents by name, such as bot.py:choose")
    with ExitStack() as on_failure:
        entrants = on_failure.enter_context(closing(Entrants(settings, objects)))
        entrants.load_all(stored=list(earlier.entrants) if earlier else [])
        on_failure.pop_all()
    return entrants


def _play(entrants: Entrants, folder: Path, show: bool) -> Standings:
    scheduler = Scheduler(entrants, _settings_file(folder))

    def publish(summary: dict[str, Any], file: str) -> Standings:
        write_atomically(folder / REPORT_FILE, report.render(summary))
        write_json(folder / file, summary)
        return Standings(summary, folder)

    def broken_off(scores: Scores) -> None:
        unfinished = {"played": scheduler.scores.played, "planned": scheduler.scores.planned}
        standings = publish(
            summarise(scores, entrants, scheduler.versions, None) | {"unfinished": unfinished}, SO_FAR_FILE
        )
        if show:
            standings.show()

    with resumable("tournament", folder, "Finished games are safe"):
        upgrade_journal(folder, entrants, say)
        scores = scheduler.run(show, broken_off)
        standings = publish(summarise(scores, entrants, scheduler.versions, scheduler.test), SUMMARY_FILE)
        (folder / SO_FAR_FILE).unlink(missing_ok=True)
        (folder / JOURNAL_FILE).replace(folder / FINISHED_JOURNAL_FILE)
    return standings
