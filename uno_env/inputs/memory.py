"""How much memory this process may use."""

import functools
from pathlib import Path

import psutil

from uno_env.inputs.checks import InputError, Place


def require_memory(subject: str, needed: float, place: Place = ()) -> None:
    if needed > (limit := memory_limit()):
        problem = f"{subject} needs about {needed / 1e9:,.1f} GB of memory; the limit is {limit / 1e9:.1f} GB"
        raise InputError(problem, place)


@functools.cache
def memory_limit(root: Path = Path("/")) -> int:
    """The machine's memory, or less where this process is capped, as in a container or a cluster's job."""
    limits = [psutil.virtual_memory().total, *_cgroup_limits(root)]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()  # its libraries alone take gigabytes of addresses
        limits.append(process.rlimit(psutil.RLIMIT_AS)[0] - process.memory_info().vms)
    return min(limit for limit in limits if limit > 0)


def _cgroup_limits(root: Path) -> list[int]:
    """Of this process's group and of every group above it, in either version of cgroups."""
    membership, files = root / "proc/self/cgroup", []
    for line in membership.read_text().splitlines() if membership.exists() else []:
        _, controllers, path = line.split(":", 2)
        for group in (own := Path(path.lstrip("/")), *own.parents):
            folder = root / "sys/fs/cgroup" / controllers / group
            files += [folder / "memory.max", folder / "memory.limit_in_bytes"]
    texts = [file.read_text().strip() for file in files if file.exists()]
    return [int(text) for text in texts if text.isdecimal()]
