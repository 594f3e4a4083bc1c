"""Finds a user's files, and the object in `path/file.py:name` or `package.module:name`."""

import ast
import hashlib
import importlib
import importlib.util
import json
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from agents import bot_folders
from agents.bot_folders import OURS
from uno_env.inputs.checks import InputError, brief, suggestion

POLICY_FILE = "policy.safetensors"
RELOCATED = "UNO_LAB_FILES"
"""On a cluster's node, this variable maps each path as it was typed to that node's copy, as JSON."""


def user_path(typed: str) -> Path:
    return Path(json.loads(os.environ.get(RELOCATED, "{}")).get(typed, typed)).expanduser()


def exists(typed: str) -> bool:
    try:
        return bool(typed) and user_path(typed).exists()
    except (OSError, ValueError, RuntimeError):
        return False


def files_beside(file: Path) -> list[Path]:
    """A user's file, with the modules and packages that it can import from its own folder."""
    packages = [init.parent for init in file.parent.glob("*/__init__.py") if init.parent.name not in OURS]
    return sorted(
        [*file.parent.glob("*.py"), *(one for package in packages for one in package.rglob("*.py"))]
    )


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
            waiting += [one for name in _imports(file) for one in _files_of_module(folder, name)]
    return sorted(found)


def _files_of_module(folder: Path, top: str) -> list[Path]:
    return [] if top in OURS else [folder / f"{top}.py", *(folder / top).rglob("*.py")]


def _imports(file: Path) -> set[str]:
    names = []
    with suppress(SyntaxError, ValueError):  # loading it will say so
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
    return {name.partition(".")[0] for name in names}


def file_of(target: str) -> Path | None:
    """The file in `path/file.py:name`, or None for a module's name."""
    source = target.rpartition(":")[0]
    return user_path(source) if source.lower().endswith(".py") else None


def find(target: str) -> Any:
    source, _, name = target.rpartition(":")
    if not source or not name.isidentifier():
        raise InputError(f"{brief(target)} must be `path/file.py:name` or `package.module:name`")
    file = file_of(target)
    if file is not None and not file.is_file():
        raise InputError(f"no such file: {source}")
    try:
        module = importlib.import_module(source) if file is None else _run_file(file.resolve())
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {source}: {one_line(error)}") from error
    if not hasattr(module, name):
        defined = [key for key, value in vars(module).items() if callable(value) and not key.startswith("_")]
        hint = suggestion(name, defined) if defined else "it defines no function or class"
        raise InputError(f"{source} has no {name!r}; {hint}")
    return getattr(module, name)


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
