"""Finds a file of settings by its path, or by the name of one that ships with the package."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pydantic

from agents.specs import exists
from training.console.commands import apply_settings
from uno_env.inputs.checks import plain_word, suggestion
from uno_env.inputs.documents import Document, read_document

Source = str | os.PathLike[str] | Mapping[str, Any] | pydantic.BaseModel


def shipped() -> dict[str, Path]:
    """A wheel has them inside the package, and a checkout in `configs/`."""
    package = Path(__file__).resolve().parents[1]
    folder = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    return {file.stem: file for file in sorted(folder.glob("*.yaml"))}


def open_settings(
    source: Source, settings: Mapping[str, Any] | None = None, kind: str = "config"
) -> tuple[Document, str]:
    """The document with `settings` written into it, and a short name for it."""
    if isinstance(source, pydantic.BaseModel):
        source = source.model_dump(mode="json")
    if isinstance(source, Mapping):
        document, name = Document(kind, dict(source)), "run"
    else:
        path = os.fspath(source)
        if not exists(path) or Path(path).is_dir():
            known, bare = shipped(), plain_word(Path(path).name.removesuffix(".yaml"))
            if bare in known and Path(path).parent in (Path(), Path("configs")):
                path = os.fspath(known[bare])
            elif not exists(path):
                raise ValueError(f"{path} is no file, and no shipped config; {suggestion(bare, known)}")
        document, name = read_document(path), Path(path).stem
    apply_settings(document, dict(settings or {}))
    return document, name
