"""SOAP (Vyas et al., 2024): Adam, run in the eigenbases of each matrix's gradients.

A network's inputs and units are strongly correlated, and Adam scales only one weight at a time. After the
rotation it also speeds up the directions in which those correlations make the loss flat.
"""

from typing import Any

import torch
from torch import Tensor, nn

BETAS = (0.9, 0.99)
REFRESH = 32
"""Steps between eigendecompositions. Before that many, there is one at each power of two."""
LONGEST_AXIS = 1024
"""A longer axis is not rotated, since its eigendecomposition would outweigh the rest."""

Bases = list[Tensor | None]
"""For a matrix's rows and for its columns. None leaves an axis as it is."""


class Soap(torch.optim.Adam):
    """Adam's own parameters are only the rotated steps, and its state holds the bases too."""

    def __init__(self, weights: list[nn.Parameter]) -> None:
        self.weights = weights
        # The fused step pairs its tensors by their order in memory, so these go by rows for any weight.
        steps = [weight.new_zeros(torch.atleast_2d(weight).shape) for weight in weights]
        super().__init__(steps, betas=BETAS, eps=1e-6, fused=True)

    def zero_grad(self, set_to_none: bool = True) -> None:
        for weight in self.weights:
            weight.grad = None

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        moving = []
        for weight, step in zip(self.weights, self.param_groups[0]["params"], strict=True):
            step.grad = None
            if weight.grad is not None:
                gradient, bases = torch.atleast_2d(weight.grad), self.state[step].get("bases", [None, None])
                step.zero_().grad = _into(bases, gradient).contiguous()
                moving.append((weight, step, gradient, bases))
        super().step()
        for weight, step, gradient, bases in moving:
            weight.add_(_out_of(bases, step).view_as(weight))
            _follow(self.state[step], gradient, bases)


def _into(bases: Bases, matrix: Tensor) -> Tensor:
    rows, columns = bases
    matrix = matrix if rows is None else rows.mT @ matrix
    return matrix if columns is None else matrix @ columns


def _out_of(bases: Bases, matrix: Tensor) -> Tensor:
    return _into([None if basis is None else basis.mT for basis in bases], matrix)


def _follow(state: dict[str, Any], gradient: Tensor, bases: Bases) -> None:
    """Add a gradient to the running covariances, and when it is time, turn the bases to match them."""
    covariances = state.setdefault("covariances", [None, None])
    for axis, side in enumerate((gradient, gradient.mT)):
        if side.shape[-2] <= LONGEST_AXIS:
            known, new = covariances[axis], side @ side.mT
            covariances[axis] = new if known is None else new.add_(known, alpha=BETAS[1])
    count = state["count"] = state.get("count", 0) + 1
    if count % REFRESH == 0 or REFRESH % count == 0:
        state["bases"] = [
            None if covariance is None else _eigenvectors(covariance) for covariance in covariances
        ]
        state["exp_avg"].copy_(_into(state["bases"], _out_of(bases, state["exp_avg"])))


def _eigenvectors(covariance: Tensor) -> Tensor:
    """In the order of their eigenvalues, so that Adam's second moments still fit them."""
    exact = covariance.cpu().nan_to_num().double()  # mps has no doubles
    return torch.linalg.eigh(exact).eigenvectors.to(covariance).contiguous()
