"""The render modes that all envs share."""

from typing import Any

from gymnasium import logger

from uno_env.batching import Batch
from uno_env.checking import brief, suggestion

RENDER_MODES = ["ansi", "human"]
METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 2}


def check_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise ValueError(f"unknown render_mode {brief(mode)}; {suggestion(mode, RENDER_MODES)}")
    return mode


def render(batch: Batch, row: int, mode: str | None) -> str | None:
    if mode is None:
        logger.warn("render() does nothing without a render_mode, such as render_mode='ansi'")
    elif mode == "ansi":
        return batch.render(row)
    else:
        print(batch.render(row), end="\n\n")
    return None
