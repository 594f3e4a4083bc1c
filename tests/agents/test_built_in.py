import numpy as np
import pytest
from hypothesis import given

import agents
import training
import uno_env
from tests.strategies import any_game, examples, seeds
from tests.tables import HOUSE_RULES, table

OTHERS = [["green 1", "green 4", "green 5"], ["green 2"], ["green 3", "blue 3"]]


def choice(name, game):
    moves = {action: move for move, action in game.env.legal_moves().items()}
    return moves[agents.load(name).choose(game.env)]


def choices(name, position, game="classic"):
    batch = uno_env.batch(game, games=3000)
    batch.reset(positions=position)
    actions = agents.load(name).act(batch.view())
    return {move: np.mean(actions == action) for move, action in batch.legal_moves(0).items()}


def test_uniform_and_random():
    position = {"hands": [["red 1", "red 2"], ["blue 1"]], "discard_pile": ["red 4"]}
    assert choices("uniform", position) == pytest.approx(
        {"play red 1": 1 / 3, "play red 2": 1 / 3, "draw": 1 / 3}, abs=0.03
    )
    assert choices("random", position) == pytest.approx(
        {"play red 1": 0.5, "play red 2": 0.5, "draw": 0}, abs=0.03
    )


@examples(60)
@given(any_game, seeds)
def test_built_in_agents_move_legally_however_the_games_are_split(game, seed):
    batch = uno_env.batch(game, games=8, seed=seed, on_illegal="raise")
    batch.reset()
    classic_deck = game.name in ("classic", "casual") and game.options["deck"] == "printed"
    names = ["heuristic", "random", "uniform", *["rlcard"] * classic_deck]
    players = [agents.load(name, seed=seed) for name in names]
    for move in range(200):
        agent = players[move % len(players)]
        actions = agent.act(batch.view())
        assert agent.act(batch.view([5, 1])).tolist() == actions[[5, 1]].tolist()
        batch.step(actions)


@pytest.mark.parametrize(
    ("game", "opponent", "options", "least"),
    [
        ("classic", "random", {}, 0.63),
        ("flip", "random", {}, 0.70),
        ("your_call", "random", {}, 0.90),
        ("classic", "rlcard", {}, 0.54),
        ("casual", "random", {"players": 4, "teams": True, **HOUSE_RULES}, 0.65),
        ("your_call", "random", {"players": 5}, 0.5),
    ],
)
def test_the_heuristic_is_a_real_opponent(game, opponent, options, least):
    assert training.win_rate("heuristic", opponent, game, games=3000, **options).low > least


class TestHeuristic:
    def test_it_calls_and_catches(self):
        game = table([["red 1", "red 2"], ["green 1"]], "red 4", uno_call="manual").play("play red 1")
        assert choice("heuristic", game) == "uno"
        assert choice("heuristic", game.play("pass")) == "catch"

    def test_it_stacks(self):
        game = table([["red draw_two", "red 1"], ["blue draw_two", "red 2"]], "red 4", stacking=True)
        assert choice("heuristic", game.play("play red draw_two")) == "play blue draw_two"

    @pytest.mark.parametrize(("teams", "move"), [(False, "swap 2"), (True, "swap 3")])
    def test_it_swaps_for_the_smallest_hand_but_spares_its_partner(self, teams, move):
        game = table([["red 7", "red 1", "red 2", "red 3"], *OTHERS], "red 4", seven_zero=True, teams=teams)
        assert choice("heuristic", game.play("play red 7")) == move

    @pytest.mark.parametrize(
        ("held", "move"), [("green 4/teal 9", "play blue 6"), ("blue 1/purple skip_everyone", "play green 6")]
    )
    def test_it_plays_the_colour_that_the_backs_say_is_missing(self, held, move):
        assert choice("heuristic", table([["blue 6", "green 6"], [held]], "red 6", "flip")) == move

    def test_it_remembers_the_colour_that_a_seat_drew_on(self):
        game = table(
            [["green 2", "yellow 2"], ["blue 1", "blue 6", "green 6"]],
            "wild",
            color="blue",
            pile=["yellow 3", "red 6"],
        )
        game.play("draw", "play blue 1")
        position = game.env.position() | {
            "turn": 1,
            "discard_pile": ["red 6"],
            "draw_pile": [],
            "color": "red",
            "seen": None,
        }
        assert choices("heuristic", position)["play blue 6"] == 1

    @pytest.mark.parametrize(
        ("kept", "move"), [("blue 1/purple skip_everyone", "challenge"), ("green 4/teal 9", "accept")]
    )
    def test_it_challenges_on_evidence(self, kept, move):
        game = table([["wild_draw_two", kept], ["red 1"]], "blue 4", "flip").play("play wild_draw_two red")
        assert choice("heuristic", game) == move

    def test_it_mixes_its_picks_plays_and_calls(self):
        positions = [
            {"hands": [[], []]},
            {"hands": [["10/strike", "strike/10", "6/0"], ["3/3"]]},
            {"hands": [["3/3"], ["3/3"]], "turn": 1, "face_down": "6/0"},
        ]
        assert all(max(choices("heuristic", position, "your_call").values()) < 0.8 for position in positions)


class TestRLCard:
    def test_it_never_bluffs_or_challenges_and_plays_a_drawn_card(self):
        game = table([["wild_draw_four", "red 1"], ["green 1"]], "red 4")
        assert choice("rlcard", game) == "play red 1"
        assert choice("rlcard", game.play("play wild_draw_four red")) == "accept"
        assert (
            choice("rlcard", table([["blue 1"], ["green 1"]], "red 4", pile=["red 9"]).play("draw"))
            == "play red 9"
        )

    def test_it_names_its_longest_colour_on_a_wild_draw(self):
        game = table([["wild_draw_four", "blue 1", "blue 2", "green 1"], ["green 1"]], "red 4")
        assert choice("rlcard", game) == "play wild_draw_four blue"

    def test_it_leaves_numpys_global_generator_as_it_was(self):
        draws = []
        for games in (0, 20):
            np.random.seed(1)  # noqa: NPY002
            np.random.normal()  # noqa: NPY002
            if games:
                training.win_rate("rlcard", games=games)
            draws.append(np.random.normal(size=3).tolist())  # noqa: NPY002
        assert draws[0] == draws[1]

    def test_it_refuses_other_decks(self):
        with pytest.raises(ValueError, match="only the classic deck, not flip"):
            training.win_rate("rlcard", game="flip")
