"""OpenSpiel is also the outside check of our exact solver."""

import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import cfr, exploitability

import agents
import training
import uno_env
from tests import small_games
from training.exploit import exact
from training.tournament import tournament


def ours(agent, game):
    return exact(agent, game, progress=False).nash_conv


@pytest.mark.parametrize(
    "game",
    [
        small_games.your_call(),
        small_games.your_call(reward="points"),
        pytest.param(small_games.uno(), marks=pytest.mark.slow),
    ],
    ids=repr,
)
def test_nash_conv_agrees_for_uniform_and_for_a_cfr_policy(game):
    spiel = uno_env.openspiel_game(game, skip_forced=True)
    cached = pyspiel.load_game(f"cached_tree(game={spiel})")
    solver = pyspiel.CFRSolver(cached)
    for _ in range(3):
        solver.evaluate_and_update_policy()
    learnt, uniform = solver.tabular_average_policy(), pyspiel.UniformRandomPolicy(cached)
    theirs = [pyspiel.nash_conv(cached, one, True) for one in (uniform, learnt)]
    assert [ours("uniform", game), ours(agents.from_openspiel(learnt, spiel), game)] == pytest.approx(
        theirs, abs=1e-7
    )
    assert abs(theirs[0] - theirs[1]) > 0.001


def test_a_policy_of_their_python_cfr_enters_a_tournament(tmp_path):
    game = uno_env.load_game("your_call", rounds=1, hand_size=1, deck=["3/3", "1/0", "0/1"])
    spiel = uno_env.openspiel_game(game)
    solver = cfr.CFRPlusSolver(spiel)
    for _ in range(10):
        solver.evaluate_and_update_policy()
    agent = agents.from_openspiel(solver.average_policy(), spiel)
    assert ours(agent, game) == pytest.approx(
        2 * exploitability.exploitability(spiel, solver.average_policy())
    )
    played = tournament({"cfr": agent, "uniform": "uniform"}, game, games=200, out=tmp_path, progress=False)
    assert played.summary["pairings"][0]["low"] > 0.7


def test_it_plays_a_game_that_shuffles_and_no_other_than_its_own():
    spiel = uno_env.openspiel_game("casual")
    agent = agents.from_openspiel(policy.UniformRandomPolicy(spiel), spiel)
    assert training.win_rate(agent, "uniform", "casual", games=6).games == 6
    with pytest.raises(uno_env.InputError, match="a policy for casual-v0, not flip-v0"):
        training.win_rate(agent, game="flip")
    with pytest.raises(uno_env.InputError, match="no OpenSpiel policy"):
        agents.from_openspiel({}, spiel)
