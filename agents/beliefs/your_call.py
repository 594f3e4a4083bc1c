"""What a belief reads of a seat's hidden picks in Your Call: the cards that it has shown, and its score."""

from typing import Any

import numpy as np

from uno_env import Field, Game, Layout, View
from uno_env.core.structs import Array
from uno_env.games.your_call import moves
from uno_env.games.your_call.cards import DOUBLE, MAX_NUMBER, STRIKE, SWITCH_COMMANDER, SWITCH_OWN

POINTS = 10
SPARE_STRIKES = np.arange(1, 5)
ABILITIES = [STRIKE, DOUBLE, SWITCH_OWN, SWITCH_COMMANDER]


def layouts(game: Game) -> tuple[Layout, Layout]:
    cards = game.odds_shape[-1]
    face = [
        Field("card", (cards,), "Marks the card."),
        Field("outcomes", (2 * (1 + len(ABILITIES)),), "For each way, its number or a mark for what else."),
        Field("shown", (2,), "The seat's copies in this round's line, and in the lines before."),
    ]
    hand = [
        Field("shown", (2 * cards,), "The same for every card."),
        Field("sizes", (3,), "Its hand's size, a mark for a face-down card, and the earlier cards' count."),
        Field("rounds", (2,), "The rounds that are left, and a mark for the last."),
        Field("spare_strikes", SPARE_STRIKES.shape, "Marks those that it can still afford."),
        Field("lead", (2,), "Over the mean score, and that of its line over the mean line."),
        Field("calls", (2,), "How far the next seat leans to `up`, and how far the seat itself does."),
        Field("seats", (1,), "Their number."),
        Field("bias", (1,), "1."),
    ]
    return Layout(face), Layout(hand)


def clues(view: View) -> tuple[Array, Array]:
    """(games, other seats, cards, face clues) and (games, other seats, hand clues)."""
    game, options, cards = view.game, view.game.options, view.game.odds_shape[-1]
    x = game.layout.split(view.observation.astype(np.float32))
    played, earlier = x["played"], _shown_in_earlier_rounds(view)
    outcomes = game.rules["outcome"][0, :cards, :, None]
    numbers = outcomes * (outcomes <= MAX_NUMBER) / POINTS
    of_faces = {
        "card": np.eye(cards),
        "outcomes": np.concatenate([numbers, outcomes == ABILITIES], axis=2).reshape(cards, -1),
        "shown": np.stack([played, earlier], axis=3),
    }
    points = np.stack([x[name][..., 0] * 256 + x[name][..., 1] for name in ("scores", "line_points")], axis=2)
    lean = (x["calls"][..., 0] - x["calls"][..., 1]) / (x["calls"].sum(axis=2) + 4)
    is_down, left = x["player"] * x["asked"][:, moves.ASK_CALL, None], options["rounds"] - 1 - x["round"]
    of_hands = {
        "shown": np.concatenate([played, earlier], axis=2),
        "sizes": np.stack([x["hand_sizes"] / 8, is_down, earlier.sum(axis=2) / 8], axis=2),
        "rounds": np.stack([left / 2, left == 0], axis=2),
        "spare_strikes": options["strikes"] - x["strikes"][..., None] <= SPARE_STRIKES,
        "lead": np.tanh((points - points.mean(axis=1, keepdims=True)) / POINTS),
        "calls": np.stack([np.roll(lean, -1, axis=1), lean], axis=2),
        "seats": game.players / 4,
        "bias": 1,
    }
    face, hand = layouts(game)
    return _joined(face, of_faces, played.shape), _joined(hand, of_hands, played.shape[:2])


def _shown_in_earlier_rounds(view: View) -> Array:
    """(games, seats from the observer's, cards), as far as the history goes back."""
    seat, kind, card, _ = np.moveaxis(view.history.astype(np.int64), 2, 0)
    later_starts = np.cumsum((kind == moves.STARTED)[:, ::-1], axis=1)[:, ::-1]
    games, events = np.nonzero((kind == moves.SHOWN) & (later_starts > 0))
    counts = np.zeros((len(view), view.game.players, view.game.odds_shape[-1]), np.float32)
    np.add.at(
        counts, (games, (seat[games, events] - view.seat[games]) % view.game.players, card[games, events]), 1
    )
    return counts


def _joined(layout: Layout, named: dict[str, Any], shape: tuple[int, ...]) -> Array:
    """Without the observer's own seat."""
    parts = [np.broadcast_to(named[name], (*shape, field.size))[:, 1:] for name, field in layout.items()]
    return np.ascontiguousarray(np.concatenate(parts, axis=-1), np.float32)
