"""A position as a player at a real table knows it, with `?` for the faces that are not known."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from uno_env.core.structs import Array, fields_of
from uno_env.games.base import Game
from uno_env.games.positions import UNKNOWN, spelt_out
from uno_env.games.uno.cards import SIDES, Deck
from uno_env.games.uno.facts import hands_and_piles
from uno_env.games.uno.position import UnoPosition
from uno_env.inputs.checks import InputError, Place, brief, checked, within

PILES = ("discard_pile", "draw_pile")


def _fit(deck: Deck, slots: list[tuple[Place, Any]]) -> tuple[list[str], list[list[bool]]]:
    """A different card for each slot, and which of its faces were named."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    if len(slots) > len(deck.faces):
        raise InputError(f"there are {len(slots)} cards, but the deck has {len(deck.faces)}", ("hands",))
    fits, named = np.zeros((len(slots), len(deck.faces)), np.bool_), []
    for slot, (place, name) in enumerate(slots):
        with within(*place):
            cards, known = deck.cards_like(name)
        fits[slot, cards] = True
        named.append(known)
    # Earlier slots weigh more, so that the one left over is the last to ask for a card.
    _, chosen = linear_sum_assignment(fits * np.arange(len(slots), 0, -1)[:, None], maximize=True)
    for slot, card in enumerate(chosen):
        if not fits[slot, card]:
            place, name = slots[slot]
            raise InputError(f"the other cards leave no {brief(name)} in the deck", place)
    return [deck.card_names[card] for card in chosen], named


def read_partial(game: Game, deck: Deck, data: Mapping[str, Any]) -> Array:
    if not isinstance(data.get("hands"), list):
        checked(UnoPosition, data)
    lists = [spelt_out(hand, "hands", seat) for seat, hand in enumerate(data["hands"])]
    lists += [spelt_out(data.get(pile, []), pile) for pile in PILES]
    names, named = _fit(deck, [slot for slots in lists for slot in slots])
    cards = iter(names)
    *hands, discard_pile, draw_pile = [[next(cards) for _ in slots] for slots in lists]
    partial = not all(map(all, named))
    if partial and data.get("seen") is not None:
        raise InputError(f"cannot go with `{UNKNOWN}`: the seat to move knows just what is named", ("seen",))
    whole = {**data, "hands": hands, "discard_pile": discard_pile, "draw_pile": draw_pile}
    _require_sight(checked(UnoPosition, whole), deck, lists, named)

    states = game.read_position(whole)
    state = fields_of(states)
    held, discards, undrawn = hands_and_piles(state, game.players)
    side, turn, known = int(state.side), int(state.turn), iter(named)
    back = 1 - side if game.rules["shows_backs"][0] else None
    if partial:
        state.seen[:] = 0
    for holder, places in enumerate([*held, discards, undrawn[: len(draw_pile)]]):
        for place, card in enumerate(places):
            # A whole position is the referee's, and the seat sees of it what it would at the table.
            if holder == game.players + 1:
                in_sight = back if place == 0 else None
            elif holder == game.players:
                in_sight = side if place == 0 else None
            else:
                in_sight = side if holder == turn else back
            for face, is_named in enumerate(next(known)):
                if is_named and (partial or face == in_sight):
                    state.seen[face, card] |= 1 << turn
    return states


def _require_sight(
    position: UnoPosition, deck: Deck, lists: list[list[tuple[Place, Any]]], named: list[list[bool]]
) -> None:
    side = SIDES.index(position.side) % len(deck.sides)
    for (place, _), known in zip((slot for slots in lists for slot in slots), named, strict=True):
        if not known[side] and place[:2] == ("hands", position.turn):
            raise InputError(f"seat {position.turn} is to move, so its faces in play must be named", place)
        if not known[side] and place == ("discard_pile", 0):
            raise InputError("the top card's face in play must be named", place)
