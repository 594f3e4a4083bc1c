"""What people run and build on: training, tournaments, win rates, and the parts of a learner."""

import importlib
from typing import TYPE_CHECKING, Any

from training.evaluation.win_rates import WinRate, win_rate

if TYPE_CHECKING:
    from training.learning.base import Learner
    from training.rollouts import Rollouts

__all__ = ["Learner", "Rollouts", "WinRate", "win_rate"]

_HOMES = {"Learner": "training.learning.base", "Rollouts": "training.rollouts"}


def __getattr__(name: str) -> Any:
    """`training.sb3`, `training.Learner` and their like are imported on first use, since they bring torch."""
    if name in _HOMES:
        return getattr(importlib.import_module(_HOMES[name]), name)
    if name not in ("advise", "exploit", "puzzles", "review", "sb3", "sweep", "tournament", "train"):
        raise AttributeError(f"module 'training' has no attribute {name!r}")
    return importlib.import_module(f"training.{name}")
