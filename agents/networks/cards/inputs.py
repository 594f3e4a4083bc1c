"""Any UNO observation, with its game's options, as bytes of one layout: the `cards` network's inputs.

The seats are folded to four: the observer, the next, the previous, and one across the table, which is the
partner or else the seat that a skip leads to. Of any others, only the hands' sizes are kept.
"""

import functools
from collections.abc import Callable, Mapping
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from uno_env import Game
from uno_env.core.kernels import entry_point, inlined
from uno_env.core.structs import MAX_SEATS, Array
from uno_env.games.layout import Field, Layout
from uno_env.games.uno.cards import COLORED_FACES, COLORS, MAX_COPIES, RANKS
from uno_env.games.uno.decks import COLORED_COPIES
from uno_env.games.uno.moves import QUESTIONS

ONE = 32
"""The byte that stands for an input of 1. So inputs stop at 8, and a rare count cannot swamp the rest."""
ONE_CARD = 0.25
"""A hand's size, as an input."""
ABSENT = -1
SEATS = 4
CHANNELS, CHANNELS_IN_PLAY = 8, 6
HAND, DRAW_HINT, NEXT_HAND, OWN_BACKS, NEXT_BACKS = 0, 2, 3, 6, 7
NUMBERS = 10
TOP, FLIPPED, DRAW_BACK = range(3)
"""The marks of a rank. The last is the same mark of a colour."""
IN_FORCE, FLIPPED_COLOR = 0, 3
"""Two more marks of a colour."""
FIRST_COPY = np.cumsum([0, *[COLORED_COPIES] * COLORED_FACES, MAX_COPIES, MAX_COPIES])
"""By face: where its copies start, in a row that has room for all of every face."""
SWITCHES = (
    "teams",
    "hide_backs",
    "must_play",
    "draw_until_playable",
    "stacking",
    "mixed_stacking",
    "seven_zero",
    "jump_in",
)
OPTIONS: dict[str, Callable[[Mapping[str, Any]], float]] = {
    **{name: itemgetter(name) for name in SWITCHES},
    "no_reshuffle": lambda options: not options["reshuffle"],
    "no_wild_finish": lambda options: not options["wild_finish"],
    "restricted_wild_draw": lambda options: options["wild_draw"] == "restricted",
    "free_wild_draw": lambda options: options["wild_draw"] == "free",
    "manual_uno_call": lambda options: options["uno_call"] == "manual",
    "number_first": lambda options: options["first_card"] == "number",
    "dealer_after_reverse": lambda options: options["first_reverse"] == "dealer",
    "match": lambda options: options["target_score"] > 0,
    "target_score": lambda options: options["target_score"] / 500,
    "hand_size": lambda options: options["hand_size"] / 7,
    "two_seats": lambda options: options["players"] == 2,
    "further_seats": lambda options: (options["players"] - 2) / 4,
    "two_sided": lambda options: options["deck"].two_sided,
    "deck_size": lambda options: len(options["deck"].faces) / 108,
    "deck_colors": lambda options: len(options["deck"].colors[0]) / COLORS,
    "bias": lambda options: 1,
}
"""An input for all that decides how the game is played, and never `reward`, `max_moves` or `on_illegal`."""

PLAIN = [
    Field("dark", (1,), "1 if the dark side is in play."),
    Field("wilds", (2 * CHANNELS,), "The two kinds of wild, in each channel of `faces`."),
    Field("asked", (len(QUESTIONS),), "As in the observation."),
    Field("penalty", (1,), "Likewise."),
    Field("pile_sizes", (2,), "Likewise."),
    Field(
        "standings", (4 * SEATS,), "For each seat: its hand's size, whether it played last, and its score."
    ),
    *(Field(name, (1,), "See OPTIONS.") for name in OPTIONS),
]
"""The table's layer reads these as they are."""

INPUTS = Layout(
    [
        Field(
            "faces",
            (COLORS, RANKS, CHANNELS),
            "The hand, the discards, the draw hint and three other hands; then two hands' backs.",
        ),
        Field("colors", (COLORS, 4 + 4 * SEATS), "The four fields of one colour, and four for each seat."),
        Field(
            "ranks", (RANKS + 2, 3), "Marks the top rank, the one that a flip turns up, and the pile's back."
        ),
        Field("numbers", (RANKS, 3), "Under options that tell them apart: the 7, the 0, and their points."),
        Field("seats", (MAX_SEATS, 2), "Every hand's size, in order of play, and a mark for the partner."),
        *PLAIN,
    ]
)
OF_A_COLOR, RANK_MARKS, OF_A_NUMBER, OF_A_SEAT = (
    INPUTS[name].shape[1] for name in ("colors", "ranks", "numbers", "seats")
)
PAIRED_INPUTS = Layout(
    [
        *INPUTS.values(),
        Field(
            "pairing", (2, int(FIRST_COPY[-1])), "By side and copy: the face on its other side plus 1, or 0."
        ),
    ]
)
"""For a network that reads backs."""
FIRST_FACE = INPUTS["faces"].start


@inlined
def copies_of(x: Array, face: int, channel: int) -> float:
    """Of a coloured face, in a row of the inputs."""
    return x[FIRST_FACE + face * CHANNELS + channel]


class Folding(NamedTuple):
    """The inputs are `constant`, with `observation[sources] * factors` written at `targets`."""

    constant: Array
    targets: Array
    sources: Array
    factors: Array


@functools.lru_cache(maxsize=64)
def folding(game: Game, backs: bool) -> Folding:
    sources, scale = _sources(game), game.layout.scale
    scale[game.layout["pile_sizes"].slice] = 1 / ONE  # or the last cards of a pile would be rounded away
    targets = np.flatnonzero(sources != ABSENT)
    constant = np.minimum(_constants(game) * ONE, 255).astype(np.uint8)
    if backs:
        constant = np.append(constant, _pairing(game))
    return Folding(constant, targets, sources[targets], scale[sources[targets]] * ONE)


def fold(game: Game, observation: Array, backs: bool) -> Array:
    """(games, D) uint8 -> (games, inputs) uint8."""
    folds = folding(game, backs)
    inputs = np.empty((len(observation), len(folds.constant)), np.uint8)
    fold_rows(observation, *folds, inputs)
    return inputs


@entry_point
def fold_rows(
    observation: Array, constant: Array, targets: Array, sources: Array, factors: Array, out: Array
) -> None:
    for i in range(len(out)):
        for place in range(len(constant)):
            out[i, place] = constant[place]
        for k in range(len(targets)):
            out[i, targets[k]] = int(
                min(np.float32(observation[i, sources[k]]) * factors[k], np.float32(255))
            )


def _seats(game: Game) -> list[int | None]:
    """How many places after the observer each of the four seats is, or None if the table has no such seat."""
    previous, across = game.players - 1, game.players // 2 if game.teams else 2
    return [0, 1, previous if previous > 1 else None, across if across < previous else None]


def _sources(game: Game) -> Array:
    """For each input, its place in the observation, or ABSENT."""
    observed, seats = game.layout.split(np.arange(game.layout.size)), _seats(game)
    others = [seat and seat - 1 for seat in seats[1:]]

    def field(name: str, size: int, row: int | None = 0) -> Array:
        return (
            observed[name].reshape(-1, size)[row]
            if name in observed and row is not None
            else np.full(size, ABSENT)
        )

    # Where backs show, the hints include all that is known of a hand.
    held = "hints" if "hints" in observed and not game.options["hide_backs"] else "known"
    channels = [("hand", 0), ("discards", 0), ("draw_hint", 0), *((held, row) for row in others)]
    channels += [("own_backs", 0), ("backs", 0)]
    colors = [field(name, COLORS) for name in ("color", "color_before", "draw_back_color", "flip_color")]
    colors += [
        field(name, COLORS, seat)
        for seat in seats
        for name in ("named", "drew_on", "drew_ago", "drawn_since")
    ]
    standings = [
        field(name, size, seat)
        for seat in seats
        for name, size in (("hand_sizes", 1), ("last_player", 1), ("scores", 2))
    ]

    sources = np.full(INPUTS.size, ABSENT)
    into = INPUTS.split(sources)
    for channel, (name, row) in enumerate(channels):
        into["faces"][..., channel] = field(name, COLORS * RANKS, row).reshape(COLORS, RANKS)
    into["colors"].T[:] = colors
    into["ranks"].T[:] = [field(name, RANKS + 2) for name in ("top_rank", "flip_rank", "draw_back_rank")]
    into["seats"][: game.players, 0] = observed["hand_sizes"]
    into["dark"][:] = field("dark", 1)
    into["wilds"][:] = np.concatenate([field(f"{name}_wilds", 2, row) for name, row in channels])
    for name in ("asked", "penalty", "pile_sizes"):
        into[name][:] = observed[name]
    into["standings"][:] = np.concatenate(standings)
    return sources


def _pairing(game: Game) -> Array:
    pairing, deck = np.zeros(PAIRED_INPUTS["pairing"].shape, np.uint8), game.options_of_play["deck"]
    for side in range(2 * deck.two_sided):
        free = FIRST_COPY.copy()
        for card in deck.faces:
            pairing[side, free[card[side]]] = card[1 - side] + 1
            free[card[side]] += 1
    return pairing


def _constants(game: Game) -> Array:
    options, constants, ranks = game.options_of_play, np.zeros(INPUTS.size), np.arange(NUMBERS)
    points_count = options["target_score"] > 0 or not options["reshuffle"]
    into = INPUTS.split(constants)
    into["numbers"][:NUMBERS, :2] = (ranks[:, None] == [7, 0]) * options["seven_zero"]
    into["numbers"][:NUMBERS, 2] = ranks / NUMBERS * points_count
    into["seats"][game.players // 2, 1] = game.teams
    for name, value in OPTIONS.items():
        into[name][:] = value(options)
    return constants
