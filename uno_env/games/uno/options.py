"""The options of the UNO family, and the struct in which they and the deck reach the kernels."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from uno_env.core.structs import ON_ILLEGAL, Array, Bool, Int8, Int16, Int32, Rules, dtype_of, fields_of
from uno_env.games.uno.cards import FACES, MAX_CARDS, MAX_COPIES, NO_CARD, Deck
from uno_env.games.uno.layout import Starts
from uno_env.games.uno.moves import ACTIONS
from uno_env.inputs.checks import InputError, Model, Whole, Word

CARDS_LEFT_AFTER_DEAL = 30
CHALLENGEABLE, RESTRICTED, FREE = range(3)

FirstCard = Annotated[Literal["act", "number"], Word]
WildDraw = Annotated[Literal["challenge", "restricted", "free"], Word]


class Options(Model):
    players: Whole = Field(2, ge=2, le=10)
    """2 to 10."""
    hand_size: Whole = Field(7, ge=2)
    """Cards dealt to each seat: at least 2, and the hands must leave 30 cards."""
    target_score: Whole = Field(0, ge=0, le=10_000)
    """0 plays one round; 500 is the printed match; at most 10,000."""
    teams: bool = False
    """Pairs sit opposite and win together. Needs 4, 6, 8 or 10 players."""
    first_card: FirstCard = "act"
    """`act`: the first discard takes effect. `number`: cards are turned until a number shows."""
    must_play: bool = False
    """`draw` is legal only with nothing to play."""
    draw_until_playable: bool = False
    """`draw` goes on until a playable card comes. Without `must_play`, untrained play rarely ends."""
    wild_draw: WildDraw = "challenge"
    """`challenge`: may be challenged. `restricted`: needs no card of the colour in force. `free`: neither."""
    uno_call: Annotated[Literal["auto", "manual"], Word] = "auto"
    """`auto`: everyone calls in time. `manual`: the call and the catch are moves."""
    stacking: bool = False
    """A draw card may be answered with another of its kind, which passes the sum on."""
    seven_zero: bool = False
    """A 7 trades hands with a chosen seat, and a 0 passes every hand on."""
    jump_in: bool = False
    """The holder of the other copy of the card just played may play it out of turn."""
    reward: Annotated[Literal["win", "points"], Word] = "win"
    """`win`: paid when the game is over. `points`: paid after each round."""
    max_moves: Whole = Field(10_000, ge=1, le=10**9)
    """A round that reaches this many moves truncates the game."""
    on_illegal: Annotated[Literal["raise", "forfeit", "penalty"], Word] = "raise"
    """`raise` changes nothing, `forfeit` loses the game, and `penalty` draws 2 and asks again."""


class CasualOptions(Options):
    first_card: FirstCard = Field("number", description=Options.model_fields["first_card"].description)
    must_play: bool = Field(True, description=Options.model_fields["must_play"].description)
    wild_draw: WildDraw = Field("free", description=Options.model_fields["wild_draw"].description)


class UnoRules(Rules):
    hand_size: Int8
    target_score: Int16
    first_card_acts: Bool
    must_play: Bool
    draw_until_playable: Bool
    wild_draw: Int8
    manual_call: Bool
    stacking: Bool
    seven_zero: Bool
    jump_in: Bool
    max_moves: Int32

    cards: Int8
    two_sided: Bool
    draw_count: Annotated[Array, np.int8, 2]  # by side
    wild_draw_count: Annotated[Array, np.int8, 2]
    face: Annotated[Array, np.uint8, (2, MAX_CARDS)]  # by side and card
    points: Annotated[Array, np.int8, (2, FACES)]
    copies: Annotated[Array, np.int8, (2, FACES, MAX_COPIES)]  # the cards with a face, then NO_CARD

    at: Starts


def rules_struct(options: Options, deck: Deck) -> Array:
    _check_table(options, deck)
    struct = np.zeros(1, dtype_of(UnoRules))
    rules = fields_of(struct)
    for name, value in options:
        if isinstance(value, int):
            rules[name] = value
    rules.on_illegal = ON_ILLEGAL[options.on_illegal]
    rules.points_reward = options.reward == "points"
    rules.first_card_acts = options.first_card == "act"
    rules.wild_draw = {"challenge": CHALLENGEABLE, "restricted": RESTRICTED, "free": FREE}[options.wild_draw]
    rules.manual_call = options.uno_call == "manual"
    rules.action_count = ACTIONS
    rules.plays = -1  # all of the first 64 actions

    rules.cards = len(deck.faces)
    rules.two_sided = deck.two_sided
    rules.copies[:] = NO_CARD
    for number, side in enumerate(deck.sides):
        rules.draw_count[number] = side.draw_count
        rules.wild_draw_count[number] = side.wild_draw_count
        rules.points[number] = side.points
        faces = np.array(deck.faces)[:, number]
        rules.face[number, : len(faces)] = faces
        for face in range(FACES):
            copies = np.flatnonzero(faces == face)
            rules.copies[number, face, : len(copies)] = copies
    return struct


def _check_table(options: Options, deck: Deck) -> None:
    largest = (len(deck.faces) - CARDS_LEFT_AFTER_DEAL) // options.players
    if options.hand_size > largest:
        problem = f"{options.players} hands must leave {CARDS_LEFT_AFTER_DEAL} cards"
        raise InputError(f"{problem}, so it is at most {largest}, not {options.hand_size}", ("hand_size",))
    if options.teams and (options.players < 4 or options.players % 2):
        raise InputError(f"needs 4, 6, 8 or 10 players, not {options.players}", ("teams",))
