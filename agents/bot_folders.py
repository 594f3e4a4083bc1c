"""Keeps the modules beside one bot's file apart from those of the same name beside another's."""

import sys
from pathlib import Path
from types import ModuleType

OURS = ("agents", "training", "uno_env")

_names: dict[Path, set[str]] = {}
"""The top-level modules that each bot's folder offers."""
_set_aside: dict[Path, dict[str, ModuleType]] = {}
"""Those of its imported modules that have made way for another folder's."""


def register(folder: Path) -> None:
    _names[folder] = {entry.stem for entry in folder.iterdir() if entry.is_dir() or entry.suffix == ".py"}
    _names[folder] -= set(OURS)
    _set_aside.setdefault(folder, {})
    _make_current(folder)


def enter(folder: Path | None) -> None:
    """Call this before a bot's code runs, since that may import at any time."""
    if folder in _names and sys.path[0] != str(folder):
        _make_current(folder)


def _make_current(folder: Path) -> None:
    for top in _names[folder] & sys.modules.keys():
        if (home := _home(sys.modules[top])) in _names and home != folder:
            for name in [name for name in sys.modules if name.partition(".")[0] == top]:
                _set_aside[home][name] = sys.modules.pop(name)
    sys.modules.update(_set_aside[folder])
    _set_aside[folder].clear()
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]


def _home(module: ModuleType) -> Path | None:
    place = next(iter(getattr(module, "__path__", [])), getattr(module, "__file__", None))
    return Path(place).parent if place else None
