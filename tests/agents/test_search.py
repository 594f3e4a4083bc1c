import numpy as np
import pytest

import agents
import training
import uno_env
from agents.search import Comparison
from agents.search.static_value import static_value
from agents.search.worlds import likely_worlds
from tests.tables import GAMES, start


@pytest.mark.parametrize("agent", ["search-v1(worlds=8)", "search-v1(worlds=8, recall=3)"])
@pytest.mark.parametrize("name", GAMES)
def test_it_moves_legally_and_alike_however_the_games_are_split(name, agent):
    batch, searcher = uno_env.batch(name, games=6, players=3), agents.load(agent)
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


@pytest.mark.slow
def test_it_improves_on_a_weak_base():
    assert training.win_rate("search(base=random, worlds=64)", "random", "casual", games=300).low > 0.5


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("search-v0", "retired and can play no more; `search` replaces it"),
        ("search(worlds=0)", "worlds must be"),
        ("search(caution=high)", "caution must be"),
        ("search(temperature=-1)", "temperature must be"),
        ("search(opponent=rlcard)", "classic deck"),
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


def test_a_seat_that_drew_is_dealt_fewer_cards_that_would_have_played():
    hands = [["red 1", "red 2"], ["blue 4", "blue 5", "green 6"]]
    game = start("classic", {"hands": hands, "discard_pile": ["red 3"], "draw_pile": ["green 7"], "turn": 1})
    game.env.step(game.env.legal_moves()["draw"])

    def share_with_red(worlds):
        return np.mean(
            [any("red" in card for card in worlds.position(row)["hands"][1]) for row in range(len(worlds))]
        )

    view = game.env.view()
    assert share_with_red(likely_worlds(agents.load("random"), 2, view, 200, 0)) < 0.4
    assert share_with_red(view.resample(200)) > 0.55


def test_the_roll_outs_seat_the_opponent_in_the_other_team():
    seats = {"base": set(), "opponent": set()}

    def bot(role):
        return lambda table: seats[role].add(table.seat) or table.legal_moves[0]

    env = uno_env.env("classic", players=4, teams=True)
    env.reset(seed=0)
    agents.load("search-v1", base=bot("base"), opponent=bot("opponent"), worlds=8).assess(env.view())
    own = env.view().seat[0]
    assert seats == {"base": {own, (own + 2) % 4}, "opponent": {(own + 1) % 4, (own + 3) % 4}}


def test_the_static_value_of_even_hands_is_the_edge_of_moving_first():
    batch = uno_env.batch("classic", games=2)
    even, ahead = [["red 1"], ["red 2"]], [["wild"], ["red 2", "red 4"]]
    batch.reset(positions=[{"hands": hands, "discard_pile": ["red 3"]} for hands in (even, ahead)])
    odds = np.array([0.23, 0.23 + 0.73 + 1.32 * np.log(2)])
    assert static_value(batch, np.arange(2)) == pytest.approx(np.tanh(odds / 2))


@pytest.mark.parametrize(("temperature", "odds"), [(0.5, np.exp(1) / 4), (0, np.inf)])
def test_the_mix_by_hand(temperature, odds):
    """The second move gains one standard error, and the base gave it a quarter of the first one's chance."""
    comparison = Comparison(np.array([0]), np.array([[0.6, 0.15, 0.25]]), np.array([[True, True, False]]))
    comparison.add(
        np.array([0, 0]), np.array([0, 1]), np.array([[0.0], [1.0]])
    )  # an error of 1, by the imagined one
    mixed = comparison.probabilities(0.5, temperature)
    assert mixed[0] == pytest.approx([1 / (1 + odds), 1 - 1 / (1 + odds), 0])
