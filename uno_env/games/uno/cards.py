"""Faces, their names, spellings and points, and what a deck is.

A face is a number: `14 * colour + rank`, or one of the two wilds. Both sides of Flip use the same numbers.
A card is its place in the deck.
"""

import functools
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from uno_env.games.positions import UNKNOWN, is_unknown
from uno_env.inputs.checks import InputError, brief, plain_word

LIGHT, DARK = range(2)
SIDES = ("light", "dark")

COLORS = 4
NO_COLOR = COLORS

SKIP, REVERSE, DRAW_CARD, FLIP = range(10, 14)
RANKS = 14
WILD_RANK, WILD_DRAW_RANK = RANKS, RANKS + 1

COLORED_FACES = COLORS * RANKS
WILD, WILD_DRAW = COLORED_FACES, COLORED_FACES + 1
FACES = COLORED_FACES + 2

MAX_CARDS = 112
MAX_COPIES = 4
NO_CARD = -1

COLOR_OF = np.array([face // RANKS for face in range(FACES)], np.int64)
RANK_OF = np.array([*(face % RANKS for face in range(COLORED_FACES)), WILD_RANK, WILD_DRAW_RANK], np.int64)


@dataclass(frozen=True)
class Side:
    colors: tuple[str, ...]
    skip: str
    draw_card: str
    wild_draw: str
    draw_count: int
    wild_draw_count: int
    """0 stands for drawing until the named colour comes."""
    special_points: tuple[int, ...]
    """For skip, reverse, the draw card, flip, wild and the wild draw."""

    @functools.cached_property
    def names(self) -> tuple[str, ...]:
        ranks = [*map(str, range(10)), self.skip, "reverse", self.draw_card, "flip"]
        return (*(f"{color} {rank}" for color in self.colors for rank in ranks), "wild", self.wild_draw)

    @property
    def points(self) -> list[int]:
        by_rank = [*range(10), *self.special_points]
        return [by_rank[rank] for rank in RANK_OF]

    def face(self, text: str) -> int | None:
        """The face that a text names, however it is written. The word "card" adds nothing to a name."""
        return face_spellings(self.colors, self.names).get(squashed(text).replace("card", ""))


_BRIGHT = ("red", "yellow", "green", "blue")
_DEEP = ("pink", "teal", "orange", "purple")
CLASSIC_SIDE = Side(_BRIGHT, "skip", "draw_two", "wild_draw_four", 2, 4, (20, 20, 20, 0, 50, 50))
LIGHT_SIDE = Side(_BRIGHT, "skip", "draw_one", "wild_draw_two", 1, 2, (20, 20, 10, 20, 40, 50))
DARK_SIDE = Side(_DEEP, "skip_everyone", "draw_five", "wild_draw_color", 5, 0, (30, 20, 20, 20, 40, 60))


@dataclass(frozen=True)
class Deck:
    sides: tuple[Side, ...]
    faces: tuple[tuple[int, ...], ...]
    """For each card, its face on each side."""

    @property
    def two_sided(self) -> bool:
        return len(self.sides) == 2

    @functools.cached_property
    def card_names(self) -> tuple[str, ...]:
        return tuple(
            "/".join(side.names[face] for side, face in zip(self.sides, faces, strict=True))
            for faces in self.faces
        )

    @functools.cached_property
    def face_names(self) -> tuple[tuple[str, ...], ...]:
        """By side and card."""
        return tuple(zip(*(name.split("/") for name in self.card_names), strict=True))

    @functools.cached_property
    def colors(self) -> tuple[tuple[int, ...], ...]:
        """By side: the colours that some card has. No other can be named."""
        by_side = zip(*self.faces, strict=True)
        return tuple(tuple(sorted({face // RANKS for face in faces if face < WILD})) for faces in by_side)

    @functools.cached_property
    def _fitting_cards(self) -> dict[tuple[int | None, ...], list[int]]:
        """By a face for each side, with None for one that is not known."""
        fitting: dict[tuple[int | None, ...], list[int]] = {}
        for card, faces in enumerate(self.faces):
            for pattern in product(*((face, None) for face in faces)):
                fitting.setdefault(pattern, []).append(card)
        return fitting

    def color_names(self, side: int) -> list[str]:
        return [self.sides[side].colors[color] for color in self.colors[side]]

    def copies_of(self, name: Any) -> list[int]:
        """The cards that have this name."""
        cards, named = self.cards_like(name)
        if not all(named):
            raise InputError(f"{brief(name)} is no card; only a position for advice may hold `{UNKNOWN}`")
        return cards

    def cards_like(self, name: Any) -> tuple[list[int], list[bool]]:
        """The cards that fit a name in which a face may be `?`, and for each side whether it was named."""
        faces = self.read_faces(name)
        if not (cards := self._fitting_cards.get(tuple(faces))):
            backs = [self.face_names[-1][card] for card, its in enumerate(self.faces) if its[0] == faces[0]]
            paired = f"; behind that light face it has {' or '.join(dict.fromkeys(backs))}" * bool(backs)
            raise InputError(f"{brief(name)} is no card of this deck{paired}")
        return cards, [face is not None for face in faces]

    def read_faces(self, name: Any) -> list[int | None]:
        """A card's face on each side, or None for `?`. A refusal never guesses which card was meant."""
        if not isinstance(name, str):
            raise InputError(f"{brief(name)} is no card; a card looks like {self.card_names[0]!r}")
        texts = [name] * len(self.sides) if is_unknown(name) else name.split("/")
        if len(texts) != len(self.sides):
            form = "both faces, light first, with a `/` between" if self.two_sided else "one face"
            raise InputError(f"{brief(name)} is no card of this deck; a card names {form}")
        faces = [side.face(text) for side, text in zip(self.sides, texts, strict=True)]
        for label, side, text, face in zip(SIDES, self.sides, texts, faces, strict=False):
            if face is None and not is_unknown(text):
                problem = f"has no {label} face" if self.two_sided else "is no card"
                ranks = ", ".join([side.skip, "reverse", side.draw_card, *["flip"] * self.two_sided])
                form = f"a colour ({', '.join(side.colors)}) with a number or one of {ranks}"
                raise InputError(f"{brief(name)} {problem} of this game, which has {form}; and wilds")
        return faces


# The ways in which people and other engines write a face: `R5`, `Red Five`, `red +2`, `r-draw_2`.
NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_OTHER_NAMES = {
    "skip": ("s", "block"),
    "skip_everyone": ("s", "skip", "skipall"),
    "reverse": ("r", "rev"),
    "flip": ("f",),
    "draw_color": ("drawcolour", "color", "colour", "+color", "+colour", "+col", "draw"),
}
_OTHER_COLOR_NAMES = {"teal": ("turquoise", "cyan", "aqua"), "purple": ("violet",), "pink": ("magenta",)}


def squashed(text: str) -> str:
    return plain_word(text).replace("_", "")


def color_spellings(colors: tuple[str, ...]) -> dict[str, int]:
    """Each colour's names, and its initial unless another colour shares that."""
    initials = [color[0] for color in colors]
    short = {letter: place for place, letter in enumerate(initials) if initials.count(letter) == 1}
    return short | {
        name: place
        for place, color in enumerate(colors)
        for name in (color, *_OTHER_COLOR_NAMES.get(color, ()))
    }


def rank_spellings(rank: str) -> set[str]:
    found = {squashed(rank), *_OTHER_NAMES.get(rank, ())}
    if rank.isdecimal():
        found.add(NUMBERS[int(rank)])
    elif (count := rank.removeprefix("draw_")) in NUMBERS:
        verbs, counts = ("draw", "d", "+", "plus", "draw+"), (count, str(NUMBERS.index(count)))
        found |= {"draw", "d", *map("".join, product(verbs, counts))}
    return found


@functools.cache
def face_spellings(colors: tuple[str, ...], names: tuple[str, ...]) -> dict[str, int]:
    """A squashed spelling -> its place in `names`, which are a side's faces."""
    short, found = color_spellings(colors), dict[str, int]()
    for face, name in enumerate(names):
        color, _, rank = name.rpartition(" ")
        if color:
            written = [text for text, place in short.items() if colors[place] == color]
            texts = [
                *map("".join, product(written, rank_spellings(rank))),
                *(one + text for one in rank_spellings(rank) for text in written if len(text) > 1),
            ]
        else:
            # RLCard gives every wild a colour, which says nothing about the card.
            ranks = rank_spellings(rank.removeprefix("wild_")) if rank != "wild" else {""}
            texts = list(map("".join, product(("", *short), ("wild", "w"), ranks)))
            texts += [one for one in ranks if one.endswith(("4", "four"))]
        found |= dict.fromkeys(texts, face)
    return found
