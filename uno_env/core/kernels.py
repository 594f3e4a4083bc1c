"""The decorators for compiled code, and a disk cache that never serves stale kernels."""

import functools
import hashlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from uno_env.core.pipeline import Pipeline

F = TypeVar("F", bound=Callable[..., Any])

ENGINE = Path(__file__).resolve().parents[1]
NOTICE = "uno-lab: compiling kernels. This takes some seconds, once; later starts use the cache."

# Kernels never allocate, so numba's runtime and its reference counting can go.
_SETTINGS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": Pipeline,
}


def kernel(function: F) -> F:
    """Compile a function that only other compiled functions call."""
    return _kernel(function, inline=False)


def inlined(function: F) -> F:
    """A kernel that is copied into its callers: faster to run, and slower to compile."""
    return _kernel(function, inline=True)


def _kernel(function: F, inline: bool) -> F:
    compiled = numba.njit(no_cpython_wrapper=True, forceinline=inline, **_SETTINGS)(function)
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: resolve(tuple(map(_widen, args)), kws)
    return cast(F, compiled)


def _widen(kind: Any) -> Any:
    """Every integer is passed as an int64, or each literal and each width would compile the kernel again."""
    return numba.int64 if isinstance(kind, numba.types.Integer | numba.types.Boolean) else kind


def driver(function: F) -> F:
    """Compile a function that takes kernels as arguments. Only inlining lets its caller be cached."""
    return cast(F, numba.njit(inline="always", **_SETTINGS)(function))


def entry_point(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk.

    Numba keys its cache on the function's own file alone, so the name also carries a hash of all that the
    function could call, and of the bounds-check setting.
    """
    package = Path(inspect.getfile(function)).resolve().parent
    folders = [ENGINE] if package.is_relative_to(ENGINE) else [ENGINE, package]
    stamp = "".join(_fingerprint(folder) for folder in folders)
    function.__qualname__ += f"_{stamp}{'_checked' if numba.config.BOUNDSCHECK else ''}"
    compiled = numba.njit(nogil=True, **_SETTINGS)(function)
    try:
        compiled.enable_caching()
    except RuntimeError:
        _watcher.notice = "uno-lab: compiling kernels at every start. Set NUMBA_CACHE_DIR to cache them."
    _watcher.entry_points.add(compiled)
    return cast(F, compiled)


def vector_entry_point(function: F) -> F:
    """An entry point whose loops are long enough to gain from vector instructions."""
    compiled = entry_point(function)
    _watcher.vectorized.add(compiled)
    return compiled


def compile_quietly() -> None:
    """For a worker whose parent compiles the same kernels, and says so."""
    _watcher.notice = None


@functools.cache
def _fingerprint(folder: Path) -> str:
    digest = hashlib.sha256()
    for source in sorted(folder.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:10]


class _Watcher(event.Listener):
    """Hears when an entry point has missed the cache, and is compiled with the kernels that it calls."""

    def __init__(self) -> None:
        self.entry_points: set[Any] = set()
        self.vectorized: set[Any] = set()
        self.notice: str | None = NOTICE
        self._vectorize = numba.config.LOOP_VECTORIZE

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] in self.entry_points:
            if self.notice:
                print(self.notice, file=sys.stderr, flush=True)
                self.notice = None
            # Short loops over a hand are twice as slow when vectorised, and this switch is global.
            self._vectorize = numba.config.LOOP_VECTORIZE
            numba.config.LOOP_VECTORIZE = int(started.data["dispatcher"] in self.vectorized)

    def on_end(self, ended: Any) -> None:
        if ended.data["dispatcher"] in self.entry_points:
            numba.config.LOOP_VECTORIZE = self._vectorize


_watcher = _Watcher()
event.register("numba:compile", _watcher)
