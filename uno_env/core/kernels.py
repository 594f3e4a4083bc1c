"""The decorators for compiled code, and a disk cache that never serves stale kernels.

Each use of numba's internals, here and in `pipeline` and `intrinsics`, speeds up a batch, a single env or
compiling. Run `benchmarks.speed` before you remove one.
"""

import gc
import hashlib
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic, register_jitable

from uno_env.core.interpreter import interpreted
from uno_env.core.pipeline import Pipeline

F = TypeVar("F", bound=Callable[..., Any])

NOTICE = "uno-lab: compiling kernels. This takes some seconds, once; later starts use the cache."

_SETTINGS: dict[str, Any] = {
    "error_model": "numpy",
    "_nrt": False,  # the games' kernels never allocate, so they need no reference counts
    "no_cfunc_wrapper": True,
    "pipeline_class": Pipeline,
}
_kernel_modules = {__name__, Pipeline.__module__}


def _name_in_symbols(record: Any) -> tuple[str, tuple[()]]:
    """Numba numbers structs as a process meets them. Two games that were cached by different processes could
    then share the symbol of a kernel such as `open_game`, and one would run the other's code on its state.
    """
    return f"Record_{hashlib.sha256(record.name.encode()).hexdigest()[:16]}", ()


numba.types.Record.mangling_args = property(_name_in_symbols)


def kernel(function: F) -> F:
    """Compile a function that only other compiled functions call."""
    return _kernel(function)


def inlined(function: F) -> F:
    """A kernel that is copied into its callers: faster to run, and slower to compile."""
    return _kernel(function, forceinline=True)


def array_kernel(function: F) -> F:
    """A kernel that makes new arrays, as a network's layers do."""
    return _kernel(function, _nrt=True)


def summing_kernel(function: F) -> F:
    """A kernel whose sums of floats may be taken in any fixed order, so that they can be vectorised."""
    return _kernel(function, fastmath={"reassoc", "contract"})


def _kernel(function: F, **settings: Any) -> F:
    _kernel_modules.add(function.__module__)
    if numba.config.DISABLE_JIT:
        return function
    compiled = numba.njit(no_cpython_wrapper=True, **_SETTINGS | settings)(function)
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: resolve(tuple(map(_widen, args)), kws)
    return cast(F, compiled)


def _widen(kind: Any) -> Any:
    """Every integer is passed as an int64, or each literal and each width would compile the kernel again."""
    return numba.int64 if isinstance(kind, numba.types.Integer | numba.types.Boolean) else kind


def jitable(function: F) -> F:
    """A kernel that Python calls too, uncompiled, so that a rule exists once. It may call only its like."""
    _kernel_modules.add(function.__module__)
    return register_jitable(**_SETTINGS)(function)


def driver(function: F) -> F:
    """Compile a function that takes kernels as arguments. Only inlining lets its caller be cached."""
    _kernel_modules.add(function.__module__)
    return cast(F, numba.njit(inline="always", **_SETTINGS)(function))


def intrinsic_for(definition: F) -> Callable[[Any], F]:
    """Generate machine code by hand in place of `definition`, which says what that code does."""
    _kernel_modules.add(definition.__module__)
    return lambda generator: definition if numba.config.DISABLE_JIT else intrinsic(generator)


def entry_point(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    return interpreted(function) if numba.config.DISABLE_JIT else _entry_point(function)


def array_entry_point(function: F) -> F:
    """An entry point that makes new arrays."""
    return function if numba.config.DISABLE_JIT else _entry_point(function, _nrt=True)


def _entry_point(function: F, **settings: Any) -> F:
    """Numba keys its cache on the function's own file alone, so the name also carries a hash of all that the
    function could reach, and of the bounds-check setting.
    """
    _kernel_modules.add(function.__module__)
    stamp = hashlib.sha256(b"".join(_ingredients(sys.modules[function.__module__], set()))).hexdigest()
    function.__qualname__ += f"_{stamp[:10]}{'_checked' if numba.config.BOUNDSCHECK else ''}"
    compiled = numba.njit(nogil=True, **_SETTINGS | settings)(function)
    try:
        compiled._cache = _Cache(function)
    except RuntimeError:
        _watcher.notice = "uno-lab: compiling kernels at every start. Set NUMBA_CACHE_DIR to cache them."
    _watcher.entry_points.add(compiled)
    return cast(F, compiled)


def compile_quietly() -> None:
    """For a worker whose parent compiles the same kernels, and says so."""
    _watcher.notice = None


def _ingredients(module: ModuleType, seen: set[str]) -> list[bytes]:
    """What compiled code is made from: the kernel files that `module` imports, and the constants in reach.

    A constant counts by its value, since the file that defines it may hold no kernel.
    """
    seen.add(module.__name__)
    found = [Path(inspect.getfile(module)).read_bytes()] if module.__name__ in _kernel_modules else []
    for name, value in vars(module).items():
        if isinstance(value, ModuleType):
            ours = value.__name__.startswith(("uno_env.", f"{module.__package__}."))
            source = value.__name__ if ours and not hasattr(value, "__path__") else None
        else:
            source = origin if (origin := getattr(value, "__module__", None)) in _kernel_modules else None
        if source and source not in seen:
            found += _ingredients(sys.modules[source], seen)
        elif isinstance(value, int | float | tuple | np.number | np.ndarray):
            found.append(f"{name} = {value.tolist() if isinstance(value, np.ndarray) else value}".encode())
    return found


class _Cache(FunctionCache):
    """A file that is cut short, or a full disk, costs a compilation and nothing more."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba's own would first import all that it can compile, scipy included, and double the start-up."""
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *compiled: Any) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().save_overload(*compiled)


class _Watcher(event.Listener):
    """Hears when an entry point has missed the cache, and is compiled with the kernels that it calls."""

    def __init__(self) -> None:
        self.entry_points: set[Any] = set()
        self.notice: str | None = NOTICE
        self._collected: list[bool] = []
        """Whether garbage was collected before. It is a stack, since one entry point may call another."""

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] in self.entry_points:
            if self.notice:
                print(self.notice, file=sys.stderr, flush=True)
                self.notice = None
            self._collected.append(gc.isenabled())
            gc.disable()  # the compiler makes millions of objects, and nearly all stay in use

    def on_end(self, ended: Any) -> None:
        if ended.data["dispatcher"] in self.entry_points and self._collected.pop():
            gc.enable()


_watcher = _Watcher()
event.register("numba:compile", _watcher)
