import numpy as np
import pytest

import agents
import training
import uno_env
from agents.pretrained import Pretrained
from agents.scripted.heuristic import Heuristic
from agents.search import Search
from tests import small_games
from tests.commands import TINY, assert_refused, run
from training.exploit import exact
from training.train import train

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


def test_a_function_that_seldom_moves_by_chance_is_sampled_too():
    def choose(table):
        return table.rng.choice(table.legal_moves) if table.rng.random() < 0.2 else table.legal_moves[0]

    class Same(LeansUp):
        def chances(self, view):
            mask = view.action_mask
            return 0.8 * np.eye(mask.shape[1])[mask.argmax(axis=1)] + 0.2 * mask / mask.sum(axis=1)[:, None]

        policy = chances

    game = uno_env.load_game("your_call", rounds=1, hand_size=1, deck=["3/3", "6/0", "0/6"])
    found, true = solved(choose, game), solved(Same(), game)
    assert true.win_rate == pytest.approx(0.873, abs=0.001)
    assert found.estimated and found.win_rate == pytest.approx(true.win_rate, abs=0.015)


@pytest.mark.parametrize(("samples", "taken"), [(None, 1024), (1, 1)])
def test_a_function_that_never_varies_gets_its_true_figures_from_any_samples(samples, taken):
    found = exact(lambda table: table.legal_moves[0], PENNIES, samples=samples, progress=False)
    assert (found.by_seat, found.nash_conv, found.samples, found.estimated) == ((1, 1), 2, taken, True)


def first_legal(self, view):
    return view.action_mask.argmax(axis=1)


class HandsOn:
    def __init__(self):
        self.inner = agents.load("heuristic")

    def __getattr__(self, name):
        return getattr(self.inner, name)


@pytest.mark.parametrize("parent", [Heuristic, Pretrained, Search, TellsItsPolicy, HandsOn])
def test_what_a_parent_says_of_its_act_does_not_hold_for_another(parent):
    child = agents.load(type("Child", (parent,), {"act": first_legal}))
    assert (child.policy, child.assess, child.reads_only_observations) == (None, None, False)
    assert agents.load(type("Child", (parent,), {})()).policy


def test_a_subclass_with_its_own_act_gets_its_own_figure_and_whole_histories():
    child = agents.load(type("Child", (Heuristic,), {"act": first_legal}))
    assert child.reads_events and exact(child, PENNIES, samples=1, progress=False).by_seat == (1, 1)
    assert solved("heuristic", PENNIES).win_rate < 1
    assert not agents.load(
        type("Child", (Heuristic,), {"act": first_legal, "reads_events": False})
    ).reads_events


def test_a_policy_holds_if_it_is_named_again_or_its_class_has_no_act():
    class Logs(Heuristic):
        policy = Heuristic.policy

        def act(self, view):
            return super().act(view)

    class Abstract(agents.Agent):
        chances = policy = LeansUp.chances

    class Concrete(Abstract):
        act = LeansUp.act

    assert solved(Logs(), PENNIES) == solved("heuristic", PENNIES)
    assert solved(Concrete(), PENNIES) == solved(TellsItsPolicy(), PENNIES)


def test_an_object_with_a_policy_and_no_finish_remembers_too():
    class Remembers:
        """It picks evenly and then calls evenly, but would call `up` if it had forgotten its pick."""

        def __init__(self):
            self.picked = set()

        def act(self, view):
            self.picked.update(view.game_id.tolist())
            return view.action_mask.argmax(axis=1)

        def policy(self, view):
            up = np.array(view.game.action_names) == "call up"
            forgot = view.action_mask[:, up] & ~np.isin(view.game_id, list(self.picked))[:, None]
            return np.where(forgot, up, view.action_mask / view.action_mask.sum(axis=1, keepdims=True))

    assert solved(Remembers(), PENNIES).nash_conv == pytest.approx(0)


def test_a_network_brings_its_own_game(tmp_path):
    game = {"name": PENNIES.id, **PENNIES.options}
    mine = train(TINY, out=tmp_path, settings={"game": game}, progress=False)
    assert exact(mine.folder, progress=False) == solved(mine.agent, PENNIES)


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
    assert_refused(run("exploit", "uniform", "--samples", "5", cwd=tmp_path), "needs --exact")
    (tmp_path / "bot.py").write_text("def choose(table):\n    return table.legal_moves[0]")
    done = run("exploit", "bot.py", "--exact", "--samples", "3", *pennies, cwd=tmp_path)
    assert "wins 100.0000%" in done.stdout and "an estimate from --samples 3" in done.stdout


def test_an_act_of_ones_own_counts_in_a_file_and_on_an_instance(tmp_path):
    (tmp_path / "bot.py").write_text(
        "from agents.scripted.heuristic import Heuristic\n"
        "class Mine(Heuristic):\n def act(self, view): return view.action_mask.argmax(axis=1)"
    )
    patched = agents.load("heuristic")
    patched.act = lambda view: view.action_mask.argmax(axis=1)
    for agent in (f"{tmp_path}/bot.py:Mine", patched):
        assert exact(agent, PENNIES, samples=1, progress=False).by_seat == (1, 1)
