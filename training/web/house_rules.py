"""The options that the page offers, in plain words. No other can be set from there."""

from collections.abc import Mapping
from typing import Any

import uno_env
from uno_env.games.base import load_stored_game
from uno_env.inputs.checks import InputError, brief

LABELS = {
    "hand_size": "Cards in a hand",
    "rounds": "Rounds",
    "strikes": "Strikes that put a seat out",
    "target_score": "Points to win (0 plays one round)",
    "deck": "Deck",
    "first_card": "The first card",
    "first_reverse": "After a first reverse",
    "wild_draw": "A wild draw card",
    "uno_call": "The UNO call",
    "teams": "Partners sit opposite",
    "must_play": "Whoever can play must play",
    "draw_until_playable": "Draw until a card fits",
    "stacking": "Draw cards can be stacked",
    "mixed_stacking": "A wild draw stacks on a coloured one",
    "seven_zero": "A 7 swaps hands, and a 0 passes them on",
    "jump_in": "The same card may jump in",
    "wild_finish": "A wild may be the last card",
    "reshuffle": "Discards are reshuffled",
    "hide_backs": "The backs are hidden",
}
WORDS = {
    "deck": {"printed": "as printed", "small": "small", "tiny": "tiny"},
    "first_card": {"act": "takes effect", "number": "must be a number"},
    "first_reverse": {"right": "the dealer's right starts", "dealer": "the dealer starts"},
    "wild_draw": {
        "challenge": "can be challenged",
        "restricted": "is never a bluff",
        "free": "is always allowed",
    },
    "uno_call": {"auto": "is made for everyone", "manual": "can be missed and caught"},
}


def fields_of(game: uno_env.Game) -> list[dict[str, Any]]:
    """A deck of the user's own stays as it is."""
    options = game.options
    if "side" not in game.fact_readers:
        options.pop("hide_backs", None)
    return [
        {"key": key, "label": label, "value": options[key], "words": list(WORDS.get(key, {}).items())}
        for key, label in LABELS.items()
        if key in options and not isinstance(options[key], list)
    ]


def with_house_rules(game: uno_env.Game, players: int, chosen: Mapping[str, Any]) -> uno_env.Game:
    if others := chosen.keys() - LABELS.keys():
        raise InputError(f"{brief(min(others))} cannot be set on the page")
    try:
        return load_stored_game(game.id, {**game.options, **chosen, "players": players})
    except InputError as error:
        key = str(error.place[-1]) if error.place else ""
        raise InputError(f"“{LABELS.get(key, 'Seats')}”: {error.problem}") from None
