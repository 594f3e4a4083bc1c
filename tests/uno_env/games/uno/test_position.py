import pytest

import uno_env
from tests.tables import start

POSITION = {"hands": [["red 5", "wild"], ["blue 2", "green skip"]], "discard_pile": ["red 3"]}


def test_hands_and_a_discard_are_enough():
    game = start("classic", {**POSITION, "draw_pile": ["yellow 1"]})
    assert (game.turn, game.dealer, game.color, game.asked, game.history) == (0, 1, "red", "turn", [])
    assert (game.draw_pile[0], len(game.draw_pile)) == ("yellow 1", 103)


def test_the_cards_named_nowhere_are_shuffled_by_the_seed():
    env, piles = uno_env.env("classic"), []
    for seed in (0, 0, 1):
        env.reset(seed=seed, options={"position": POSITION})
        piles.append(env.position()["draw_pile"])
    assert piles[0] == piles[1] != piles[2]


def test_names_may_be_spelt_freely():
    loose = {
        "hands": [["Red 5", " WILD "], ["blue  2", "Green-Skip"]],
        "discard_pile": ["red_3"],
        "color": "\uff32ed",
    }
    assert start("Classic", loose).env.position() == start("classic", POSITION).env.position()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hands": [["red 0", "red 0"], ["red 1"]]}, "too many copies of 'red 0'"),
        ({"hands": [[], ["red 1"]]}, "hands.0: is empty"),
        ({"hands": [["red 1"]] * 3}, "has 3 seats, but the game has 2"),
        ({"hands": [["red 11"], ["red 1"]]}, "'red 11' is no card"),
        ({"hands": [["red flip"], ["red 1"]]}, "'red flip' is no card"),
        ({"hands": [[5], ["red 1"]]}, "5 is no card"),
        ({"hands": "red 1"}, "hands: should be a valid list"),
        ({"discard_pile": []}, "discard_pile"),
        ({"discard_pile": ["wild"]}, "color: is needed"),
        ({"color": "blue"}, "but the top card is red 3"),
        ({"color": "pink"}, "'pink' is no colour"),
        ({"colour": "red"}, "colour: unknown key; did you mean 'color'"),
        ({"turn": 2}, "turn: must be a seat"),
        ({"turn": True}, "turn: must be a number"),
        ({"direction": 0}, "direction"),
        ({"side": "dark"}, "only Flip"),
        ({"scores": [500, 0]}, "already won"),
        ({"format": 2}, "reads format 1"),
        ({"asked": "drawn"}, "needs `drawn`"),
        ({"asked": "drawn", "drawn": 2}, "drawn: must be a place"),
        ({"asked": "answer", "last_player": 1}, "'answer' needs"),
        ({"asked": "jump_in", "last_player": 1}, "'jump_in' needs"),
        ({"asked": "catch"}, "'catch' needs"),
        ({"penalty": 2}, "no draw card is waiting"),
        ({"bluffed": True}, "no wild draw is waiting"),
        ({"history": [[0, 99, 0, 0]]}, "is no event"),
        ({"history_count": 3}, "history_count is 3"),
        ({"seen": {"hands": [["0"], []], "discard_pile": ["01"], "draw_pile": []}}, "seen.hands.0"),
    ],
)
def test_a_position_that_cannot_occur_is_refused_by_name_and_changes_nothing(change, message):
    env = uno_env.env("classic", target_score=500)
    env.reset(seed=3)
    before = env.position()
    with pytest.raises(ValueError, match=message):
        env.reset(seed=4, options={"position": POSITION | change})
    assert env.position() == before


@pytest.mark.parametrize(("card", "hint"), [("red 5", "both faces"), ("red 5/pink 3", "pink 2 or teal 5")])
def test_a_flip_card_must_be_a_real_pair(card, hint):
    with pytest.raises(ValueError, match=hint):
        start("flip", {"hands": [[card], ["wild/pink 5"]], "discard_pile": ["wild/teal 3"], "color": "red"})
