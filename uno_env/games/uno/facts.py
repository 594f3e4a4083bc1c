"""What a seat may know, in names. None stands for a face that it does not know."""

from typing import Any

from uno_env.core.structs import NOBODY, RUNNING
from uno_env.games.uno.cards import NO_CARD, SIDES, Deck
from uno_env.games.uno.moves import QUESTIONS, color_name
from uno_env.games.uno.options import Options


def hands_and_piles(state: Any, players: int) -> tuple[list[list[int]], list[int], list[int]]:
    """The cards of the hands, the discard pile and the draw pile. Piles have their top first."""
    hands = [state["hand"][seat, : state["hand_size"][seat]].tolist() for seat in range(players)]
    discards = state["discard_pile"][: state["discard_size"]].tolist()
    return hands, discards[::-1], state["draw_pile"][: state["draw_size"]].tolist()[::-1]


def facts(deck: Deck, options: Options, state: Any, seat: int, all_open: bool = False) -> dict[str, Any]:
    players, side = options.players, int(state["side"])
    hands, discard_pile, draw_pile = hands_and_piles(state, players)
    seen = (state["seen"] >> seat & 1 | all_open).tolist()
    to_move = state["turn"] == seat and state["status"] == RUNNING
    drawn, last_player = int(state["drawn"]), int(state["last_player"])

    def faces(cards: list[int], side: int) -> list[str | None]:
        names, known = deck.face_names[side], seen[side]
        return [names[card] if known[card] else None for card in cards]

    known = {
        "seat": seat,
        "players": players,
        "partner": (seat + players // 2) % players if options.teams and not all_open else None,
        "asked": QUESTIONS[state["asked"]] if to_move else None,
        "hand": faces(hands[seat], side),
        "drawn": deck.face_names[side][drawn] if to_move and drawn != NO_CARD else None,
        "top": deck.face_names[side][discard_pile[0]],
        "color": color_name(deck, side, state["color"]),
        "color_before": color_name(deck, side, state["color_before"]),
        "colors": deck.color_names(side),
        "penalty": int(state["penalty"]),
        "direction": int(state["direction"]),
        "last_player": None if last_player == NOBODY else last_player,
        "dealer": int(state["dealer"]),
        "round": int(state["round"]),
        "scores": state["score"][:players].tolist(),
        "hand_sizes": [len(hand) for hand in hands],
        "hands": [faces(hand, side) for hand in hands],
        "discard_pile": faces(discard_pile, side),
        "draw_pile": faces(draw_pile, side),
    }
    if deck.two_sided:
        known |= {
            "side": SIDES[side],
            "backs": [faces(hand, 1 - side) for hand in hands],
            "discard_backs": faces(discard_pile, 1 - side),
            "draw_backs": faces(draw_pile, 1 - side),
        }
    return known
