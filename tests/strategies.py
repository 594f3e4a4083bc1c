"""Hypothesis strategies for games: every option with every other, at every table size."""

import os

from hypothesis import reject, settings
from hypothesis import strategies as st

import uno_env

OUTCOMES = st.sampled_from(["0", "3", "100", "strike", "double", "switch_own", "switch_commander"])


def examples(count):
    """`make test` tries a fifth of them, and `make test-slow` all."""
    return settings(max_examples=count if os.environ.get("ALL_EXAMPLES") else count // 5)


@st.composite
def own_decks(draw, name):
    """Any 10 or more of the printed faces, in Flip paired anew."""
    deck, rng = uno_env.load_game(name).deck, draw(st.randoms(use_true_random=True))
    size = draw(st.sampled_from([10, 16, 30, len(deck.faces)]))
    return [
        "/".join(card) for card in zip(*(rng.sample(faces, size) for faces in deck.face_names), strict=True)
    ]


@st.composite
def uno_games(draw, **fixed):
    name = fixed.pop("name", None) or draw(st.sampled_from(["classic", "casual", "flip"]))
    named = ["printed", "printed", "small", *["tiny"] * (name != "flip")]
    deck = draw(st.sampled_from(named) | own_decks(name))
    room = {"printed": 78, "small": 25, "tiny": 6}[deck] if isinstance(deck, str) else len(deck) - 2
    players = draw(st.integers(2, min(10, room // 2)))
    switches = "must_play draw_until_playable stacking seven_zero jump_in mixed_stacking wild_finish reshuffle hide_backs"
    options = dict(
        deck=deck,
        players=players,
        hand_size=min(draw(st.sampled_from([2, 3, 7, 78])), room // players),
        first_reverse=draw(st.sampled_from(["right", "dealer"])),
        target_score=draw(st.sampled_from([0, 100, 10_000])),
        teams=players in (4, 6, 8, 10) and draw(st.booleans()),
        first_card=draw(st.sampled_from(["act", "number"])),
        wild_draw=draw(st.sampled_from(["challenge", "restricted", "free"])),
        uno_call=draw(st.sampled_from(["auto", "manual"])),
        reward=draw(st.sampled_from(["win", "points"])),
        max_moves=draw(st.sampled_from([10_000, 40])),
        on_illegal=draw(st.sampled_from(["raise", "forfeit", "penalty"])),
        **{name: draw(st.booleans()) for name in switches.split()},
    )
    try:
        return uno_env.load_game(name, **options | fixed)
    except uno_env.InputError as error:
        assert "to turn up" in str(error) or "no coloured card" in str(error)
        reject()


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
