"""A whole game as plain data, and back."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from uno_env.core.structs import NOBODY, RUNNING, Array, dtype_of, fields_of
from uno_env.games.base import Game
from uno_env.games.history import Byte, Count, EventRows, events_since, restore_history
from uno_env.games.uno.cards import COLOR_OF, COLORS, NO_CARD, NO_COLOR, SIDES, Deck
from uno_env.games.uno.facts import hands_and_piles
from uno_env.games.uno.moves import QUESTIONS, color_name
from uno_env.games.uno.options import Options
from uno_env.games.uno.position_checks import check_question, check_scores
from uno_env.games.uno.state import UnoState
from uno_env.inputs.checks import (
    Format,
    InputError,
    Model,
    Place,
    Whole,
    Word,
    brief,
    check_seats,
    checked,
    suggestion,
)

Color = Annotated[str, Word]
ByColor = list[Annotated[list[Byte], Field(min_length=COLORS, max_length=COLORS)]]


class Seen(Model):
    """For each card, the seats that know its face, as digits. In Flip both sides, light first: `02/1`."""

    hands: list[list[str]]
    discard_pile: list[str]
    draw_pile: list[str]


class Position(Model):
    format: Format = 1
    hands: list[list[Any]]
    discard_pile: list[Any] = Field(min_length=1)
    draw_pile: list[Any] = Field(default_factory=list)
    color: Color | None = None
    turn: Count = 0
    direction: Whole = 1
    side: Annotated[Literal["light", "dark"], Word] = "light"
    dealer: Count | None = None
    scores: list[Annotated[Whole, Field(ge=0, le=30_000)]] | None = None

    over: bool = False
    round: Count = 0
    moves: Count = 0
    asked: Annotated[str, Word] | None = None
    last_player: Count | None = None
    drawn: Count | None = None
    penalty: Byte = 0
    color_before: Color | None = None
    bluffed: bool = False

    seen: Seen | None = None
    named: list[Color | None] | None = None
    drew_ago: ByColor | None = None
    drawn_since: ByColor | None = None
    history: EventRows = Field(default_factory=list)
    history_count: Count | None = None


def write_position(deck: Deck, players: int, record: Any) -> dict[str, Any]:
    side, turn, drawn = int(record["side"]), int(record["turn"]), int(record["drawn"])
    hands, discard_pile, draw_pile = hands_and_piles(record, players)
    seen = record["seen"][: len(deck.sides)].T.tolist()

    def names(cards: list[int]) -> list[str]:
        return [deck.card_names[card] for card in cards]

    def knowers(cards: list[int]) -> list[str]:
        return ["/".join(_digits(seats) for seats in seen[card]) for card in cards]

    return {
        "format": 1,
        "hands": [names(hand) for hand in hands],
        "discard_pile": names(discard_pile),
        "draw_pile": names(draw_pile),
        "color": color_name(deck, side, record["color"]),
        "turn": turn,
        "direction": int(record["direction"]),
        **({"side": SIDES[side]} if deck.two_sided else {}),
        "dealer": int(record["dealer"]),
        "scores": record["score"][:players].tolist(),
        "over": bool(record["status"] != RUNNING),
        "round": int(record["round"]),
        "moves": int(record["moves"]),
        "asked": QUESTIONS[record["asked"]],
        "last_player": None if record["last_player"] == NOBODY else int(record["last_player"]),
        "drawn": None if drawn == NO_CARD else hands[turn].index(drawn),
        "penalty": int(record["penalty"]),
        "color_before": color_name(deck, side, record["color_before"]),
        "bluffed": bool(record["bluffed"]),
        "seen": {
            "hands": [knowers(hand) for hand in hands],
            "discard_pile": knowers(discard_pile),
            "draw_pile": knowers(draw_pile),
        },
        "named": [color_name(deck, side, color) for color in record["named"][:players]],
        "drew_ago": record["drew_ago"][:players].tolist(),
        "drawn_since": record["drawn_since"][:players].tolist(),
        "history": events_since(record, 0),
        "history_count": int(record["history_count"]),
    }


def _digits(seats: int) -> str:
    return "".join(str(seat) for seat in range(seats.bit_length()) if seats >> seat & 1)


def read_position(rules: Game, deck: Deck, options: Options, data: Mapping[str, Any]) -> Array:
    position = checked(Position, data)
    _check_table(deck, options, position)
    record = np.zeros(1, dtype_of(UnoState))
    game = fields_of(record)
    game.side = SIDES.index(position.side)
    _place_cards(game, deck, position)
    _set_turn(game, deck, options, position)
    check_scores(options, game.score[: options.players].tolist())
    check_question(deck, options, game)
    _restore_memory(game, deck, options.players, position)
    restore_history(rules, game, position.history, position.history_count)
    return record


def _check_table(deck: Deck, options: Options, position: Position) -> None:
    if position.over:
        raise InputError("this game is already over", ("over",))
    by_seat = ("hands", "scores", "named", "drew_ago", "drawn_since")
    check_seats(position, options.players, by_seat, ("turn", "dealer", "last_player"))
    for seat, hand in enumerate(position.hands):
        if not hand:
            raise InputError("is empty, so the round would be over", ("hands", seat))
    if position.direction not in (1, -1):
        raise InputError(f"must be 1 or -1, not {position.direction}", ("direction",))
    if position.side == "dark" and not deck.two_sided:
        raise InputError("only Flip has a dark side", ("side",))
    if position.moves >= options.max_moves:
        raise InputError(f"has reached max_moves ({options.max_moves})", ("moves",))


def _place_cards(game: Any, deck: Deck, position: Position) -> None:
    left = set(range(len(deck.faces)))

    def take(names: list[Any], *place: str | int) -> list[int]:
        cards = []
        for index, name in enumerate(names):
            try:
                copies = deck.copies_of(name)
            except ValueError as error:
                raise InputError(str(error), (*place, index)) from None
            if left.isdisjoint(copies):
                raise InputError(f"too many copies of {name!r}: the deck has {len(copies)}", (*place, index))
            cards.append(min(left.intersection(copies)))
            left.remove(cards[-1])
        return cards

    for seat, names in enumerate(position.hands):
        hand = take(names, "hands", seat)
        game.hand[seat, : len(hand)], game.hand_size[seat] = hand, len(hand)
    discards, named = take(position.discard_pile, "discard_pile"), take(position.draw_pile, "draw_pile")
    game.discard_size, game.draw_size, game.unplaced = len(discards), len(named) + len(left), len(left)
    game.discard_pile[: game.discard_size] = discards[::-1]
    game.draw_pile[: game.draw_size] = sorted(left) + named[::-1]


def _color(deck: Deck, side: int, name: str | None, *place: str | int) -> int:
    colors = deck.sides[side].colors
    if name is not None and name not in colors:
        raise InputError(f"{brief(name)} is no colour of the side in play; {suggestion(name, colors)}", place)
    return NO_COLOR if name is None else colors.index(name)


def _set_turn(game: Any, deck: Deck, options: Options, position: Position) -> None:
    top = game.discard_pile[game.discard_size - 1]
    top_name, top_color = deck.face_names[game.side][top], COLOR_OF[deck.faces[top][game.side]]
    game.color = _color(deck, game.side, position.color, "color")
    if top_color == NO_COLOR and "color" not in position.model_fields_set:
        raise InputError(f"is needed, since the top card is {top_name}", ("color",))
    if top_color != NO_COLOR:
        if game.color not in (NO_COLOR, top_color):
            raise InputError(f"is {position.color}, but the top card is {top_name}", ("color",))
        game.color = top_color

    asked = position.asked or ("color" if game.color == NO_COLOR else "turn")
    if asked not in QUESTIONS:
        raise InputError(f"{brief(asked)} is no question; {suggestion(asked, QUESTIONS)}", ("asked",))
    game.asked = QUESTIONS.index(asked)
    for key in ("turn", "direction", "round", "moves", "penalty", "bluffed"):
        game[key] = getattr(position, key)
    game.dealer = options.players - 1 if position.dealer is None else position.dealer
    game.last_player = NOBODY if position.last_player is None else position.last_player
    game.score[: options.players] = position.scores or 0
    game.color_before = _color(deck, game.side, position.color_before, "color_before")
    if position.drawn is not None and position.drawn >= game.hand_size[game.turn]:
        raise InputError(f"must be a place in the hand of seat {game.turn}, not {position.drawn}", ("drawn",))
    game.drawn = NO_CARD if position.drawn is None else game.hand[game.turn, position.drawn]


def _restore_memory(game: Any, deck: Deck, players: int, position: Position) -> None:
    for seat, name in enumerate(position.named or [None] * players):
        game.named[seat] = _color(deck, game.side, name, "named", seat)
    game.drew_ago[:players] = position.drew_ago or 0
    game.drawn_since[:players] = position.drawn_since or 0

    hands, discard_pile, draw_pile = hands_and_piles(game, players)
    if position.seen is None:
        game.seen[game.side, discard_pile] = (1 << players) - 1
        return
    if len(position.seen.hands) != players:
        raise InputError(f"must have {players} seats", ("seen", "hands"))
    places: list[tuple[list[int], list[str], Place]] = [
        *((hands[seat], position.seen.hands[seat], ("hands", seat)) for seat in range(players)),
        (discard_pile, position.seen.discard_pile, ("discard_pile",)),
        (draw_pile[: len(position.draw_pile)], position.seen.draw_pile, ("draw_pile",)),
    ]
    pattern = re.compile("/".join([f"[0-{players - 1}]*"] * len(deck.sides)))
    for cards, entries, place in places:
        if len(entries) != len(cards):
            problem = f"has {len(entries)} entries for {len(cards)} cards; without `seen`, seats forget"
            raise InputError(problem, ("seen", *place))
        for index, (card, entry) in enumerate(zip(cards, entries, strict=True)):
            if not pattern.fullmatch(entry):
                raise InputError(f"{brief(entry)} is not the seats for each side", ("seen", *place, index))
            for side, digits in enumerate(entry.split("/")):
                game.seen[side, card] = sum(1 << int(digit) for digit in set(digits))
