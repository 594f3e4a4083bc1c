"""A folder of submissions, and the one bot that a file or a sub-folder holds."""

import ast
from collections.abc import Iterator
from pathlib import Path

from agents.files import POLICY_FILE, exists, imports_of, statements_of, user_path
from uno_env.inputs.checks import InputError

FUNCTION, USUAL_FILE = "choose", "bot.py"
DEPTH = 3
"""Unpacking an archive often adds a folder or two."""


def is_submission(target: str) -> bool:
    """A Python file, or a folder of code, that is named without a `:name`."""
    if target.lower().endswith(".py"):
        return True
    is_plain_folder = exists(target) and user_path(target).is_dir() and not is_run_folder(user_path(target))
    return is_plain_folder and any(_python_files(user_path(target)))


def is_run_folder(path: Path) -> bool:
    return (path / POLICY_FILE).exists()


def submissions_in(folder: Path) -> dict[str, Path]:
    """By label. Modules that others import, and that hold no bot themselves, are left out."""
    entries = _entries(folder)
    imported = {name for entry in entries if _is_python(entry) for name in imports_of(entry)}
    found: dict[str, Path] = {}
    for entry in entries:
        label, files = entry.name if entry.is_dir() else entry.stem, list(_python_files(entry))
        is_helper = label in imported and not any(map(_may_hold_a_bot, files))
        if (files and not is_helper) or entry.suffix == ".safetensors" or is_run_folder(entry):
            found[entry.name if label in found else label] = entry
    return found


def bot_files_in(folder: Path) -> list[Path]:
    """Its `bot.py`, or else the files with a bot, or else all."""
    files = list(_python_files(folder))
    usual = [file for file in files if file.name.lower() == USUAL_FILE]
    return usual or list(filter(_may_hold_a_bot, files)) or files


def check_one_bot_file(folder: Path) -> None:
    if len(files := bot_files_in(folder)) > 1:
        listed = ", ".join(str(file.relative_to(folder)) for file in files[:5])
        raise InputError(f"{folder} needs one {USUAL_FILE}, or one file with a bot, but has {listed}")


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.glob("*") if not entry.name.startswith((".", "__")))


def _is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py" and path.is_file()


def _python_files(path: Path, depth: int = DEPTH) -> Iterator[Path]:
    if _is_python(path):
        yield path
    for entry in _entries(path) if depth else ():
        yield from _python_files(entry, depth - 1)


def _may_hold_a_bot(file: Path) -> bool:
    """Without running it. One that cannot be parsed may, and loading it will say what is wrong."""
    statements = statements_of(file)
    classes = [node for node in statements or [] if isinstance(node, ast.ClassDef)]
    return (
        statements is None
        or FUNCTION in _defined(statements)
        or any("act" in _defined(one.body) for one in classes)
    )


def _defined(statements: list[ast.stmt]) -> set[str]:
    targets = [target for node in statements if isinstance(node, ast.Assign) for target in node.targets]
    return {getattr(node, "name", "") for node in statements} | {getattr(node, "id", "") for node in targets}
