"""Starts or resumes a tournament, and writes its summary and report."""

import json
import os
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agents import specs
from agents.built_in import FIRST, NEWEST
from training.console.commands import resumable, resume_command
from training.console.progress import say
from training.console.tables import print_table
from training.outputs.folder import SUMMARY_FILE, is_unused, locked, new_folder, write_json
from training.settings.sources import Source, open_settings
from training.tournaments import report
from training.tournaments.journal import FINISHED_JOURNAL_FILE, JOURNAL_FILE
from training.tournaments.player import JobPlayer
from training.tournaments.scheduler import SETTINGS_FILE, Scheduler
from training.tournaments.scores import Scores
from training.tournaments.settings import Settings, with_submissions
from training.tournaments.standings import summarise
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, checked
from uno_env.inputs.files import write_atomically

REPORT_FILE, SO_FAR_FILE = "report.html", "summary_so_far.json"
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
    folder = None if out is None else Path(out).expanduser()
    if folder:
        settings = _fitted(folder, settings)
    with closing(_player(settings, objects)) as player:
        folder = folder or new_folder("tournaments", name)
        with locked(folder):
            _fitted(folder, settings)
            return _play(player, folder, show)


def resume(
    run_folder: str | os.PathLike[str],
    overrides: Mapping[str, Any],
    added: list[str],
    objects: dict[str, Any],
    show: bool,
) -> Standings:
    """Play what is missing, of the `added` agents and of more `games` too."""
    folder = Path(run_folder).expanduser()
    if not (folder / SETTINGS_FILE).is_file():
        raise InputError(f"{folder} holds no tournament to resume: it has no {SETTINGS_FILE}")
    if fixed := sorted(overrides.keys() - MAY_CHANGE - {"games"}):
        raise InputError(f"a resumed tournament keeps its {', '.join(fixed)}")
    earlier = _stored(folder)
    settings = _extended(load_settings(folder / SETTINGS_FILE, overrides, FIRST)[0], added)
    if settings.deals < earlier.deals:
        raise InputError(f"games is the total for each pairing, and cannot fall below {earlier.games:,}")
    is_finished, is_larger = (folder / SUMMARY_FILE).exists(), _size(settings) != _size(earlier)
    if is_finished and not (is_larger or objects):
        summary = json.loads((folder / SUMMARY_FILE).read_bytes())
        if not _is_outdated(summary, settings):
            return Standings(summary, folder)
    has_games = (folder / JOURNAL_FILE).exists() or (folder / FINISHED_JOURNAL_FILE).exists()
    if len(settings.entrants) > len(earlier.entrants) or (is_finished and not has_games):
        settings = load_settings(settings, {"format": formats.TOURNAMENT.newest})[0]
    afresh = settings.pairings[: len(earlier.pairings)] != earlier.pairings
    with closing(_player(settings, objects)) as player, locked(folder):
        if _size(_stored(folder)) != _size(earlier):
            raise InputError(f"another process has just extended {folder}; try again")
        if afresh or (is_finished and not has_games):
            say(f"{folder} holds no games that can be built on, so all are played again.")
        return _play(player, folder, show, afresh)


def _stored(folder: Path) -> Settings:
    return load_settings(folder / SETTINGS_FILE, {}, FIRST)[0]


def _size(settings: Settings) -> tuple[int, int]:
    return len(settings.entrants), settings.deals


def _extended(settings: Settings, added: list[str]) -> Settings:
    """Those that it has already are passed over, so that a whole folder can be added again."""
    known = {(label, spec.target, repr(spec.parameters)) for label, spec in settings.entrants.items()}
    parsed = [specs.parse(name, settings.agent_versions) for name in with_submissions(added)]
    new = [spec.name for spec in parsed if (spec.label, spec.target, repr(spec.parameters)) not in known]
    return load_settings(settings, {"agents": [*settings.agents, *new]})[0]


def _is_outdated(summary: dict[str, Any], settings: Settings) -> bool:
    """Files that cannot be found from here, as after a move, count as unchanged."""
    found = {label: spec for label, spec in settings.entrants.items() if spec.is_found}
    played = summary.get("fingerprints", {})
    changed = (found[label].fingerprint() != played[label] for label in found.keys() & played.keys())
    return bool(found.keys() & summary.get("not_loaded", {}).keys()) or any(changed)


def _player(settings: Settings, objects: dict[str, Any]) -> JobPlayer:
    if objects and (settings.workers > 1 or settings.address or settings.move_seconds):
        raise InputError("workers, address and move_seconds need agents by name, such as bot.py:choose")
    with ExitStack() as on_failure:
        player = on_failure.enter_context(closing(JobPlayer(settings, objects)))
        player.load(list(settings.entrants), may_leave_out=settings.forfeit)
        on_failure.pop_all()
    return player


def _play(player: JobPlayer, folder: Path, show: bool, afresh: bool = False) -> Standings:
    scheduler = Scheduler(player.settings, folder, player)

    def publish(summary: dict[str, Any], file: str) -> Standings:
        write_atomically(folder / REPORT_FILE, report.render(summary))
        write_json(folder / file, summary)
        return Standings(summary, folder)

    def broken_off(scores: Scores) -> None:
        unfinished = {"played": scheduler.scores.played, "planned": scheduler.scores.planned}
        standings = publish(summarise(scores, player, None) | {"unfinished": unfinished}, SO_FAR_FILE)
        if show:
            standings.show()

    with resumable("tournament", folder, "Finished games are safe"):
        scores = scheduler.run(show, afresh, broken_off)
        standings = publish(summarise(scores, player, scheduler.test), SUMMARY_FILE)
        (folder / SO_FAR_FILE).unlink(missing_ok=True)
        (folder / JOURNAL_FILE).replace(folder / FINISHED_JOURNAL_FILE)
    return standings


def _fitted(folder: Path, settings: Settings) -> Settings:
    """The settings to play in this folder. One that has begun there keeps its format and versions."""
    if is_unused(folder):
        return settings
    if not (folder / SETTINGS_FILE).exists():
        raise InputError(f"{folder} is not empty; choose a new folder for the tournament")
    if (folder / SUMMARY_FILE).exists():
        raise InputError(f"{folder} already holds a finished tournament; choose another folder")
    earlier = _stored(folder)
    settings, _ = load_settings(settings, earlier.model_dump(include={"format", "agent_versions"}))
    if earlier.model_dump(exclude=MAY_CHANGE) != settings.model_dump(exclude=MAY_CHANGE):
        raise InputError(
            f"{folder} holds another tournament; choose a new folder, or: "
            f"{resume_command('tournament', folder)}"
        )
    return settings
