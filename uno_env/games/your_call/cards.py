"""Outcomes, and the cards that pair them.

The publisher's card list could not be found: the default deck and its abilities are this project's design.
"""

import re
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from uno_env.inputs.checks import InputError, brief, plain_word, suggestion

UP, SIDE = range(2)
WAYS = ("up", "side")

MAX_CARDS = 32
MAX_NUMBER = 100
NO_CARD = -1

# An outcome is a number from 0 up, or one of these.
STRIKE, DOUBLE, SWITCH_OWN, SWITCH_COMMANDER = range(MAX_NUMBER + 1, MAX_NUMBER + 5)
WORDS = {"strike": STRIKE, "double": DOUBLE, "switch_own": SWITCH_OWN, "switch_commander": SWITCH_COMMANDER}

DEFAULT_DECK = (
    *("10/strike", "strike/10", "8/strike", "strike/9", "6/0", "0/6", "5/1", "1/5", "3/3", "4/2"),
    *("switch_own/2", "2/switch_own", "switch_commander/1", "1/switch_commander", "double/1", "0/double"),
)


def card_name(name: Any) -> str:
    """The one spelling of a card: ` 10 / Strike` -> `10/strike`."""
    if not isinstance(name, str) or name.count("/") != 1:
        raise InputError(f"{brief(name)} is no card; a card is named UP/SIDE, such as '10/strike'")
    return "/".join(_outcome_name(part.strip(), name) for part in name.split("/"))


def _outcome_name(part: str, card: str) -> str:
    if re.fullmatch(r"[-+]?[0-9.]+", part):
        if not re.fullmatch(r"[0-9]{1,3}", part) or int(part) > MAX_NUMBER:
            raise InputError(f"{brief(card)} is no card: its numbers must be whole, from 0 to {MAX_NUMBER}")
        return str(int(part))
    if plain_word(part) not in WORDS:
        raise InputError(f"{brief(card)} is no card: {brief(part)} is no outcome; {suggestion(part, WORDS)}")
    return plain_word(part)


def outcomes(name: str) -> list[int]:
    return [WORDS[part] if part in WORDS else int(part) for part in name.split("/")]


def twins_of(cards: Sequence[str]) -> list[int]:
    """For each card, the place of the one with its outcomes the other way round, or else its own place.

    A number may be off by one, as in `8/strike` and `strike/9`, but exact twins are matched first.
    """
    pairs, twins = [outcomes(card) for card in cards], list(range(len(cards)))
    for distance in (0, 1):
        for first, second in combinations(range(len(cards)), 2):
            ways = zip(pairs[first], reversed(pairs[second]), strict=True)
            apart = sum(abs(a - b) if max(a, b) <= MAX_NUMBER else 2 * (a != b) for a, b in ways)
            if apart == distance and (twins[first], twins[second]) == (first, second):
                twins[first], twins[second] = second, first
    return twins
