"""What people run: training, tournaments, and the measure of a win rate."""

import importlib
from types import ModuleType

from training.evaluation.win_rates import WinRate, win_rate

__all__ = ["WinRate", "win_rate"]


def __getattr__(name: str) -> ModuleType:
    """`training.sb3` and its like are imported on first use, since they bring torch with them."""
    if name not in ("advise", "exploit", "sb3", "sweep", "tournament", "train"):
        raise AttributeError(f"module 'training' has no attribute {name!r}")
    return importlib.import_module(f"training.{name}")
