"""Deep Monte Carlo and neural fictitious self-play."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

import uno_env
from tests.commands import TINY_WITHOUT_PPO
from tests.training.configs import config_of
from training.algorithms.nfsp import Reservoir
from training.learning.checkpoints import pack, unpack
from training.learning.workers import start_learner
from training.rollouts.trajectories import LAST, Minibatch, Trajectories
from training.runs.launch import load_config
from training.train import resume, train

SIZES = {"games": 64, "rollout": 1024, "minibatch": 256}
BASE = TINY_WITHOUT_PPO | {"steps": 10**6}


def new(algorithm, **settings):
    return start_learner(config_of(**BASE | {"algorithm": algorithm, "learner": SIZES | settings}))


def one_game(**fields):
    """Two seats alternate, and seat 0 wins. `value` is the greatest Q at each decision."""
    return Trajectories(
        successor=np.array([2, 3, 4, LAST, LAST]),
        value=np.array([0.1, -0.2, 0.3, -0.4, 0.5], np.float32),
        reward=np.array([0, 0, 0, -1, 1], np.float32),
        **fields,
    )


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"q_lambda": 1}, [1, -1, 1, -1, 1]),
        ({"q_lambda": 0}, [0.3, -0.4, 0.5, -1, 1]),
        ({"q_lambda": 0.5}, [(0.3 + 0.75) / 2, (-0.4 - 1) / 2, (0.5 + 1) / 2, -1, 1]),
        ({"q_lambda": 1, "discount": 0.9}, [0.81, -0.9, 0.9, -1, 1]),
    ],
)
def test_dmcs_targets_by_hand(settings, expected):
    assert new("dmc", **settings).targets(one_game()) == pytest.approx(expected)


def test_the_loss_of_action_values_by_hand():
    """A play and a draw are legal, and are worth 0.1 · 3 - 0.04 and 0.1. At ε = 0.5 the baseline is 0.22."""
    learner = new("dmc", gap=0.1, play_bonus=0.04, epsilon=0.5)
    draw, logits = learner.policy.game.action_names.index("draw"), torch.full((2, 83), 9.0)
    logits[:, 0], logits[:, draw] = 3, 1
    batch = Minibatch(
        inputs=None, mask=logits < 9, action=torch.tensor([0, draw]), target=torch.tensor([1.0, 0])
    )
    loss = learner.q_loss(SimpleNamespace(forward=lambda *_: (logits, torch.tensor([0.5, -0.2]))), batch)
    assert loss.item() == pytest.approx(((0.5 + 0.04 - 1) ** 2 + (-0.2 - 0.12) ** 2) / 2)


def test_epsilon_is_the_share_of_uniform_moves():
    played = new("dmc", epsilon=0.4, rollout=4096).rollouts.collect()
    expected = 0.4 * (1 - 1 / played["mask"].sum(axis=1)).mean()
    assert (played["action"] != played["best"]).mean() == pytest.approx(expected, abs=0.025)


def test_nfsps_returns_stop_at_a_move_that_the_response_would_not_make():
    game = one_game(action=np.array([7, 7, 7, 7, 8]), best=np.full(5, 7))
    assert new("nfsp", q_lambda=0.5).targets(game) == pytest.approx([(0.3 + 0.5) / 2, -0.7, 0.5, -1, 1])


def test_the_average_policy_becomes_the_mix_of_the_responses_moves():
    learner, batch = new("nfsp"), uno_env.batch("casual", games=1, skip_forced=True)
    batch.reset()
    view = batch.view()
    first, second = np.flatnonzero(view.action_mask[0])[:2]
    rows = {"inputs": learner.policy.inputs(view), "mask": view.action_mask}
    learner.reservoir.offer(
        {name: row.repeat(4, axis=0) for name, row in rows.items()}
        | {"action": np.array([first, *[second] * 3])}
    )
    optimizer = torch.optim.Adam(learner.policy.network.parameters(), 0.002)
    for step in range(80):  # unless the rate falls, the samples' noise stays in the weights
        optimizer.param_groups[0]["lr"] = 0.002 * (1 - step / 80)
        learner.descend(optimizer, learner.average_loss())
    assert learner.policy.assess(view).probabilities[0, [first, second]] == pytest.approx(
        [0.25, 0.75], abs=0.05
    )


def test_a_seat_responds_for_a_whole_game_and_only_its_moves_are_imitated():
    learner = new("nfsp", anticipation=0.25, games=512)
    played = learner.rollouts.collect()
    linked = np.flatnonzero(played["successor"] >= 0)
    assert (played["responds"][linked] == played["responds"][played["successor"][linked]]).all()
    assert played["responds"].mean() == pytest.approx(0.25, abs=0.07)
    learner.remember(played)
    responses = played.ready[played["responds"][played.ready]]
    assert np.array_equal(learner.reservoir.state_dict()["rows"]["action"], played["best"][responses])


def test_the_reservoir_is_a_uniform_sample_of_all_that_it_was_offered():
    reservoir = Reservoir(2000, np.random.default_rng(0))
    for part in np.split(np.arange(20_000), 8):
        reservoir.offer({"action": part})
    kept = reservoir.arrays["action"]
    assert len(set(kept)) == 2000 and np.abs(np.bincount(kept // 5000) - 500).max() < 60


@pytest.mark.parametrize(("algorithm", "settings"), [("dmc", {}), ("nfsp", {"reservoir": 700})])
def test_each_resumes_exactly(algorithm, settings):
    alone, stopped, resumed = (new(algorithm, **settings) for _ in range(3))
    for learner in (*[alone] * 4, stopped, stopped):
        learner.advance()
    resumed.load_state_dict(unpack(pack(stopped.state_dict()))[0])
    resumed.advance(), resumed.advance()
    assert resumed.policy.to_bytes() == alone.policy.to_bytes() != stopped.policy.to_bytes()
    assert resumed.steps == alone.steps


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["dmc", "nfsp"])
def test_two_workers_learn_and_resume_exactly(tmp_path, algorithm):
    settings = {"steps": 300_000, "evaluation.opponents": ["random"], "evaluation.games": 20}
    settings |= {
        "evaluation.final_games": 2000,
        "learner.rollout": 4096,
        "learner.games": 256,
        "learner.minibatch": 1024,
    }
    alone = train(f"flip_{algorithm}", tmp_path / "alone", settings=settings, progress=False)
    assert alone.summary["win_rates"]["random"]["low"] > 0.55
    train(
        alone.config.model_dump(),
        tmp_path / "cut",
        callback=lambda row, _: row["steps"] < 10**5,
        progress=False,
    )
    assert resume(tmp_path / "cut", progress=False).agent.to_bytes() == alone.agent.to_bytes()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"learner": {"q_lambda": 2}}, "learner.q_lambda"),
        ({"learner": {"rollout": 8192, "minibatch": 10**6}}, "learner.minibatch: is more than"),
        ({"learner": {"reservoir": 5}}, "reservoir"),
        ({"algorithm": "ppo", "learner": {"games": 5}}, "reads `ppo`"),
        ({"algorithm": "dcm"}, "did you mean 'dmc'"),
    ],
)
def test_wrong_settings_are_refused(tmp_path, change, message):
    with pytest.raises(uno_env.InputError, match=message):
        train(BASE | {"algorithm": "dmc"} | change, tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("network", "temperature"), [({}, 1), ({"temperature": 0}, 0), ({"width": 32}, 1)])
def test_nfsp_samples_its_average_policy_unless_told_otherwise(network, temperature):
    config = load_config({"game": "classic", "algorithm": "nfsp", "network": network}, None)[0]
    assert config.network.temperature == temperature
