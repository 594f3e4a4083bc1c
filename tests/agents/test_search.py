import numpy as np
import pytest

import agents
import training
import uno_env
from tests.tables import GAMES, start


@pytest.mark.parametrize("name", GAMES)
def test_it_moves_legally_and_alike_however_the_games_are_split(name):
    batch, searcher = uno_env.batch(name, games=6, players=3), agents.load("search(worlds=8)")
    batch.reset()
    for _ in range(8):
        actions = searcher.act(batch.view())
        assert searcher.act(batch.view([4, 1])).tolist() == actions[[4, 1]].tolist()
        batch.step(actions)
        for _ in range(3):
            batch.step(batch.random_actions())


def test_it_finds_a_sure_win_that_its_base_misses():
    position = {"hands": [["red 1", "blue skip", "red skip"], ["wild"]], "discard_pile": ["blue 1"]}
    game = start(
        "casual", position | {"seen": {"hands": [["0"] * 3, ["01"]], "discard_pile": ["01"], "draw_pile": []}}
    )
    searcher = agents.load("search", base=lambda table: table.legal_moves[0], worlds=16)
    assert searcher.choose(game.env) == game.env.legal_moves()["play blue skip"]
    assert searcher.assess(game.env.view()).value.tolist() == [1]


def test_it_improves_on_a_weak_base():
    assert training.win_rate("search(base=random, worlds=64)", "random", "casual", games=300).low > 0.5


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("search(worlds=0)", "worlds must be"),
        ("search(caution=high)", "caution must be"),
        ("search(base=rlcard)", "classic deck"),
    ],
)
def test_wrong_parameters_are_named(name, message):
    with pytest.raises(ValueError, match=message):
        training.win_rate(name, game="flip", games=2)


class Optimist:
    """Plays at random, and values a table by its own hand's size: the larger the better."""

    def __init__(self, draws):
        self.draws, self.act = draws, agents.load("random").act

    def assess(self, view):
        likely = view.action_mask * np.where(view.game.play_actions, 1, self.draws)
        sizes = view.game.layout["hand_sizes"].read(view.observation)
        return agents.Assessment(likely / likely.sum(axis=1, keepdims=True), sizes[:, 0] / 100)


@pytest.mark.parametrize(("draws", "move"), [(1, "draw"), (0.001, "play red 1")])
def test_at_the_horizon_it_takes_the_bases_value_and_it_leaves_unlikely_moves_out(draws, move):
    hands = [["red 1", "blue 2", "blue 4"], ["green 1", "green 2", "green 4"]]
    game = start("classic", {"hands": hands, "discard_pile": ["red 3"]})
    searcher = agents.load("search", base=Optimist(draws), horizon=0)
    assert searcher.choose(game.env) == game.env.legal_moves()[move]


def test_a_forced_move_has_a_value_too():
    game = start("casual", {"hands": [["red 1"], ["blue 2"]], "discard_pile": ["red 3"]})
    assert agents.load("search").assess(game.env.view()).value.tolist() == [1]
