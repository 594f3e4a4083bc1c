import pytest
import torch

from training.learning import soap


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
