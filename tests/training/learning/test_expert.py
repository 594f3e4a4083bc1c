"""Expert iteration."""

import numpy as np
import pytest

import training
import uno_env
from tests.training.configs import config_of
from training.learning.checkpoints import pack, unpack
from training.learning.workers import start_learner
from training.rollouts.turns import Turn
from training.train import train

SIZES = {"games": 16, "rollout": 256, "minibatch": 128, "epochs": 1}


def new(game="classic", **settings):
    network = {"width": 32, "depth": 1}
    return start_learner(config_of(game=game, algorithm="expert", network=network, learner=SIZES | settings))


def decided(learner, hands):
    batch = uno_env.batch("classic", 1, autoreset=False, skip_forced=True)
    batch.reset(positions=[{"hands": hands, "discard_pile": ["red 5"]}])
    found = learner.decide(Turn(learner.policy, batch, np.arange(1), None, None))
    tried = found["tried"][found["weights"] > 0]
    goals = dict(zip(np.array(batch.game.action_names)[tried], found["goals"][0], strict=False))
    return goals, found["target"][0]


def test_a_moves_goal_follows_what_its_play_out_earns():
    """After the skip the seat goes out, and after the number the other does."""
    goals, _ = decided(new(gap=0.5, step=1), [["red skip", "red 1"], ["red 9"]])
    assert goals["play red skip"] == pytest.approx(2) and goals["play red 1"] == pytest.approx(-2)


def test_a_roll_out_is_not_cut_to_whole_minibatches():
    """Its minibatches are shares of the searched decisions, whatever their number."""
    assert len(new(rollout=250).rollouts.collect().ready) >= 250


def test_impatience_costs_a_winner_more_where_hands_are_large():
    blue = [f"blue {number}" for number in range(1, 10)] * 2
    targets = [
        decided(new(impatience=0.01), [["red 1"], other])[1] for other in (blue[:1], [*blue, "blue 0"])
    ]
    assert targets == pytest.approx([1 - 2 * 0.01001, 1 - 2 * 0.02])


@pytest.mark.parametrize("game", ["flip", {"name": "classic", "players": 4, "teams": True}], ids=str)
def test_it_goes_on_from_its_state_as_if_left_alone(game):
    learner, other = new(game), new(game)
    learner.advance()
    other.load_state_dict(unpack(pack(learner.state_dict()))[0])
    assert learner.advance() == other.advance()
    assert learner.policy.to_bytes() == other.policy.to_bytes()


def test_it_refuses_a_game_of_guesses():
    with pytest.raises(uno_env.InputError, match="finds no mixed strategy"):
        new("your_call")


@pytest.mark.slow
def test_a_short_run_improves_on_a_network_that_ppo_has_finished(tmp_path):
    config = {"game": "flip", "algorithm": "expert", "steps": 500_000, "evaluation": {"opponents": []}}
    student = train(config | {"network": {"weights": "pretrained-v1"}}, tmp_path, progress=False).agent
    assert training.win_rate(student, "pretrained-v1", "flip", 1500).low > 0.5
