"""What a seat may know, in names. None stands for a face that it does not know."""

from itertools import pairwise
from typing import Any

from uno_env.core.structs import NOBODY
from uno_env.games.base import FactReaders
from uno_env.games.uno.cards import SIDES, Deck
from uno_env.games.uno.knowledge import BACK, FRONT, UNSEEN
from uno_env.games.uno.moves import QUESTIONS, color_name
from uno_env.games.uno.options import UnoOptions


def hands_and_piles(state: Any, players: int) -> tuple[list[list[int]], list[int], list[int]]:
    """The cards of the hands, the discard pile and the draw pile. Piles have their top first."""
    hands = [state["hand"][seat, : state["hand_size"][seat]].tolist() for seat in range(players)]
    discards = state["discard_pile"][: state["discard_size"]].tolist()
    return hands, discards[::-1], state["draw_pile"][: state["draw_size"]].tolist()[::-1]


def readers(deck: Deck, options: UnoOptions) -> FactReaders:
    players, colors = options.players, [deck.color_names(side) for side in range(len(deck.sides))]
    discards, undrawn = players, players + 1
    names = dict(enumerate(name for side in deck.sides for name in side.names)) | {UNSEEN: None}

    def pile(known: Any, number: int, layer: int = FRONT) -> list[str | None]:
        starts = known["starts"].tolist()
        return [names[face] for face in known["faces"][layer, starts[number] : starts[number + 1]].tolist()]

    def partner(known: Any) -> int | None:
        return (int(known["seat"]) + players // 2) % players if options.teams else None

    of_any_deck: FactReaders = {
        "seat": lambda known: int(known["seat"]),
        "players": lambda known: players,
        "partner": partner,
        "asked": lambda known: None if known["turn"] == NOBODY else QUESTIONS[known["asked"]],
        "hand": lambda known: pile(known, int(known["seat"])),
        "drawn": lambda known: names[int(known["drawn"])],
        "top": lambda known: names[int(known["faces"][FRONT, known["starts"][discards]])],
        "color": lambda known: color_name(deck, known["side"], known["color"]),
        "color_before": lambda known: color_name(deck, known["side"], known["color_before"]),
        "colors": lambda known: colors[known["side"]].copy(),
        "penalty": lambda known: int(known["penalty"]),
        "direction": lambda known: int(known["direction"]),
        "last_player": lambda known: None if known["last_player"] == NOBODY else int(known["last_player"]),
        "dealer": lambda known: int(known["dealer"]),
        "round": lambda known: int(known["round"]),
        "scores": lambda known: known["score"][:players].tolist(),
        "hand_sizes": lambda known: [b - a for a, b in pairwise(known["starts"].tolist()[: players + 1])],
        "hands": lambda known: [pile(known, seat) for seat in range(players)],
        "discard_pile": lambda known: pile(known, discards),
        "draw_pile": lambda known: pile(known, undrawn),
    }
    of_two_sides: FactReaders = {
        "side": lambda known: SIDES[known["side"]],
        "backs": lambda known: [pile(known, seat, BACK) for seat in range(players)],
        "discard_backs": lambda known: pile(known, discards, BACK),
        "draw_backs": lambda known: pile(known, undrawn, BACK),
    }
    return of_any_deck | of_two_sides if deck.two_sided else of_any_deck
