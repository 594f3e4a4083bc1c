"""A game as plain data, and back: whole, or as a player knows it, with `?` for what is not known."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from uno_env.core.structs import RUNNING, Array, fields_of
from uno_env.games.base import Game
from uno_env.games.history import Byte, Count, EventRows, events_since, restore_history
from uno_env.games.positions import Reading, is_unknown, spelt_out
from uno_env.games.your_call.cards import MAX_CARDS, MAX_NUMBER, NO_CARD, WAYS, card_name
from uno_env.games.your_call.knowledge import Seats, hand_of, lines_of
from uno_env.games.your_call.moves import QUESTIONS
from uno_env.games.your_call.options import YourCallOptions
from uno_env.inputs import formats
from uno_env.inputs.checks import (
    InputError,
    Model,
    Whole,
    Word,
    brief,
    check_seats,
    checked,
    suggestion,
)

Card = Annotated[str, BeforeValidator(card_name)]
Score = Annotated[Whole, Field(ge=0, le=10 * MAX_CARDS * MAX_NUMBER)]


class YourCallPosition(Model):
    format: Annotated[Whole, formats.POSITION] = 1
    round: Count = 0
    turn: Count = 0
    hands: list[list[Card]]
    lines: list[list[tuple[Card, Annotated[Literal["up", "side"], Word]]]] | None = None
    strikes: list[Byte] | None = None
    scores: list[Score] | None = None

    over: bool = False
    asked: Annotated[str, Word] | None = None
    player: Count | None = None
    face_down: Card | None = None
    calls: list[tuple[Byte, Byte]] | None = None
    history: EventRows = Field(default_factory=list)
    history_count: Count | None = None


def write_position(options: YourCallOptions, state: Any) -> dict[str, Any]:
    players = options.players
    return {
        "format": formats.POSITION.newest,
        "round": int(state["round"]),
        "turn": int(state["turn"]),
        "hands": [hand_of(options, state["hand"][seat]) for seat in range(players)],
        "lines": lines_of(options, state),
        "strikes": state["strikes"][:players].tolist(),
        "scores": state["score"][:players].tolist(),
        "over": bool(state["status"] != RUNNING),
        "asked": QUESTIONS[state["asked"]],
        "player": int(state["player"]),
        "face_down": None if state["face_down"] == NO_CARD else options.cards[state["face_down"]],
        "calls": state["calls"][:players].tolist(),
        "history": events_since(state, 0).tolist(),
        "history_count": int(state["history_count"]),
    }


def read_position(game: Game, options: YourCallOptions, data: Mapping[str, Any]) -> Array:
    position, players = checked(YourCallPosition, data), options.players
    _check_table(options, position)
    states = np.zeros(1, game.dtype)
    state = fields_of(states)
    lines = position.lines or [[] for _ in range(players)]
    showing = [[card.split("/")[WAYS.index(way)] for card, way in line] for line in lines]
    strikes = position.strikes or [line.count("strike") for line in showing]
    for seat in range(players):
        if not showing[seat].count("strike") <= strikes[seat] <= options.strikes:
            problem = (
                f"must be from the {showing[seat].count('strike')} showing in the line to {options.strikes}"
            )
            raise InputError(f"{problem}, not {strikes[seat]}", ("strikes", seat))
    asked, player = _question(options, position, Seats(game, strikes), showing)

    for seat, (hand, line) in enumerate(zip(position.hands, lines, strict=True)):
        down = [position.face_down] if position.face_down and seat == player else []
        _check_cards(options, seat, [*hand, *down, *(card for card, _ in line)])
        state.hand[seat, : len(options.cards)] = [hand.count(name) for name in options.cards]
        state.hand_size[seat], state.line_size[seat] = len(hand), len(line)
        for place, (card, way) in enumerate(line):
            state.line[seat, place], state.way[seat, place] = options.cards.index(card), WAYS.index(way)
    state.round, state.turn = position.round, position.turn
    state.player, state.asked = player, QUESTIONS.index(asked)
    state.face_down = options.cards.index(position.face_down) if position.face_down else NO_CARD
    state.strikes[:players], state.score[:players] = strikes, position.scores or 0
    state.calls[:players] = position.calls or 0
    restore_history(game, state, position.history, position.history_count)
    return states


def _check_table(options: YourCallOptions, position: YourCallPosition) -> None:
    if position.over:
        raise InputError("this game is already over", ("over",))
    check_seats(
        position, options.players, ("hands", "lines", "strikes", "scores", "calls"), ("turn", "player")
    )
    if position.round >= options.rounds:
        raise InputError(f"must be from 0 to {options.rounds - 1}, not {position.round}", ("round",))


def _check_cards(options: YourCallOptions, seat: int, cards: list[str]) -> None:
    for card, count in Counter(cards).items():
        if card not in options.deck:
            raise InputError(
                f"{card!r} is not in the deck, which has {', '.join(options.cards)}", ("hands", seat)
            )
        if count > options.deck.count(card):
            raise InputError(
                f"too many copies of {card!r}: the deck has {options.deck.count(card)}", ("hands", seat)
            )
    if len(cards) > options.hand_size:
        problem = f"has {len(cards)} cards with its line, but hand_size is {options.hand_size}"
        raise InputError(problem, ("hands", seat))


def _question(
    options: YourCallOptions, position: YourCallPosition, seats: Seats, showing: list[list[str]]
) -> tuple[str, int]:
    """What is being asked, and whose turn it is. Refuses what the rules could not lead to."""
    turn, active, sizes = position.turn, seats.active, [len(hand) for hand in position.hands]
    picking = (
        not any(showing)
        and sizes[turn] < options.hand_size
        and all(
            sizes[seat] == (options.hand_size if seat < turn else 0)
            for seat in range(options.players)
            if active[seat] and seat != turn
        )
    )
    asked = position.asked or ("call" if position.face_down else "pick" if picking else "play")
    if asked not in QUESTIONS:
        raise InputError(f"{brief(asked)} is no question; {suggestion(asked, QUESTIONS)}", ("asked",))
    player = seats.player_under(turn) if position.player is None and asked == "call" else position.player
    player = turn if player is None else player
    if not active[player]:
        raise InputError(f"seat {player} is out, so it has no turn", ("turn",))
    if turn != (seats.commanders[player] if asked == "call" else player):
        raise InputError(f"seat {turn} cannot be asked to {asked} in the turn of seat {player}", ("turn",))
    if (asked == "call") != (position.face_down is not None):
        raise InputError("goes with `asked: call`, and only with that", ("face_down",))
    if asked == "pick" and not picking:
        raise InputError("'pick' needs empty lines, full hands before the seat and none after it", ("asked",))
    if asked == "play" and not sizes[turn]:
        raise InputError("is empty, so the seat has nothing to play", ("hands", turn))
    if asked.startswith("switch"):
        owner = player if asked == "switch_own" else seats.commanders[player]
        turnable = any("switch" not in card for card, _ in (position.lines or [[]] * options.players)[owner])
        if showing[player][-1:] != [asked] or not (active[owner] and turnable):
            raise InputError(f"{asked!r} needs that outcome last in the line, and a card to turn", ("asked",))
    return asked, player


def read_partial(game: Game, options: YourCallOptions, data: Mapping[str, Any]) -> Reading:
    """No position lists the cards that were not picked, so the referee's is also one that the game wrote."""
    if not isinstance(data.get("hands"), list):
        checked(YourCallPosition, data)
    slots = [spelt_out(hand, "hands", seat) for seat, hand in enumerate(data["hands"])]
    hidden = is_unknown(data.get("face_down"))
    named = {**data, "hands": [[name for _, name in hand if not is_unknown(name)] for hand in slots]}
    position = checked(YourCallPosition, {**named, "face_down": None} if hidden else named)
    if len(slots) != options.players or position.turn >= options.players:
        game.read_position(named)  # which refuses it

    lines = dict(enumerate(position.lines or []))
    strikes = dict(enumerate(position.strikes or []))
    showing = {seat: [card.split("/")[way == "side"] for card, way in line] for seat, line in lines.items()}
    seats = Seats(game, [strikes.get(s, showing.get(s, []).count("strike")) for s in range(len(slots))])
    player = seats.player_under(position.turn) if position.player is None else position.player

    hands, face_down, not_named = [], position.face_down, 0
    for seat, hand in enumerate(position.hands):
        missing, down = len(slots[seat]) - len(hand), seat == player
        if missing and seat == position.turn:
            raise InputError(f"seat {seat} is to move, so its cards must be named", ("hands", seat))
        used = [
            *hand,
            *(card for card, _ in lines.get(seat, [])),
            *([face_down] if down and face_down else []),
        ]
        left = list((Counter(options.deck) - Counter(used)).elements())
        if missing + (down and hidden) > len(left):
            raise InputError(f"has more cards than the deck's {len(options.deck)}", ("hands", seat))
        hands.append(hand + left[:missing])
        face_down = left[-1] if down and hidden else face_down
        not_named += len(left)
    states = game.read_position({**data, "hands": hands, "face_down": face_down})
    has_unknown = hidden or hands != position.hands
    if not not_named or ("history" in data and not has_unknown):
        return Reading(states, is_referees=True)
    state = fields_of(states)
    for seat, hand in enumerate(position.hands):
        state.named[seat, : len(options.cards)] = [hand.count(card) for card in options.cards]
    state.named_down = position.face_down is not None
    return Reading(states, is_referees=False)
