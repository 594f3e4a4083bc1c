"""Finds the object in `path/file.py:name`, `package.module:name` or a submission, and its source files."""

import hashlib
import importlib
import importlib.util
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from agents import bot_folders
from agents.bot_folders import OURS
from agents.files import imports_of, user_path
from agents.submissions import FUNCTION, bot_files_in, check_one_bot_file, is_submission
from uno_env.inputs.checks import InputError, brief, suggestion


def source_files(target: str) -> list[Path]:
    """The file or package that a target names, and all that it imports by name from the same folder."""
    if file := file_of(target):
        folder, waiting = file.parent, [file]
    else:
        top = target.partition(":")[0].partition(".")[0]
        module = importlib.util.find_spec(top) if top.isidentifier() else None
        places = module and list(module.submodule_search_locations or [module.origin or ""])
        folder = Path(places[0]).parent if places else Path()
        waiting = _files_of_module(folder, top) if places else []
    found: set[Path] = set()
    while waiting:
        if (file := waiting.pop()) not in found and file.is_file():
            found.add(file)
            waiting += [one for name in imports_of(file) for one in _files_of_module(folder, name)]
    return sorted(found)


def _files_of_module(folder: Path, top: str) -> list[Path]:
    return [] if top in OURS else [folder / f"{top}.py", *(folder / top).rglob("*.py")]


def source_of(target: str) -> str:
    """Without its `:name`."""
    return target if is_submission(target) else target.rpartition(":")[0]


def file_of(target: str) -> Path | None:
    """The file in `path/file.py:name` or of a submission, or None for a module's name."""
    source = source_of(target)
    if source.lower().endswith(".py"):
        return user_path(source)
    return next(iter(bot_files_in(user_path(source))), None) if source == target else None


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
    bot_folders.register(file.parent)
    importlib.invalidate_caches()

    name = f"uno_lab_user_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    exec(compile(file.read_bytes(), file, "exec"), module.__dict__)
    return module
