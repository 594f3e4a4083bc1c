"""A table as a language model meets it."""

import json
import time

import numpy as np
import pytest

import uno_env
from uno_env.engine import notes


def table_of(game="classic", legal=None, **options):
    env = uno_env.env(game, **options)
    env.reset(seed=0)
    table = env.view().table()
    table.legal_moves = legal or table.legal_moves
    return table


def tables_of(game, moves, **options):
    env, rng = uno_env.env(game, **options), np.random.default_rng(0)
    env.reset(seed=0)
    for _ in range(moves):
        if not env.legal_moves():
            env.reset()
        yield env.view().table()
        env.step(rng.choice(list(env.legal_moves().values())))


WILDS = [f"play {wild} {color}" for wild in ("wild", "wild_draw_four") for color in ("red", "blue")]
TURN = ["play red 5", "play red draw_two", "play blue skip", *WILDS, "draw"]


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ("I'll play the Red 5.", "play red 5"),
        ("Okay, I\u2019ll play my **Red Five**!\n", "play red 5"),
        ("r-5", "play red 5"),
        ("+2 Red.", "play red draw_two"),
        ("my red Draw-Two card", "play red draw_two"),
        ("Hmm. I'll **draw** a card.", "draw"),
        ("Wild, and I choose Blue.", "play wild blue"),
        ("Wild Draw Four (colour: red)", "play wild_draw_four red"),
        ("+4, blue", "play wild_draw_four blue"),
        ("a blue wild", "play wild blue"),
        ("b-wild_draw_4", "play wild_draw_four blue"),
    ],
)
def test_a_whole_reply_may_be_one_move(text, move):
    assert table_of(legal=TURN).find_move(text) == move


@pytest.mark.parametrize(
    "text",
    [
        "I could draw.\nMove: play red 5",
        "Move: draw\r\nNo, wait.\r\n**Move:** `play red 5`.\r\nThat beats a draw.",
        "I could draw. Final answer: Red 5",
        "## Final Answer:\n\nI'll play the red 5",
        "Move: [play red 5]",
        "I hold [red 5, blue skip].\nMove: <play red 5>",
        "I could draw. Still, the best move is [play red 5]",
        "draw\n<answer>\nred 5\n</answer>",
        "Not draw, but \\[ \\boxed{\\text{play red 5}} \\]",
        'Not draw.\n```json\n{"move": "R5", "why": "better than [draw]", "others": [{"move": "draw"}]}\n```',
        "<think>Move: draw</think>red 5",
        "Move: draw, I guess\n</think>\nred 5",
        "[red 5]<think>or [draw]",
        "play red 5\n\nThis way I avoid having to draw.",
        "Red 5\nbecause of this and that\n**play red 5**",
        "My options:\n- draw\n* blue skip\n\nred 5",
    ],
)
def test_a_marked_answer_counts_whatever_else_is_said(text):
    assert table_of(legal=TURN).find_move(text) == "play red 5"


@pytest.mark.parametrize(
    "text",
    [
        "I'll play yellow 9 so I don't have to draw",
        "I'll play the Draw Two card.",
        "I'll play the draw card.",
        "Red 5 is tempting.\nFinal answer: play green 9",
        "red 5\nMove: the purple one",
        "[red 5], or rather [green 9]",
        "[red 5], or rather [draw",
        "red 5\n\\boxed{draw",
        "Move: [red 5] or [draw]",
        "Move: not draw",
        "red 5\nMove:",
        "Your last move: draw",
        '{"move": null, "why": "[draw]"}',
        '{"why": "not [draw]", "move": "red',
        "<think>Hmm, if I play red 5 then the",
        "<think>\nMove: red 5\n",
        "red 5\ndraw",
        "red 5\ngreen 9",
        "Red\ndraw",
        "Red. Draw.",
        "The top card is red 3, so: red 5. Yes, red 5!",
        "I have no red, so I draw one card.",
        "- draw\nThat is all that I could do, were it not for my card.",
        "Draw?",
        "~~draw~~",
        "red 5 or blue skip",
        "a wild, red or blue",
        "wild",
        "red 50",
        "I won't draw.",
        "",
        None,
    ],
)
def test_anything_else_is_no_answer(text):
    assert table_of(legal=TURN).find_move(text) is None


@pytest.mark.parametrize(
    "piece", ["[", '{"', "<think>", "<answer>", "\\boxed{", " ", ", ", "*", "ok ", "a\n", " now"]
)
def test_a_model_that_repeats_itself_is_read_quickly(piece):
    table, start = table_of(legal=TURN), time.process_time()
    assert table.find_move(f"x{piece * 30_000}x y") is None
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    ("game", "legal", "text", "move"),
    [
        ("classic", ["color red", "color blue"], "Blue, please.", "color blue"),
        ("classic", ["accept", "challenge"], "I accept.", "accept"),
        ("classic", ["accept", "challenge"], "I don't want to challenge.", None),
        ("classic", ["play red 4", "pass"], "I'll pass", "pass"),
        ("classic", ["swap 1", "swap 2"], "Swap hands with seat 2.", "swap 2"),
        ("flip", ["play wild_draw_two red", "play red draw_one"], "wild +2 red", "play wild_draw_two red"),
        ("flip", ["play red 5", "draw"], "play red 5/pink 2", "play red 5"),
        ("flip", ["play red 5", "draw"], "red 5/draw", None),
        ("flip", ["play red draw_one", "draw"], "Draw one.", None),
        ("your_call", ["pick 10/strike", "pick 0/6"], "I pick 10 / Strike.", "pick 10/strike"),
        ("your_call", ["play switch_own/2", "play 4/2"], "switch own/2", "play switch_own/2"),
        ("your_call", ["call up", "call side"], "SIDE!", "call side"),
        ("your_call", ["call up", "call side"], "I give up.", None),
        ("your_call", ["switch 0", "switch 1"], "Turn card 1.", "switch 1"),
    ],
)
def test_every_question_can_be_answered(game, legal, text, move):
    assert table_of(game, legal).find_move(text) == move


@pytest.mark.parametrize("game", ["classic", "flip", "your_call"])
def test_every_legal_move_is_found_in_the_form_that_the_prompt_asks_for(game):
    options = (
        {"players": 3} if game == "your_call" else {"players": 3, "seven_zero": True, "uno_call": "manual"}
    )
    for table in tables_of(game, 400, **options):
        assert "Move: <" in table.prompt().splitlines()[-1]
        for move in table.legal_moves:
            marked = f"Let me think.\nMove: {move.replace('_', ' ').title()}."
            assert table.find_move(move) == table.find_move(marked) == move


def test_every_move_of_either_side_is_read_as_itself():
    game = uno_env.load_game("flip")
    for side, names in enumerate((game.namings[0], game.namings[-1])):
        for name in names:
            if "+" not in name:
                assert game.moves_named({"side": side}, name.replace("_", " ")) == (name,)
    assert game.moves_named({"side": 1}, "wild colour pink") == ()


def test_the_rules_tell_only_of_the_options_in_force():
    words = {"stacking": "stack", "seven_zero": "swap", "jump_in": "jump in", "teams": "partners"}
    plain = table_of(players=4).rules
    for option, word in words.items():
        assert word not in plain and word in table_of(players=4, **{option: True}).rules
    assert "`challenge`" in plain and "challenge" not in table_of("casual").rules
    assert "flip" not in plain and "`draw_five` makes the next seat draw 5" in table_of("flip").rules
    assert "points" not in plain and "`skip` (20 points)" in table_of(target_score=500).rules
    assert "`double`" in table_of("your_call").rules
    assert "strike" not in table_of("your_call", deck=["1/2", "3/0"], hand_size=1).rules


def test_a_prompt_does_not_grow_with_the_game():
    table = list(tables_of("flip", 600))[-1]
    prompt, last = table.prompt(), [event["text"] for event in table.history]
    assert (
        len(last) > 300
        and prompt.startswith(table.rules)
        and all(move in prompt for move in table.legal_moves)
    )
    assert "\n  ".join(last[-20:]) + "\n\n" in prompt and prompt.count("\n  ") == 20
    assert "Recent events" not in table.prompt(events=0) and len(prompt) < len(str(table)) / 2


def test_a_note_adds_up_its_numbers_and_is_plain_data_of_a_bounded_size():
    table = table_of()
    table.note(tokens=np.int64(3), text="first", self=True)
    table.note(
        tokens=4, text="x" * 10**5, cost=float("nan"), path=range(2), odds=np.ones(2), long=[0] * 10**4
    )
    kept = json.loads(json.dumps(table.noted, allow_nan=False))
    assert len(kept.pop("text")) == len(kept.pop("long")) == notes.LONGEST_TEXT
    assert kept == {"tokens": 7, "self": True, "cost": "nan", "path": "range(0, 2)", "odds": [1, 1]}
    with pytest.raises(uno_env.InputError, match="at most 16 names"):
        table.note(**dict.fromkeys("abcdefghijklmnop", 1))
