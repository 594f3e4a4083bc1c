"""The networks that ship with the package."""

from pathlib import Path

import uno_env
from agents.base import Agent
from agents.pretrained import v0, v1
from uno_env.inputs.checks import InputError


def weights_for(game: uno_env.Game, version: str | None) -> Path:
    """Those to start training from: `pretrained-v0`'s if that is named, and otherwise the newest."""
    return v0.weights_for(game) if version == "pretrained-v0" else v1.Pretrained.file_for(game)


def strongest_for(game: uno_env.Game) -> str:
    """The agent that a command takes if none is named."""
    try:
        v1.Pretrained.file_for(game)
    except InputError:
        return "heuristic"
    return "pretrained"


def is_calibrated(agent: Agent) -> bool:
    """Whether its value is what it earns against itself."""
    return isinstance(agent, v1.Pretrained) and agent.temperature is None
