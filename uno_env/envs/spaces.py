"""Gymnasium spaces for a game."""

from typing import Any

import numpy as np
from gymnasium import spaces

from uno_env.games.layout import Layout

DRAWN_AHEAD = 256


class MaskedDiscrete(spaces.Discrete):
    """`Discrete`, whose masked `sample` would cost several of our steps. This one takes bool masks too."""

    def __init__(self, n: int) -> None:
        super().__init__(n)
        self._mask_shape, self._actions = (n,), list(np.arange(n))
        self._uniforms: list[float] = []

    def seed(self, seed: Any = None) -> Any:
        self._uniforms = []
        return super().seed(seed)

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if probability is not None or not isinstance(mask, np.ndarray) or mask.shape != self._mask_shape:
            return super().sample(mask, probability)
        if not self._uniforms:
            self._uniforms = self.np_random.random(DRAWN_AHEAD).tolist()[::-1]
        flags = (mask if mask.itemsize == 1 else mask != 0).tobytes()
        passed_over = int(self._uniforms.pop() * flags.count(1))
        action = flags.replace(b"\1", b"\0", passed_over).find(1)
        return self._actions[action] if action >= 0 else self.start


def box(layout: Layout) -> spaces.Box:
    return spaces.Box(0, layout.high, (layout.size,), np.uint8)


class FloatBox(spaces.Box):
    """The observation as float32, since SB3 stores even normalised observations in the space's dtype.

    It equals the uint8 space too, so that a model that was saved with that still loads with this.
    """

    def __init__(self, layout: Layout) -> None:
        super().__init__(0, layout.high.astype(np.float32), (layout.size,), np.float32)

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, spaces.Box) and np.array_equal(
            [self.low, self.high], [other.low, other.high]
        )
