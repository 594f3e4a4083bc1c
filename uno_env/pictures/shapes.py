"""What a picture is made of. Sizes are in pixels, from the top left."""

import math
from typing import Literal, NamedTuple

INK, PAPER, FAINT = "#1c1c1c", "#ffffff", "#5c6268"


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str | None
    radius: float = 0
    outline: str | None = None
    line: float = 1
    """The outline's width. It lies inside the box."""


class Polygon(NamedTuple):
    points: tuple[tuple[float, float], ...]
    fill: str


class Text(NamedTuple):
    x: float
    y: float
    """Of the baseline."""
    text: str
    size: float
    fill: str = INK
    anchor: Literal["start", "middle"] = "middle"
    bold: bool = False


Shape = Box | Polygon | Text


def text_width(text: str, size: float) -> float:
    """Enough for the common sans-serif fonts, since an SVG's font is the reader's."""
    return 0.6 * size * len(text)


def polygon(x: float, y: float, scale: float, corners: list[tuple[float, float]], fill: str) -> Polygon:
    return Polygon(tuple((x + scale * across, y + scale * down) for across, down in corners), fill)


def ring_of(radii: list[float], turn: float = 0) -> list[tuple[float, float]]:
    """Corners at equal angles round the origin, the first at the top unless `turn` moves it."""
    angles = [2 * math.pi * (place / len(radii) + turn) for place in range(len(radii))]
    return [(radius * math.sin(a), -radius * math.cos(a)) for radius, a in zip(radii, angles, strict=True)]


def cross(arm: float, turn: float = 0) -> list[tuple[float, float]]:
    """The corners of a plus sign whose arms are `2 * arm` wide."""
    angles = [2 * math.pi * (quarter / 4 + turn) for quarter in range(4)]
    return [
        (x * math.cos(a) - y * math.sin(a), x * math.sin(a) + y * math.cos(a))
        for a in angles
        for x, y in ((-arm, -1), (arm, -1), (arm, -arm))
    ]
