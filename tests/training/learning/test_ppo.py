import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import pytest
import torch

import training
import uno_env
from tests.commands import TINY
from tests.training.configs import config_of
from training.algorithms.ppo import PPOLearner, ppo_loss
from training.learning.checkpoints import pack, unpack
from training.learning.config import PPO
from training.learning.distributed import Group
from training.learning.distributions import MaskedCategorical
from training.learning.links import Pipes
from training.learning.policies import new_policy
from training.learning.workers import start_learner
from training.rollouts.trajectories import LAST, OPEN, Minibatch, Trajectories
from training.train import train


def test_gae_by_hand():
    # Two seats alternate, and seat 0 wins on decision 4. Decisions 5 and 6 are of a game that goes on.
    successor = np.array([2, 3, 4, LAST, LAST, 6, OPEN])
    value = np.array([0.1, -0.2, 0.3, -0.4, 0.5, 0.2, 0.6], np.float32)
    reward = np.array([0, 0, 0, -1, 1, 0, 0], np.float32)
    played = Trajectories(reward=reward, value=value, successor=successor)
    a4, a3 = 1 - 0.5, -1 + 0.4
    a2 = (0.5 - 0.3) + 0.5 * a4
    expected = [(0.3 - 0.1) + 0.5 * a2, (-0.4 + 0.2) + 0.5 * a3, a2, a3, a4, 0.6 - 0.2, 0]
    assert played.advantages(1, 0.5) == pytest.approx(expected)
    assert played.advantages(0.9, 0.5)[2] == pytest.approx(0.9 * 0.5 - 0.3 + 0.45 * a4)


def test_the_losses_by_hand():
    policy = MaskedCategorical(torch.zeros(2, 3), torch.tensor([[True, True, False]] * 2))
    batch = Minibatch(
        action=torch.tensor([0, 0]),
        log_probability=torch.tensor([0.25, 0.25]).log(),
        advantage=torch.tensor([1.0, -1.0]),
        target=torch.tensor([1.0, 0.0]),
    )
    found = ppo_loss(policy, torch.tensor([0.5, 0.0]), batch, clip=0.2)
    expected = {
        "policy": (-1.2 + 2) / 2,
        "value": 0.125,
        "entropy": np.log(2),
        "kl": 1 - np.log(2),
        "clipped": 1,
    }
    assert {name: term.item() for name, term in found._asdict().items()} == pytest.approx(expected)


def test_each_seat_has_a_trajectory_of_its_own_that_ends_with_its_own_reward():
    rollouts = start_learner(
        config_of(**TINY | {"game": {"name": "casual", "players": 3}, "opponents": {"self": 1}})
    ).rollouts
    for _ in range(3):
        buffer = rollouts.collect()
    successor, reward = buffer["successor"], buffer["reward"]
    assert set(reward[successor == LAST]) == {1, -0.5} and not reward[successor != LAST].any()
    assert (buffer["mask"].sum(axis=1) > 1).all()
    linked = np.flatnonzero(successor >= 0)
    assert (successor[linked] > linked).all() and len(set(successor[linked])) == len(linked)


def test_opponents_get_their_weights_share_of_the_games():
    opponents = start_learner(config_of(**TINY)).rollouts.opponents
    assert np.bincount(opponents.in_row + 1).tolist() == [32, 8, 8, 16]


def test_a_stalled_round_is_a_loss_in_training():
    config = config_of(**TINY | {"game": "classic", "ppo": TINY["ppo"] | {"stall_moves": 3}})
    buffer = start_learner(config).rollouts.collect()
    assert set(buffer["reward"][buffer["successor"] == LAST]) == {-1}


@pytest.mark.parametrize(
    ("algorithm", "kind"),
    [
        ("ppo", "cards"),
        *(
            pytest.param(*pair, marks=pytest.mark.slow)
            for pair in [("ppo", "symmetric"), ("ppo", "mlp"), ("sb3", "sb3")]
        ),
    ],
)
def test_a_short_run_really_learns(tmp_path, algorithm, kind):
    config = {
        "game": "flip",
        "algorithm": algorithm,
        "steps": 60_000 if kind == "cards" else 300_000,
        "opponents": {"random": 1},
        "network": {"kind": kind, "width": 32, "depth": 1},
        "ppo": {"games": 512, "rollout": 8192, "minibatch": 1024, "learning_rate": 5e-3},
        "evaluation": {"opponents": ["random"], "games": 100, "final_games": 2000},
    }
    result = train(config, tmp_path, progress=False)
    assert result.summary["win_rates"]["random"]["low"] > 0.57
    assert (
        training.win_rate(tmp_path, "random", "flip", 2000).win_rate
        == result.summary["win_rates"]["random"]["win_rate"]
    )


def test_three_workers_compute_the_gradient_that_one_would_on_the_same_data():
    """As in training, their shares are of one size."""
    config = config_of(**TINY)
    alone = start_learner(config)
    played = alone.rollouts.collect()
    data = {
        name: torch.from_numpy(played[name][:498]) for name in ("inputs", "mask", "action", "log_probability")
    }
    data |= {"advantage": torch.linspace(-1, 1, 498), "target": torch.linspace(1, -1, 498)}
    alone.learn(Minibatch(**data), 0.02)

    with ExitStack() as stack, ThreadPoolExecutor(3) as pool:
        streams = [{}, {}, {}]
        for rank in (1, 2):
            (down, to_worker), (up, to_leader) = (
                [
                    stack.enter_context(os.fdopen(end, mode))
                    for end, mode in zip(os.pipe(), ["rb", "wb"], strict=True)
                ]
                for _ in range(2)
            )
            streams[0][rank], streams[rank][0] = (up, to_worker), (down, to_leader)
        workers = [
            PPOLearner(config, new_policy(config, fresh=True), Group(rank, 3, Pipes(streams[rank])))
            for rank in range(3)
        ]
        shares = [Minibatch(**{name: tensor[rank::3] for name, tensor in data.items()}) for rank in range(3)]
        list(pool.map(PPOLearner.learn, workers, shares, [0.02] * 3))
    for worker in workers:
        for one, many in zip(*(each.policy.network.parameters() for each in (alone, worker)), strict=True):
            assert one.grad.any() or not one.numel()
            torch.testing.assert_close(many.grad, one.grad, rtol=1e-3, atol=1e-7)


def test_a_pull_keeps_the_policy_near_its_slow_copy_and_resumes_exactly():
    def trained(updates, state=None, **settings):
        learner = start_learner(config_of(**TINY | {"steps": 10**6, "ppo": TINY["ppo"] | settings}))
        if state:
            learner.load_state_dict(state)
        for _ in range(updates):
            learner.advance()
        return learner

    batch = uno_env.batch("casual", games=256)
    batch.reset()
    start, free, pulled, moving = (
        learner.policy.assess(batch.view()).probabilities
        for learner in (
            trained(0),
            trained(6),
            trained(6, pull=20, pull_rate=0),
            trained(6, pull=20, pull_rate=0.5),
        )
    )
    assert np.abs(pulled - start).mean() < np.abs(free - start).mean() / 2
    resumed = trained(3, trained(3, pull=20, pull_rate=0.5).state_dict(), pull=20, pull_rate=0.5)
    assert np.array_equal(resumed.policy.assess(batch.view()).probabilities, moving)


@pytest.mark.parametrize("kind", ["cards", "mlp"])
def test_soap_resumes_exactly(kind):
    settings = {"steps": 10**6, "network": {"kind": kind, "width": 32}}
    alone, stopped, resumed = (start_learner(config_of(**TINY | settings)) for _ in range(3))
    for learner in (*[alone] * 4, stopped, stopped):
        learner.advance()
    resumed.load_state_dict(unpack(pack(stopped.state_dict()))[0])
    resumed.advance(), resumed.advance()
    assert resumed.policy.to_bytes() == alone.policy.to_bytes() != stopped.policy.to_bytes()
    assert resumed.steps == alone.steps


def test_the_recipe_that_ships_learns_uno(tmp_path):
    """It starts at about 40%."""
    settings = {
        "steps": 150_000,
        "evaluation": {"opponents": ["heuristic"], "games": 1000, "final_games": 2000},
    }
    result = train("small_ppo", tmp_path, settings=settings, progress=False)
    assert (result.config.network.kind, result.config.ppo.optimizer) == ("cards", "soap")
    assert (
        result.metrics[0]["win_rate_high/heuristic"] < 0.5 < result.summary["win_rates"]["heuristic"]["low"]
    )


def test_the_learning_rate_rises_through_the_warmup_and_then_falls():
    settings = PPO(rollout=100, warmup=400, learning_rate=1)
    rates = [settings.annealed(steps, 1000)[0] for steps in (0, 100, 300, 500, 1000)]
    assert rates == pytest.approx([0.25, 0.45, 0.7, 0.5, 0])


def test_a_lead_in_takes_games_of_one_length_out_of_step():
    ppo = {"games": 96, "rollout": 384, "minibatch": 128, "lead_in": 24}
    learner = start_learner(config_of(game={"name": "your_call", "rounds": 1, "hand_size": 4}, ppo=ppo))
    assert all(learner.advance()["games/ended"] > 5 for _ in range(4))


def test_after_a_lead_in_the_first_rollout_has_games_that_end():
    def first_update(lead_in):
        ppo = {"games": 256, "rollout": 512, "minibatch": 256, "lead_in": lead_in}
        learner = start_learner(config_of(game="flip", ppo=ppo, network={"width": 32}))
        return learner.advance()["games/ended"], learner.steps

    ended, steps = first_update(64)
    assert first_update(0)[0] < 2 and ended > 5 and steps < 1500
