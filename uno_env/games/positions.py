"""What all games share of positions with unknown cards."""

from typing import Any, NamedTuple

from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, Place, brief, plain_word

UNKNOWN = "?"
MOST_CARDS = 255


class Reading(NamedTuple):
    """A position for advice, as it was understood."""

    states: Array
    """An array of one. Cards that the seat to move has not seen stand in for the unknown ones."""
    is_referees: bool
    """It names every card, so the seat knows only what it would see. Else it knows all that is named."""


def is_unknown(name: Any) -> bool:
    return isinstance(name, str) and plain_word(name) == UNKNOWN


def spelt_out(cards: Any, *place: str | int) -> list[tuple[Place, Any]]:
    """Each card's place in the file, and its name. A number stands for that many unknown cards."""
    entries = (
        [((*place, index), card) for index, card in enumerate(cards)] if isinstance(cards, list) else None
    )
    slots: list[tuple[Place, Any]] = []
    for at, card in [(place, cards)] if entries is None else entries:
        if isinstance(card, str) and card.strip().isdecimal() and len(card) < 9:
            card = int(card)
        if isinstance(card, int | float):
            if isinstance(card, bool) or card not in range(MOST_CARDS + 1):
                raise InputError(f"a number of cards must be whole, from 0 to {MOST_CARDS}, not {card}", at)
            slots += [(at, UNKNOWN)] * int(card)
        elif entries is None and not is_unknown(card):
            raise InputError(f"must be a list of cards, or a number of unknown ones, not {brief(card)}", at)
        else:
            slots.append((at, card))
        if len(slots) > MOST_CARDS:
            raise InputError(f"has more than {MOST_CARDS} cards", place)
    return slots
