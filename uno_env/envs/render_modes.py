"""The render modes that all envs share. They show all hands."""

import sys
from typing import Any

from gymnasium import logger

from uno_env.core.structs import Array
from uno_env.engine.batching import Batch
from uno_env.inputs.checks import InputError, brief, suggestion

RENDER_MODES = ["ansi", "rgb_array", "human"]
METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 2}


def in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return hasattr(shell, "kernel")


def check_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise InputError(f"unknown render_mode {brief(mode)}; {suggestion(mode, RENDER_MODES)}")
    return mode


class Renderer:
    """For `human` it keeps a notebook's output or a window up to date. With neither, it prints the text."""

    def __init__(self) -> None:
        self._cell: Any = None
        self._image: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, ()  # a copy of an env opens its own window

    def render(self, batch: Batch, row: int, mode: str | None) -> str | Array | None:
        if mode is None:
            logger.warn("render() does nothing without a render_mode, such as render_mode='ansi'")
        elif mode == "ansi":
            return batch.render(row)
        elif mode == "rgb_array":
            return batch.picture(row).rgb_array()
        elif in_notebook():
            self._show_in_cell(batch.picture(row))
        elif pyplot := _pyplot_with_a_screen():
            self._show_in_window(pyplot, batch.picture(row).rgb_array())
        else:
            print(batch.render(row), end="\n\n")
        return None

    def close(self) -> None:
        if self._image is not None:
            _pyplot_with_a_screen().close(self._image.figure)
        self._cell = self._image = None

    def _show_in_cell(self, picture: Any) -> None:
        ipython = sys.modules["IPython"]
        count = ipython.get_ipython().execution_count
        if self._cell is None or self._cell[0] != count:
            self._cell = count, ipython.display.display(picture, display_id=True)
        else:
            self._cell[1].update(picture)

    def _show_in_window(self, pyplot: Any, frame: Array) -> None:
        if self._image is None or not pyplot.fignum_exists(self._image.figure.number):
            figure = pyplot.figure(figsize=(frame.shape[1] / 100, frame.shape[0] / 100), dpi=100)
            self._image = figure.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[]).imshow(frame)
            figure.show()
        self._image.set_data(frame)
        self._image.figure.canvas.draw_idle()
        self._image.figure.canvas.start_event_loop(1 / METADATA["render_fps"])


def _pyplot_with_a_screen() -> Any:
    from matplotlib import pyplot
    from matplotlib.backends import backend_registry

    _, toolkit = backend_registry.resolve_backend(pyplot.get_backend())
    return pyplot if toolkit else None
