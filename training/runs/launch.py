"""Starts or resumes a run: checks its config, takes its folder, and picks its learner."""

import os
from collections.abc import Mapping
from contextlib import closing
from operator import attrgetter
from pathlib import Path
from typing import Any

from agents.built_in import FIRST, NEWEST
from training.console.commands import resumable, resume_command
from training.console.progress import say
from training.jobs.threads import torch_threads
from training.learning import preflight, workers
from training.learning.base import learner_of
from training.learning.checkpoints import Checkpoints
from training.learning.config import Config
from training.outputs.folder import CONFIG_FILE, SUMMARY_FILE, is_unused, locked, new_folder
from training.runs.session import Callback, Result, Session
from training.settings.sources import Source, open_settings
from uno_env.inputs.checks import InputError, checked
from uno_env.inputs.documents import write_document

SAFE = "The last checkpoint is safe"
FIXED = (
    *("game", "algorithm", "seed", "workers", "opponents", "agent_versions", "network", "shaping"),
    *("snapshots.keep", "evaluation.opponents"),
)
"""A resumed run cannot change these, nor the learner's `fixed`, since its saved state depends on them."""


def load_config(
    source: Source,
    settings: Mapping[str, Any] | None,
    fresh: bool = True,
    versions: Mapping[str, str] = NEWEST,
) -> tuple[Config, str]:
    document, name = open_settings(
        source, {**(settings or {}), **workers.launcher_settings()}, versions=versions
    )
    with document.blamed():
        config = checked(Config, document.data)
        preflight.check(config, fresh, workers.local_count(config))
    return config, name


def start(
    source: Source,
    out: str | os.PathLike[str] | None,
    settings: Mapping[str, Any] | None,
    callback: Callback | None,
    show: bool,
) -> Result:
    config, name = load_config(source, settings)
    folder = new_folder("runs", name) if out is None else Path(out).expanduser()
    _require_unused(folder)
    with locked(folder), resumable("train", folder, SAFE):
        _require_unused(folder)
        return _run(config, folder, None, callback, show)


def resume(
    run: str | os.PathLike[str], settings: Mapping[str, Any] | None, callback: Callback | None, show: bool
) -> Result:
    folder = Path(run).expanduser()
    if not (folder / CONFIG_FILE).is_file():
        raise InputError(f"{folder} holds no run to resume: it has no {CONFIG_FILE}")
    with locked(folder), resumable("train", folder, SAFE):
        saved = Checkpoints(folder, keep=2).newest(say)
        config, _ = load_config(folder / CONFIG_FILE, settings, saved is None, FIRST)
        if saved:
            _require_same(checked(Config, open_settings(saved["config"], versions=FIRST)[0].data), config)
        return _run(config, folder, saved, callback, show)


def _require_unused(folder: Path) -> None:
    if (folder / CONFIG_FILE).exists():
        raise InputError(
            f"{folder} already holds a run; choose another folder, or: {resume_command('train', folder)}"
        )
    if not is_unused(folder):
        raise InputError(f"{folder} is not empty; choose a new folder for the run")


def _require_same(before: Config, after: Config) -> None:
    kind = learner_of(before)
    for key in [*FIXED, *(f"{kind.section}.{name}" for name in kind.fixed)]:
        if attrgetter(key)(before) != attrgetter(key)(after):
            raise InputError(f"{key} cannot change in a resumed run; start a new one, with network.weights")


def _run(config: Config, folder: Path, saved: Any, callback: Callback | None, show: bool) -> Result:
    write_document(folder / CONFIG_FILE, config.model_dump(mode="json"))
    with torch_threads(config.threads), closing(workers.start_learner(config, saved is None)) as learner:
        session = Session(config, folder, learner, saved)
        if learner.steps < config.steps:
            (folder / SUMMARY_FILE).unlink(missing_ok=True)
        return session.run(callback, show)
