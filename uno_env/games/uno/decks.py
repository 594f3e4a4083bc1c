"""The decks that have a name, and the checks on a user's own."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from uno_env.games.uno.cards import (
    CLASSIC_SIDE,
    DARK_SIDE,
    FACES,
    FLIP,
    LIGHT,
    LIGHT_SIDE,
    MAX_CARDS,
    MAX_COPIES,
    RANK_OF,
    SIDES,
    SKIP,
    WILD,
    WILD_DRAW,
    WILD_DRAW_RANK,
    WILD_RANK,
    Deck,
    Side,
)
from uno_env.inputs.checks import InputError, brief, within

# Which dark faces are on the backs of each light face in UNO Flip. Players compiled this from the printed
# deck: BoardGameGeek thread 2731732, as three public transcriptions give it. Every card agrees in at least
# two of them. This project has not checked it against a physical deck, and other printings may differ.
DARK_BACKS = {
    "red 1": ("pink 3", "purple 2"),
    "red 2": ("orange reverse", "purple draw_five"),
    "red 3": ("pink 7", "wild_draw_color"),
    "red 4": ("orange flip", "purple draw_five"),
    "red 5": ("pink 2", "teal 5"),
    "red 6": ("orange 9", "pink skip_everyone"),
    "red 7": ("orange 1", "purple 5"),
    "red 8": ("purple reverse", "teal 7"),
    "red 9": ("purple 5", "teal reverse"),
    "red skip": ("orange draw_five", "wild"),
    "red reverse": ("purple 3", "teal 7"),
    "red draw_one": ("pink 3", "pink 4"),
    "red flip": ("pink 8", "purple 3"),
    "yellow 1": ("pink skip_everyone", "wild"),
    "yellow 2": ("teal 1", "teal 8"),
    "yellow 3": ("pink draw_five", "purple 1"),
    "yellow 4": ("pink draw_five", "purple flip"),
    "yellow 5": ("purple 9", "teal 8"),
    "yellow 6": ("orange skip_everyone", "wild_draw_color"),
    "yellow 7": ("orange 2", "purple 6"),
    "yellow 8": ("orange 2", "pink 1"),
    "yellow 9": ("purple 4", "teal 5"),
    "yellow skip": ("orange 3", "teal flip"),
    "yellow reverse": ("teal flip", "wild"),
    "yellow draw_one": ("pink 1", "purple 8"),
    "yellow flip": ("orange 8", "pink 4"),
    "green 1": ("orange 5", "orange flip"),
    "green 2": ("teal draw_five", "teal skip_everyone"),
    "green 3": ("pink flip", "purple 2"),
    "green 4": ("pink 8", "teal 9"),
    "green 5": ("orange 7", "teal 4"),
    "green 6": ("pink 5", "wild_draw_color"),
    "green 7": ("orange 6", "teal 2"),
    "green 8": ("pink reverse", "teal 9"),
    "green 9": ("orange draw_five", "pink reverse"),
    "green skip": ("orange 9", "purple 4"),
    "green reverse": ("orange 1", "pink 7"),
    "green draw_one": ("orange 6", "teal 6"),
    "green flip": ("teal 3", "wild_draw_color"),
    "blue 1": ("purple skip_everyone", "purple skip_everyone"),
    "blue 2": ("orange 8", "pink 6"),
    "blue 3": ("purple 8", "teal 2"),
    "blue 4": ("purple 1", "teal draw_five"),
    "blue 5": ("orange reverse", "pink 9"),
    "blue 6": ("purple reverse", "teal skip_everyone"),
    "blue 7": ("orange 3", "orange skip_everyone"),
    "blue 8": ("teal 4", "teal reverse"),
    "blue 9": ("orange 5", "purple flip"),
    "blue skip": ("pink 9", "teal 1"),
    "blue reverse": ("orange 4", "wild"),
    "blue draw_one": ("pink 6", "teal 6"),
    "blue flip": ("purple 6", "purple 7"),
    "wild": ("pink 5", "pink flip", "purple 7", "teal 3"),
    "wild_draw_two": ("orange 4", "orange 7", "pink 2", "purple 9"),
}

# The deck `small`, whose pairing is this project's own.
SMALL_DARK_BACKS = {
    "red 1": ("pink draw_five", "wild_draw_color"),
    "red 2": ("pink flip", "teal 3"),
    "red 3": ("teal 1", "wild"),
    "red skip": ("pink 2", "pink draw_five"),
    "red draw_one": ("pink skip_everyone", "teal skip_everyone"),
    "red flip": ("pink 1", "wild"),
    "blue 1": ("teal 3", "teal flip"),
    "blue 2": ("pink 3", "pink skip_everyone"),
    "blue 3": ("pink 1", "teal 1"),
    "blue skip": ("teal 2", "wild_draw_color"),
    "blue draw_one": ("pink flip", "teal flip"),
    "blue flip": ("pink 3", "teal skip_everyone"),
    "wild": ("teal 2", "teal draw_five"),
    "wild_draw_two": ("pink 2", "teal draw_five"),
}


COLORED_COPIES = 2
SMALLEST_HAND = 2
PRINTED_CARDS_LEFT, OTHER_CARDS_LEFT = 30, 2
"""What the hands must leave of a printed deck, and of any other."""


def deck_of(sides: tuple[Side, ...], names: Iterable[str]) -> Deck:
    """Its cards are sorted, so that the order in which they are listed changes no game."""
    split = sorted(
        (name.split("/") for name in names), key=lambda card: (sides[0].names.index(card[0]), card)
    )
    return Deck(
        sides,
        tuple(
            tuple(side.names.index(face) for side, face in zip(sides, card, strict=True)) for card in split
        ),
    )


def _one_sided(names: Iterable[str]) -> Deck:
    return deck_of((CLASSIC_SIDE,), names)


def _two_sided(dark_backs: Mapping[str, Iterable[str]]) -> Deck:
    return deck_of(
        (LIGHT_SIDE, DARK_SIDE), (f"{light}/{dark}" for light in dark_backs for dark in dark_backs[light])
    )


_PRINTED_COPIES = {0: 1, FLIP: 0, WILD_RANK: 4, WILD_DRAW_RANK: 4}
_SMALL_FACES = [f"{color} {rank}" for color in ("red", "blue") for rank in (1, 2, 3, 4, "skip", "draw_two")]
_WILDS = ["wild", "wild_draw_four"]

CLASSIC_DECK = _one_sided(
    CLASSIC_SIDE.names[face] for face in range(FACES) for _ in range(_PRINTED_COPIES.get(RANK_OF[face], 2))
)
FLIP_DECK = _two_sided(DARK_BACKS)
CLASSIC_DECKS = {
    "printed": CLASSIC_DECK,
    "small": _one_sided(2 * [*_SMALL_FACES, *_WILDS]),
    "tiny": _one_sided(["red 1", "red 2", "red skip", "blue 1", "blue 2", "blue draw_two", *_WILDS]),
}
FLIP_DECKS = {"printed": FLIP_DECK, "small": _two_sided(SMALL_DARK_BACKS)}


def own_cards(printed: Deck, cards: list[Any]) -> tuple[str, ...]:
    """A user's cards under their usual names. They may pair the printed faces in any way."""
    names, copies = [], Counter[tuple[Side, int]]()
    for index, card in enumerate(cards):
        with within(index):
            if index == MAX_CARDS:
                raise InputError(f"a deck has at most {MAX_CARDS} cards, and this one has {len(cards)}")
            faces = _printed_faces(printed, card)
            copies.update(faces)
            for side, face in faces:
                if copies[side, face] > (most := COLORED_COPIES if face < WILD else MAX_COPIES):
                    where = f" on the {SIDES[printed.sides.index(side)]} side" * printed.two_sided
                    raise InputError(
                        f"too many copies of {side.names[face]!r}{where}: at most {most} are allowed"
                    )
        names.append("/".join(side.names[face] for side, face in faces))
    return tuple(names)


def _printed_faces(printed: Deck, card: Any) -> list[tuple[Side, int]]:
    faces = []
    for number, (side, face) in enumerate(zip(printed.sides, printed.read_faces(card), strict=True)):
        if face is None or all(face != its[number] for its in printed.faces):
            raise InputError(f"{brief(card)} has a face that the printed deck lacks")
        faces.append((side, face))
    return faces


def check_deals(deck: Deck, players: int, hand_size: int, first_card_acts: bool) -> None:
    """Refuse a deck with which a round might never start, or in which no colour could be named."""
    for side, colors in zip(SIDES, deck.colors, strict=False):
        if not colors:
            raise InputError("has no coloured card" + f" on its {side} side" * deck.two_sided)
    faces, left = [card[LIGHT] for card in deck.faces], len(deck.faces) - players * hand_size
    if len(faces) < SMALLEST_HAND * players + OTHER_CARDS_LEFT:
        problem = f"{players} hands must leave {OTHER_CARDS_LEFT} cards, and hold {SMALLEST_HAND} each"
        raise InputError(f"is too small: {problem}, but it has {len(faces)}")
    if first_card_acts and OTHER_CARDS_LEFT <= left <= faces.count(WILD_DRAW):
        raise InputError(
            f"could leave only {deck.sides[LIGHT].wild_draw} to turn up: it has {faces.count(WILD_DRAW)}, "
            f"and the hands leave {left} cards. Deal fewer, or set first_card: number"
        )
    if not first_card_acts and not any(RANK_OF[face] < SKIP for face in faces):
        raise InputError("has no number to turn up, which first_card: number needs")
