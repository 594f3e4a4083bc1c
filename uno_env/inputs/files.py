"""Reading a user's text file, and writing a file so that a crash or a full disk leaves the old one whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from uno_env.inputs.checks import InputError

PARTIAL = ".uno-lab-partial"
"""Ends a file that is being written. No user's file does, so a command may clear what a crash left."""


class ResourceError(OSError):
    """The machine has let us down, as with a full disk or a lost worker. No traceback would help."""


def read_text(path: str | os.PathLike[str], max_bytes: int | None = None) -> str:
    try:
        with Path(path).expanduser().open("rb") as file:
            raw = file.read(max_bytes and max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if max_bytes and len(raw) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes // 1024} KB")
    return decoded(raw, path)


def decoded(raw: bytes, name: str | os.PathLike[str]) -> str:
    """By its byte-order mark, or else as UTF-8, or else as Windows-1252."""
    import bs4  # slow to import, and many programs read no file

    if not raw:  # of which the library would log that it could not be decoded
        return ""
    text = bs4.UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None:
        raise InputError(f"{name} is no text file")
    return text


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A failed write does not say which file it was."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


def append(path: Path, data: bytes) -> None:
    with _naming(path), path.open("ab") as file:
        file.write(data)


def write_atomically(path: Path, data: bytes | str) -> None:
    partial = path.with_name(path.name + PARTIAL)
    try:
        with _naming(path):
            with partial.open("wb") as file:
                file.write(data.encode() if isinstance(data, str) else data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
