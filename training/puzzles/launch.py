"""Scores agents on a set of puzzles, in a folder from which a run that was broken off goes on."""

import os
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from agents.bots.host import Terms
from agents.bots.replies import BotError
from training.console.commands import resumable, resume_command, stopped
from training.console.progress import Progress
from training.console.signals import StopRequests
from training.outputs.folder import is_unused, locked, new_folder, store_settings
from training.puzzles.answers import AnswerFile, answers_of
from training.puzzles.grades import Score, graded, publish
from training.puzzles.sets import PuzzleSet, load_set
from training.settings.sections import Positive
from training.tournaments.roster import Roster, refuse
from training.tournaments.settings import as_entrants, by_label
from training.tournaments.versions import Versions
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, Model, Seed, Whole, checked
from uno_env.inputs.documents import read_document

SETTINGS_FILE = "puzzles.yaml"


class Settings(Model):
    format: Annotated[Whole, formats.PUZZLE_RUN] = formats.PUZZLE_RUN.newest
    puzzles: str
    """The name of a shipped set, or a file."""
    digest: str
    agents: Annotated[list[str], AfterValidator(as_entrants)] = Field(min_length=1)
    seed: Seed = 0
    concurrency: Positive = Field(1, le=1024)


def stored(folder: Path) -> Settings:
    if not (folder / SETTINGS_FILE).is_file():
        raise InputError(f"{folder} holds no answers to puzzles: it has no {SETTINGS_FILE}")
    with (document := read_document(folder / SETTINGS_FILE)).blamed():
        return checked(Settings, document.data)


def settings_for(game: Any, puzzles: str | os.PathLike[str] | None, **more: Any) -> Settings:
    found = load_set(game, puzzles)
    return checked(Settings, {"puzzles": os.fspath(puzzles or found.name), "digest": found.digest(), **more})


def run(
    settings: Settings, objects: dict[str, Any], out: str | os.PathLike[str] | None, show: bool
) -> dict[str, Score]:
    """The answers that `out` holds already are not asked for again."""
    puzzles, specs = load_set(None, settings.puzzles), by_label(agents=settings.agents)
    with closing(Roster(specs, objects, puzzles.load_game(), settings.seed, Terms())) as roster:
        refuse(roster.load(list(specs)))
        folder = new_folder("puzzles", puzzles.load_game().name) if out is None else Path(out).expanduser()
        earlier = settings if is_unused(folder) else stored(folder)
        if (earlier.digest, earlier.seed) != (puzzles.digest(), settings.seed):
            raise InputError(
                f"{folder} holds answers to other puzzles, or with another seed; choose a new folder"
            )
        with locked(folder), resumable("puzzles", folder, "The answers so far are safe"):
            store_settings(folder / SETTINGS_FILE, settings.model_dump(mode="json"))
            scores = {
                label: _score(roster, label, puzzles, settings.concurrency, folder, show) for label in specs
            }
            publish(puzzles, scores, folder, show)
    return scores


def _score(
    roster: Roster, label: str, puzzles: PuzzleSet, concurrency: int, folder: Path, show: bool
) -> Score:
    file, versions, stops = AnswerFile(folder), Versions(folder), StopRequests()
    versions.identify(label, roster.specs[label], roster.fingerprint(label), roster.state(label))
    versions.save()
    version, go_on = versions.current[label], f"To go on: {resume_command('puzzles', folder)}"
    given = file.of(label, version.id)
    wanted = [puzzle for puzzle in puzzles.scored if puzzle.deal not in given]
    with stops.noted(), Progress(f"Asking {label}", len(puzzles.scored), "puzzles", len(given), show) as bar:
        try:
            for answer in answers_of(
                roster.agents[label], puzzles, wanted, concurrency, lambda: bool(stops.first)
            ):
                if not versions.confirm(label, roster.fingerprint(label), roster.opened(label)):
                    raise InputError(f"{label} has changed, so it must answer anew. {go_on}")
                file.add(label, version.id, answer)
                bar.update(len(given))
        except BotError as error:
            error.details += f"\nThe answers so far are saved. {go_on}"
            raise
        finally:
            if state := roster.state(label):  # answering may have changed it
                versions.add_state(label, state)
    if stops.first:
        raise stopped(stops.first, "Stopped, with the answers so far saved", "puzzles", folder)
    return graded(puzzles.scored, given, folder)
