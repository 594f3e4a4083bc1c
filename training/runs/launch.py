"""Starts or resumes a run: checks its config, takes its folder, and picks its learner."""

import os
from collections.abc import Mapping
from contextlib import closing
from functools import reduce
from operator import attrgetter, getitem
from pathlib import Path
from typing import Any

from agents.bots.files import POLICY_FILE
from training.console.commands import resumable, resume_command
from training.console.progress import say
from training.jobs import torch_threads
from training.learning import workers
from training.learning.base import learner_of
from training.learning.checkpoints import Checkpoints
from training.learning.config import PPO, Config
from training.migrations.runs import is_stored, upgraded_checkpoint, upgraded_config
from training.outputs.folder import BEST_FILE, CONFIG_FILE, SUMMARY_FILE, is_unused, locked, new_folder
from training.runs import preflight
from training.runs.metrics import METRICS_FILE
from training.runs.session import Callback, Session, TrainingResult
from training.settings.sources import Source, open_settings
from uno_env.inputs.checks import InputError, brief, checked
from uno_env.inputs.documents import Document, read_document, write_document
from uno_env.inputs.shell import our_command

SAFE = "The last checkpoint is safe"
FIXED = (
    "game",
    "vary",
    "algorithm",
    "seed",
    "workers",
    "opponents",
    "network",
    "shaping",
    "snapshots.keep",
    "evaluation.opponents",
)
"""A resumed run cannot change these, nor the learner's `fixed`, since its saved state depends on them."""


def load_config(
    source: Source,
    settings: Mapping[str, Any] | None,
    fresh: bool = True,
    here: bool = True,
) -> tuple[Config, str]:
    document, name = open_settings(source, {**(settings or {}), **workers.launcher_settings()})
    return config_of(document, fresh, here), name


def config_of(document: Document, fresh: bool = True, here: bool = True) -> Config:
    """Unless it will train `here`, this machine's devices and memory do not matter."""
    with document.blamed():
        if "arms" in document.data:
            raise InputError("make this a sweep, so give it to `training.sweep`", ("arms",))
        config = preflight.resolved(checked(Config, upgraded_config(document.data, say)), fresh)
        if here:
            config = preflight.on_this_machine(config, workers.local_count(config))
        preflight.check_names(config, fresh)
    return config


def start(
    source: Source,
    out: str | os.PathLike[str] | None,
    settings: Mapping[str, Any] | None,
    callback: Callback | None,
    show: bool,
) -> TrainingResult:
    config, name = load_config(source, settings)
    if learner_of(config).section != "ppo" and config.ppo != PPO():
        say(f"`ppo` has no effect on `algorithm: {config.algorithm}`, which reads `learner`.")
    folder = new_folder("runs", name) if out is None else Path(out).expanduser()
    _require_unused(folder)
    with locked(folder), resumable("train", folder, SAFE):
        _require_unused(folder)
        write_document(folder / CONFIG_FILE, config.model_dump(mode="json"))
        return _run(config, folder, None, callback, show)


def resume(
    run: str | os.PathLike[str], settings: Mapping[str, Any] | None, callback: Callback | None, show: bool
) -> TrainingResult:
    folder = Path(run).expanduser()
    if not (folder / CONFIG_FILE).is_file():
        raise InputError(f"{folder} holds no run to resume: it has no {CONFIG_FILE}")
    with locked(folder), resumable("train", folder, SAFE):
        stored = Checkpoints(folder, keep=2).newest(say)
        saved = stored and upgraded_checkpoint(*stored)
        if not saved:
            _require_nothing_to_lose(folder)
        config, _ = load_config(folder / CONFIG_FILE, settings, saved is None)
        if saved:
            _require_same(checked(Config, saved["config"]), config)
        return _run(config, folder, saved, callback, show)


def _require_unused(folder: Path) -> None:
    if (folder / CONFIG_FILE).exists():
        raise InputError(
            f"{folder} already holds a run; choose another folder, or: {resume_command('train', folder)}"
        )
    if not is_unused(folder):
        raise InputError(f"{folder} is not empty; choose a new folder for the run")


def _require_nothing_to_lose(folder: Path) -> None:
    """Without a checkpoint a run starts at step 0. Its first checkpoint comes before any other output."""
    outputs = (POLICY_FILE, BEST_FILE, METRICS_FILE, SUMMARY_FILE)
    if Checkpoints(folder, keep=2).files() or any((folder / name).exists() for name in outputs):
        again = our_command("train", folder / CONFIG_FILE, "--set", f"network.weights={folder}")
        raise InputError(
            f"{folder} has no whole checkpoint to go on from, and is left as it is. To start a new run "
            f"from its policy: {again}"
        )
    if not is_stored(read_document(folder / CONFIG_FILE).data):
        raise InputError(
            f"{folder} holds no run to resume: its {CONFIG_FILE} is not one that a run has stored"
        )


def _require_same(before: Config, after: Config) -> None:
    def fixed(config: Config) -> dict[str, Any]:
        return {key: attrgetter(key)(config) for key in FIXED} | learner_of(config).fixed(config)

    for (key, earlier), later in zip(fixed(before).items(), fixed(after).values(), strict=False):
        if earlier != later:
            was = reduce(getitem, key.split("."), before.model_dump(mode="json"))
            raise InputError(
                f"{key} cannot change in a resumed run, and was {brief(was)}; "
                "start a new run, with network.weights"
            )


def _run(config: Config, folder: Path, saved: Any, callback: Callback | None, show: bool) -> TrainingResult:
    with torch_threads(config.threads), closing(workers.start_learner(config, saved is None)) as learner:
        return Session(config, folder, learner, saved).run(callback, show)
