"""Finds a user's files, and the object in `path/file.py:name` or `package.module:name`."""

import hashlib
import importlib
import importlib.util
import json
import os
import sys
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from uno_env.inputs.checks import InputError, brief, suggestion

POLICY_FILE = "policy.safetensors"
RELOCATED = "UNO_LAB_FILES"
"""On a cluster's node, this variable maps each path as it was typed to that node's copy, as JSON."""
OURS = ("agents", "training", "uno_env")

_folders: set[Path] = set()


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


def file_of(target: str) -> Path | None:
    """The file in `path/file.py:name`, or None for a module's name."""
    source = target.rpartition(":")[0]
    return user_path(source) if source.endswith(".py") else None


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
    for name, loaded in list(sys.modules.items()):
        # Another bot's `helper` must not stand in for the one beside this file.
        origin = getattr(loaded, "__dict__", {}).get("__file__")
        if (
            origin
            and Path(origin).parent in _folders - {file.parent}
            and (file.parent / f"{name}.py").exists()
        ):
            del sys.modules[name]
    _folders.add(file.parent)
    sys.path[:] = [str(file.parent), *(entry for entry in sys.path if entry != str(file.parent))]
    importlib.invalidate_caches()

    name = f"uno_lab_user_{hashlib.sha256(bytes(file)).hexdigest()[:12]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(file)
    exec(compile(file.read_bytes(), file, "exec"), module.__dict__)
    return module
