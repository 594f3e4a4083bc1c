"""The state of each part that a learner may hold, as data for a checkpoint."""

from typing import Any

import numpy as np
from torch import nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler

from agents.networks import NetworkAgent


def parameters_of(optimizer: Optimizer) -> list[nn.Parameter]:
    """Those that it moves. SOAP's groups hold stand-ins, so it lists them as `weights`."""
    listed = getattr(optimizer, "weights", None)
    return listed or [parameter for group in optimizer.param_groups for parameter in group["params"]]


def _inner(part: Any) -> Any:
    return part.network if isinstance(part, NetworkAgent) else part


def has_state(part: Any, besides: nn.Module) -> bool:
    saves = isinstance(part, np.random.Generator) or hasattr(_inner(part), "load_state_dict")
    return saves and _inner(part) is not besides


def state_of(part: Any) -> Any:
    """Of an optimiser, its moments alone: its settings come from the config, and differ between releases."""
    if isinstance(part, np.random.Generator):
        return part.bit_generator.state
    if isinstance(part, Optimizer):
        return {str(place): moments for place, moments in part.state_dict()["state"].items()}
    return _inner(part).state_dict()


def restore(part: Any, state: Any) -> None:
    if isinstance(part, np.random.Generator):
        part.bit_generator.state = state
    elif isinstance(part, Optimizer):
        moments = {int(place): values for place, values in state.items()}
        part.load_state_dict({**part.state_dict(), "state": moments})
    else:
        _inner(part).load_state_dict(state)
    if isinstance(part, LRScheduler):
        for group, rate in zip(part.optimizer.param_groups, part.get_last_lr(), strict=True):
            group["lr"] = rate
