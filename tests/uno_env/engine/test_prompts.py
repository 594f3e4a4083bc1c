"""A table as a language model meets it."""

import json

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
TURN = ["play red 4", "play red draw_two", "play blue skip", *WILDS, "draw"]


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ("I'll play the Red 4.", "play red 4"),
        ("**Red Four**", "play red 4"),
        ('{"move": "R4"}', "play red 4"),
        ("The top card is red 3, so: red 4. Yes, red 4!", "play red 4"),
        ("Red +2", "play red draw_two"),
        ("my red Draw-Two card", "play red draw_two"),
        ("I have no red, so I draw one card.", "draw"),
        ("I take one from the draw pile: draw", "draw"),
        ("The top is red. I play the Wild card, and choose Blue.", "play wild blue"),
        ("Wild Draw Four (colour: red)", "play wild_draw_four red"),
        ("+4, blue", "play wild_draw_four blue"),
        ("a blue wild", "play wild blue"),
        ("red 4 or blue skip", None),
        ("a wild, red or blue", None),
        ("wild", None),
        ("green draw two", None),
        ("green draw 4", None),
        ("red 40, or a bored 4", None),
        ("I won't draw.", None),
        ("I have 4 reds", None),
        ("", None),
        (None, None),
    ],
)
def test_a_move_is_found_in_free_text(text, move):
    assert table_of(legal=TURN).find_move(text) == move


@pytest.mark.parametrize(
    ("game", "legal", "text", "move"),
    [
        ("classic", ["color red", "color blue"], "Blue, please.", "color blue"),
        ("classic", ["accept", "challenge"], "I accept, and draw four.", "accept"),
        ("classic", ["accept", "challenge"], "I do not challenge.", None),
        ("classic", ["play red 4", "pass"], "I'll keep it.", "pass"),
        ("classic", ["swap 1", "swap 2"], "Swap hands with seat 2.", "swap 2"),
        (
            "flip",
            ["play wild_draw_two red", "play red draw_one", "draw"],
            "wild +2 red",
            "play wild_draw_two red",
        ),
        ("your_call", ["pick 10/strike", "pick 0/6"], "I pick 10 / Strike.", "pick 10/strike"),
        ("your_call", ["play switch_own/2", "play 4/2"], "switch own/2", "play switch_own/2"),
        ("your_call", ["call up", "call side"], "SIDE!", "call side"),
        ("your_call", ["call up", "call side"], "Up or side?", None),
        ("your_call", ["switch 0", "switch 1"], "Turn card 1.", "switch 1"),
    ],
)
def test_every_question_can_be_answered_in_free_text(game, legal, text, move):
    assert table_of(game, legal).find_move(text) == move


@pytest.mark.parametrize("game", ["classic", "flip", "your_call"])
def test_every_legal_move_is_found_by_its_own_name(game):
    options = (
        {"players": 3} if game == "your_call" else {"players": 3, "seven_zero": True, "uno_call": "manual"}
    )
    for table in tables_of(game, 400, **options):
        for move in table.legal_moves:
            assert table.find_move(move) == table.find_move(f"So: {move.replace('_', ' ').title()}.") == move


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
