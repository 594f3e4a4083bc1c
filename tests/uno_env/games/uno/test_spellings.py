import pytest

import uno_env
from uno_env.games.uno.decks import CLASSIC_DECK, FLIP_DECK


def read(text, deck=CLASSIC_DECK):
    return deck.card_names[deck.copies_of(text)[0]]


@pytest.mark.parametrize(
    ("card", "spellings"),
    [
        ("red 5", "R5, r-5, Red Five, RED_5, 5 red, red5"),
        ("red draw_two", "red +2, R+2, r-draw_2, Red Draw Two, RD2, red draw 2, red plus 2"),
        ("yellow reverse", "y-reverse, YR, yellow rev"),
        ("green skip", "g-skip, GS, greenSkipCard"),
        ("wild", "W, Wild, r-wild, wildCard, WILD_CARD"),
        ("wild_draw_four", "wild +4, +4, W+4, WD4, b-wild_draw_4, Wild Draw 4, draw four, wildCardDrawFour"),
    ],
)
def test_a_card_is_read_as_people_and_other_engines_write_it(card, spellings):
    assert {read(text) for text in spellings.split(", ")} == {card}


@pytest.mark.parametrize(
    ("text", "card"),
    [
        ("red 8/turquoise 7", "red 8/teal 7"),
        ("red 1/2 violet", "red 1/purple 2"),
        ("yellow 1/wildCard", "yellow 1/wild"),
        ("R5 / T5", "red 5/teal 5"),
        ("red +1/Pink Three", "red draw_one/pink 3"),
        ("wild +2/O4", "wild_draw_two/orange 4"),
        ("R2/purple +5", "red 2/purple draw_five"),
        ("r3/wild draw colour", "red 3/wild_draw_color"),
        ("B1/purple skip all", "blue 1/purple skip_everyone"),
    ],
)
def test_in_flip_too(text, card):
    assert read(text, FLIP_DECK) == card


@pytest.mark.parametrize("deck", [CLASSIC_DECK, FLIP_DECK], ids=["classic", "flip"])
def test_no_spelling_takes_another_cards_name(deck):
    assert [read(name, deck) for name in deck.card_names] == list(deck.card_names)


@pytest.mark.parametrize(
    ("text", "deck"),
    [
        *(
            (text, CLASSIC_DECK)
            for text in ("red 12", "red +4", "red +1", "pink 5", "rde 5", "red flip", "wild +2")
        ),
        *(
            (text, FLIP_DECK)
            for text in ("red +2/pink 3", "red 0/pink 3", "red 5/P2", "red 5", "red 5/pink 3")
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_no_other_card(text, deck):
    with pytest.raises(ValueError, match="of this (deck|game)") as refusal:
        read(text, deck)
    hint = str(refusal.value).replace(repr(text), "")
    assert [name for name in deck.card_names if name != "wild" and name in hint] == []


def test_a_deck_and_a_colour_take_the_same_spellings():
    deck = ["wildCard/turquoise 7", "red 1/wildCard", *(f"red {n}/pink {n}" for n in range(2, 8))]
    env = uno_env.env("flip", deck=deck, hand_size=2)
    assert env.game.options["deck"][:2] == ["wild/teal 7", "red 1/wild"]
    position = {
        "hands": [[deck[0]], [deck[2]]],
        "discard_pile": [deck[1]],
        "side": "dark",
        "color": "Turquoise",
    }
    env.reset(options={"position": position})
    assert env.position()["color"] == "teal"
