"""The options that the page offers, in plain words. No other can be set from there."""

import functools
from bisect import bisect_left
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
SMALLEST_HAND, LARGEST_HAND = 2, 256
"""Whatever can be dealt at all can be dealt with the first, and nothing with the second."""


def most_seats(game: uno_env.Game) -> int:
    return int(_limits(game.options_model)["players"]["maximum"])


def fitted(game: uno_env.Game, players: int, wanted: Mapping[str, Any]) -> uno_env.Game:
    """With as much of what is `wanted` as can work. The hands give way first, and the seats last."""
    plain = _usual(game) | {"hand_size": min(game.options["hand_size"], SMALLEST_HAND)}
    wanted = {key: wanted.get(key, usual) for key, usual in _usual(game).items()}
    hand_size = wanted.pop("hand_size")
    table = next(
        filter(None, (_changed(game, plain | {"players": seats}) for seats in range(players, 1, -1))), game
    )
    for key, value in wanted.items():
        table = _changed(table, {key: value}) or table
    return _changed(table, {"hand_size": hand_size}) or uno_env.load_game(
        table, hand_size=_largest_hand(table)
    )


def fields_of(game: uno_env.Game) -> dict[str, dict[str, Any]]:
    """For each option that this table can change: its value, and the words or the range that it may take."""
    small = _changed(game, {"hand_size": SMALLEST_HAND}) or game
    fields: dict[str, dict[str, Any]] = {}
    for key, value in _offered(game).items():
        if key in WORDS:
            words = [(word, said) for word, said in WORDS[key].items() if _changed(small, {key: word})]
            fields[key] = {"value": value, "words": words}
        elif not isinstance(value, bool):
            limits = _limits(game.options_model)[key]
            fields[key] = {
                "value": value,
                "min": limits["minimum"],
                "max": limits.get("maximum") or _largest_hand(game),
            }
        elif _changed(game, {key: not value}):
            fields[key] = {"value": value}
    return fields


def own_choices(game: uno_env.Game) -> dict[str, Any]:
    return {key: value for key, value in _offered(game).items() if key in game.changed_options}


def _offered(game: uno_env.Game) -> dict[str, Any]:
    """A deck of the user's own stays as it is."""
    options = game.options
    if "side" not in game.fact_readers:
        options.pop("hide_backs", None)
    return {key: options[key] for key in LABELS if key in options and not isinstance(options[key], list)}


def _usual(game: uno_env.Game) -> dict[str, Any]:
    """What the offered options are if a choice leaves them out."""
    usual = uno_env.load_game(game.id).options
    return {key: usual[key] for key in _offered(game)}


@functools.cache
def _limits(options_model: Any) -> dict[str, Any]:
    return dict(options_model.model_json_schema()["properties"])


def _changed(game: uno_env.Game, options: Mapping[str, Any]) -> uno_env.Game | None:
    try:
        return load_stored_game(game.id, {**game.options, **options})
    except InputError:
        return None


def _largest_hand(game: uno_env.Game) -> int:
    sizes = range(game.options["hand_size"], LARGEST_HAND)
    return sizes[bisect_left(sizes, True, key=lambda size: not _changed(game, {"hand_size": size})) - 1]


def with_house_rules(game: uno_env.Game, players: int, chosen: Mapping[str, Any]) -> uno_env.Game:
    if others := chosen.keys() - LABELS.keys():
        raise InputError(f"{brief(min(others))} cannot be set on the page")
    try:
        return load_stored_game(game.id, {**game.options, **_usual(game), **chosen, "players": players})
    except InputError as error:
        key = str(error.place[-1]) if error.place else ""
        raise InputError(f"“{LABELS.get(key, 'Seats')}”: {error.problem}") from None
