"""Any UNO observation, with its game's options, as bytes of one layout: the `cards` network's inputs.

The seats are folded to four: the observer, the next, the previous, and one across the table, which is the
partner or else the seat that a skip leads to. Of any others, only the hands' sizes are kept.
"""

import functools
from typing import NamedTuple

import numpy as np

from uno_env import Game
from uno_env.core.kernels import entry_point
from uno_env.core.structs import MAX_SEATS, Array
from uno_env.games.layout import Field, Layout
from uno_env.games.uno.cards import COLORS, RANKS
from uno_env.games.uno.moves import QUESTIONS
from uno_env.inputs.checks import InputError

ONE = 32
"""The byte that stands for an input of 1. So inputs stop at 8, and a rare count cannot swamp the rest."""
ABSENT = -1
SEATS = 4
CHANNELS, CHANNELS_IN_PLAY, HAND = 8, 6, 0
NUMBERS = 10
TOP, FLIPPED = 0, 1
OPTIONS = 24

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
        Field("dark", (1,), "1 if the dark side is in play."),
        Field("table", (2 * CHANNELS + len(QUESTIONS) + 3 + 4 * SEATS,), "The wilds, and all that is left."),
        Field("options", (OPTIONS,), "See `_options`."),
    ]
)


def fits(game: Game) -> bool:
    return game.family == "uno"


class Folding(NamedTuple):
    """The inputs are `constant`, with `observation[sources] * factors` written at `targets`."""

    constant: Array
    targets: Array
    sources: Array
    factors: Array


@functools.lru_cache(maxsize=64)
def folding(game: Game) -> Folding:
    if not fits(game):
        raise InputError(f"`cards` is for the UNO family, so {game.name} needs `kind: mlp`")
    sources, scale = _sources(game), game.layout.scale
    scale[game.layout["pile_sizes"].slice] = 1 / ONE  # or the last cards of a pile would be rounded away
    targets = np.flatnonzero(sources != ABSENT)
    constant = np.minimum(_constants(game) * ONE, 255).astype(np.uint8)
    return Folding(constant, targets, sources[targets], scale[sources[targets]] * ONE)


def fold(game: Game, observation: Array) -> Array:
    """(games, D) uint8 -> (games, INPUTS.size) uint8."""
    inputs = np.empty((len(observation), INPUTS.size), np.uint8)
    _fold(observation, *folding(game), inputs)
    return inputs


@entry_point
def _fold(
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
    table = [field(f"{name}_wilds", 2, row) for name, row in channels]
    table += [observed[name] for name in ("asked", "penalty", "pile_sizes")]
    for seat in seats:
        table += [field("hand_sizes", 1, seat), field("last_player", 1, seat), field("scores", 2, seat)]

    sources = np.full(INPUTS.size, ABSENT)
    into = INPUTS.split(sources)
    for channel, (name, row) in enumerate(channels):
        into["faces"][..., channel] = field(name, COLORS * RANKS, row).reshape(COLORS, RANKS)
    into["colors"].T[:] = colors
    into["ranks"].T[:] = [field(name, RANKS + 2) for name in ("top_rank", "flip_rank", "draw_back_rank")]
    into["seats"][: game.players, 0] = observed["hand_sizes"]
    into["dark"][:] = field("dark", 1)
    into["table"][:] = np.concatenate(table)
    return sources


def _constants(game: Game) -> Array:
    options, constants, ranks = game.options_of_play, np.zeros(INPUTS.size), np.arange(NUMBERS)
    points_count = options["target_score"] > 0 or not options["reshuffle"]
    into = INPUTS.split(constants)
    into["numbers"][:NUMBERS, :2] = (ranks[:, None] == [7, 0]) * options["seven_zero"]
    into["numbers"][:NUMBERS, 2] = ranks / NUMBERS * points_count
    into["seats"][game.players // 2, 1] = game.teams
    into["options"][:] = _option_values(game)
    return constants


def _option_values(game: Game) -> list[float]:
    """All that decide how the game is played, and never `reward`, `max_moves` or `on_illegal`."""
    options = game.options_of_play
    deck = options["deck"]
    switches = ("teams", "hide_backs", "must_play", "draw_until_playable", "stacking", "mixed_stacking")
    return [
        *(options[name] for name in (*switches, "seven_zero", "jump_in")),
        *(not options[name] for name in ("reshuffle", "wild_finish")),
        *(options["wild_draw"] == word for word in ("restricted", "free")),
        options["uno_call"] == "manual",
        options["first_card"] == "number",
        options["first_reverse"] == "dealer",
        options["target_score"] > 0,
        options["target_score"] / 500,
        options["hand_size"] / 7,
        game.players == 2,
        (game.players - 2) / 4,
        deck.two_sided,
        len(deck.faces) / 108,
        len(deck.colors[0]) / COLORS,
        1,  # the layer's bias
    ]
