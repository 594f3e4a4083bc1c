"""Hypothesis strategies for games: every option with every other, at every table size."""

import os

from hypothesis import settings
from hypothesis import strategies as st

import uno_env

OUTCOMES = st.sampled_from(["0", "3", "100", "strike", "double", "switch_own", "switch_commander"])


def examples(count):
    """`make test` tries a third of them, and `make test-slow` all."""
    return settings(max_examples=count if os.environ.get("ALL_EXAMPLES") else count // 3)


@st.composite
def uno_games(draw):
    players = draw(st.integers(2, 10))
    switches = ("must_play", "draw_until_playable", "stacking", "seven_zero", "jump_in")
    return uno_env.load_game(
        draw(st.sampled_from(["classic", "casual", "flip"])),
        players=players,
        hand_size=draw(st.sampled_from([2, 3, 7, 78 // players])),
        target_score=draw(st.sampled_from([0, 100, 10_000])),
        teams=players in (4, 6, 8, 10) and draw(st.booleans()),
        first_card=draw(st.sampled_from(["act", "number"])),
        wild_draw=draw(st.sampled_from(["challenge", "restricted", "free"])),
        uno_call=draw(st.sampled_from(["auto", "manual"])),
        reward=draw(st.sampled_from(["win", "points"])),
        max_moves=draw(st.sampled_from([10_000, 40])),
        on_illegal=draw(st.sampled_from(["raise", "forfeit", "penalty"])),
        **{name: draw(st.booleans()) for name in switches},
    )


@st.composite
def your_call_games(draw):
    cards = st.builds("{}/{}".format, OUTCOMES, OUTCOMES)
    largest = [f"{number}/{'strike' if number % 2 else 'switch_own'}" for number in range(69, 101)]
    usual = uno_env.load_game("your_call").options["deck"]
    deck = draw(st.sampled_from([usual, largest]) | st.lists(cards, min_size=1, max_size=32))
    return uno_env.load_game(
        "your_call",
        deck=deck,
        players=draw(st.integers(2, 6)),
        rounds=draw(st.integers(1, 10)),
        hand_size=draw(st.integers(1, len(deck))),
        strikes=draw(st.sampled_from([1, 4, 255])),
        reward=draw(st.sampled_from(["win", "points"])),
        on_illegal=draw(st.sampled_from(["raise", "forfeit"])),
    )


any_game = st.one_of(uno_games(), uno_games(), your_call_games())
seeds = st.integers(0, 2**32)
