"""Magnetic mirror descent."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from tests.commands import SMALL_YOUR_CALL
from tests.training.configs import config_of
from training.learning.checkpoints import pack, unpack
from training.learning.distributions import MaskedCategorical
from training.learning.workers import start_learner
from training.rollouts.trajectories import LAST, Minibatch
from training.train import train

SIZES = {"games": 32, "rollout": 512, "minibatch": 256}


def new(game=SMALL_YOUR_CALL, vary={}, algorithm="mmd", **settings):  # noqa: B006
    network = {"width": 32, "depth": 1}
    return start_learner(
        config_of(game=game, vary=vary, algorithm=algorithm, network=network, learner=SIZES | settings)
    )


def test_the_objective_peaks_at_the_papers_closed_form():
    """π ∝ (π_t · ρ^(ηβ) · exp(η q))^(1 / (1 + ηα + ηβ)). The move made gets its surprise over its chance."""
    learner, alpha, beta, eta = new(beta=0.4, eta=3), 0.2, 0.4, 3
    last, magnet = torch.tensor([[[0.5, 0.3, 0.2]], [[0.1, 0.6, 0.3]]]).log()
    learner.magnet = SimpleNamespace(forward=lambda *_: (magnet, None))
    mask, gains = torch.ones(1, 3, dtype=torch.bool), torch.tensor([[0.1, -0.3, 0.2]])
    batch = Minibatch(
        inputs=None,
        is_guess=False,
        mask=mask,
        logits=last,
        gains=gains,
        action=torch.tensor([2]),
        surprise=torch.tensor([0.1]),
    )
    q = torch.tensor([[0.1, -0.3, 0.2 + 0.1 / 0.2]])
    best = ((last + eta * beta * magnet + eta * q) / (1 + eta * alpha + eta * beta)).requires_grad_()
    for logits, is_peak in ((best, True), (last.clone().requires_grad_(), False)):
        (slope,) = torch.autograd.grad(
            learner.objective(MaskedCategorical(logits, mask), batch, alpha), logits
        )
        assert (slope.abs().max() < 1e-6) == is_peak


def test_a_decisions_luck_includes_that_of_the_other_seats_moves():
    """Only after a game's last call does no other seat decide, and so add its luck."""
    learner = new()
    learner.critic.layers[1].weight.data.normal_()
    played = learner.rollouts.collect()
    own = played["gains"][np.arange(len(played["action"])), played["action"]]
    names = np.array(learner.policy.game.action_names)[played["action"]]
    is_final = (played["successor"] == LAST) & np.isclose(played["luck"], own)
    assert is_final.any() and set(names[is_final]) == {"call up", "call side"}
    assert not np.allclose(played["luck"], own) and abs(played["luck"].mean()) < 0.2 * played["luck"].std()


@pytest.mark.parametrize(
    ("game", "vary", "settings"),
    [
        ("flip", {}, {}),
        ({"name": "classic", "players": 4, "teams": True}, {}, {"critic": 8}),
        ({"name": "your_call", "rounds": 1}, {"players": [2, 3]}, {"critic": 8}),
        (SMALL_YOUR_CALL, {}, {"algorithm": "league", "attackers": 2, "attacker_steps": 600}),
    ],
    ids=str,
)
def test_it_plays_any_table_and_goes_on_from_its_state_as_if_left_alone(game, vary, settings):
    learner, other = new(game, vary, **settings), new(game, vary, **settings)
    for _ in range(3):
        learner.advance()
    other.load_state_dict(unpack(pack(learner.state_dict()))[0])
    assert learner.advance() == other.advance()
    assert learner.policy.to_bytes() == other.policy.to_bytes()


def test_the_policys_own_value_does_not_add_up_the_critics_corrections():
    def own_targets(correction):
        learner, seen = new(), []
        learner.critic.layers[1].bias.data[-1] = correction
        learner.improve = lambda batch, *_: seen.append(batch.own_target) or {}
        learner.fit_critic = lambda *_: {}
        learner.advance()
        return torch.cat(seen)

    torch.testing.assert_close(own_targets(0), own_targets(5), atol=1e-4, rtol=0)


def test_a_new_attacker_replaces_the_weakest_and_the_strongest_is_met_most():
    league = new(algorithm="league", attackers=3, attacker_steps=512)
    league.advance()
    first = list(league.attackers.learners)
    assert [one.steps >= 512 for one in first] == [False, False, True]
    for one, earns in zip(first, [0.4, -0.5, 0.3], strict=True):
        one.earns = earns
    league.advance()
    assert [one in first for one in league.attackers.learners] == [True, False, True]
    opponents = league.rollouts.opponents
    rows = [(opponents.in_row == opponents.agents.index(one)).sum() for one in league.attackers.seated]
    assert rows[0] > rows[2] > rows[1] == 0


@pytest.mark.slow
def test_it_nears_an_equilibrium_where_ppo_cycles(tmp_path):
    config = {"game": SMALL_YOUR_CALL, "steps": 1_500_000, "evaluation": {"opponents": [], "exact": True}}
    ends = {
        name: train(config | {"algorithm": name}, tmp_path / name, progress=False).summary["exploitability"]
        for name in ("mmd", "ppo")
    }
    assert ends["mmd"] < 0.12 and ends["ppo"] > 0.3
