"""A drawing as pixels."""

import functools
from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from uno_env.core.structs import Array
from uno_env.pictures.arranging import BACKGROUND, Drawing, Placed
from uno_env.pictures.scene import Box, Polygon, Shape

OVERSAMPLING = 2
"""Pillow does not smooth the edges of shapes, so it draws larger and then shrinks."""
LARGEST_ZOOM = 1.5


@functools.lru_cache(maxsize=64)
def _font(size: int) -> Any:
    return ImageFont.load_default(max(size, 1))


def _draw(pen: ImageDraw.ImageDraw, parts: Iterable[Shape | Placed], x: float, y: float, zoom: float) -> None:
    for part in parts:
        if isinstance(part, Polygon):
            pen.polygon([(x + zoom * across, y + zoom * down) for across, down in part.points], part.fill)
            continue
        left, top = x + zoom * part.x, y + zoom * part.y
        if isinstance(part, Placed):
            _draw(pen, part.card.art, left, top, zoom)
        elif isinstance(part, Box):
            corners = (left, top, left + zoom * part.width, top + zoom * part.height)
            line = max(round(zoom * part.line), 1)
            pen.rounded_rectangle(corners, zoom * part.radius, part.fill, part.outline, line)
        else:
            font, anchor = _font(round(zoom * part.size)), "ms" if part.anchor == "middle" else "ls"
            weight = zoom * part.size / 36 * part.bold
            pen.text((left, top), part.text, part.fill, font, anchor, stroke_width=weight)


def pixels(drawing: Drawing, width: int, height: int) -> Array:
    """(height, width, 3) uint8, with the drawing in the middle, as large as fits."""
    zoom = OVERSAMPLING * min(width / drawing.width, height / drawing.height, LARGEST_ZOOM)
    image = Image.new("RGB", (OVERSAMPLING * width, OVERSAMPLING * height), BACKGROUND)
    left, top = (image.width - zoom * drawing.width) / 2, (image.height - zoom * drawing.height) / 2
    _draw(ImageDraw.Draw(image), drawing.parts, left, top, zoom)
    return np.array(image.reduce(OVERSAMPLING))
