import numpy as np

from tests.tables import table

OTHERS = [["green 1"], ["green 2"]]
RED, YELLOW, GREEN, BLUE = range(4)
PINK, TEAL, ORANGE, PURPLE = range(4)


def same_for(seat, one, other):
    views = [game.env.view(f"player_{seat}") for game in (one, other)]
    arrays = ("observation", "action_mask", "history", "history_count", "first")
    return all(np.array_equal(*(getattr(view, name) for view in views)) for name in arrays) and (
        str(views[0].table()) == str(views[1].table())
        and views[0].random_keys(0) == views[1].random_keys(0)
        and views[0].facts() == views[1].facts()
    )


def test_in_flip_a_seat_sees_the_other_backs_and_the_piles_but_not_its_own():
    game = table([["red 5/pink 2"], ["blue 2/orange 8"]], "red 4", "flip", pile=["green 4/teal 9", "red 1"])
    facts = game.facts(0)
    assert (facts["hands"], facts["backs"]) == ([["red 5"], [None]], [[None], ["orange 8"]])
    assert facts["draw_backs"][:2] == ["teal 9", None]
    seen = game.sees(0)
    assert seen["backs"][0, ORANGE, 8] == seen["draw_back_color"][TEAL] == seen["draw_back_rank"][9] == 1
    assert not seen["own_backs"].any() and not seen["known"].any()


def test_a_back_hints_at_the_faces_that_it_is_paired_with():
    hints = table([["red 5"], ["blue 2/orange 8"]], "red 4", "flip").sees(0)["hints"][0]
    assert hints[BLUE, 2] == hints[YELLOW, 13] == 6 and hints.sum() == 12


def test_a_hint_rules_out_a_card_that_is_known_to_be_elsewhere():
    game = table([["red 5"], ["blue 2/orange 8"]], "red 4", "flip", pile=["yellow flip/orange 8"]).play(
        "draw"
    )
    assert game.sees(0)["hints"][0, BLUE, 2] == 12


def test_a_seat_knows_the_back_of_a_card_that_it_drew():
    game = table([["red 5"], ["blue 2"]], "red 4", "flip", pile=["green 6/pink 5"]).play("draw")
    assert game.facts(0)["backs"][0] == [None, "pink 5"]
    assert game.sees(0)["own_backs"][PINK, 5] == 1


def test_after_a_flip_both_faces_of_every_held_card_are_known():
    game = table([["red flip", "red 5/pink 2"], ["blue 2/orange 8"]], "red 1", "flip").play("play red flip")
    for seat in range(2):
        assert game.facts(seat)["hands"] == [["pink 2"], ["orange 8"]]
        assert game.facts(seat)["backs"] == [["red 5"], ["blue 2"]]
    assert game.sees(0)["known"][0, ORANGE, 8] == 1


def test_a_flip_shows_only_the_new_top_and_a_buried_face_is_known_only_if_it_was_seen():
    game = table([["red flip/pink 8", "red 5"], ["blue 2"]], "red 1/pink 3", "flip", under=["red 8/teal 7"])
    game.play("play red flip")
    assert game.facts(0)["discard_pile"] == ["teal 7", None, None]
    assert game.facts(1)["discard_pile"] == ["teal 7", None, "pink 8"]
    assert [game.sees(seat)["discards"].sum() for seat in range(2)] == [1, 2]


def test_only_the_challenger_sees_the_hand_and_not_its_penalty():
    game = table([["wild_draw_four", "red 1"], *OTHERS], "red 4").play(
        "play wild_draw_four blue", "challenge"
    )
    assert game.facts(1)["hands"][0] == ["red 1", None, None, None, None]
    assert game.facts(2)["hands"][0] == [None] * 5
    assert game.sees(1)["known"][1, RED, 1] == 1 and not game.sees(2)["known"].any()


def test_knowledge_follows_a_card_through_swaps():
    game = table([["red 7", "blue 1"], ["red 0", "green 1"], ["green 2"]], "red 4", seven_zero=True)
    game.play("play red 7", "swap 2", "play red 0")
    assert game.facts(2)["hands"] == [["blue 1"], ["green 2"], ["green 1"]]
    assert game.facts(1)["hands"] == [[None], ["green 2"], ["green 1"]]


def test_a_shuffle_takes_what_was_known():
    game = table([["blue 9"], ["green 9"]], "red 4", "flip", rest="discards")
    assert game.sees(1)["discards"].sum() > 90
    game.play("draw")
    assert not any(game.facts(1)["draw_pile"]) and game.sees(1)["discards"].sum() == 1


def test_all_remember_the_colours_drawn_on_and_named():
    game = table([["blue 1", "wild"], ["red 1", "red 2", "red 3"]], "red 4", pile=["blue 8"])
    game.play("draw", "play red 1", "play wild blue")
    seen = game.sees(1)
    assert seen["drew_on"].tolist() == [[0, 0, 0, 0], [1, 0, 0, 0]]
    assert (seen["drew_ago"][1, RED], seen["drawn_since"][1, RED], seen["named"][1, BLUE]) == (2, 1, 1)


def test_keeping_a_playable_card_looks_like_drawing_an_unplayable_one():
    kept = table([["blue 1"], *OTHERS], "red 4", pile=["red 9"]).play("draw", "pass")
    unplayable = table([["blue 1"], *OTHERS], "red 4", pile=["blue 9"]).play("draw")
    assert same_for(1, kept, unplayable) and same_for(2, kept, unplayable)


def test_declining_to_jump_in_leaves_no_trace():
    declined = table([["red 5", "red 1"], ["green 1"], ["red 5"]], "red 4", jump_in=True)
    unable = table([["red 5", "red 1"], ["green 1"], ["red 6"]], "red 4", jump_in=True)
    declined.play("play red 5"), unable.play("play red 5")
    assert same_for(0, declined, unable)
    assert same_for(1, declined.play("pass"), unable)


def test_guilt_does_not_show_before_a_challenge():
    guilty, innocent = (
        table([["wild_draw_four", kept], *OTHERS], "red 4").play("play wild_draw_four blue")
        for kept in ("red 1", "blue 1")
    )
    assert same_for(1, guilty, innocent) and not same_for(0, guilty, innocent)


def test_a_seats_own_backs_do_not_show():
    one, other = (
        table([[card], ["blue 2"]], "red 4", "flip", pile=["red 1"])
        for card in ("red 5/pink 2", "red 5/teal 5")
    )
    assert same_for(0, one, other) and not same_for(1, one, other)
