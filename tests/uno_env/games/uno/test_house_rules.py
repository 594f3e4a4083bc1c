import pytest

from tests.tables import start, table

OTHERS = [["green 1"], ["green 2"]]
FOUR = "play wild_draw_four blue"


class TestStacking:
    def test_the_seat_is_asked_even_with_nothing_to_stack(self):
        game = table([["red draw_two", "red 1"], *OTHERS], "red 4", stacking=True).play("play red draw_two")
        assert game.legal == {"accept"}

    def test_the_sum_passes_on(self):
        hands = [["red draw_two", "red 1"], ["blue draw_two", "blue 1"], ["green 2"]]
        game = table(hands, "red 4", stacking=True).play("play red draw_two", "play blue draw_two")
        assert game.sees(2)["penalty"] == 4
        game.play("accept")
        assert (game.hand_sizes, game.turn, game.color, game.penalty) == ([1, 1, 5], 0, "blue", 0)

    def test_kinds_never_mix(self):
        hands = [["red draw_two", "wild_draw_four", "red 1"], ["wild_draw_four", "blue draw_two", "red 2"]]
        game = table(hands, "red 4", stacking=True)
        assert game.play("play red draw_two").legal == {"accept", "play blue draw_two"}
        assert "play blue draw_two" not in table(hands, "red 4", stacking=True).play(FOUR).legal

    def test_wild_draw_color_does_not_stack(self):
        hands, move = (
            [["wild_draw_color", "teal 1"], ["wild_draw_color", "teal 2"]],
            "play wild_draw_color teal",
        )
        assert table(hands, "pink 4", "flip", side="dark", stacking=True).play(move).legal == {
            "accept",
            "challenge",
        }
        assert (
            table(hands, "pink 4", "flip", side="dark", stacking=True, wild_draw="free").play(move).turn == 0
        )

    def test_restricted_applies_to_a_stacked_wild_draw(self):
        hands = [["wild_draw_four", "green 1"], ["wild_draw_four", "blue 1"]]
        assert table(hands, "red 4", stacking=True, wild_draw="restricted").play(FOUR).legal == {"accept"}

    @pytest.mark.parametrize(("kept", "sizes", "turn"), [("blue 1", [1, 9, 1], 2), ("red 2", [1, 1, 11], 0)])
    def test_a_challenge_judges_the_last_wild_draw_for_the_whole_sum(self, kept, sizes, turn):
        game = table(
            [["wild_draw_four", "red 1"], ["wild_draw_four", kept], ["green 2"]], "red 4", stacking=True
        )
        game.play(FOUR, "play wild_draw_four green", "challenge")
        assert (game.hand_sizes, game.turn) == (sizes, turn)

    def test_a_last_card_adds_to_the_sum_and_asks_nothing(self):
        hands = [["red draw_two", "red 1"], ["blue draw_two"], ["green draw_two"]]
        game = table(hands, "red 4", stacking=True).play("play red draw_two", "play blue draw_two")
        assert (game.over, game.hand_sizes) == (True, [1, 0, 5])

    def test_the_sum_stops_at_255(self):
        position = {"hands": [["blue draw_two", "red 1"], ["red 2"]], "discard_pile": ["red draw_two"]}
        position |= {"asked": "answer", "penalty": 254, "last_player": 1}
        assert start("classic", position, stacking=True).play("play blue draw_two").penalty == 255


class TestSevenZero:
    def test_a_seven_swaps_with_any_other_seat(self):
        game = table([["red 7", "red 1"], *OTHERS], "red 4", seven_zero=True).play("play red 7")
        assert game.legal == {"swap 1", "swap 2"}
        game.play("swap 2")
        assert (game.hands, game.turn) == ([["green 2"], ["green 1"], ["red 1"]], 1)

    @pytest.mark.parametrize(("direction", "next_seat"), [(1, 2), (-1, 0)])
    def test_a_swaps_action_is_relative_and_its_name_absolute(self, direction, next_seat):
        hands = [["green 1"], ["red 7", "red 1"], ["green 2"]]
        game = table(hands, "red 4", seven_zero=True, turn=1, direction=direction).play("play red 7")
        assert game.env.game.action_names[game.env.legal_moves()[f"swap {next_seat}"]] == "swap +1"

    @pytest.mark.parametrize(
        ("direction", "hands"), [(1, ["green 2", "red 1", "green 1"]), (-1, ["green 1", "green 2", "red 1"])]
    )
    def test_a_zero_passes_every_hand_on(self, direction, hands):
        game = table([["red 0", "red 1"], *OTHERS], "red 4", seven_zero=True, direction=direction)
        game.play("play red 0")
        assert (game.hands, game.turn) == ([[card] for card in hands], direction % 3)

    @pytest.mark.parametrize("card", ["red 7", "red 0"])
    def test_a_last_seven_or_zero_wins(self, card):
        assert table([[card], *OTHERS], "red 4", seven_zero=True).play(f"play {card}").hand_sizes == [0, 1, 1]


class TestJumpIn:
    HANDS = (["red skip", "red 1"], ["green 1"], ["red skip", "green 2"], ["green 3"])

    def test_the_jumper_becomes_the_player_and_the_first_card_has_no_effect(self):
        game = table(self.HANDS, "red 4", jump_in=True).play("play red skip")
        assert (game.turn, game.legal) == (2, {"play red skip", "pass"})
        assert game.play("play red skip").turn == 0

    def test_after_a_pass_the_first_card_takes_effect(self):
        game = table(self.HANDS, "red 4", jump_in=True).play("play red skip", "pass")
        assert (game.turn, game.asked) == (2, "turn")

    def test_the_player_may_jump_on_its_own_card_and_go_out(self):
        game = table([["red 5", "red 5"], *OTHERS], "red 4", jump_in=True).play("play red 5", "play red 5")
        assert game.rewards.tolist() == [1, -0.5, -0.5]

    def test_nobody_jumps_on_a_wild(self):
        game = table([["wild", "red 1"], ["green 1"], ["wild"]], "red 4", jump_in=True).play("play wild red")
        assert (game.turn, game.asked) == (1, "turn")

    def test_a_cancelled_card_adds_nothing_and_the_earlier_sum_stays(self):
        hands = [
            ["red draw_two", "red 1"],
            ["blue draw_two", "red 2"],
            ["green 1"],
            ["blue draw_two", "red 3"],
        ]
        game = table(hands, "red 4", jump_in=True, stacking=True)
        game.play("play red draw_two", "play blue draw_two", "play blue draw_two")
        assert (game.turn, game.penalty) == (0, 4)

    def test_a_cancelled_flip_does_not_flip(self):
        game = table([["red flip", "red 1"], ["red flip", "red 2"]], "red 4", "flip", jump_in=True)
        assert game.play("play red flip", "play red flip").side == "dark"


class TestCall:
    HANDS = (["red skip", "red 1"], ["green 1"], ["green 2"], ["green 3"])

    def test_a_seat_that_calls_is_safe(self):
        game = table(self.HANDS, "red 4", uno_call="manual").play("play red skip")
        assert (game.turn, game.legal) == (0, {"uno", "pass"})
        assert (game.play("uno").turn, game.asked) == (2, "turn")

    def test_opponents_are_asked_in_order_of_play_until_one_catches(self):
        game = table(self.HANDS, "red 4", uno_call="manual", direction=-1).play("play red skip", "pass")
        assert (game.turn, game.legal) == (3, {"catch", "pass"})
        assert game.play("pass").turn == 2
        game.play("catch")
        assert (game.hand_sizes, game.turn, game.asked) == ([3, 1, 1, 1], 2, "turn")

    def test_a_partner_is_not_asked(self):
        game = table(self.HANDS, "red 4", uno_call="manual", teams=True).play("play red skip", "pass", "pass")
        assert game.turn == 3
        assert (game.play("pass").hand_sizes, game.asked) == ([1, 1, 1, 1], "turn")

    def test_the_call_comes_before_a_jump_in_and_that_before_the_effect(self):
        hands = [["red 7", "red 1"], ["red 7", "green 1"]]
        game = table(hands, "red 4", uno_call="manual", jump_in=True, seven_zero=True)
        asked = [(game.play(move).turn, game.asked) for move in ("play red 7", "uno", "play red 7", "uno")]
        assert asked == [(0, "uno"), (1, "jump_in"), (1, "uno"), (1, "swap")]
