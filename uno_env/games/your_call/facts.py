"""What a seat may know, in names."""

from typing import Any

from uno_env.core.structs import RUNNING
from uno_env.games.your_call.cards import NO_CARD, WAYS
from uno_env.games.your_call.moves import QUESTIONS
from uno_env.games.your_call.options import Options


def hand_of(options: Options, record: Any, seat: int) -> list[str]:
    counts = record["hand"][seat].tolist()
    return [name for card, name in enumerate(options.cards) for _ in range(counts[card])]


def lines_of(options: Options, record: Any) -> list[list[list[str]]]:
    names, cards, ways = options.cards, record["line"].tolist(), record["way"].tolist()
    return [
        [[names[cards[seat][place]], WAYS[ways[seat][place]]] for place in range(record["line_size"][seat])]
        for seat in range(options.players)
    ]


def commander(active: list[bool], player: int) -> int:
    others = [(player + step) % len(active) for step in range(1, len(active))]
    return next((seat for seat in others if active[seat]), others[0])


def facts(options: Options, record: Any, seat: int) -> dict[str, Any]:
    players, player = options.players, int(record["player"])
    active = (record["strikes"][:players] < options.strikes).tolist()
    to_move = record["turn"] == seat and record["status"] == RUNNING
    own_card_is_down = seat == player and record["face_down"] != NO_CARD
    return {
        "seat": seat,
        "players": players,
        "asked": QUESTIONS[record["asked"]] if to_move else None,
        "round": int(record["round"]),
        "player": player,
        "commander": commander(active, player),
        "hand": hand_of(options, record, seat),
        "face_down": options.cards[record["face_down"]] if own_card_is_down else None,
        "hand_sizes": record["hand_size"][:players].tolist(),
        "lines": lines_of(options, record),
        "strikes": record["strikes"][:players].tolist(),
        "active": active,
        "scores": record["score"][:players].tolist(),
    }
