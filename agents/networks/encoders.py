"""A user's own inputs for a network."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import uno_env
from agents.importing import find
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError


@dataclass(frozen=True)
class Encoder:
    """A user's function from a view to the network's input."""

    name: str
    function: Callable[[uno_env.View], Any]

    def __call__(self, view: uno_env.View) -> Array:
        inputs = np.asarray(self.function(view))
        if inputs.ndim < 2 or len(inputs) != len(view) or inputs.dtype.kind not in "biuf":
            found = f"{inputs.dtype} of shape {inputs.shape}"
            raise InputError(
                f"encoder {self.name} must return numbers of shape ({len(view)}, ...), not {found}"
            )
        return np.array(inputs, np.float32 if inputs.dtype.kind == "f" else None, order="C")


def load_encoder(encoder: Any) -> Encoder | None:
    if encoder is None:
        return None
    return Encoder(encoder, find(encoder)) if isinstance(encoder, str) else Encoder(encoder.__name__, encoder)


def first_view(game: uno_env.Game) -> uno_env.View:
    batch = uno_env.batch(game, games=3)
    batch.reset()
    return batch.view()


def input_shape(game: uno_env.Game, encoder: Encoder | None) -> tuple[int, ...] | None:
    """What the encoder makes of one game, or None for the plain observation."""
    return None if encoder is None else encoder(first_view(game)).shape[1:]
