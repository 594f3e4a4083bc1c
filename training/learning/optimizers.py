"""The optimisers that a config can name."""

from collections.abc import Callable
from functools import partial

import torch
from torch import nn

from training.learning.soap import Soap

OPTIMIZERS: dict[str, Callable[[list[nn.Parameter]], torch.optim.Optimizer]] = {
    "adam": partial(torch.optim.Adam, eps=1e-5, fused=True),
    "soap": Soap,
}


def new_optimizer(name: str, *modules: nn.Module) -> torch.optim.Optimizer:
    """Set its rate with `set_rate` before a step."""
    return OPTIMIZERS[name]([p for p in nn.ModuleList(modules).parameters() if p.requires_grad])


def set_rate(optimizer: torch.optim.Optimizer, rate: float) -> None:
    optimizer.param_groups[0]["lr"] = rate
