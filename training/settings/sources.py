"""Finds a file of settings by its path, or by the name of one that ships with the package."""

import copy
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pydantic

from agents.bots.files import exists
from uno_env.inputs.checks import InputError, brief, plain_word, suggestion
from uno_env.inputs.documents import Document, read_document

Source = str | os.PathLike[str] | Mapping[str, Any] | pydantic.BaseModel


def shipped() -> dict[str, Path]:
    """A wheel has them inside the package, and a checkout in `configs/`."""
    package = Path(__file__).resolve().parents[1]
    folder = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    return {file.stem: file for file in sorted(folder.glob("*.yaml"))}


def open_settings(
    source: Source,
    settings: Mapping[str, Any] | None = None,
    kind: str = "config",
) -> tuple[Document, str]:
    """The document with `settings` written into it, and a short name for it."""
    if isinstance(source, pydantic.BaseModel):
        source = source.model_dump(mode="json")
    if isinstance(source, Mapping):
        document, name = Document(kind, dict(source)), "run"
    else:
        path = os.fspath(source)
        if not exists(path) or Path(path).is_dir():
            known, bare = shipped(), plain_word(Path(path).name).removesuffix(".yaml")
            if bare in known and Path(path).parent in (Path(), Path("configs")):
                path = os.fspath(known[bare])
            elif not exists(path):
                raise InputError(f"{path} is no file, and no shipped config; {suggestion(bare, known)}")
        document, name = read_document(path), Path(path).stem
    apply_settings(document, dict(settings or {}))
    return document, name


def apply_settings(document: Document, settings: dict[str, Any], origin: str = "the arguments") -> None:
    """Write dotted keys into a document. Below `opponents`, the rest of the key is one agent's name."""
    if not isinstance(document.data, dict):
        raise InputError(f"{document.source}: expected keys and values, not {brief(document.data)}")
    data = document.data = copy.deepcopy(document.data)
    if isinstance(data.get("game"), str):
        data["game"] = {"name": data["game"]}
    for dotted, value in settings.items():
        *parents, key = place = dotted.split(".", 1 if dotted.startswith("opponents.") else -1)
        section = data
        for depth, parent in enumerate(parents, 1):
            if section.get(parent) is None:
                section[parent] = {}
                document.overridden[tuple(place[:depth])] = origin
            section = section[parent]
            if not isinstance(section, dict):
                raise InputError(f"--set {dotted}: {parent} is a single setting, with none below it")
        section[key] = value
        document.overridden[tuple(place)] = origin
