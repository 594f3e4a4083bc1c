"""The recent history as a further input of the colour-symmetric network."""

import numpy as np

import uno_env
from agents.networks import Symmetric
from benchmarks.methods.losses import symmetric_shape
from uno_env.core.structs import Array
from uno_env.games.layout import Field, Layout
from uno_env.games.uno import moves
from uno_env.games.uno.cards import COLORS, FACES, RANK_OF, RANKS

EVENTS = 8
FIELDS = Layout(
    [
        Field("event_own", (EVENTS,), "1 if it was the observer's."),
        Field("event_kind", (EVENTS, len(moves.EVENTS)), "Its kind."),
        Field("event_rank", (EVENTS, RANKS + 2), "The rank that was played."),
        Field(
            "event_color", (EVENTS, COLORS), "The colour that was played, drawn on or named.", color_axis=1
        ),
    ]
)


def encode(view: uno_env.View) -> Array:
    seat, kind, value, detail = np.moveaxis(view.history[:, -EVENTS:], 2, 0)
    out = np.zeros((len(view), FIELDS.size), np.uint8)
    fields, at = FIELDS.split(out), (np.arange(len(view))[:, None], np.arange(EVENTS))
    played = kind == moves.PLAYED
    fields["event_own"][:] = seat == view.seat[:, None]
    fields["event_kind"][*at, kind] = 1
    fields["event_rank"][*at, RANK_OF[value % FACES]] = played
    fields["event_color"][*at, detail % COLORS] = played | (kind == moves.DREW) | (kind == moves.NAMED)
    return np.concatenate([view.observation, out], axis=1)


class Network(Symmetric):
    def __init__(self, game: uno_env.Game) -> None:
        super().__init__(symmetric_shape(game, Layout([*game.layout.values(), *FIELDS.values()])))
