"""What a bot's play depends on besides its code: the files that it opens, or an object's own state."""

import functools
import hashlib
import importlib.util
import inspect
import numbers
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from agents.bots.files import OURS

WRITTEN, MISSING = "written", "missing"
Files = dict[str, str]
"""A path within a bot's folder -> a digest of its contents, or MISSING, or WRITTEN if the bot writes it."""


def digest_of(file: Path) -> str:
    try:
        with file.open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").hexdigest()
    except OSError:
        return MISSING


def is_data(path: Path) -> bool:
    """Of a path in a bot's folder. Libraries are not, nor hidden files, which hold keys and caches."""
    is_library = path.parts[0] in OURS or "site-packages" in path.parts
    return not is_library and not any(part.startswith((".", "__pycache__")) for part in path.parts)


class Watcher:
    """Hears of each file in a folder that this process opens. It lasts as long as the process."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._seen = folder, set[tuple[Any, bool]]()
        self._pythons = [home for home in (sys.prefix, sys.base_prefix) if Path(home).is_relative_to(folder)]
        self._news: Files = {}
        sys.addaudithook(self._hear)

    def news(self) -> Files:
        news, self._news = self._news, {}
        return news

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            self._note(arguments[0], writes=bool(arguments[2] & (os.O_WRONLY | os.O_RDWR)))
        elif event in ("os.rename", "sqlite3.connect"):
            self._note(arguments[event == "os.rename"], writes=True)

    def _note(self, name: Any, writes: bool) -> None:
        if not isinstance(name, str | bytes | os.PathLike) or (name, writes) in self._seen:
            return
        self._seen.add((name, writes))
        with suppress(ValueError, OSError):  # most lie elsewhere
            file = Path(os.fsdecode(name)).absolute()
            if file.suffix == ".pyc" and not writes:
                file = Path(importlib.util.source_from_cache(file))
            path = (file.parent.resolve() / file.name).relative_to(self._folder)
            is_pythons = any(map(file.is_relative_to, self._pythons))
            if path.parts and is_data(path) and not (is_pythons or file.is_dir()):
                self._seen.add((os.fspath(file), False))  # for our own reading of it
                if writes or self._news.get(path.as_posix()) != WRITTEN:
                    self._news[path.as_posix()] = WRITTEN if writes else digest_of(file)


def state_digest(bot: Any) -> str:
    """Of the numbers, text and arrays that a function or an object reaches without leaving its own module."""
    inner = bot.func if isinstance(bot, functools.partial) else bot
    digest = hashlib.sha256()
    for piece in _pieces(bot, getattr(inner, "__module__", None), {}):
        digest.update(piece)
    return digest.hexdigest()


def _pieces(value: Any, module: str | None, seen: dict[int, Any]) -> Iterator[bytes]:
    if isinstance(value, str | bytes | numbers.Number | Path | None):
        yield ascii(value).encode()
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield value.tobytes()
    elif id(value) not in seen:
        seen[id(value)] = value
        for part in _parts(value, module):
            yield from _pieces(part, module, seen)


def _parts(value: Any, module: str | None) -> list[Any]:
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.nn.Module | torch.Tensor):
        is_tensor = isinstance(value, torch.Tensor)
        return [value.double().numpy(force=True) if is_tensor else value.state_dict()]
    if isinstance(value, Mapping | list | tuple):
        return list(value.items() if isinstance(value, Mapping) else value)
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if inspect.ismethod(value):
        return [value.__self__, value.__func__]
    if getattr(value, "__module__", None) != module or inspect.isclass(value):
        return []
    if not inspect.isfunction(value):
        return [getattr(value, "__dict__", {})]
    with suppress(OSError, ValueError):  # as for one that was typed at a prompt
        return [inspect.getsource(value), value.__defaults__, inspect.getclosurevars(value)[:2]]
    return []
