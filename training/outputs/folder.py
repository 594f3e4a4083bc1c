"""A command's folder and its files: made once, never overwritten, and written by one process at a time."""

import csv
import io
import json
import platform
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock

import uno_env
from uno_env.inputs.checks import InputError, printable
from uno_env.inputs.documents import read_document, write_document
from uno_env.inputs.files import PARTIAL, ResourceError, write_atomically

CONFIG_FILE, SUMMARY_FILE, BEST_FILE = "config.yaml", "summary.json", "best.safetensors"
LOCK_FILE, EARLIER = ".lock", "earlier"


def new_folder(parent: str, name: str) -> Path:
    return _unused_name(Path("results", parent), f"{name}-{time.strftime('%Y%m%d-%H%M%S')}")


def _unused_name(parent: Path, stem: str) -> Path:
    """Make this folder, with a number behind its name if that is taken."""
    number = 1
    while True:
        folder = parent / (stem if number == 1 else f"{stem}-{number}")
        try:
            folder.mkdir(parents=True)
        except OSError as error:
            if not folder.exists():
                raise ResourceError(f"cannot make {folder}: {error}") from error
            number += 1
        else:
            return folder


def is_unused(folder: Path) -> bool:
    """Missing or empty, but for what a start that was killed may have left."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    return not folder.exists() or all(
        entry.name == LOCK_FILE or entry.name.endswith(PARTIAL) for entry in folder.iterdir()
    )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system drops the lock when its process dies, so none is ever stale."""
    lock = filelock.FileLock(folder / LOCK_FILE)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"another process is writing to {folder}") from None
    except OSError as error:
        raise ResourceError(f"cannot write to {folder}: {error}") from error
    try:
        for leftover in [*folder.glob(f"*{PARTIAL}"), *folder.glob(f"*/*{PARTIAL}")]:
            leftover.unlink()
        yield
    finally:
        lock.release()


def keep_copies(folder: Path, names: Iterable[str], title: str) -> Path:
    """Copy those of these files that exist, before they are replaced. Returns the copies' new folder."""
    kept = _unused_name(folder / EARLIER, title)
    for name in (name for name in names if (folder / name).exists()):
        shutil.copyfile(folder / name, kept / name)
    return kept


def store_settings(path: Path, data: dict[str, Any]) -> None:
    """A file that says the same already is left alone, with any comments that its user has added."""
    if not path.exists() or read_document(path).data != data:
        write_document(path, data)


def write_json(path: Path, data: Any) -> None:
    write_atomically(path, json.dumps(data, indent=2) + "\n")


def csv_cell(text: str) -> str:
    """Users' text, with a `'` before whatever a spreadsheet would run as a formula."""
    text = printable(text).replace("\n", " ")
    return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text


def csv_text(rows: Iterable[Iterable[Any]]) -> str:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    return text.getvalue()


def versions() -> dict[str, str]:
    """What it takes to get a result again."""
    libraries = {name: metadata.version(name) for name in ("numpy", "numba", "torch")}
    return {"uno-lab": uno_env.__version__, "python": platform.python_version(), **libraries}
