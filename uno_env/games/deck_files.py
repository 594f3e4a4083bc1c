"""A deck may be given as a list of cards, or as a YAML or JSON file that holds one."""

import os
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from uno_env.inputs import formats
from uno_env.inputs.checks import Model, Whole, checked, within
from uno_env.inputs.documents import read_document

T = TypeVar("T")


class DeckFile(Model):
    format: Annotated[Whole, formats.DECK] = 1
    deck: Any


def is_deck_file(deck: Any) -> bool:
    return isinstance(deck, os.PathLike) or (
        isinstance(deck, str) and deck.lower().endswith((".yaml", ".yml", ".json"))
    )


def read_deck(deck: Any, check: Callable[[Any], T]) -> T:
    """What `check` makes of the cards. If they come from a file, its refusal names the line."""
    if not is_deck_file(deck):
        return check(deck)
    document = read_document(deck)
    if not isinstance(document.data, dict):
        document.data = {"deck": document.data}
        document.lines = {("deck", *place): line for place, line in document.lines.items()}
    with document.blamed():
        cards = checked(DeckFile, document.data).deck
        with within("deck"):
            return check(cards)
