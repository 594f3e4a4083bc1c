"""What it takes to get a result again."""

import platform
from importlib import metadata

import uno_env


def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in ("numpy", "numba", "torch")}
    return {"uno-lab": uno_env.__version__, "python": platform.python_version(), **libraries}
