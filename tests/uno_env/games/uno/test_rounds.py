import functools

import numpy as np
import pytest

import uno_env
from tests.tables import HOUSE_RULES, table

OTHERS = [["green 1"], ["green 2"]]


@functools.cache
def openings(game, **options):
    """The first event that shows a face, and the position, of many four-seat deals."""
    batch = uno_env.batch(game, games=1500, **{"players": 4, **options})
    batch.reset()
    view = batch.view()
    return [(view.events(row)[1]["face"], batch.position(row)) for row in range(len(batch))]


def starts(game, first_face, **options):
    """Where the turn and the hand sizes stand, counted from the dealer, after each such first card."""
    found = [position for face, position in openings(game, **options) if face.split()[-1] == first_face]
    assert found
    return {
        (
            (position["turn"] - position["dealer"]) % 4,
            position["direction"],
            position["asked"],
            len(position["hands"][(position["dealer"] + 1) % 4]),
        )
        for position in found
    }


@pytest.mark.parametrize("options", [{}, HOUSE_RULES])
@pytest.mark.parametrize(
    ("game", "face", "start"),
    [
        ("classic", "7", (1, 1, "turn", 7)),
        ("classic", "0", (1, 1, "turn", 7)),
        ("classic", "skip", (2, 1, "turn", 7)),
        ("classic", "draw_two", (2, 1, "turn", 9)),
        ("flip", "draw_one", (2, 1, "turn", 8)),
        ("classic", "reverse", (3, -1, "turn", 7)),
        ("classic", "wild", (1, 1, "color", 7)),
    ],
)
def test_the_first_card_acts(game, face, start, options):
    assert starts(game, face, **options) == {start}


def test_a_first_flip_flips_and_the_face_that_shows_does_not_act():
    assert starts("flip", "flip") == {(1, 1, "turn", 7), (1, 1, "color", 7)}
    assert all((position["side"] == "dark") == face.endswith("flip") for face, position in openings("flip"))


def test_after_naming_the_first_colour_the_same_seat_takes_its_turn():
    game = table([["red 1"], *OTHERS], top="wild", color=None).play("color red")
    assert (game.turn, game.legal) == (0, {"play red 1", "draw"})


@pytest.mark.parametrize("game", ["classic", "flip"])
def test_a_wild_draw_is_never_the_first_card(game):
    assert not any(face.startswith("wild_draw") for face, _ in openings(game))


def test_with_first_card_number_cards_are_turned_until_one_shows_and_none_acts():
    positions = [position for _, position in openings("casual")]
    assert all(position["discard_pile"][0][-1].isdigit() for position in positions)
    assert not any(card[-1].isdigit() for position in positions for card in position["discard_pile"][1:])
    assert starts("casual", "draw_two") == starts("casual", "wild_draw_four") == {(1, 1, "turn", 7)}


def test_the_dealer_is_drawn_evenly():
    dealers = np.bincount([position["dealer"] for _, position in openings("classic")])
    assert len(dealers) == 4 and dealers.min() > 320


def test_the_shuffle_is_even():
    batch = uno_env.batch("classic", games=20_000, first_card="number")
    hands = batch.layout["hand"].read(batch.reset().observation).mean(axis=0)
    assert hands[:, 1:13] == pytest.approx(7 * 2 / 108, abs=0.011)


def test_the_winner_scores_the_other_hands_and_every_loser_is_charged():
    game = table([["red 1"], ["green 7", "blue skip"], ["wild", "wild_draw_four"]], "red 4").play(
        "play red 1"
    )
    assert (game.over, game.scores, game.rewards.tolist()) == (True, [127, 0, 0], [1, -0.5, -0.5])


@pytest.mark.parametrize(
    ("side", "color", "hand", "points"),
    [
        (
            "light",
            "red",
            ["blue 9", "blue draw_one", "blue skip", "blue reverse", "blue flip", "wild", "wild_draw_two"],
            169,
        ),
        (
            "dark",
            "pink",
            ["teal 9", "teal skip_everyone", "teal draw_five", "teal flip", "wild", "wild_draw_color"],
            179,
        ),
    ],
)
def test_flip_scores_the_side_in_play(side, color, hand, points):
    game = table([[f"{color} 1"], hand], f"{color} 4", "flip", side=side).play(f"play {color} 1")
    assert game.scores == [points, 0]


def test_a_last_wild_draw_makes_the_next_seat_draw_with_no_question():
    game = table([["wild_draw_four"], *OTHERS], "red 4", pile=["blue 1", "blue 2", "blue 3", "blue 4"])
    assert (game.play("play wild_draw_four red").over, game.scores) == (True, [13, 0, 0])


def test_a_last_flip_still_flips_and_names_no_colour():
    game = table([["red flip"], ["blue 1/purple skip_everyone"]], "red skip/wild", "flip").play(
        "play red flip"
    )
    assert (game.over, game.side, game.color, game.scores) == (True, "dark", None, [30, 0])


def test_a_last_reverse_has_no_effect():
    assert table([["red reverse"], *OTHERS], "red 4").play("play red reverse").direction == 1


@pytest.mark.parametrize(
    ("reward", "paid"), [("win", [1, -1, 1, -1]), ("points", [0.06, -0.03, 0.06, -0.09])]
)
def test_partners_win_and_score_together(reward, paid):
    game = table([["red 1"], ["green 3"], ["wild"], ["green 9"]], "red 4", teams=True, reward=reward)
    game.play("play red 1")
    assert (game.scores, game.rewards.tolist()) == ([12, 0, 12, 0], pytest.approx(paid))


def test_a_match_goes_on_from_a_fresh_shuffle_with_the_next_dealer():
    hands = [["wild"], ["teal 9"], ["teal 8"]]
    game = table(hands, "pink 4", "flip", side="dark", direction=-1, target_score=500, first_card="number")
    game.play("play wild teal")
    assert (game.over, game.scores, game.rewards.tolist()) == (False, [17, 0, 0], [0, 0, 0])
    assert (game.dealer, game.turn, game.side, game.direction, game.hand_sizes) == (0, 1, "light", 1, [7] * 3)
    assert game.color == game.top.split()[0]
    assert not game.sees(1)["named"].any()


def test_points_are_paid_after_each_round():
    game = table([["red 1"], ["green 9"]], "red 4", target_score=500, reward="points").play("play red 1")
    assert (game.over, game.rewards.tolist()) == (False, pytest.approx([0.09, -0.09]))


def test_a_match_ends_at_the_target():
    game = table([["red 1"], ["green 9"]], "red 4", target_score=500, scores=[491, 499]).play("play red 1")
    assert (game.over, game.scores, game.rewards.tolist()) == (True, [500, 499], [1, -1])
    assert game.sees(1)["scores"].tolist() == [[1, 243], [1, 244]]


def test_a_round_that_reaches_max_moves_truncates_with_no_reward():
    game = table([["red 1", "red 2"], *OTHERS], "red 4", max_moves=1).play("play red 1")
    assert all(game.env.truncations.values()) and not any(game.env.terminations.values())
    assert not game.rewards.any()


def test_going_out_on_the_last_allowed_move_is_a_win():
    game = table([["red 1"], *OTHERS], "red 4", max_moves=1).play("play red 1")
    assert all(game.env.terminations.values()) and not any(game.env.truncations.values())


class TestIllegalMoves:
    ILLEGAL = 55

    def test_raise_changes_nothing(self):
        game = table([["red 1"], *OTHERS], "red 4")
        before = game.env.position()
        with pytest.raises(ValueError, match="illegal action 55 .* legal moves: play red 1"):
            game.step(self.ILLEGAL)
        assert game.env.position() == before

    @pytest.mark.parametrize("reward", ["win", "points"])
    @pytest.mark.parametrize(("teams", "paid"), [(False, [-3, 1, 1, 1]), (True, [-1, 1, -1, 1])])
    def test_forfeit_makes_the_seat_and_its_partner_the_only_losers(self, teams, paid, reward):
        game = table(
            [["red 1"], *OTHERS, ["red 2"]], "red 4", on_illegal="forfeit", teams=teams, reward=reward
        )
        game.step(self.ILLEGAL)
        assert (game.over, game.rewards.tolist()) == (True, paid)

    def test_penalty_draws_two_and_asks_again(self):
        game = table([["blue 1"], *OTHERS], "red 4", pile=["red 8", "blue 2"], on_illegal="penalty")
        game.step(self.ILLEGAL)
        assert (game.turn, game.moves, game.legal) == (0, 1, {"play red 8", "draw"})

    def test_penalty_keeps_the_drawn_card_and_the_uno_question(self):
        pile = ["red 8", "red 7", "red 6"]
        game = table([["blue 1"], *OTHERS], "red 4", pile=pile, on_illegal="penalty").play("draw")
        game.step(self.ILLEGAL)
        assert game.legal == {"play red 8", "pass"}
        game = table([["red 1", "red 2"], *OTHERS], "red 4", on_illegal="penalty", uno_call="manual")
        game.play("play red 1").step(self.ILLEGAL)
        assert (game.hand_sizes[0], game.legal) == (3, {"uno", "pass"})

    @pytest.mark.parametrize("on_illegal", ["raise", "forfeit", "penalty"])
    @pytest.mark.parametrize("action", [-1, 83, 10**30])
    def test_an_action_outside_the_space_always_raises(self, on_illegal, action):
        with pytest.raises(ValueError, match="outside the action space"):
            table([["red 1"], *OTHERS], "red 4", on_illegal=on_illegal).step(action)
