import numpy as np
import pytest

import agents
import training
import uno_env
from agents.names import in_full
from agents.pretrained import file_for
from agents.search import values
from agents.search.halving import IMAGINED_GAIN, Comparison
from agents.search.static_value import static_value
from tests.tables import GAMES, HOUSE_RULES, start


@pytest.mark.parametrize("agent", ["search(worlds=4)", "search(base=heuristic, worlds=8)"])
@pytest.mark.parametrize("name", GAMES)
def test_it_moves_legally_and_alike_however_the_games_are_split(name, agent):
    batch, searcher = uno_env.batch(name, games=6, players=3), agents.load(agent)
    batch.reset()
    for _ in range(4):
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
        ("search-v1", "retired and can play no more; `search` replaces it"),
        ("search(recall=2)", "no parameter"),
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


@pytest.mark.parametrize(("draws", "move"), [(1, "draw"), (0.0001, "play red 1")])
def test_at_the_horizon_it_takes_the_bases_value_and_it_leaves_unlikely_moves_out(draws, move):
    hands = [["red 1", "blue 2", "blue 4"], ["green 1", "green 2", "green 4"]]
    game = start("classic", {"hands": hands, "discard_pile": ["red 3"]})
    searcher = agents.load("search", base=Optimist(draws), horizon=0)
    assert searcher.choose(game.env) == game.env.legal_moves()[move]


def test_a_forced_move_has_a_value_too():
    game = start("casual", {"hands": [["red 1"], ["blue 2"]], "discard_pile": ["red 3"]})
    assert agents.load("search").assess(game.env.view()).value.tolist() == [1]


@pytest.mark.parametrize("horizon", [None, 0, 5, values.LONGEST_ROLLOUT])
@pytest.mark.parametrize(
    ("game", "player", "opponent"),
    [
        (uno_env.load_game("flip", max_moves=60), "pretrained", None),
        (
            uno_env.load_game("classic", players=4, teams=True, hand_size=3, **HOUSE_RULES),
            "pretrained",
            "heuristic",
        ),
        (uno_env.load_game("casual", players=3, hand_size=3), "heuristic", "pretrained(temperature=1)"),
        (uno_env.load_game("casual", target_score=80, reward="points", hand_size=3), "heuristic", None),
    ],
    ids=["truncated", "teams", "static value", "match"],
)
def test_the_compiled_roll_outs_are_those_of_a_seating(monkeypatch, game, player, opponent, horizon):
    monkeypatch.setitem(agents.pretrained.PATIENCE, "pretrained-v2", 8)
    batch, player, opponent = (
        uno_env.batch(game, 10),
        agents.load(player, 3),
        opponent and agents.load(opponent, 4),
    )
    batch.reset()
    for _ in range(5):
        batch.step(batch.random_actions())
    worlds, rows, moves = (
        player.worlds(batch.view(), 15),
        np.arange(150).reshape(10, 15),
        batch.random_actions(),
    )
    assert values.compiled_players([player, opponent or player], game)
    compiled = values.move_values(worlds, rows, moves, player, opponent=opponent, horizon=horizon)
    monkeypatch.setattr(values, "compiled_players", lambda agents, game: None)
    assert np.array_equal(
        compiled, values.move_values(worlds, rows, moves, player, opponent=opponent, horizon=horizon)
    )


def test_roll_outs_remember_no_answer_of_weights_that_have_changed():
    batch = uno_env.batch("classic", 1)
    batch.reset()
    player = agents.load(file_for(batch.game))

    def value():
        return values.move_values(batch, np.array([[0]]), batch.random_actions(), player, horizon=0)

    before = value()
    player.network.table_to_value.data *= 2
    assert before != 0 and value() == pytest.approx(2 * before)


def test_its_base_is_the_shipped_network_where_that_reads_the_deck():
    searcher, own_deck = (
        agents.load(in_full("search")),
        uno_env.load_game("your_call", deck=["1/2"], hand_size=1),
    )
    assert searcher.base_for(uno_env.load_game("flip")).version == "pretrained-v2"
    assert searcher.base_for(own_deck).version == "heuristic-v0" and searcher.plays(own_deck)


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("search", "search=search-v2(base=pretrained-v2)"),
        (
            "s=search-v2(worlds=8, opponent=random)",
            "s=search-v2(worlds=8, opponent=random-v0, base=pretrained-v2)",
        ),
        ("s=search(base=pretrained(temperature=1))", "s=search-v2(base=pretrained-v2(temperature=1))"),
        ("s=search-v1(base=heuristic)", "s=search-v1(base=heuristic)"),
    ],
)
def test_a_folder_stores_the_version_of_the_base_too(name, stored):
    assert in_full(name) == in_full(stored) == stored


def test_the_roll_outs_seat_the_opponent_in_the_other_team():
    seats = {"base": set(), "opponent": set()}

    def bot(role):
        return lambda table: seats[role].add(table.seat) or table.legal_moves[0]

    env = uno_env.env("classic", players=4, teams=True)
    env.reset(seed=0)
    agents.load("search", base=bot("base"), opponent=bot("opponent"), worlds=8).assess(env.view())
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
        np.array([0, 0]), np.array([0, 1]), np.array([[0], [IMAGINED_GAIN]], np.float32)
    )  # the imagined world makes that the error too
    mixed, _ = comparison.verdict(0.5, temperature)
    assert mixed[0] == pytest.approx([1 / (1 + odds), 1 - 1 / (1 + odds), 0])
