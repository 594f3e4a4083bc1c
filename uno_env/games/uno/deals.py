"""The chance in one round of UNO without reshuffles: the dealer, and then every card from the top."""

from collections import Counter
from collections.abc import Sequence
from math import comb, factorial, prod
from typing import Any

import numpy as np

from uno_env.core import loop
from uno_env.core.structs import Array
from uno_env.games.base import Deal
from uno_env.games.uno import entry_points
from uno_env.games.uno.cards import LIGHT, RANK_OF, SKIP, WILD_DRAW, Deck
from uno_env.games.uno.knowledge import hands_and_piles
from uno_env.games.uno.options import UnoOptions


class Shuffle(Deal):
    """A card's outcome is the number of its first copy. The chances are those of `rounds.py`."""

    def __init__(self, deck: Deck, options: UnoOptions, rules: Array) -> None:
        self._deck, self._chosen, self._rules = deck, options, rules
        self.length, self.outcomes = 1 + len(deck.faces), len(deck.faces)
        self._copies = Counter(map(deck.faces.index, deck.faces))
        self._numbers = {card for card in self._copies if RANK_OF[deck.faces[card][LIGHT]] < SKIP}

    def chances(self, drawn: Sequence[int]) -> dict[int, float]:
        options = self._chosen
        if not drawn:
            return dict.fromkeys(range(options.players), 1 / options.players)
        odds: dict[int, float] = dict(self._copies - Counter(drawn[1:]))
        to_deal = options.players * options.hand_size - len(drawn[1:])
        if options.first_card == "number" and to_deal > 0:
            odds = self._leaving_a_number(odds, to_deal)
        elif options.first_card == "act" and to_deal == 0:
            odds = {card: left for card, left in odds.items() if self._deck.faces[card][LIGHT] != WILD_DRAW}
        total = sum(odds.values())
        return {card: its / total for card, its in odds.items() if its}

    def _leaving_a_number(self, left: dict[int, float], to_deal: int) -> dict[int, float]:
        """Hands that take every number are dealt again, so a card counts by the chance that one stays."""
        others, numbers = int(sum(left.values())) - 1, int(sum(left.get(card, 0) for card in self._numbers))

        def some_stay(count: int) -> float:
            return 1 - comb(to_deal - 1, count) / max(comb(others, count), 1)

        return {card: left[card] * some_stay(numbers - (card in self._numbers)) for card in left}

    def name(self, place: int, outcome: int) -> str:
        return self._deck.card_names[outcome] if place else f"dealer {outcome}"

    def drawn_for(self, opening: Any) -> tuple[int, ...]:
        hands, discards, draw_pile = hands_and_piles(opening, self._chosen.players)
        size, faces = self._chosen.hand_size, self._deck.faces
        dealt = [card for hand in hands for card in hand[:size]]
        penalty = [card for hand in hands for card in hand[size:]]  # for the first card
        undrawn = draw_pile if opening["side"] == LIGHT else draw_pile[::-1]
        cards = (*dealt, *reversed(discards), *penalty, *undrawn)
        return int(opening["dealer"]), *(faces.index(faces[card]) for card in cards)

    def with_sorted_hands(self, drawn: Sequence[int]) -> tuple[tuple[int, ...], int]:
        """Backs in a sorted order would tell of the faces, so a deck with two sides is left as it is."""
        outcomes, count, size = list(drawn), 1, self._chosen.hand_size
        for start in () if self._deck.two_sided else range(1, 1 + self._chosen.players * size, size):
            hand = outcomes[start : start + size] = sorted(outcomes[start : start + size])
            count *= factorial(size) // prod(map(factorial, Counter(hand).values()))
        return tuple(outcomes), count

    def arrange(self, states: Array, drawn: Array) -> int:
        cards = drawn[:, 1:].argsort(axis=1, kind="stable").argsort(axis=1)  # each copy gets its own number
        states["dealer"], states["draw_pile"][:, : self.outcomes] = drawn[:, 0], np.flip(cards, axis=1)
        entry_points.deal_games_in_order(states, self._rules)
        return loop.RESUME
