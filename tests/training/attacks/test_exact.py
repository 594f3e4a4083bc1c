import numpy as np
import pytest

import agents
import training
import uno_env
from tests import small_games
from tests.commands import assert_refused, run
from training.exploit import exact

PENNIES = uno_env.load_game("your_call", rounds=1, hand_size=1, deck=["1/0", "0/1"])
"""Each seat picks a card, and scores a point if the other calls the way that shows its 1."""


def solved(agent, game):
    return exact(agent, game, progress=False)


class LeansUp:
    """It picks and calls evenly, but for calling `up` three times in four."""

    def act(self, view):
        bounds = self.chances(view).cumsum(axis=1)
        return (bounds > view.random_keys(0)[:, None] / 2**63).argmax(axis=1)

    def chances(self, view):
        odds = view.action_mask * np.where(np.array(view.game.action_names) == "call up", 3, 1)
        return odds / odds.sum(axis=1, keepdims=True)


class TellsItsPolicy(LeansUp):
    policy = LeansUp.chances


def test_matching_pennies_by_hand():
    """The response scores 3 times in 4, and the agent half the time: it wins 3/8 and ties 1/2."""
    assert solved("uniform", PENNIES).nash_conv == pytest.approx(0, abs=1e-12)
    found = solved(TellsItsPolicy(), PENNIES)
    assert (found.win_rate, found.nash_conv, found.estimated) == (5 / 8, 2 * (3 / 8 - 1 / 8), False)


def test_an_agent_that_mixes_without_a_policy_is_sampled_and_marked():
    found = solved(LeansUp(), small_games.your_call())
    assert found.estimated
    assert 0 < found.win_rate - solved(TellsItsPolicy(), small_games.your_call()).win_rate < 0.1


def test_a_function_that_never_varies_is_solved_exactly():
    found = solved(lambda table: table.legal_moves[0], PENNIES)
    assert (found.by_seat, found.nash_conv, found.estimated) == ((1, 1), 2, False)


def test_a_bots_memory_holds_its_own_earlier_decisions():
    def choose(table):
        earlier = table.memory.setdefault("asked", [])
        assert earlier == ["pick"] * (table.asked == "call")
        earlier.append(table.asked)
        return table.legal_moves[-1]

    assert solved(choose, PENNIES).win_rate == 1


def test_a_network_under_the_name_policy_is_not_taken_for_the_method():
    bot = LeansUp()
    bot.policy = type("Network", (), {"__call__": lambda self, observation, mask: None})()
    assert agents.load(bot).policy is None


@pytest.mark.parametrize(
    ("answer", "message"),
    [(lambda mask: mask[:, :2], "shape"), (lambda mask: mask * 1.0, "probability of 1")],
)
def test_a_wrong_policy_is_refused(answer, message):
    class Wrong(LeansUp):
        def policy(self, view):
            return answer(view.action_mask)

    with pytest.raises(uno_env.InputError, match=message):
        solved(Wrong(), PENNIES)


def test_sorting_the_hands_changes_nothing():
    game, agent = (
        small_games.uno(["red 1", "red 1", "blue 1", "blue skip", "wild", "wild_draw_four"]),
        agents.load("heuristic"),
    )
    quick, agent.reads_only_observations = solved(agent, game), False
    assert quick.by_seat == pytest.approx(solved(agent, game).by_seat, abs=1e-12)


def test_no_agent_beats_the_best_response():
    game = small_games.uno()
    assert training.win_rate("heuristic", "random", game, 4000).low < solved("random", game).win_rate


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("classic", {"deck": "tiny", "hand_size": 2}, "need not end.*\n.*reshuffle=false"),
        ("flip", {"reshuffle": False}, "more than 300,000,000 positions.*\n.*deck=tiny"),
        ("your_call", {}, "positions.*\n.*rounds=1"),
        ("your_call", {"players": 3}, "two seats"),
    ],
)
def test_a_game_that_is_too_large_is_refused_with_one_that_fits(game, options, message):
    with pytest.raises(uno_env.InputError, match=message):
        exact("random", game, **options)


@pytest.mark.slow
def test_the_command(tmp_path):
    pennies = ["--game", "your_call", "--set", "rounds=1", "--set", "hand_size=1", "--set", "deck=[1/0, 0/1]"]
    assert "wins 50.0000%" in run("exploit", "uniform", "--exact", *pennies, cwd=tmp_path).stdout
    assert_refused(run("exploit", "uniform", "--exact", "--steps", "5", cwd=tmp_path), "takes no --steps")
