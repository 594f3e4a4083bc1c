"""OpenSpiel is also the outside check of our exact solver."""

import copy
import pickle

import numpy as np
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


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_policy_and_its_agent_can_be_copied(copied):
    game = uno_env.load_game("your_call", rounds=1, hand_size=1, deck=["3/3", "1/0"])
    spiel = uno_env.openspiel_game(game)
    solver = cfr.CFRSolver(spiel)
    solver.evaluate_and_update_policy()
    learnt = copied(solver.average_policy())
    agent = agents.from_openspiel(learnt, learnt.game)
    gain = ours(agent, game)
    assert ours(copied(agent), game) == gain == pytest.approx(exploitability.nash_conv(learnt.game, learnt))


class Replays(policy.UniformRandomPolicy):
    """It goes by nothing but the state that the history leads to."""

    def action_probabilities(self, state, player_id=None):
        again = self.game.new_initial_state()
        for action in state.history():
            again.apply_action(action)
        assert (str(again), again.information_state_string()) == (
            str(state),
            state.information_state_string(),
        )
        self.table = str(again)
        return super().action_probabilities(again)


def play_through(game, skip_forced, moves):
    spiel = uno_env.openspiel_game(game, seed=1, skip_forced=skip_forced)
    agent = agents.from_openspiel(replays := Replays(spiel), spiel)
    env, checked = uno_env.env(game), 0
    for seed in range(3):
        env.reset(seed=seed)
        for _ in range(moves):
            if legal := env.legal_moves():
                action = agent.choose(env)
                if len(legal) > 1:
                    assert replays.table == game.render_text(env.view().transcript(0)[1])
                    checked += 1
                env.step(action)
    assert checked


@pytest.mark.parametrize("skip_forced", [False, True])
@pytest.mark.parametrize(
    "game", [uno_env.load_game("classic", deck="small", hand_size=5), small_games.your_call()], ids=str
)
def test_the_history_that_a_policy_sees_leads_to_the_game_on_the_table(game, skip_forced):
    play_through(game, skip_forced, moves=40)


@pytest.mark.parametrize("start", ["position", "illegal move"])
def test_a_game_that_no_history_leads_to_is_played_but_tells_none(start):
    spiel, env = uno_env.openspiel_game(skip_forced=True), uno_env.env("classic", on_illegal="penalty")
    env.reset(seed=0)
    if start == "position":
        env.reset(seed=1, options={"position": env.position()})
    else:
        env.step(int(env.view().action_mask[0].argmin()))
    while len(legal := env.legal_moves()) == 1:
        env.step(*legal.values())
    view = env.view()
    shares = agents.from_openspiel(policy.UniformRandomPolicy(spiel), spiel).policy(view)
    assert np.allclose(shares, view.action_mask / len(legal))
    with pytest.raises(uno_env.InputError, match="no history"):
        agents.from_openspiel(Replays(spiel), spiel).act(view)


@pytest.mark.parametrize("first_card", ["act", "number"])
@pytest.mark.parametrize("name", ["classic", "flip"])
def test_a_deal_without_reshuffles_has_its_history_too(name, first_card):
    game = uno_env.load_game(name, deck="small", hand_size=3, reshuffle=False, first_card=first_card)
    play_through(game, skip_forced=False, moves=3)
    spiel, batch = uno_env.openspiel_game(game), uno_env.batch(game, games=40)
    batch.reset()
    assert all(len(spiel.state_at(opening).history()) == game.deal.length for opening in batch.state[:, None])
