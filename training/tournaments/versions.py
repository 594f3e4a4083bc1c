"""Which version of an entrant played each game. The journal stores a version's id, and this file the rest.

A version is a fingerprint of code and weights, with the data that goes with them: all of a sub-folder's
submission, the files beside any other bot that it has opened, or an object's state. What a bot writes itself,
such as a log, is no part of it.
"""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path, PurePosixPath

from agents.bots.files import source_files
from agents.bots.opened import MISSING, WRITTEN, Files, digest_of
from agents.names import Spec
from training.outputs.folder import write_json

VERSIONS_FILE = "versions.json"


@dataclass
class Version:
    id: str
    code: str
    files: Files = field(default_factory=dict)
    states: list[str] = field(default_factory=list)
    """An object's, at first and wherever play has left it."""


class Versions:
    def __init__(self, folder: Path) -> None:
        self._path = folder / VERSIONS_FILE
        stored = json.loads(self._path.read_bytes()) if self._path.exists() else {}
        self._known = {label: [Version(**one) for one in its] for label, its in stored.items()}
        self.current: dict[str, Version] = {}
        self._sources: dict[str, set[str]] = {}
        """The files that each entrant's fingerprint of code covers already."""

    def identify(self, label: str, spec: Spec, code: str, state: str | None = None) -> None:
        """Find the version that the entrant is now, or start a new one. `state` is for an object."""
        known = self._known.setdefault(label, [])
        alike = [version for version in known if version.code == code]
        written = self._written(label)
        whole = {} if state else self._whole_submission(spec)

        def is_current(version: Version) -> bool:
            if state:
                return state in version.states
            new = whole.keys() - version.files.keys()
            # A bot that writes a log for each game may have been killed before it told of the last.
            if not set(map(_kind, new)) <= set(map(_kind, written)):
                return False
            read = {name: digest for name, digest in version.files.items() if name not in written}
            return all(
                digest == (whole.get(name) or digest_of(spec.folder / name)) for name, digest in read.items()
            )

        if not (version := next(filter(is_current, alike), None)):
            # The first has the id under which releases that looked only at code stored its games.
            version = Version(
                f"{code}-{len(alike)}" if alike else code, code, whole, [state] if state else []
            )
            known.append(version)
        self.current[label], self._sources[label] = version, set()
        if spec.is_user_code and not state:
            self._sources[label] = {
                Path(os.path.relpath(one.resolve(), spec.folder)).as_posix()
                for one in source_files(spec.target)
            }

    def confirm(self, label: str, code: str, files: Files) -> bool:
        """Add the files that it has opened in play. Returns whether they and its code are its version's."""
        version, written = self.current[label], self._written(label)
        news = {
            name: one for name, one in files.items() if name not in written and version.files.get(name) != one
        }
        if code != version.code or any(
            name in version.files and one != WRITTEN for name, one in news.items()
        ):
            return False
        if news:
            version.files |= news
            self.save()
        return True

    def add_state(self, label: str, state: str) -> None:
        if state not in (states := self.current[label].states):
            states.append(state)
            self.save()

    def fingerprint(self, label: str) -> str:
        """As a summary gives it: of the code, and of any data."""
        version, left_out = self.current[label], self._written(label) | self._sources[label]
        data = sorted(
            (name, one) for name, one in version.files.items() if name not in left_out and one != MISSING
        )
        return hashlib.sha256(ascii([version.code, data]).encode()).hexdigest() if data else version.code

    def save(self) -> None:
        write_json(self._path, {label: list(map(asdict, its)) for label, its in self._known.items()})

    def _written(self, label: str) -> set[str]:
        return {
            name for version in self._known[label] for name, one in version.files.items() if one == WRITTEN
        }

    def _whole_submission(self, spec: Spec) -> Files:
        own = self._path.parent.resolve()
        files = (file for file in spec.submitted_files() if not file.resolve().is_relative_to(own))
        return {file.relative_to(spec.folder).as_posix(): digest_of(file) for file in files}


def _kind(name: str) -> tuple[PurePosixPath, str]:
    return PurePosixPath(name).parent, PurePosixPath(name).suffix
