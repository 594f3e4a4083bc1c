"""Trains a learner for a time, not for a count of decisions, so that learners can be compared."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from training.learning.base import Learner, new_learner
from training.learning.config import Config
from training.learning.distributed import Group
from training.learning.policies import new_policy
from training.runs.launch import load_config

TRIAL_SECONDS = 0.5
BASE = {"opponents": {"self": 6, "heuristic": 3, "random": 1}}
RECIPES: dict[str, tuple[Any, dict[str, Any]]] = {
    "ppo": (BASE, {}),
    "mmd": (BASE, {"algorithm": "mmd"}),
    "dmc": (BASE, {"algorithm": "dmc"}),
    "dmc, λ = 0.8": (BASE, {"algorithm": "dmc", "learner.q_lambda": 0.8}),
    "nfsp": (BASE, {"algorithm": "nfsp"}),
    "sb3": ("flip_sb3", {"threads": 1}),
}
"""A config and its settings, for each learner."""


def _started(config: Config) -> Learner:
    return new_learner(config, new_policy(config, fresh=True), Group())


def trained(name: str, settings: dict[str, Any], marks: Sequence[float]) -> Iterator[Learner]:
    """The learner after each of these seconds of one core's time. Its schedules end at the last.

    Its defaults are those for the steps that a trial of a few updates promises.
    """
    torch.set_num_threads(1)
    source, own = RECIPES[name]
    trial = _started(load_config(source, own | settings | {"steps": 10**6})[0])
    trial.advance()  # so that the clock counts no compiling
    steps, started = trial.steps, time.process_time()
    while time.process_time() - started < TRIAL_SECONDS:
        trial.advance()
    pace = (trial.steps - steps) / (time.process_time() - started)
    config = load_config(source, own | settings | {"steps": round(pace * marks[-1])})[0]
    learner, spent = _started(config), 0.0
    for mark in marks:
        while spent < mark:
            started = time.process_time()
            learner.advance()
            spent += time.process_time() - started
            learner.config = config.model_copy(update={"steps": int(learner.steps * marks[-1] / spent) + 1})
        yield learner
