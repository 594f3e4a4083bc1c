"""A user's own inputs: an encoder in place of the observation, or features beside a network's own."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import uno_env
from agents.bots.importing import find
from uno_env import Game, View
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, brief

if TYPE_CHECKING:
    from torch import Tensor

OWN = ("own_table", "own_move")
"""The matrices that read a user's features. They start at 0, so that those change nothing at first."""


def first_view(game: Game) -> View:
    batch = uno_env.batch(game, games=3)
    batch.reset()
    return batch.view()


class Encoder:
    """A function from a view to all of a network's input."""

    def __init__(self, name: str, function: Callable[[View], Any]) -> None:
        self.name, self.function = name, function

    def __call__(self, view: View) -> Array:
        inputs = np.asarray(self.function(view))
        if inputs.ndim < 2 or len(inputs) != len(view) or inputs.dtype.kind not in "biuf":
            found = f"{inputs.dtype} of shape {inputs.shape}"
            raise InputError(
                f"encoder {self.name} must return numbers of shape ({len(view)}, ...), not {found}"
            )
        return np.array(inputs, np.float32 if inputs.dtype.kind == "f" else None, order="C")


class FeatureCounts(NamedTuple):
    by_table: int = 0
    by_move: int = 0

    def size(self, actions: int) -> int:
        return self.by_table + actions * self.by_move

    def split(self, features: "Tensor", actions: int) -> tuple["Tensor", "Tensor"]:
        """From the rows that `OwnFeatures` gives, back to the pair."""
        by_table, by_move = features.split([self.by_table, actions * self.by_move], 1)
        return by_table, by_move.unflatten(1, (actions, self.by_move))


class OwnFeatures(Encoder):
    """A function from a view to a pair: (games, n) numbers by table, and (games, actions, m) by move."""

    def __init__(self, name: str, function: Callable[[View], Any], game: Game) -> None:
        super().__init__(name, function)
        self.counts = FeatureCounts(*(part.shape[-1] for part in self._pair(first_view(game))))
        if not any(self.counts):
            raise InputError(f"{self.name} returns no feature")

    def __call__(self, view: View) -> Array:
        """(games, `counts.size`) float32. Those of illegal moves are 0, whatever the function gave."""
        by_table, by_move = self._pair(view)
        if (counts := (by_table.shape[-1], by_move.shape[-1])) != self.counts:
            raise InputError(f"{self.name} returned {tuple(self.counts)} features at first, and now {counts}")
        of_legal = np.where(view.action_mask[..., None], by_move, 0)
        features = np.hstack([by_table, of_legal.reshape(len(view), -1)], dtype=np.float32)
        if not np.isfinite(features).all():
            raise InputError(f"{self.name} returned a feature that is not finite")
        return features

    def _pair(self, view: View) -> list[Array]:
        pair, games, actions = self.function(view), *view.action_mask.shape
        wanted = f"{self.name} must return (by_table, by_move): numbers of shapes ({games}, n) and "
        wanted += f"({games}, {actions}, m), either of which may be None"
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError(f"{wanted}. It returned {brief(pair)}")
        parts = []
        for part, rows in zip(pair, [(games,), (games, actions)], strict=True):
            parts.append(array := np.empty((*rows, 0)) if part is None else np.asarray(part))
            if array.shape[:-1] != rows or array.dtype.kind not in "biuf":
                raise InputError(f"{wanted}. It returned {array.dtype} of shape {array.shape}")
        return parts


def load_encoder(game: Game, encoder: Any, features: Any) -> Encoder | None:
    """Each is None, a function or its name. No network takes both."""
    if (given := features or encoder) is None:
        return None
    name, function = (given, find(given)) if isinstance(given, str) else (given.__name__, given)
    return OwnFeatures(name, function, game) if features else Encoder(name, function)


def input_shape(game: Game, encoder: Encoder | None) -> tuple[int, ...] | None:
    """What the encoder makes of one game, or None for the plain observation."""
    return None if encoder is None else encoder(first_view(game)).shape[1:]


def require_no_own_features(counts: FeatureCounts) -> None:
    if any(counts):
        raise InputError(
            "a network with features of your own needs more than the observation: "
            "call `agent.forward` on `agent.inputs(view)`"
        )
