"""A user's files: where they lie, and which bots they hold, as far as that shows without running them."""

import ast
import importlib.util
import json
import os
from pathlib import Path

from uno_env.inputs.checks import InputError

OURS = ("agents", "training", "uno_env")
POLICY_FILE = "policy.safetensors"
RELOCATED = "UNO_LAB_FILES"
"""On a cluster's node, this variable maps each path as it was typed to that node's copy, as JSON."""
FUNCTION, USUAL_FILE = "choose", "bot.py"


def user_path(typed: str) -> Path:
    return Path(json.loads(os.environ.get(RELOCATED, "{}")).get(typed, typed)).expanduser()


def exists(typed: str) -> bool:
    try:
        return bool(typed) and user_path(typed).exists()
    except (OSError, ValueError, RuntimeError):
        return False


def is_submission(target: str) -> bool:
    """A Python file, or a folder of code, that is named without a `:name`."""
    if target.lower().endswith(".py"):
        return True
    return exists(target) and not is_run_folder(user_path(target)) and _has_code(user_path(target))


def is_run_folder(path: Path) -> bool:
    """Weights that lie beside a bot are that bot's data."""
    return (path / POLICY_FILE).exists() and not any(map(_may_hold_a_bot, _top_level_files(path)))


def submissions_in(folder: Path) -> tuple[dict[str, Path], dict[Path, str]]:
    """The entrants by label, and why each other entry is none."""
    entries = _entries(folder)
    imported = {name for entry in entries if _is_python(entry) for name in _imports_of(entry)}
    found: dict[str, Path] = {}
    left_out = {}
    for entry in entries:
        label = entry.name if entry.is_dir() else entry.stem
        files = _top_level_files(entry) if entry.is_dir() else [entry]
        if entry.suffix == ".safetensors" or is_run_folder(entry):
            found[entry.name if label in found else label] = entry
        elif not (_is_python(entry) or _has_code(entry)):
            kinds = f"holds no Python file and no {POLICY_FILE}", "is no Python file, folder or weights file"
            left_out[entry] = f"it {kinds[entry.is_file()]}"
        elif label in imported and not any(map(_may_hold_a_bot, files)):
            left_out[entry] = "another file imports it, and it holds no bot"
        else:
            found[entry.name if label in found else label] = entry
    return found, left_out


def bot_files_in(folder: Path) -> list[Path]:
    """At its top level: its `bot.py`, or else the files with a bot, or else all."""
    files = _top_level_files(folder)
    usual = [file for file in files if file.name.lower() == USUAL_FILE]
    return usual or list(filter(_may_hold_a_bot, files)) or files


def check_one_bot_file(folder: Path) -> None:
    if folder.is_dir() and len(files := bot_files_in(folder)) != 1:
        listed = ", ".join(file.name for file in files[:5]) or "no Python file there"
        raise InputError(
            f"{folder} needs a {USUAL_FILE}, or one file with a bot, at its top level, but has {listed}"
        )


def source_of(target: str) -> str:
    """Without its `:name`."""
    return target if is_submission(target) else target.rpartition(":")[0]


def file_of(target: str) -> Path | None:
    """The file in `path/file.py:name` or of a submission, or None for a module's name."""
    source = source_of(target)
    if source.lower().endswith(".py"):
        return user_path(source)
    return next(iter(bot_files_in(user_path(source))), None) if source == target else None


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
            waiting += [one for name in _imports_of(file) for one in _files_of_module(folder, name)]
    return sorted(found)


def files_beside(file: Path) -> list[Path]:
    """A user's file, with the modules and packages that it can import from its own folder."""
    packages = [init.parent for init in file.parent.glob("*/__init__.py") if init.parent.name not in OURS]
    return sorted(
        [*file.parent.glob("*.py"), *(one for package in packages for one in package.rglob("*.py"))]
    )


def _files_of_module(folder: Path, top: str) -> list[Path]:
    return [] if top in OURS else [folder / f"{top}.py", *(folder / top).rglob("*.py")]


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.glob("*") if not entry.name.startswith((".", "__")))


def _is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py" and path.is_file()


def _has_code(folder: Path) -> bool:
    return any(map(_is_python, folder.rglob("[!.]*.[pP][yY]")))


def _top_level_files(folder: Path) -> list[Path]:
    """Its Python files. A folder with nothing but one folder in it, as from an archive, stands for that."""
    if len(entries := _entries(folder)) == 1 and entries[0].is_dir():
        return _top_level_files(entries[0])
    return list(filter(_is_python, entries))


def _may_hold_a_bot(file: Path) -> bool:
    """Without running it. One that cannot be parsed may, and loading it will say what is wrong."""
    statements = _statements_of(file)
    classes = [node for node in statements or [] if isinstance(node, ast.ClassDef)]
    return (
        statements is None
        or FUNCTION in _defined(statements)
        or any("act" in _defined(one.body) for one in classes)
    )


def _defined(statements: list[ast.stmt]) -> set[str]:
    targets = [target for node in statements if isinstance(node, ast.Assign) for target in node.targets]
    return {getattr(node, "name", "") for node in statements} | {getattr(node, "id", "") for node in targets}


def _statements_of(file: Path) -> list[ast.stmt] | None:
    try:
        return ast.parse(file.read_bytes()).body
    except (SyntaxError, ValueError, OSError):  # loading it will say so
        return None


def _imports_of(file: Path) -> set[str]:
    """The top-level modules that it imports by name."""
    names = []
    for node in (node for statement in _statements_of(file) or [] for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}
