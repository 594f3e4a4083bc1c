import pytest

from tests.tables import table

OTHERS = [["green 1"], ["green 2"]]
FOUR = "play wild_draw_four blue"


def test_accepting_draws_four_and_loses_the_turn():
    game = table([["wild_draw_four", "red 1"], *OTHERS], top="red 4").play(FOUR)
    assert game.legal == {"accept", "challenge"}
    game.play("accept")
    assert (game.hand_sizes, game.turn, game.color) == ([1, 5, 1], 2, "blue")


def test_a_guilty_player_takes_the_penalty_and_the_colour_stands():
    game = table([["wild_draw_four", "red 1"], *OTHERS], top="red 4").play(FOUR, "challenge")
    assert (game.hand_sizes, game.turn, game.color, game.asked) == ([5, 1, 1], 1, "blue", "turn")


@pytest.mark.parametrize("kept", ["blue 4", "wild", "blue 1"])
def test_a_matching_number_another_wild_or_the_named_colour_is_no_guilt(kept):
    game = table([["wild_draw_four", kept], *OTHERS], top="red 4").play(FOUR, "challenge")
    assert (game.hand_sizes, game.turn, game.color) == ([1, 7, 1], 2, "blue")


def test_guilt_goes_by_the_colour_named_on_a_wild():
    game = table([["wild_draw_four", "yellow 1"], *OTHERS], top="wild", color="yellow").play(
        FOUR, "challenge"
    )
    assert game.hand_sizes == [5, 1, 1]


def test_cards_from_a_catch_are_shown_but_are_no_guilt():
    game = table([["wild_draw_four", "blue 1"], *OTHERS], "red 4", pile=["red 1", "red 2"], uno_call="manual")
    game.play(FOUR, "pass", "catch", "challenge")
    assert game.hand_sizes == [3, 7, 1]
    assert game.facts(1)["hands"][0] == ["blue 1", "red 1", "red 2"]


def test_flips_light_wild_draw_is_two():
    game = table([["wild_draw_two", "blue 1"], *OTHERS], "red 4", "flip")
    assert game.play("play wild_draw_two blue", "accept").hand_sizes == [1, 3, 1]


@pytest.mark.parametrize(
    ("kept", "answer", "sizes", "turn"),
    [
        ("teal 3", "accept", [1, 4, 1], 2),
        ("teal 3", "challenge", [1, 6, 1], 2),
        ("pink 3", "challenge", [4, 1, 1], 1),
    ],
)
def test_wild_draw_color_draws_until_the_colour_and_a_wild_is_no_colour(kept, answer, sizes, turn):
    hands, pile = [["wild_draw_color", kept], ["teal 1"], ["teal 2"]], ["wild", "pink 1", "orange 1"]
    game = table(hands, "pink 4", "flip", pile=pile, side="dark").play("play wild_draw_color orange", answer)
    assert (game.hand_sizes, game.turn) == (sizes, turn)


def test_wild_draw_color_stops_when_no_card_is_left():
    game = table([["wild_draw_color", "teal 3"], ["teal 1"], []], "pink 4", "flip", side="dark", rest=2)
    assert game.play("play wild_draw_color orange", "accept").hand_sizes[:2] == [1, 2]


def test_restricted_forbids_a_bluff_and_asks_no_question():
    assert FOUR not in table([["wild_draw_four", "red 1"], *OTHERS], "red 4", wild_draw="restricted").legal
    game = table([["wild_draw_four", "blue 4"], *OTHERS], "red 4", wild_draw="restricted").play(FOUR)
    assert (game.hand_sizes, game.turn) == ([1, 5, 1], 2)


def test_restricted_applies_to_a_drawn_card():
    game = table([["red 1"], *OTHERS], "red 4", pile=["wild_draw_four"], wild_draw="restricted").play("draw")
    assert game.turn == 1


def test_free_allows_a_bluff_and_asks_no_question():
    game = table([["wild_draw_four", "red 1"], *OTHERS], "red 4", "casual").play(FOUR)
    assert (game.hand_sizes, game.turn) == ([1, 5, 1], 2)


@pytest.mark.parametrize("wild_draw", ["challenge", "restricted", "free"])
@pytest.mark.parametrize("option", ["stacking", "must_play", "draw_until_playable", "jump_in"])
def test_a_wild_draw_played_straight_after_being_drawn_still_makes_the_next_seat_draw(wild_draw, option):
    game = table(
        [["blue 1"], *OTHERS], "red 4", pile=["wild_draw_four"], wild_draw=wild_draw, **{option: True}
    )
    game.play("draw", FOUR)
    if "accept" in game.legal:
        game.play("accept")
    assert (game.hand_sizes, game.turn) == ([1, 5, 1], 2)


@pytest.mark.parametrize("wild", ["wild", "wild_draw_four"])
def test_a_named_colour_shows_to_every_seat(wild):
    game = table([[wild, "blue 1"], *OTHERS], "red 4").play(f"play {wild} green")
    assert [game.sees(seat)["color"].tolist() for seat in range(3)] == [[0, 0, 1, 0]] * 3


def test_a_named_colour_does_not_outlive_its_card_into_a_reshuffle():
    game = table([["wild", "red 9"], ["green 1", "blue 9"], []], "red 4", rest=2)
    game.play("play wild green", "play green 1", "draw")
    assert sorted([*game.draw_pile, game.hands[2][-1]]) == ["red 4", "wild"]
    assert game.color == "green"
