import numpy as np
import pytest

import uno_env
from tests.tables import Table, start

UP, SIDE = "up", "side"


def table(hands, lines=None, strikes=None, scores=None, turn=0, round=0, limit=4, **options):
    position = {
        "hands": hands,
        "lines": lines,
        "strikes": strikes,
        "scores": scores,
        "turn": turn,
        "round": round,
    }
    return start("your_call", position | {"asked": "play"}, players=len(hands), strikes=limit, **options)


def fresh(**options):
    env = uno_env.env("your_call", **options)
    env.reset(seed=0)
    return Table(env)


def test_each_seat_makes_all_its_picks_before_the_next():
    game = fresh(hand_size=2).play("pick 6/0")
    assert game.turn == 0 and "pick 6/0" not in game.legal and len(game.legal) == 15
    assert game.play("pick 3/3").turn == 1
    assert game.play("pick 6/0", "pick 4/2").legal == {"play 6/0", "play 3/3"}


def test_a_repeated_card_can_be_picked_twice_and_again_in_the_next_round():
    game = fresh(deck=["1/2", "1/2", "3/4"], hand_size=2).play(
        *["pick 1/2"] * 4, *["play 1/2", "call side"] * 4
    )
    assert (game.round, game.scores, game.legal) == (1, [4, 4], {"pick 1/2", "pick 3/4"})


def test_the_commander_calls_and_then_plays():
    game = table([["6/0"], ["3/3"], ["4/2"]]).play("play 6/0")
    assert (game.turn, game.legal) == (1, {"call up", "call side"})
    game.play("call side")
    assert (game.lines[0], game.turn, game.legal) == ([["6/0", SIDE]], 1, {"play 3/3"})


def test_the_commander_is_the_next_active_seat():
    assert table([["6/0"], [], ["4/2"]], strikes=[0, 4, 0]).play("play 6/0").turn == 2


def test_with_no_other_active_seat_the_left_neighbour_calls():
    game = table([[], ["6/0", "3/3"], []], strikes=[4, 0, 4], turn=1).play("play 6/0")
    assert game.turn == 2
    assert game.play("call up").turn == 1


def test_a_seat_that_is_out_keeps_its_points_scores_nothing_more_and_can_win():
    game = table([["10/strike", "3/3"], ["4/2"]], [[["6/0", UP]], []], [3, 0], [20, 0], round=2)
    game.play("play 10/strike", "call side", "play 4/2", "call up")
    assert (game.over, game.scores, game.rewards.tolist()) == (True, [20, 4], [1, -1])


def test_strikes_last_and_a_new_round_starts_with_the_lowest_active_seat():
    game = table([["10/strike"], ["strike/9"], []], strikes=[3, 1, 0])
    game.play("play 10/strike", "call side", "play strike/9", "call up")
    assert (game.round, game.strikes, game.turn, game.lines) == (1, [4, 2, 0], 1, [[], [], []])
    assert len(game.env.agents) == 3


def test_the_game_is_over_when_no_seat_is_active():
    game = table([["10/strike", "3/3"], []], strikes=[3, 4], scores=[0, 1]).play(
        "play 10/strike", "call side"
    )
    assert (game.over, game.rewards.tolist()) == (True, [-1, 1])


def test_switch_own_must_turn_a_card_and_takes_a_strike_back():
    line = [["10/strike", SIDE], ["2/switch_own", UP], ["6/0", UP]]
    game = table([["switch_own/2", "3/3"], ["4/2"]], [line, []], [2, 0]).play("play switch_own/2", "call up")
    assert (game.turn, game.legal) == (0, {"switch 0", "switch 2"})
    game.play("switch 0")
    assert (game.lines[0][0], game.strikes, game.turn) == (["10/strike", UP], [1, 0], 1)


def test_a_strike_that_is_turned_up_counts_at_once():
    game = table([["switch_commander/1"], ["4/2"], ["3/3"]], [[], [["10/strike", UP]], []], [0, 3, 0])
    game.play("play switch_commander/1", "call up", "switch 0")
    assert (game.strikes, game.turn) == ([0, 4, 0], 2)


@pytest.mark.parametrize("card", ["switch_own/2", "switch_commander/1"])
def test_with_no_card_to_turn_nothing_happens(card):
    game = table([[card], ["4/2"]], [[], [["2/switch_own", UP]]]).play(f"play {card}", "call up")
    assert game.legal == {"play 4/2"}


def test_the_line_of_a_commander_that_is_out_cannot_be_turned():
    game = table([["switch_commander/1", "3/3"], []], [[], [["10/strike", SIDE]]], [0, 4])
    assert game.play("play switch_commander/1", "call up").legal == {"play 3/3"}


@pytest.mark.parametrize(
    ("line", "points"),
    [
        ([], 0),
        ([["6/0", UP]], 12),
        ([["6/0", UP], ["0/double", SIDE]], 12),
        ([["6/0", UP], ["strike/9", UP]], 6),
    ],
)
def test_a_double_scores_the_number_just_before_it_once_more(line, points):
    assert table([["double/1"], []], [line, []], round=2).play("play double/1", "call up").scores == [
        points,
        0,
    ]


@pytest.mark.parametrize(
    ("reward", "scores", "paid"),
    [
        ("win", [0, 3, 1], [1, 1, -2]),
        ("win", [0, 3, 3], [0, 0, 0]),
        ("points", [0, 9, 0], [-0.01, 0.05, -0.04]),
    ],
)
def test_rewards(reward, scores, paid):
    game = table([["3/3"], [], []], scores=scores, round=2, reward=reward).play("play 3/3", "call up")
    assert game.rewards.tolist() == pytest.approx(paid)


def test_an_illegal_move_can_forfeit():
    game = table([["3/3"], ["3/3"], ["3/3"]], on_illegal="forfeit")
    game.step(0)
    assert game.rewards.tolist() == [-2, 1, 1]


def test_the_face_down_card_and_the_picks_are_hidden():
    one = table([["6/0", "3/3"], ["4/2"]]).play("play 6/0")
    other = table([["0/6", "5/1"], ["4/2"]]).play("play 0/6")
    assert str(one.env.view().table()) == str(other.env.view().table())
    assert np.array_equal(one.env.view().observation, other.env.view().observation)
    assert one.facts(0)["face_down"] == "6/0" and not np.array_equal(one.env.state(), other.env.state())


@pytest.mark.parametrize(
    ("deck", "message"),
    [
        (["1/2", "3/strik"], "deck.1: '3/strik' is no card.*did you mean 'strike'"),
        (["101/2"], "'101/2'.*0 to 100"),
        (["-1/2"], "'-1/2'.*0 to 100"),
        (["1/2/3"], "'1/2/3' is no card"),
        ([7], "7 is no card"),
        (["1/2"] * 33, "1 to 32 cards, not 33"),
        (["1/2"] * 7, "hand_size: is 8, but the deck has only 7"),
    ],
)
def test_a_wrong_deck_is_refused_by_name(deck, message):
    with pytest.raises(ValueError, match=message):
        uno_env.env("your_call", deck=deck)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hands": [["3/3", "3/3"], []]}, "too many copies of '3/3'"),
        ({"hands": [["9/9"], []]}, "'9/9' is not in the deck"),
        ({"hands": [[], ["3/3"]]}, "nothing to play"),
        ({"strikes": [4, 0]}, "seat 0 is out"),
        ({"lines": [[["strike/9", UP]], []], "strikes": [0, 0]}, "strikes.0"),
        ({"round": 3}, "round: must be from 0 to 2"),
        ({"asked": "call"}, "face_down"),
        ({"asked": "switch_own"}, "a card to turn"),
    ],
)
def test_a_position_that_cannot_occur_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        start("your_call", {"hands": [["3/3"], ["4/2"]]} | change)
