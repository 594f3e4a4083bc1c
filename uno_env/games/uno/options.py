"""The options of the UNO family, and the struct in which they and the deck reach the kernels."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from uno_env.core.structs import ON_ILLEGAL, Array, Bool, Int8, Int16, Int32, Rules, dtype_of, fields_of
from uno_env.games.deck_files import read_deck
from uno_env.games.uno import decks, sets
from uno_env.games.uno.cards import FACES, MAX_CARDS, MAX_COPIES, NO_CARD, WILD, Deck
from uno_env.games.uno.layout import UnoStarts
from uno_env.games.uno.moves import ACTIONS
from uno_env.inputs.checks import InputError, Model, Whole, Word, brief, plain_word

CHALLENGEABLE, RESTRICTED, FREE = range(3)

FirstCard = Annotated[Literal["act", "number"], Word]
WildDraw = Annotated[Literal["challenge", "restricted", "free"], Word]


class UnoOptions(Model):
    named_decks: ClassVar[dict[str, Deck]] = decks.CLASSIC_DECKS

    players: Whole = Field(2, ge=2, le=10)
    """2 to 10."""
    hand_size: Whole = Field(7, ge=decks.SMALLEST_HAND)
    """Cards for each seat: at least 2. The hands must leave 30 cards of a printed deck, or 2 of another."""
    target_score: Whole = Field(0, ge=0, le=10_000)
    """0 plays one round; 500 is the printed match; at most 10,000."""
    teams: bool = False
    """Pairs sit opposite and win together. Needs 4, 6, 8 or 10 players."""
    first_card: FirstCard = "act"
    """`act`: the first discard takes effect. `number`: cards are turned until a number shows."""
    first_reverse: Annotated[Literal["right", "dealer"], Word] = "right"
    """Who starts after a first `reverse`: the seat `right` of the dealer, or the `dealer`."""
    deck: str | tuple[str, ...] = "printed"
    """`printed`, `small`, `tiny`, or [your own](#other-decks) list or file of cards."""
    reshuffle: bool = True
    """With `false` the discards never come back, so every round ends."""
    hide_backs: bool = False
    """In Flip, no seat sees the back of a card in a hand or on the draw pile."""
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
    mixed_stacking: bool = False
    """With `stacking`, a wild draw may also be stacked on a draw card."""
    wild_finish: bool = True
    """With `false`, a wild of either kind cannot be played as a seat's last card."""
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

    @field_validator("deck", mode="plain")
    @classmethod
    def _read_deck(cls, given: Any, info: ValidationInfo) -> Any:
        """The options that decide whether it can be dealt stand before it, so a file can be blamed."""

        def check(deck: Any) -> str | tuple[str, ...]:
            if isinstance(deck, list | tuple) and deck:
                deck = decks.own_cards(cls.named_decks["printed"], list(deck))
            elif not isinstance(deck, str) or (deck := plain_word(deck)) not in cls.named_decks:
                known = f"{', '.join(cls.named_decks)}, a list of cards, or a YAML or JSON file with one"
                raise InputError(f"must be {known}, not {brief(deck)}")
            players, hand_size, first_card = map(info.data.get, ("players", "hand_size", "first_card"))
            if players and hand_size and first_card:
                decks.check_deals(cls.deck_of(deck), players, hand_size, first_card == "act")
            return deck

        return read_deck(given, check)

    @classmethod
    def deck_of(cls, option: str | tuple[str, ...]) -> Deck:
        sides = cls.named_decks["printed"].sides
        return cls.named_decks[option] if isinstance(option, str) else decks.deck_of(sides, option)


class CasualOptions(UnoOptions):
    first_card: FirstCard = Field("number", description=UnoOptions.model_fields["first_card"].description)
    must_play: bool = Field(True, description=UnoOptions.model_fields["must_play"].description)
    wild_draw: WildDraw = Field("free", description=UnoOptions.model_fields["wild_draw"].description)


class FlipOptions(UnoOptions):
    named_decks = decks.FLIP_DECKS


class UnoRules(Rules):
    hand_size: Int8
    target_score: Int16
    first_card_acts: Bool
    dealer_starts_reversed: Bool
    reshuffle: Bool
    must_play: Bool
    draw_until_playable: Bool
    wild_draw: Int8
    manual_call: Bool
    stacking: Bool
    mixed_stacking: Bool
    wild_finish: Bool
    seven_zero: Bool
    jump_in: Bool
    max_moves: Int32

    cards: Int8
    two_sided: Bool
    shows_backs: Bool
    colors: Annotated[Array, np.int8, 2]  # by side: the set of those that can be named
    side_plays: Annotated[Array, np.int64, 2]  # the set of `play` actions in those colours
    draw_count: Annotated[Array, np.int8, 2]
    wild_draw_count: Annotated[Array, np.int8, 2]
    face: Annotated[Array, np.uint8, (2, MAX_CARDS)]  # by side and card
    points: Annotated[Array, np.int8, (2, FACES)]
    copies: Annotated[Array, np.int8, (2, FACES, MAX_COPIES)]  # the cards with a face, then NO_CARD
    twin: Annotated[Array, np.uint8, (2, MAX_CARDS)]  # the other card with its coloured face, or else itself
    slot: Annotated[Array, np.uint8, (2, MAX_CARDS)]  # a card's place in `sets`
    card: Annotated[Array, np.uint8, (2, sets.SLOTS)]  # the card in a slot
    paired: Annotated[Array, np.int64, (2, 2)]  # the set of cards whose backs are coloured, and are shown

    at: UnoStarts


def rules_struct(options: UnoOptions, deck: Deck) -> Array:
    _check_table(options, deck)
    struct = np.zeros(1, dtype_of(UnoRules))
    rules = fields_of(struct)
    for name, value in options:
        if isinstance(value, int) and name in rules.dtype.names:
            rules[name] = value
    rules.on_illegal = ON_ILLEGAL[options.on_illegal]
    rules.points_reward = options.reward == "points"
    rules.first_card_acts = options.first_card == "act"
    rules.dealer_starts_reversed = options.first_reverse == "dealer"
    rules.shows_backs = deck.two_sided and not options.hide_backs
    rules.wild_draw = {"challenge": CHALLENGEABLE, "restricted": RESTRICTED, "free": FREE}[options.wild_draw]
    rules.manual_call = options.uno_call == "manual"
    rules.action_count = ACTIONS
    rules.plays = -1  # all of the first 64 actions
    _write_deck(rules, deck)
    return struct


def _write_deck(rules: Any, deck: Deck) -> None:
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
            rules.twin[number, copies] = copies[::-1]
            rules.slot[number, copies] = [sets.slot_of(face, copy) for copy in range(len(copies))]
        slots = rules.slot[number, : len(faces)]
        rules.card[number, slots] = range(len(faces))
        if rules.shows_backs:
            rules.paired[number] = sets.of_slots(slots[np.array(deck.faces)[:, 1 - number] < WILD].tolist())
        rules.colors[number] = sum(1 << color for color in deck.colors[number])
        rules.side_plays[number] = sets.plays_in_colors(deck.colors[number])


def _check_table(options: UnoOptions, deck: Deck) -> None:
    left = decks.PRINTED_CARDS_LEFT if options.deck == "printed" else decks.OTHER_CARDS_LEFT
    largest = (len(deck.faces) - left) // options.players
    if options.hand_size > largest:
        problem = f"{options.players} hands must leave {left} cards of the deck's {len(deck.faces)}"
        raise InputError(f"{problem}, so it is at most {largest}, not {options.hand_size}", ("hand_size",))
    if options.teams and (options.players < 4 or options.players % 2):
        raise InputError(f"needs 4, 6, 8 or 10 players, not {options.players}", ("teams",))
