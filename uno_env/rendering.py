"""The render modes that all envs share."""

import textwrap
from typing import Any

import numpy as np
from gymnasium import logger

from uno_env.batching import Batch
from uno_env.checking import brief, suggestion
from uno_env.core.records import Array

RENDER_MODES = ["ansi", "rgb_array", "human"]
FRAME = (960, 540)
TEXT_SIZES = (18, 14, 11, 8)
METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 2}


def check_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise ValueError(f"unknown render_mode {brief(mode)}; {suggestion(mode, RENDER_MODES)}")
    return mode


def render(batch: Batch, row: int, mode: str | None) -> str | Array | None:
    if mode is None:
        logger.warn("render() does nothing without a render_mode, such as render_mode='ansi'")
    elif mode == "ansi":
        return batch.render(row)
    elif mode == "rgb_array":
        return _frame(batch.render(row))
    else:
        print(batch.render(row), end="\n\n")
    return None


def _frame(text: str) -> Array:
    """The text as a picture of one size, in the largest type that fits."""
    from PIL import Image, ImageDraw

    width, height = FRAME
    for size in TEXT_SIZES:
        lines = [part for line in text.splitlines() for part in textwrap.wrap(line, int(1.8 * width / size))]
        if (len(lines) + 2) * 1.4 * size <= height:
            break
    image = Image.new("RGB", FRAME, "white")
    ImageDraw.Draw(image).multiline_text((size, size), "\n".join(lines), fill="black", font_size=size)
    return np.array(image)
