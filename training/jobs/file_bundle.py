"""The users' files that a job needs on a machine that shares no disk: bots, their modules, and weights."""

import atexit
import hashlib
import pickle
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from agents import specs
from agents.importing import file_of
from agents.loading import is_network
from uno_env.inputs.files import POLICY_FILE

MAX_BYTES = 200 * 2**20
OURS = ("agents", "training", "uno_env")

_unpacked: dict[str, Path] = {}


def _paths_in(name: str) -> Iterator[str]:
    parsed = specs.parse(name)
    if is_network(parsed.target):
        yield parsed.target
    elif file_of(parsed.target):
        yield parsed.target.rpartition(":")[0]
    for value in parsed.parameters.values():
        if isinstance(value, str):
            yield from _paths_in(value)


def _needed(path: Path) -> list[Path]:
    """A bot's file goes with the modules and packages beside it."""
    if path.suffix != ".py":
        return [path / POLICY_FILE if path.is_dir() else path]
    packages = [init.parent for init in path.parent.glob("*/__init__.py") if init.parent.name not in OURS]
    return [*path.parent.glob("*.py"), *(file for package in packages for file in package.rglob("*.py"))]


class Luggage:
    def __init__(self, agent_names: Iterable[str] = ()) -> None:
        self.files: dict[str, bytes] = {}
        self.places: dict[str, str] = {}
        """A path as typed -> where it lies in the luggage."""
        for number, typed in enumerate(sorted({path for name in agent_names for path in _paths_in(name)})):
            path = Path(typed).expanduser().resolve()
            self.places[typed] = f"{number}/{path.name}"
            for file in _needed(path):
                self.files[f"{number}/{file.relative_to(path.parent).as_posix()}"] = file.read_bytes()
        if sum(map(len, self.files.values())) > MAX_BYTES:
            raise ValueError(f"the files that must travel to the cluster exceed {MAX_BYTES // 2**20} MB")
        self.digest = hashlib.sha256(pickle.dumps(self.files)).hexdigest()

    def local(self, name: str) -> str:
        """The same agent's name, with its paths leading to this machine's copies."""
        if not self.places:
            return name
        if self.digest not in _unpacked:
            root = _unpacked[self.digest] = Path(tempfile.mkdtemp(prefix="uno-lab-"))
            atexit.register(shutil.rmtree, root, ignore_errors=True)
            for place, data in self.files.items():
                (root / place).parent.mkdir(parents=True, exist_ok=True)
                (root / place).write_bytes(data)
        typed = "|".join(re.escape(path) for path in sorted(self.places, key=len, reverse=True))
        whole_path = re.compile(rf"(^|=\s*)({typed})(?=$|\s*[:(),])")
        return whole_path.sub(
            lambda found: f"{found[1]}{_unpacked[self.digest] / self.places[found[2]]}", name
        )
