"""Positions for letting an agent pick a hidden hand again, since a real seat picks far better than chance."""

from collections import Counter
from typing import Any

import numpy as np

from uno_env.games.your_call.cards import WAYS
from uno_env.games.your_call.options import YourCallOptions

PositionData = dict[str, Any]


def _is_down(position: PositionData, seat: int) -> bool:
    return bool(position["face_down"]) and seat == position["player"]


def picks_left(options: YourCallOptions, position: PositionData, seat: int) -> int:
    """How many of the cards that the seat has picked are still hidden, and can still be played."""
    is_active = position["strikes"][seat] < options.strikes
    return (len(position["hands"][seat]) + _is_down(position, seat)) * is_active


def back_to_picks(options: YourCallOptions, position: PositionData, seat: int) -> PositionData:
    """This round's start, when the seat has picked only the cards that it has since shown."""
    lines = position["lines"]
    shown = [[card.split("/")[WAYS.index(way)] for card, way in line] for line in lines]
    strikes = [count - line.count("strike") for count, line in zip(position["strikes"], shown, strict=True)]
    full = list(options.deck[: options.hand_size])
    hands = [full * (other < seat and strikes[other] < options.strikes) for other in range(options.players)]
    hands[seat] = [card for card, _ in lines[seat]]
    kept = {key: position[key] for key in ("round", "scores")}
    return kept | {"turn": seat, "asked": "pick", "hands": hands, "strikes": strikes}


def take_hand(position: PositionData, seat: int, picked: PositionData, rng: np.random.Generator) -> None:
    """Give the seat what it holds in `picked`, less the cards that it has shown."""
    shown = Counter(card for card, _ in position["lines"][seat])
    hand = list((Counter(picked["hands"][seat]) - shown).elements())
    if _is_down(position, seat):
        position["face_down"] = hand.pop(rng.integers(len(hand)))
    position["hands"][seat] = hand
