"""Runs a user's file or module, and finds the object that a name asks for in it.

Each bot's folder comes first on the import path while its code runs, so that two bots' modules of one name
stay apart.
"""

import hashlib
import importlib
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from agents.bots.files import FUNCTION, OURS, check_one_bot_file, file_of, source_of, user_path
from uno_env.inputs.checks import InputError, brief, suggestion

_names: dict[Path, set[str]] = {}
"""The top-level modules that each bot's folder offers."""
_set_aside: dict[Path, dict[str, ModuleType]] = {}
"""Those of its imported modules that have made way for another folder's."""


def find(target: str) -> Any:
    source, _, name = target.rpartition(":")
    if not source or not name.isidentifier():
        raise InputError(f"{brief(target)} must be `path/file.py:name` or `package.module:name`")
    if not hasattr(module := _module_of(target), name):
        defined = [key for key, value in vars(module).items() if callable(value) and not key.startswith("_")]
        hint = suggestion(name, defined) if defined else "it defines no function or class"
        raise InputError(f"{source} has no {name!r}; {hint}")
    return getattr(module, name)


def _module_of(target: str) -> ModuleType:
    source, file = source_of(target), file_of(target)
    if file is not None and not file.is_file():
        raise InputError(f"no such file: {source}")
    try:
        return importlib.import_module(source) if file is None else _run_file(file.resolve())
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {source}: {one_line(error)}") from error


def find_submission(target: str) -> Any:
    """Its `choose`, or else the one class of its own with an `act` that is no base of another."""
    check_one_bot_file(user_path(target))
    if hasattr(module := _module_of(target), FUNCTION):
        return getattr(module, FUNCTION)
    classes = {kind for kind in vars(module).values() if isinstance(kind, type) and hasattr(kind, "act")}
    own = {kind for kind in classes if kind.__module__ == module.__name__}
    if len(bots := own - {base for kind in own for base in kind.__mro__[1:]}) == 1:
        return bots.pop()
    names = ", ".join(sorted(bot.__name__ for bot in bots))
    held = f"several bot classes ({names})" if bots else f"no `{FUNCTION}` and no bot class"
    raise InputError(f"{target} has {held}; name the bot too, as in {file_of(target)}:choose")


def one_line(error: BaseException) -> str:
    """An exception of a user's code, and where it arose."""
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")
    ]
    ours = not frames or frames[-1].filename == __file__ or "importlib" in frames[-1].filename
    where = "" if ours else f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})"
    return f"{type(error).__name__}: {error}{where}"


def _run_file(file: Path) -> ModuleType:
    """Run the file afresh, so that an edit shows, with its own folder first on the path."""
    _register(file.parent)
    importlib.invalidate_caches()

    name = f"uno_lab_user_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    exec(compile(file.read_bytes(), file, "exec"), module.__dict__)
    return module


def enter(folder: Path | None) -> None:
    """Call this before a bot's code runs, since that may import at any time."""
    if folder in _names and sys.path[0] != str(folder):
        _make_current(folder)


def _register(folder: Path) -> None:
    _names[folder] = {entry.stem for entry in folder.iterdir() if entry.is_dir() or entry.suffix == ".py"}
    _names[folder] -= set(OURS)
    _set_aside.setdefault(folder, {})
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
