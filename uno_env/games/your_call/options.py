"""The options of Your Call, and the struct in which they and the deck reach the kernels."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from uno_env.core.structs import ON_ILLEGAL, Array, Int8, Int16, Rules, dtype_of, fields_of
from uno_env.games.deck_files import read_deck
from uno_env.games.your_call.cards import DEFAULT_DECK, MAX_CARDS, SWITCH_OWN, card_name, outcomes
from uno_env.games.your_call.layout import PLACE_WIDTH, YourCallStarts, place_row
from uno_env.inputs.checks import InputError, Model, Whole, Word, brief, within

MAX_PLAYERS = 6


def _checked_cards(deck: Any) -> tuple[str, ...]:
    if not isinstance(deck, list | tuple) or not 1 <= len(deck) <= MAX_CARDS:
        found = f"{len(deck)} cards" if isinstance(deck, list | tuple) else brief(deck)
        raise InputError(f"must be a list of 1 to {MAX_CARDS} cards, not {found}")
    names = []
    for index, card in enumerate(deck):
        with within(index):
            names.append(card_name(card))
    return tuple(names)


class YourCallOptions(Model):
    players: Whole = Field(2, ge=2, le=MAX_PLAYERS)
    """2 to 6."""
    rounds: Whole = Field(3, ge=1, le=10)
    """1 to 10."""
    hand_size: Whole = Field(8, ge=1)
    """The cards that each seat picks for a round; at most the deck's size."""
    strikes: Whole = Field(4, ge=1, le=255)
    """A seat is out at this many strikes; 1 to 255."""
    deck: Annotated[tuple[str, ...], BeforeValidator(lambda deck: read_deck(deck, _checked_cards))] = (
        DEFAULT_DECK
    )
    """Each seat's own cards: up to 32 `UP/SIDE` names, repeats allowed, or a YAML file that lists them."""
    reward: Annotated[Literal["win", "points"], Word] = "win"
    """`win`, or `points`: (own score − mean score) / 100 at the end."""
    on_illegal: Annotated[Literal["raise", "forfeit"], Word] = "raise"
    """`raise` changes nothing, and `forfeit` loses the game."""

    @property
    def cards(self) -> list[str]:
        """The deck without its repeats. A card's number is its place here."""
        return list(dict.fromkeys(self.deck))


class YourCallRules(Rules):
    rounds: Int8
    hand_size: Int8
    strikes: Int16

    cards: Int8
    copies: Annotated[Array, np.int8, MAX_CARDS]
    fixed: Annotated[Array, np.int8, MAX_CARDS]  # 1 with a switch on either side: it cannot be turned
    outcome: Annotated[Array, np.int8, (MAX_CARDS, 2)]
    place: Annotated[Array, np.uint8, (MAX_CARDS, 2, PLACE_WIDTH)]  # what is observed of it in a line

    # The first action of each kind. Picks start at 0.
    first_play: Int8
    first_call: Int8
    first_switch: Int8

    at: YourCallStarts


def rules_struct(options: YourCallOptions) -> Array:
    if options.hand_size > len(options.deck):
        problem = f"is {options.hand_size}, but the deck has only {len(options.deck)} cards"
        raise InputError(problem, ("hand_size",))
    struct = np.zeros(1, dtype_of(YourCallRules))
    rules, count = fields_of(struct), len(options.cards)
    for name in ("players", "rounds", "hand_size", "strikes"):
        rules[name] = getattr(options, name)
    rules.on_illegal = ON_ILLEGAL[options.on_illegal]
    rules.points_reward = options.reward == "points"
    rules.cards = count
    for card, name in enumerate(options.cards):
        rules.copies[card] = options.deck.count(name)
        rules.outcome[card] = outcomes(name)
        rules.place[card] = [place_row(outcomes(name), way) for way in range(2)]
        rules.fixed[card] = max(outcomes(name)) >= SWITCH_OWN
    rules.first_play, rules.first_call, rules.first_switch = count, 2 * count, 2 * count + 2
    rules.action_count = 2 * count + 2 + options.hand_size
    rules.plays = np.uint64(((1 << count) - 1) << count).view(np.int64)
    return struct
