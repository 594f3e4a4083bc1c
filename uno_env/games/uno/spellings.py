"""The ways in which people and other engines write a face: `R5`, `Red Five`, `red +2`, `r-draw_2`."""

import functools
from itertools import product

from uno_env.inputs.checks import plain_word

NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_OTHER_NAMES = {
    "skip": ("s", "block"),
    "skip_everyone": ("s", "skip", "skipall"),
    "reverse": ("r", "rev"),
    "flip": ("f",),
    "draw_color": ("drawcolour", "color", "colour", "+color", "+colour", "+col", "draw"),
}


def squashed(text: str) -> str:
    return plain_word(text).replace("_", "")


def color_spellings(colors: tuple[str, ...]) -> dict[str, int]:
    """Each colour's name, and its initial unless another colour shares that."""
    initials = [color[0] for color in colors]
    short = {letter: place for place, letter in enumerate(initials) if initials.count(letter) == 1}
    return short | {color: place for place, color in enumerate(colors)}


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
                *(one + color for one in rank_spellings(rank)),
            ]
        else:
            # RLCard gives every wild a colour, which says nothing about the card.
            ranks = rank_spellings(rank.removeprefix("wild_")) if rank != "wild" else {""}
            texts = list(map("".join, product(("", *short), ("wild", "w"), ranks)))
            texts += [one for one in ranks if one.endswith(("4", "four"))]
        found |= dict.fromkeys(texts, face)
    return found
