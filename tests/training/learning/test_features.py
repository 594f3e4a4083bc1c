"""A user's own features, beside those of `cards` and `lines`."""

import numpy as np
import pytest
import torch

import agents
import training
import uno_env
from tests.commands import TINY
from tests.training.configs import config_of
from training.learning.policies import new_policy
from training.learning.workers import start_learner
from training.train import resume, train

IDEAS = """
import numpy as np

def zeros(view):
    return np.zeros((len(view), 2)), np.zeros((*view.action_mask.shape, 3))

def noise(view):
    rng = np.random.default_rng(0)
    return rng.normal(size=(len(view), 2)), rng.normal(size=(*view.action_mask.shape, 3))

def hint(view):
    return None, 5 * (view.action_mask.cumsum(1) == 2)[..., None]

def second(table):
    return table.legal_moves[1]

def by_table(view):
    return view.seat[:, None], None

def bare(view):
    return np.zeros((len(view), 2))

def flat(view):
    return None, np.zeros(view.action_mask.shape)

def endless(view):
    return np.full((len(view), 1), np.inf), None
"""
GAMES = ["flip", {"name": "your_call", "rounds": 1}]


@pytest.fixture(scope="module")
def ideas(tmp_path_factory):
    (file := tmp_path_factory.mktemp("ideas") / "ideas.py").write_text(IDEAS)
    return file


def with_features(name, **settings):
    return TINY | {"network": TINY["network"] | {"features": name}} | settings


def view_of(game):
    batch = uno_env.batch(game, 50, skip_forced=True)
    batch.reset()
    for _ in range(30):
        batch.step(batch.random_actions())
    return batch.view()


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_with_features_that_are_all_zero_it_learns_as_it_does_without(ideas, game):
    plain, extended = (
        start_learner(config_of(**with_features(name, game=game))) for name in (None, f"{ideas}:zeros")
    )
    for _ in range(3):
        assert plain.advance() == pytest.approx(extended.advance(), rel=1e-3, abs=1e-6)


@pytest.mark.parametrize("game", GAMES, ids=str)
def test_a_feature_by_move_is_learnt_from_and_saved(tmp_path, ideas, game):
    """The teacher makes the second legal move, which the feature marks."""
    config = with_features(f"{ideas}:hint", game=game, algorithm="imitation", ppo=None, opponents={"self": 1})
    result = train(config | {"learner": {"teacher": f"{ideas}:second"}}, tmp_path, progress=False)
    view = view_of(result.agent.game)
    moves = agents.load(f"{tmp_path}(features={ideas}:hint)").act(view)
    assert (moves == (view.action_mask.cumsum(1) == 2).argmax(1)).mean() > 0.9
    assert resume(tmp_path, settings={"steps": 9000}, progress=False).summary["steps"] >= 9000
    with pytest.raises(ValueError, match=r"needs code of its own.*\(features=.*ideas.py:hint\)"):
        agents.load(tmp_path)
    with pytest.raises(ValueError, match=r"it reads \[0, 1\] features, but .* returns \[2, 3\]"):
        agents.load(tmp_path, features=f"{ideas}:zeros")


def test_the_kernels_and_the_torch_module_agree_on_them(ideas):
    agent = new_policy(config_of(**with_features(f"{ideas}:noise", game="flip")), fresh=True)
    for weight in agent.network.parameters():
        weight.data.normal_(std=0.1)
    view = view_of("flip")
    inputs, mask, found = torch.from_numpy(agent.inputs(view)), torch.from_numpy(view.action_mask), []
    for logits, value in (agent.forward(inputs, mask), agent.network.from_inputs(inputs, mask)):
        loss = logits.sin()[mask].mean() + value.cos().mean()
        found.append(
            [logits, value, *torch.autograd.grad(loss, [agent.network.own_table, agent.network.own_move])]
        )
    torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)
    assert all(gradient.abs().max() > 1e-3 for gradient in found[0][2:])


@pytest.mark.parametrize("game", ["flip", "your_call"])
def test_they_can_be_added_to_finished_weights_without_changing_a_move(ideas, game):
    network = {"weights": "pretrained", "features": f"{ideas}:by_table"}
    agent, view = new_policy(config_of(game=game, network=network), fresh=True), view_of(game)
    assert np.allclose(agent.assess(view).value, agents.load("pretrained").assess(view).value, atol=1e-5)
    searching = agents.load("search", base=agent, worlds=2, horizon=1)
    assert training.win_rate(searching, "random", game, 2).games == 2


@pytest.mark.parametrize(
    ("network", "message"),
    [
        ({"features": "bare"}, r"network.features: .*must return \(by_table, by_move\)"),
        ({"features": "flat"}, r"It returned float64 of shape \(3, 83\)"),
        ({"features": "endless"}, "not finite"),
        ({"features": "zeros", "kind": "mlp"}, "are for `cards` and `lines`"),
        ({"features": "zeros", "kind": "mlp", "encoder": "x.py:y"}, "cannot go with `encoder`"),
    ],
)
def test_a_mistake_in_them_is_named(tmp_path, ideas, network, message):
    with pytest.raises(ValueError, match=message):
        train(TINY | {"network": network | {"features": f"{ideas}:{network['features']}"}}, tmp_path)
