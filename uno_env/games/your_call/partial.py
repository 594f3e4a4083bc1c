"""A position as a player at a real table knows it, with `?` for the cards that are not known."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from uno_env.core.structs import Array
from uno_env.games.base import Game
from uno_env.games.positions import is_unknown, spelt_out
from uno_env.games.your_call.facts import Seats
from uno_env.games.your_call.options import YourCallOptions
from uno_env.games.your_call.position import YourCallPosition
from uno_env.inputs.checks import InputError, checked


def read_partial(game: Game, options: YourCallOptions, data: Mapping[str, Any]) -> Array:
    """No seat ever learns another's hand here, so any cards that fit can stand in."""
    if not isinstance(data.get("hands"), list):
        checked(YourCallPosition, data)
    slots = [spelt_out(hand, "hands", seat) for seat, hand in enumerate(data["hands"])]
    hidden = is_unknown(data.get("face_down"))
    named = {**data, "hands": [[name for _, name in hand if not is_unknown(name)] for hand in slots]}
    position = checked(YourCallPosition, {**named, "face_down": None} if hidden else named)
    if len(slots) != options.players or position.turn >= options.players:
        return game.read_position(named)  # which refuses it

    lines = dict(enumerate(position.lines or []))
    strikes = dict(enumerate(position.strikes or []))
    showing = {seat: [card.split("/")[way == "side"] for card, way in line] for seat, line in lines.items()}
    seats = Seats(game, [strikes.get(s, showing.get(s, []).count("strike")) for s in range(len(slots))])
    player = seats.player_under(position.turn) if position.player is None else position.player

    hands, face_down = [], position.face_down
    for seat, hand in enumerate(position.hands):
        missing, down = len(slots[seat]) - len(hand), seat == player
        if missing and seat == position.turn:
            raise InputError(f"seat {seat} is to move, so its cards must be named", ("hands", seat))
        used = [
            *hand,
            *(card for card, _ in lines.get(seat, [])),
            *([face_down] if down and face_down else []),
        ]
        left = list((Counter(options.deck) - Counter(used)).elements())
        if missing + (down and hidden) > len(left):
            raise InputError(f"has more cards than the deck's {len(options.deck)}", ("hands", seat))
        hands.append(hand + left[:missing])
        face_down = left[-1] if down and hidden else face_down
    return game.read_position({**data, "hands": hands, "face_down": face_down})
