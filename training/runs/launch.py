"""Starts or resumes a run: checks its config, takes its folder, and picks its learner."""

import os
from collections.abc import Mapping
from contextlib import closing
from operator import attrgetter
from pathlib import Path
from typing import Any

from training.console.commands import resume_command
from training.console.progress import say
from training.learning import preflight, workers
from training.learning.checkpoints import Checkpoints
from training.learning.config import Config
from training.learning.hardware import torch_threads
from training.learning.ppo import Trainer
from training.outputs.folder import CONFIG_FILE, SUMMARY_FILE, is_unused, locked, new_folder, write_yaml
from training.runs.session import Callback, Learner, Result, Session
from training.settings.sources import Source, open_settings
from uno_env.inputs.checks import checked

# A resumed run cannot change these, since its saved state depends on them.
FIXED = (
    "game",
    "algorithm",
    "seed",
    "workers",
    "opponents",
    "network",
    "shaping",
    "snapshots.keep",
    "ppo.games",
    "ppo.rollout",
    "evaluation.opponents",
)


def load_config(source: Source, settings: Mapping[str, Any] | None, fresh: bool = True) -> tuple[Config, str]:
    document, name = open_settings(source, {**(settings or {}), **workers.launcher_settings()})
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
    with locked(folder):
        _require_unused(folder)
        write_yaml(folder / CONFIG_FILE, config.model_dump(mode="json"))
        return _run(config, folder, None, callback, show)


def resume(
    run: str | os.PathLike[str], settings: Mapping[str, Any] | None, callback: Callback | None, show: bool
) -> Result:
    folder = Path(run).expanduser()
    if not (folder / CONFIG_FILE).is_file():
        raise ValueError(f"{folder} holds no run to resume: it has no {CONFIG_FILE}")
    with locked(folder):
        saved = Checkpoints(folder, keep=2).newest(say)
        config, _ = load_config(folder / CONFIG_FILE, settings, fresh=saved is None)
        if saved:
            _require_same(checked(Config, saved["config"]), config)
        write_yaml(folder / CONFIG_FILE, config.model_dump(mode="json"))
        return _run(config, folder, saved, callback, show)


def _require_unused(folder: Path) -> None:
    if (folder / CONFIG_FILE).exists():
        raise ValueError(
            f"{folder} already holds a run; choose another folder, or: {resume_command('train', folder)}"
        )
    if not is_unused(folder):
        raise ValueError(f"{folder} is not empty; choose a new folder for the run")


def _require_same(before: Config, after: Config) -> None:
    for key in FIXED:
        if attrgetter(key)(before) != attrgetter(key)(after):
            raise ValueError(f"{key} cannot change in a resumed run; start a new one, with network.weights")


def _run(config: Config, folder: Path, saved: Any, callback: Callback | None, show: bool) -> Result:
    try:
        with (
            torch_threads(config.threads),
            closing(_learner(config, fresh=saved is None)) as learner,
        ):
            session = Session(config, folder, learner, saved)
            if learner.steps < config.steps:
                (folder / SUMMARY_FILE).unlink(missing_ok=True)
            return session.run(callback, show)
    except OSError as error:
        raise OSError(
            f"{error}. The last checkpoint is safe; to go on: {resume_command('train', folder)}"
        ) from error


def _learner(config: Config, fresh: bool) -> Learner:
    if config.algorithm == "sb3":
        from training.learning.sb3.learner import SB3Trainer

        return SB3Trainer(config, fresh)
    return workers.Leader(config, fresh) if config.workers > 1 else Trainer(config, fresh=fresh)
