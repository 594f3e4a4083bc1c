"""A user's own term of PPO's loss."""

import inspect
from collections.abc import Mapping
from typing import Any

from torch import Tensor, nn

from agents.bots.importing import find
from agents.networks import NetworkAgent
from training.learning.distributions import MaskedCategorical
from training.rollouts.trajectories import Minibatch
from training.rollouts.turns import Fields
from uno_env.inputs.checks import InputError, brief


class ExtraLoss(nn.Module):
    """`term(batch, policy, value)` returns a tensor, or that and a dict of metrics.

    A class is made with the agent that learns, and if it is a module, its parameters are trained and saved.
    """

    def __init__(self, target: str, agent: NetworkAgent) -> None:
        super().__init__()
        found: Any = find(target)
        if isinstance(found, type):
            _require_arguments(target, found, "agent")
            found = found(agent)
        _require_arguments(target, getattr(found, "forward", found), "batch", "policy", "value")
        self.target, self.term = target, found
        self.fields: Fields = getattr(self.term, "fields", ())

    def forward(
        self, batch: Minibatch, policy: MaskedCategorical, value: Tensor
    ) -> tuple[Tensor, Mapping[str, Any]]:
        answer = self.term(batch, policy, value)
        term, metrics = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, {})
        if not (isinstance(term, Tensor) and term.ndim == 0 and isinstance(metrics, Mapping)):
            raise InputError(
                f"{self.target} must return a scalar tensor, or that and a dict, not {brief(answer)}"
            )
        return term, {"loss/extra": term, **metrics}


def _require_arguments(target: str, function: Any, *names: str) -> None:
    try:
        inspect.signature(function).bind(*names)
    except TypeError as error:
        raise InputError(f"{target} must take ({', '.join(names)}): {error}") from None
