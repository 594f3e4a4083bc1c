"""Names for the parts of a flat observation."""

import math
from collections import namedtuple
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from uno_env.core.structs import Array


@dataclass(frozen=True)
class Field:
    name: str
    shape: tuple[int, ...]
    meaning: str
    high: int = 1
    """No element is greater."""
    scale: float | tuple[float, ...] = 1.0
    """What brings usual values near 1, for a network's input. A tuple runs along the last axis."""
    color_axis: int | None = None
    """The axis of `shape` that runs over the colours, if one does."""
    start: int = 0

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def slice(self) -> slice:
        return slice(self.start, self.start + self.size)

    def read(self, observation: Any) -> Any:
        """This field of a numpy or torch observation (..., D), as (..., *shape)."""
        return observation[..., self.slice].reshape(*observation.shape[:-1], *self.shape)


class Layout(Mapping[str, Field]):
    """Field name -> its slice and shape. The fields lie end to end, in this order."""

    def __init__(self, fields: Iterable[Field]) -> None:
        self._by_name: dict[str, Field] = {}
        self.size = 0
        for field in fields:
            self._by_name[field.name] = replace(field, start=self.size)
            self.size += field.size

    def __getitem__(self, name: str) -> Field:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    def __repr__(self) -> str:
        return f"Layout({', '.join(f'{name}{list(field.shape)}' for name, field in self.items())})"

    def split(self, observation: Any) -> dict[str, Any]:
        """Every field of an observation, or of a batch of them, by name."""
        return {name: field.read(observation) for name, field in self.items()}

    @property
    def high(self) -> Array:
        """(D,) uint8: each element's upper bound."""
        return np.concatenate([np.full(field.size, field.high, np.uint8) for field in self.values()])

    @property
    def scale(self) -> Array:
        """(D,) float32: each element's `Field.scale`."""
        scales = [np.broadcast_to(field.scale, field.shape).ravel() for field in self.values()]
        return np.concatenate(scales).astype(np.float32)


def starts_of(layout: Layout) -> Any:
    """Where each field starts, in a form that kernels take as constants."""
    starts: Any = namedtuple("starts", list(layout))  # type: ignore[misc]
    return starts._make(field.start for field in layout.values())


def write_starts(layout: Layout, at: Array) -> None:
    """Tell kernels where the fields start: `at` is a struct with an integer for each field that they use."""
    for name in layout.keys() & set(at.dtype.names or ()):
        at[name] = layout[name].start
