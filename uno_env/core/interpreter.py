"""Runs kernels as plain Python with numba's arithmetic, as under `NUMBA_DISABLE_JIT=1`.

Compiled code widens every number that it reads to 64 bits, and cuts it to size when it stores it. Numpy does
neither: `1 << seat` would be 0 for an int8 seat of 8.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])


class Wide:
    """An array or a struct that is read and written as in compiled code. `raw` is the thing itself."""

    raw: Any

    def __init__(self, raw: Any) -> None:
        vars(self)["raw"] = raw

    def __getitem__(self, index: Any) -> Any:
        return widened(self.raw[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        kind = self.raw.dtype[index] if isinstance(index, str) else self.raw.dtype
        self.raw[index] = value.raw if isinstance(value, Wide) else np.asarray(value).astype(kind)

    def __getattr__(self, name: str) -> Any:
        return self[name] if isinstance(self.raw, np.void) else getattr(self.raw, name)

    __setattr__ = __setitem__

    def __len__(self) -> int:
        return len(self.raw)

    def __repr__(self) -> str:
        return repr(
            dict(zip(self.raw.dtype.names, self.raw, strict=True)) if self.raw.ndim == 0 else self.raw
        )


def widened(value: Any) -> Any:
    """An argument as a kernel gets it."""
    if isinstance(value, np.ndarray | np.void):
        return Wide(value)
    if isinstance(value, int | np.integer):
        return np.int64(value)
    return value._make(map(widened, value)) if isinstance(value, tuple) else value  # type: ignore[attr-defined]


def interpreted(function: F) -> F:
    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):  # hashes overflow on purpose
            return function(*map(widened, arguments))

    return cast(F, call)
