import pytest
import torch

from training.learning import soap
from training.learning.base import OPTIMIZERS, restore, state_of
from training.learning.checkpoints import pack, unpack


def final_loss(make, matrix=lambda: torch.zeros(8, 3)):
    """Of a regression whose inputs are strongly correlated."""
    random = torch.Generator().manual_seed(0)
    turn = torch.linalg.qr(torch.randn(8, 8, generator=random)).Q
    inputs = torch.randn(256, 8, generator=random) * torch.logspace(0, -2, 8) @ turn
    targets = inputs @ torch.randn(8, 3, generator=random) + 1
    weights = list(map(torch.nn.Parameter, (matrix(), torch.zeros(()), torch.zeros(5))))
    optimizer = make(weights)
    for step in range(200):
        optimizer.param_groups[0]["lr"] = 0.2 * (1 - step / 200)
        optimizer.zero_grad()
        (loss := (inputs @ weights[0] + weights[1] - targets).square().mean()).backward()
        optimizer.step()
    assert not weights[2].any()  # it has no gradient
    return loss.item()


def test_correlated_inputs_hold_it_back_less_than_adam():
    assert final_loss(soap.Soap) < final_loss(torch.optim.Adam) / 2


def test_without_rotations_it_is_adam(monkeypatch):
    monkeypatch.setattr(soap, "LONGEST_AXIS", 0)
    adam = final_loss(lambda weights: torch.optim.Adam(weights, betas=soap.BETAS, eps=1e-6))
    assert abs(final_loss(soap.Soap) / adam - 1) < 0.01


@pytest.mark.parametrize("matrix", [lambda: torch.zeros(3, 8).T, lambda: torch.zeros(8, 6)[:, ::2]])
def test_the_order_of_a_weight_in_memory_does_not_matter(matrix):
    assert final_loss(soap.Soap, matrix) == pytest.approx(final_loss(soap.Soap), abs=1e-5)


def test_nor_does_it_to_adam_if_a_weight_has_gaps():
    with_gaps = final_loss(OPTIMIZERS["adam"], lambda: torch.zeros(8, 6)[:, ::2])
    assert with_gaps == pytest.approx(final_loss(OPTIMIZERS["adam"]), abs=1e-5)


@pytest.mark.parametrize(
    "make", [*OPTIMIZERS.values(), lambda weights: torch.optim.Adam(weights, fused=True)]
)
def test_a_transposed_weight_goes_on_alike_from_a_checkpoint(make):
    def after_two_steps(resumed):
        weight = torch.nn.Parameter(torch.zeros(3, 8).T)
        optimizer = make([weight])
        for gradient in torch.randn(2, 8, 3, generator=torch.Generator().manual_seed(0)):
            optimizer.zero_grad()
            (weight * gradient).sum().backward()
            optimizer.step()
            if resumed:
                restore(optimizer, unpack(pack(state_of(optimizer)))[0])
        return weight

    assert torch.equal(after_two_steps(resumed=True), after_two_steps(resumed=False))
