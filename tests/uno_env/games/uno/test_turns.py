from collections import Counter

import pytest

from tests.tables import table
from uno_env.games.uno.decks import CLASSIC_DECK, FLIP_DECK

OTHERS = [["green 1"], ["green 2"]]


def test_the_classic_deck():
    copies = Counter(CLASSIC_DECK.card_names)
    assert copies.total() == 108
    assert [copies[name] for name in ("red 0", "red 1", "blue draw_two", "wild", "wild_draw_four")] == [
        1,
        2,
        2,
        4,
        4,
    ]


@pytest.mark.parametrize("side", [0, 1])
def test_each_side_of_flip_has_two_of_each_coloured_face_and_four_of_each_wild(side):
    copies = Counter(name.split("/")[side] for name in FLIP_DECK.card_names)
    assert len(copies) == 54
    assert all(count == (4 if face.startswith("wild") else 2) for face, count in copies.items())


def test_a_card_matches_by_colour_number_or_being_wild():
    game = table([["red 1", "blue 4", "blue 5", "wild"], ["green 1"]], top="red 4")
    wilds = {f"play wild {color}" for color in ("red", "yellow", "green", "blue")}
    assert game.legal == {"play red 1", "play blue 4", "draw", *wilds}


def test_a_card_matches_by_symbol():
    assert table([["blue skip", "blue reverse"], ["green 1"]], top="red skip").legal == {
        "play blue skip",
        "draw",
    }


def test_on_a_wild_only_the_named_colour_matches():
    game = table([["blue 1", "red 1"], ["green 1"]], top="wild", color="blue")
    assert game.legal == {"play blue 1", "draw"}


def test_of_two_equal_faces_the_one_held_longest_is_played():
    game = table([["red 5/teal 5", "blue 1", "red 5/pink 2"], ["green 1"]], "red 4", "flip").play(
        "play red 5"
    )
    assert game.top == "red 5/teal 5"


def test_the_longest_held_wild_is_played_from_a_large_hand():
    filler = [f"{color} {number}" for color in ("green", "blue") for number in range(1, 10)]
    game = table([[*filler, "wild/teal 3", "wild/pink 5"], ["red 1"]], "red 4", "flip").play("play wild red")
    assert game.top == "wild/teal 3"


def test_an_unplayable_drawn_card_passes_the_turn_and_goes_to_the_end():
    game = table([["red 1"], ["green 1"]], top="red 4", pile=["blue 9"]).play("draw")
    assert (game.hands[0], game.turn) == (["red 1", "blue 9"], 1)


@pytest.mark.parametrize("options", [{}, {"must_play": True}, {"draw_until_playable": True}])
def test_a_playable_drawn_card_is_played_or_kept(options):
    game = table([["blue 1"], ["green 1"]], top="red 4", pile=["red 9"], **options).play("draw")
    assert game.legal == {"play red 9", "pass"}
    assert game.play("pass").turn == 1


def test_after_drawing_no_other_card_is_played_and_no_second_card_drawn():
    game = table([["red 1", "wild"], ["green 1"]], top="red 4", pile=["red 9"]).play("draw")
    assert game.legal == {"play red 9", "pass"}


def test_the_very_copy_that_was_drawn_is_played():
    game = table([["red 5/teal 5", "blue 1"], ["green 1"]], "red 4", "flip", pile=["red 5/pink 2"])
    assert game.play("draw", "play red 5").top == "red 5/pink 2"


def test_must_play_allows_drawing_only_with_nothing_to_play():
    assert table([["red 1"], ["green 1"]], top="red 4", must_play=True).legal == {"play red 1"}
    assert table([["blue 1"], ["green 1"]], top="red 4", must_play=True).legal == {"draw"}


def test_draw_until_playable_stops_at_the_first_playable_card():
    pile = ["blue 2", "green 3", "blue 4", "red 1"]
    game = table([["blue 1"], ["green 1"]], top="red 4", pile=pile, draw_until_playable=True).play("draw")
    assert (game.hand_sizes, game.legal) == ([4, 1], {"play blue 4", "pass"})


def test_draw_until_playable_stops_when_nothing_is_left():
    game = table([["blue 1"], []], top="red 4", pile=["blue 2"], rest=1, draw_until_playable=True).play(
        "draw"
    )
    assert (game.hands[0], game.turn) == (["blue 1", "blue 2"], 1)


def test_skip():
    assert table([["red skip", "red 1"], *OTHERS], top="red 4").play("play red skip").turn == 2


def test_skip_everyone_lets_the_player_go_again():
    game = table([["pink skip_everyone", "pink 1"], ["teal 1"], ["teal 2"]], "pink 4", "flip", side="dark")
    assert game.play("play pink skip_everyone").turn == 0


def test_reverse():
    game = table([["red reverse", "red 1"], *OTHERS], top="red 4").play("play red reverse")
    assert (game.direction, game.turn) == (-1, 2)


def test_with_two_players_reverse_lets_the_player_go_again():
    game = table([["red reverse", "red 1"], ["green 1"]], top="red 4").play("play red reverse")
    assert (game.direction, game.turn) == (-1, 0)


@pytest.mark.parametrize(
    ("preset", "side", "color", "card", "count"),
    [
        ("classic", "light", "red", "draw_two", 2),
        ("flip", "light", "red", "draw_one", 1),
        ("flip", "dark", "pink", "draw_five", 5),
    ],
)
def test_a_draw_card_makes_the_next_seat_draw_and_lose_its_turn(preset, side, color, card, count):
    hands = [[f"{color} {card}", f"{color} 1"], [f"{color} 2"], [f"{color} 3"]]
    game = table(hands, f"{color} 4", preset, side=side).play(f"play {color} {card}")
    assert (game.hand_sizes, game.turn) == ([1, 1 + count, 1], 2)


def test_the_pile_runs_out_in_a_penalty_and_the_top_discard_stays():
    game = table([["red draw_two", "red 1"], ["green 1"]], top="red 4", pile=["blue 9"], rest="discards")
    game.play("play red draw_two")
    assert (game.hand_sizes, game.hands[1][1], game.discard_pile) == ([1, 3], "blue 9", ["red draw_two"])
    assert len(game.draw_pile) == 103


def test_the_discards_are_shuffled_only_when_a_card_is_needed():
    game = table([["red 1"], ["green 1"]], top="red 4", pile=["blue 9"], rest="discards").play("draw")
    assert (game.draw_pile, len(game.discard_pile)) == ([], 105)


def test_a_penalty_stops_short_when_no_card_is_left():
    game = table([["red draw_two", "red 1"], ["green 1"], []], top="red 4", rest=2).play("play red draw_two")
    assert (game.hands[1], game.turn) == (["green 1", "red 4"], 2)


def test_with_both_piles_empty_a_seat_plays_or_else_passes():
    assert table([["red 1"], []], top="red 4", rest=1).legal == {"play red 1"}
    game = table([["blue 1"], []], top="red 4", rest=1)
    assert game.legal == {"pass"}
    assert game.play("pass").turn == 1


def test_a_flip_turns_both_piles_over_and_the_old_bottom_discard_shows_without_acting():
    hands = [["red flip", "blue 2", "blue 3"], *OTHERS]
    game = table(hands, "red 4", "flip", under=["yellow 9", "green 2/teal draw_five"])
    before = game.env.position()
    game.play("play red flip")
    assert (game.side, game.color, game.turn, game.hand_sizes) == ("dark", "teal", 1, [2, 1, 1])
    assert game.discard_pile == [*before["discard_pile"][::-1], before["hands"][0][0]]
    assert game.draw_pile == before["draw_pile"][::-1]
    assert game.hands[0] == before["hands"][0][1:]


@pytest.mark.parametrize("bottom", ["red skip/wild", "red 3/wild_draw_color"])
def test_a_flip_that_shows_a_wild_has_its_player_name_a_colour(bottom):
    game = table([["red flip", "blue 2"], *OTHERS], "red 4", "flip", under=[bottom]).play("play red flip")
    assert (game.color, game.turn) == (None, 0)
    assert game.legal == {"color pink", "color teal", "color orange", "color purple"}
    game.play("color teal")
    assert (game.color, game.turn, game.hand_sizes) == ("teal", 1, [1, 1, 1])
