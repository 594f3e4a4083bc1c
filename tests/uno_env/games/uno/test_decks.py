"""Other decks than the printed ones."""

import json
from collections import Counter

import numpy as np
import pytest

import uno_env
from tests.tables import start, table

RED = [f"red {number}" for number in range(1, 7)]


def test_the_named_decks():
    small = Counter(uno_env.load_game("casual", deck="Small").deck.card_names)
    assert set(small.values()) == {2} and len(small) == 14 and {"blue 4", "red skip", "wild"} < set(small)
    assert len(uno_env.load_game("flip", deck="small").deck.card_names) == 28
    tiny = "red 1, red 2, red skip, blue 1, blue 2, blue draw_two, wild, wild_draw_four"
    assert ", ".join(uno_env.load_game("classic", deck="tiny", hand_size=2).deck.card_names) == tiny


@pytest.mark.parametrize("name", ["classic", "flip"])
def test_sizes_stay_and_the_printed_cards_in_any_order_give_the_printed_games(name):
    printed, small = uno_env.load_game(name), uno_env.load_game(name, deck="small")
    assert (small.layout, small.state_layout, small.action_names) == (
        printed.layout,
        printed.state_layout,
        printed.action_names,
    )
    listed = uno_env.load_game(name, deck=list(printed.deck.card_names[::-1]))
    assert np.array_equal(*(uno_env.batch(game, games=9).reset().observation for game in (printed, listed)))
    assert len(repr(listed)) < 60


def test_a_colour_that_no_card_has_cannot_be_named():
    game = table([["wild", "red 1"], ["blue 1"]], "blue 2", deck="tiny")
    assert game.legal == {"play wild red", "play wild blue", "draw"}
    assert game.facts(0)["colors"] == ["red", "blue"]
    position = {"hands": [["red 1"], ["blue 1"]], "discard_pile": ["wild"], "color": None}
    assert start("classic", position, deck="tiny", hand_size=2).legal == {"color red", "color blue"}
    with pytest.raises(uno_env.InputError, match="'green' is no colour of the side in play: red, blue"):
        start("classic", position | {"color": "green"}, deck="tiny", hand_size=2)
    with pytest.raises(uno_env.InputError, match="'red 3' is no card of this deck"):
        start("classic", position | {"discard_pile": ["red 3"]}, deck="tiny", hand_size=2)


def test_hints_follow_the_users_pairing():
    cards = [
        "red 1/pink 1",
        "red 2/pink 1",
        "red 3/teal 5",
        "red 4/wild",
        "blue 5/wild",
        "blue 6/wild",
        "red 9/teal 1",
        "blue 9/teal 2",
    ]
    seen = table([[cards[7]], [cards[0], cards[2], cards[3]]], cards[6], "flip", deck=cards).sees(0)
    assert seen["hints"][0, 0, 1:5].tolist() == [6, 6, 12, 4] and seen["hints"][0, 3, 5:7].tolist() == [4, 4]


@pytest.mark.parametrize(
    ("name", "cards", "options", "line", "message"),
    [
        ("classic", [*RED, "rde 5"], {}, 8, "'rde 5' is no card"),
        ("classic", [*RED, "red flip"], {}, 8, "'red flip' has a face that the printed deck lacks"),
        ("classic", [*RED, "?"], {}, 8, "'?' has a face"),
        ("classic", [*RED, "7"], {}, 8, "7 is no card"),
        ("classic", [*RED, "R1", "Red One", "wild"], {}, 9, "too many copies of 'red 1': at most 2"),
        ("classic", ["wild"] * 5 + RED, {}, 6, "too many copies of 'wild': at most 4"),
        ("flip", ["red 1/pink 1", "red 2/pink 1", "red 3/pink 1"], {}, 4, "'pink 1' on the dark side"),
        ("flip", ["red 0/pink 1"], {}, 2, "the printed deck lacks"),
        ("flip", ["red 1"], {}, 2, "both faces"),
        (
            "flip",
            [f"{face}/{back}" for face, back in zip(RED, ["wild", "wild_draw_color"] * 3, strict=True)],
            {},
            1,
            "no coloured card on its dark side",
        ),
        ("classic", ["wild", "wild_draw_four"] * 4, {}, 1, "no coloured card"),
        ("classic", [*RED[:4], "wild +4", "wild +4"], {}, 1, "only wild_draw_four to turn up"),
        ("casual", ["red skip", "blue skip", "wild"] * 2, {}, 1, "no number to turn up"),
        ("classic", RED, {"players": 3}, 1, "is too small: 3 hands must leave 2 cards"),
    ],
)
def test_a_wrong_deck_is_refused_with_its_file_and_line(tmp_path, name, cards, options, line, message):
    (file := tmp_path / "mine.yaml").write_text("deck:\n" + "".join(f"  - {card}\n" for card in cards))
    with pytest.raises(uno_env.InputError) as refusal:
        uno_env.load_game(name, deck=file, hand_size=2, **options)
    assert f"mine.yaml, line {line}" in str(refusal.value) and message in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("flip", {"deck": "tiny"}, "deck: must be printed, small, a list"),
        ("classic", {"deck": []}, "deck: must be printed, small, tiny"),
        ("classic", {"deck": "tiny"}, "hand_size: .* at most 3, not 7"),
        ("classic", {"deck": "small", "hand_size": 13}, "only wild_draw_four"),
        ("classic", {"deck": "missing.yaml"}, "missing.yaml"),
    ],
)
def test_other_refusals(name, options, message):
    with pytest.raises(uno_env.InputError, match=message):
        uno_env.load_game(name, **options)


def test_a_file_gives_the_game_of_its_list_but_a_record_may_name_no_file(tmp_path):
    (file := tmp_path / "mine.json").write_text(json.dumps([card.upper() for card in RED]))
    assert uno_env.load_game("classic", deck=file, hand_size=2) == uno_env.load_game(
        "classic", deck=RED, hand_size=2
    )
    record = {"game": "classic", "options": {"deck": str(file), "hand_size": 2}, "seed": 0, "moves": []}
    with pytest.raises(uno_env.InputError, match="must be a list here"):
        uno_env.replay(record)
