"""The options for the rules of one's own table, and blocked rounds."""

import numpy as np
import pytest

import uno_env
from tests.tables import start, table


def test_a_wild_draw_is_stacked_on_a_draw_card_and_only_its_like_may_follow():
    hands = [
        ["red draw_two", "red 1"],
        ["wild_draw_four", "wild", "blue 1"],
        ["blue draw_two", "wild_draw_four"],
    ]
    assert table(hands, "red 4", stacking=True).play("play red draw_two").legal == {"accept"}
    assert table(hands, "red 4", mixed_stacking=True).play("play red draw_two").hand_sizes == [1, 5, 2]
    game = table(hands, "red 4", stacking=True, mixed_stacking=True).play("play red draw_two")
    assert {move.split()[1] for move in game.legal - {"accept"}} == {"wild_draw_four"}
    game.play("play wild_draw_four blue")
    assert "play blue draw_two" not in game.legal and {"play wild_draw_four red", "challenge"} < game.legal
    assert game.play("accept").hand_sizes == [1, 2, 8]


def test_a_guilty_stacker_takes_the_whole_sum():
    hands = [["red draw_two", "red 1"], ["wild_draw_four", "red 2"]]
    game = table(hands, "red 4", stacking=True, mixed_stacking=True)
    game.play("play red draw_two", "play wild_draw_four blue", "challenge")
    assert (game.hand_sizes, game.turn) == ([1, 7], 0)
    restricted = table(hands, "red 4", stacking=True, mixed_stacking=True, wild_draw="restricted")
    assert restricted.play("play red draw_two").legal == {"accept"}


def test_wild_draw_color_is_never_stacked():
    hands = [["pink draw_five", "pink 1"], ["wild_draw_color", "teal 1"]]
    game = table(hands, "pink 4", "flip", side="dark", stacking=True, mixed_stacking=True)
    assert game.play("play pink draw_five").legal == {"accept"}


@pytest.mark.parametrize("wild", ["wild", "wild_draw_four"])
def test_a_wild_may_be_barred_as_the_last_card(wild):
    assert f"play {wild} red" in table([[wild], ["blue 1"]], "red 4").legal
    assert table([[wild], ["blue 1"]], "red 4", wild_finish=False, must_play=True).legal == {"draw"}
    assert f"play {wild} red" in table([[wild, wild], ["blue 1"]], "red 4", wild_finish=False).legal


@pytest.mark.parametrize(("who", "steps"), [("right", -1), ("dealer", 0)])
def test_who_starts_after_a_first_reverse(who, steps):
    batch = uno_env.batch("classic", games=100, players=4, first_reverse=who)
    batch.reset()
    reversed_ = [p for p in map(batch.position, range(100)) if p["discard_pile"][0].endswith("reverse")]
    assert reversed_ and all(
        (p["turn"], p["direction"]) == ((p["dealer"] + steps) % 4, -1) for p in reversed_
    )


def test_without_a_reshuffle_nobody_draws_from_an_empty_pile():
    hands = [["red draw_two", "blue 1"], ["green 1"]]
    game = table(hands, "red 4", rest="discards", reshuffle=False)
    assert game.legal == {"play red draw_two"}
    assert game.play("play red draw_two").hand_sizes == [1, 1] and game.legal == {"pass"}


def stuck(*hands, **settings):
    return table(list(hands), "red 4", rest="discards", reshuffle=False, **settings)


def test_the_fewest_points_win_a_blocked_round():
    game = stuck(["blue 9"], ["green 1", "green 2"], ["blue skip"], reward="points").play("pass", "pass")
    assert not game.over and game.passes == 2
    assert start("classic", game.env.position(), players=3, reshuffle=False).play("pass").over
    game.play("pass")
    assert game.over and game.scores == [0, 29, 0] and game.rewards == pytest.approx([-0.09, 0.29, -0.2])
    assert "seat 1 wins it" in game.env.view().events()[-1]["text"]


def test_a_play_starts_the_count_again():
    game = stuck(["blue 9"], ["red 1", "green 2"]).play("pass", "play red 1", "pass")
    assert not game.over and game.play("pass").over


def test_partners_points_are_summed():
    game = stuck(["blue 1"], ["blue 3"], ["blue 9"], ["blue 5"], teams=True).play(*["pass"] * 4)
    assert game.scores == [0, 10, 0, 10] and game.rewards.tolist() == [-1, 1, -1, 1]


@pytest.mark.parametrize(("reward", "paid"), [("win", [1, 1, -2]), ("points", [0, 0, 0])])
def test_a_tie_scores_nothing_and_shares_a_single_round(reward, paid):
    game = stuck(["blue 1"], ["green 1"], ["blue 9"], reward=reward).play(*["pass"] * 3)
    assert game.scores == [0, 0, 0] and game.rewards.tolist() == paid
    assert [info["won"] for info in game.env.infos.values()] == [True, True, False]


def test_a_match_goes_on_after_a_tie_but_not_after_a_hundred():
    position = stuck(["blue 1"], ["green 1"]).env.position()
    for before, truncated in [(98, False), (99, True)]:
        game = start("classic", position | {"scoreless_rounds": before}, reshuffle=False, target_score=500)
        game.play("pass", "pass")
        assert game.env.truncations["player_0"] == truncated and not game.rewards.any()
        assert (game.round, game.scoreless_rounds) == (1 - truncated, before + 1)


def test_a_round_can_be_blocked_with_a_reshuffle_too():
    cards = ["red 1", "blue 2", "blue 3", "green 4", "green 5", "green 6"]
    assert table([cards[1:3], cards[3:]], "red 1", deck=cards).play("pass", "pass").scores == [15, 0]


@pytest.mark.parametrize(
    ("change", "message"), [({"passes": 2}, "would be over"), ({"passes": 1}, "can be drawn")]
)
def test_a_count_of_passes_that_cannot_be_is_refused(change, message):
    with pytest.raises(uno_env.InputError, match=f"passes: .*{message}"):
        start("classic", {"hands": [["blue 1"], ["blue 2"]], "discard_pile": ["red 4"]} | change)


def test_hidden_backs_leave_a_seat_the_faces_that_it_has_seen():
    hands = [["red flip/pink 8", "red 5/pink 2"], ["blue 2/orange 8"]]
    game = table(hands, "red 1/pink 3", "flip", hide_backs=True)
    assert game.facts(0)["backs"] == [[None, None], [None]] and not any(game.facts(0)["draw_backs"])
    assert "orange" not in game.env.picture("player_0").svg()
    facts = game.play("play red flip").facts(0)
    assert facts["hands"] == [["pink 2"], [None]] and facts["backs"] == [["red 5"], [None]]


def test_options_without_effect_change_no_game():
    one, other = (
        uno_env.batch(games=20, **more) for more in ({}, {"hide_backs": True, "mixed_stacking": True})
    )
    one.reset(), other.reset()
    for _ in range(100):
        actions = one.random_actions()
        assert all(map(np.array_equal, one.step(actions), other.step(actions)))
