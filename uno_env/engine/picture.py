"""One moment of one game, as a seat sees it or with all hands open."""

from collections.abc import Sequence
from typing import Any

from uno_env.core.structs import RUNNING, TRUNCATED, Array
from uno_env.games.base import Game
from uno_env.pictures import svg
from uno_env.pictures.arranging import Drawing, arrange

FRAME = (1120, 800)
WIDTHS = (760, 1080, 1600)
"""A crowded table spreads out, so that it needs fewer lines."""
LONGEST_NAME = 24


def _shortened(name: str) -> str:
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 3]}..."


class Picture:
    """It shows itself in a notebook. `svg()` and `rgb_array()` are public; the rest serves the play page."""

    def __init__(self, game: Game, state: Any, seat: int | None, names: Sequence[str] | None = None) -> None:
        """With a `seat`, it holds only what that seat may know, and so not which other seat is to move."""
        self.scene, self.viewer, seats = game.scene(state, seat), seat or 0, range(game.players)
        self.titles = [f"seat {other}" for other in seats]
        if names:
            self.titles = [
                f"{title}: {_shortened(name)}" for title, name in zip(self.titles, names, strict=True)
            ]
        self.marked: list[int] = []
        """The seat to move, or the winners."""
        if state["status"] == TRUNCATED:
            self.headline = "The game was stopped at its limit."
        elif state["status"] != RUNNING:
            self.marked = [other for other in seats if state["winners"] >> other & 1]
            winners = " and ".join(map(str, self.marked))
            self.headline = f"Seat {winners} wins." if len(self.marked) == 1 else f"Seats {winners} win."
        elif self.scene.question:
            self.marked = [int(state["turn"])]
            self.headline = f"Seat {state['turn']} is asked to {self.scene.question}."
        else:
            self.headline = f"Seat {seat} is waiting."

    def drawing(self) -> Drawing:
        narrow = self._arranged(WIDTHS[0])
        return narrow if narrow.height <= FRAME[1] else self._arranged(WIDTHS[1])

    def _arranged(self, width: float) -> Drawing:
        return arrange(self.scene, self.headline, self.titles, self.viewer, self.marked, width)

    def svg(self) -> str:
        """The text of an SVG file. It is as tall as the table needs."""
        return svg.drawing_svg(self.drawing(), self.headline)

    def rgb_array(self) -> Array:
        """(800, 1120, 3) uint8, whatever the table, so that frames can make a film."""
        from uno_env.pictures.raster import pixels  # Pillow is slow to import

        layouts = map(self._arranged, WIDTHS)
        return pixels(min(layouts, key=lambda d: max(d.width / FRAME[0], d.height / FRAME[1])), *FRAME)

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"Picture({self.headline!r})"
