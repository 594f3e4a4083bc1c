"""A game as plain data, and back: whole, or as a player knows it, with `?` for what is not known."""

import functools
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from uno_env.core.common_rules import team_of
from uno_env.core.interpreter import widened
from uno_env.core.structs import NOBODY, RUNNING, Array, fields_of
from uno_env.games.base import Game
from uno_env.games.history import Byte, Count, EventRows, events_since, restore_history
from uno_env.games.positions import Reading, spelt_out
from uno_env.games.uno import legal
from uno_env.games.uno.cards import (
    COLOR_OF,
    COLORS,
    NO_CARD,
    NO_COLOR,
    RANK_OF,
    SIDES,
    WILD_DRAW,
    Deck,
    color_spellings,
)
from uno_env.games.uno.deductions import EVERY_FACE, MARKS
from uno_env.games.uno.knowledge import hands_and_piles
from uno_env.games.uno.moves import QUESTIONS, color_name
from uno_env.games.uno.options import UnoOptions
from uno_env.games.uno.rounds import MOST_SCORELESS_ROUNDS
from uno_env.games.uno.state import can_draw
from uno_env.inputs import formats
from uno_env.inputs.checks import (
    InputError,
    Model,
    Place,
    Whole,
    Word,
    brief,
    check_seats,
    checked,
    suggestion,
    within,
)

Color = Annotated[str, Word]
ByColor = list[Annotated[list[Byte], Field(min_length=COLORS, max_length=COLORS)]]


class Seen(Model):
    """For each card, the seats that know its face, as digits. In Flip both sides, light first: `02/1`."""

    hands: list[list[str]]
    discard_pile: list[str]
    draw_pile: list[str]
    ruled_out: list[list[list[Annotated[Whole, Field(ge=0, le=EVERY_FACE | MARKS)]]]] | None = None
    """By seat, card and side: what everyone can deduce, as the bits of a number."""


class UnoPosition(Model):
    format: Annotated[Whole, formats.POSITION] = 1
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
    passes: Count = 0
    scoreless_rounds: Annotated[Count, Field(lt=MOST_SCORELESS_ROUNDS)] = 0

    seen: Seen | None = None
    named: list[Color | None] | None = None
    drew_ago: ByColor | None = None
    drawn_since: ByColor | None = None
    history: EventRows = Field(default_factory=list)
    history_count: Count | None = None


def write_position(deck: Deck, players: int, state: Any) -> dict[str, Any]:
    side, turn, drawn = int(state["side"]), int(state["turn"]), int(state["drawn"])
    hands, discard_pile, draw_pile = hands_and_piles(state, players)
    seen = state["seen"][: len(deck.sides)].T.tolist()
    ruled_out = state["ruled_out"][: len(deck.sides)].T

    def names(cards: list[int]) -> list[str]:
        return [deck.card_names[card] for card in cards]

    def seen_by(cards: list[int]) -> list[str]:
        return ["/".join(_digits(seats) for seats in seen[card]) for card in cards]

    return {
        "format": formats.POSITION.newest,
        "hands": [names(hand) for hand in hands],
        "discard_pile": names(discard_pile),
        "draw_pile": names(draw_pile),
        "color": color_name(deck, side, state["color"]),
        "turn": turn,
        "direction": int(state["direction"]),
        **({"side": SIDES[side]} if deck.two_sided else {}),
        "dealer": int(state["dealer"]),
        "scores": state["score"][:players].tolist(),
        "over": bool(state["status"] != RUNNING),
        "round": int(state["round"]),
        "moves": int(state["moves"]),
        "asked": QUESTIONS[state["asked"]],
        "last_player": None if state["last_player"] == NOBODY else int(state["last_player"]),
        "drawn": None if drawn == NO_CARD else hands[turn].index(drawn),
        "penalty": int(state["penalty"]),
        "color_before": color_name(deck, side, state["color_before"]),
        "bluffed": bool(state["bluffed"]),
        **{key: int(state[key]) for key in ("passes", "scoreless_rounds") if state[key]},
        "seen": {
            "hands": [seen_by(hand) for hand in hands],
            "discard_pile": seen_by(discard_pile),
            "draw_pile": seen_by(draw_pile),
            **({"ruled_out": [ruled_out[hand].tolist() for hand in hands]} if state["deduced"] else {}),
        },
        "named": [color_name(deck, side, color) for color in state["named"][:players]],
        "drew_ago": state["drew_ago"][:players].tolist(),
        "drawn_since": state["drawn_since"][:players].tolist(),
        "history": events_since(state, 0).tolist(),
        "history_count": int(state["history_count"]),
    }


@functools.cache
def _digits(seats: int) -> str:
    return "".join(str(seat) for seat in range(seats.bit_length()) if seats >> seat & 1)


def read_position(game: Game, deck: Deck, options: UnoOptions, data: Mapping[str, Any]) -> Array:
    position = checked(UnoPosition, data)
    _check_table(deck, options, position)
    states = np.zeros(1, game.dtype)
    state = fields_of(states)
    state.side = SIDES.index(position.side)
    _place_cards(state, deck, position)
    _set_turn(state, deck, options, position)
    _check_scores(options, state.score[: options.players].tolist())
    _check_question(deck, options, widened(state), widened(game.rules[0]))
    _restore_memory(state, deck, options.players, position)
    restore_history(game, state, position.history, position.history_count)
    return states


def _check_table(deck: Deck, options: UnoOptions, position: UnoPosition) -> None:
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
    if position.passes >= options.players:
        raise InputError("has reached the number of seats, so the round would be over", ("passes",))
    if position.moves >= options.max_moves:
        raise InputError(f"has reached max_moves ({options.max_moves})", ("moves",))


def _place_cards(state: Any, deck: Deck, position: UnoPosition) -> None:
    left = set(range(len(deck.faces)))

    def take(names: list[Any], *place: str | int) -> list[int]:
        cards = []
        for index, name in enumerate(names):
            with within(*place, index):
                copies = deck.copies_of(name)
            if left.isdisjoint(copies):
                raise InputError(f"too many copies of {name!r}: the deck has {len(copies)}", (*place, index))
            cards.append(min(left.intersection(copies)))
            left.remove(cards[-1])
        return cards

    for seat, names in enumerate(position.hands):
        hand = take(names, "hands", seat)
        state.hand[seat, : len(hand)], state.hand_size[seat] = hand, len(hand)
    discards, named = take(position.discard_pile, "discard_pile"), take(position.draw_pile, "draw_pile")
    state.discard_size, state.draw_size, state.unplaced = len(discards), len(named) + len(left), len(left)
    state.discard_pile[: state.discard_size] = discards[::-1]
    state.draw_pile[: state.draw_size] = sorted(left) + named[::-1]


def _color(deck: Deck, side: int, name: str | None, *place: str | int) -> int:
    color = NO_COLOR if name is None else color_spellings(deck.sides[side].colors).get(name, NO_COLOR)
    if name is not None and color not in deck.colors[side]:
        known = ", ".join(deck.color_names(side))
        raise InputError(f"{brief(name)} is no colour of the side in play: {known}", place)
    return color


def _set_turn(state: Any, deck: Deck, options: UnoOptions, position: UnoPosition) -> None:
    top = state.discard_pile[state.discard_size - 1]
    top_name, top_color = deck.face_names[state.side][top], COLOR_OF[deck.faces[top][state.side]]
    state.color = _color(deck, state.side, position.color, "color")
    if top_color == NO_COLOR and "color" not in position.model_fields_set:
        raise InputError(f"is needed, since the top card is {top_name}", ("color",))
    if top_color != NO_COLOR:
        if state.color not in (NO_COLOR, top_color):
            raise InputError(f"is {position.color}, but the top card is {top_name}", ("color",))
        state.color = top_color

    asked = position.asked or ("color" if state.color == NO_COLOR else "turn")
    if asked not in QUESTIONS:
        raise InputError(f"{brief(asked)} is no question; {suggestion(asked, QUESTIONS)}", ("asked",))
    state.asked = QUESTIONS.index(asked)
    for key in ("turn", "direction", "round", "moves", "penalty", "bluffed", "passes", "scoreless_rounds"):
        state[key] = getattr(position, key)
    state.dealer = options.players - 1 if position.dealer is None else position.dealer
    state.last_player = NOBODY if position.last_player is None else position.last_player
    state.score[: options.players] = position.scores or 0
    state.color_before = _color(deck, state.side, position.color_before, "color_before")
    if position.drawn is not None and position.drawn >= state.hand_size[state.turn]:
        raise InputError(
            f"must be a place in the hand of seat {state.turn}, not {position.drawn}", ("drawn",)
        )
    state.drawn = NO_CARD if position.drawn is None else state.hand[state.turn, position.drawn]


def _restore_memory(state: Any, deck: Deck, players: int, position: UnoPosition) -> None:
    for seat, name in enumerate(position.named or [None] * players):
        state.named[seat] = _color(deck, state.side, name, "named", seat)
    state.drew_ago[:players] = position.drew_ago or 0
    state.drawn_since[:players] = position.drawn_since or 0

    hands, discard_pile, draw_pile = hands_and_piles(state, players)
    if position.seen is None:
        state.seen[state.side, discard_pile] = (1 << players) - 1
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
                state.seen[side, card] = sum(1 << int(digit) for digit in set(digits))
    if position.seen.ruled_out is not None:
        _restore_deductions(state, len(deck.sides), hands, position.seen.ruled_out)


def _restore_deductions(
    state: Any, sides: int, hands: list[list[int]], stored: list[list[list[int]]]
) -> None:
    if [list(map(len, hand)) for hand in stored] != [[sides] * len(hand) for hand in hands]:
        problem = (
            "must have a number for each side of each held card; without it, seats forget their deductions"
        )
        raise InputError(problem, ("seen", "ruled_out"))
    for seat, (cards, numbers) in enumerate(zip(hands, stored, strict=True)):
        state.ruled_out[:sides, cards] = np.transpose(numbers)
        state.deduced |= any(map(any, numbers)) << seat


def _check_scores(options: UnoOptions, scores: list[int]) -> None:
    if options.target_score and max(scores) >= options.target_score:
        problem = f"{max(scores)} has reached target_score {options.target_score}: the match is already won"
        raise InputError(problem, ("scores",))
    half = options.players // 2
    if options.teams and scores[:half] != scores[half:]:
        raise InputError("partners always have the same score", ("scores",))


def _check_question(deck: Deck, options: UnoOptions, state: Any, rules: Any) -> None:
    """Refuse what the rules could not lead to. `state` and `rules` are as kernels get them."""
    asked, players = QUESTIONS[state.asked], options.players
    turn, player = int(state.turn), int(state.last_player)
    top = deck.faces[state.discard_pile[state.discard_size - 1]][state.side]
    hand = [deck.faces[card][state.side] for card in state.hand[turn, : state.hand_size[turn]]]
    stacks = legal.makes_draw(top) and legal.can_stack(state, rules, top)
    challenged = legal.can_challenge(rules, top)
    opponents = player != NOBODY and not team_of(rules, player) >> turn & 1
    manual = options.uno_call == "manual"

    needs = {
        "turn": (True, ""),
        "drawn": (state.drawn != NO_CARD, "`drawn`, the card's place in the hand"),
        "color": (state.color == NO_COLOR and player in (NOBODY, turn), "a wild on top, and `color: null`"),
        "answer": (
            (stacks or challenged) and player != NOBODY and (player + state.direction) % players == turn,
            "a card on top that can be stacked or challenged, from a `last_player` just before `turn`",
        ),
        "swap": (
            options.seven_zero and RANK_OF[top] == 7 and player == turn,
            "seven_zero, and the seat's own 7",
        ),
        "uno": (manual and player == turn, "uno_call: manual, and `last_player` to be the seat to move"),
        "catch": (manual and opponents, "uno_call: manual, and `last_player` to be an opponent"),
        "jump_in": (
            legal.can_jump_on(rules, top) and player != NOBODY and top in hand,
            "jump_in, a `last_player`, and the top card's other copy in the hand",
        ),
    }
    possible, need = needs[asked]
    if not possible:
        raise InputError(f"{asked!r} needs {need}", ("asked",))
    if state.color == NO_COLOR and asked != "color":
        raise InputError(f"can be null only while a colour is being named, not at {asked!r}", ("color",))
    if state.drawn != NO_CARD and asked != "drawn":
        raise InputError("needs `asked: drawn`", ("drawn",))
    if state.passes and (asked != "turn" or can_draw(state, rules)):
        raise InputError("needs an ordinary turn on which no card can be drawn", ("passes",))

    unsettled = legal.makes_draw(top) and asked in ("answer", "uno", "catch", "jump_in")
    if state.penalty and not (unsettled and (stacks or asked == "answer")):
        raise InputError("no draw card is waiting for an answer", ("penalty",))
    if legal.draws_to_color(state, top):
        if state.penalty:
            raise InputError("must be 0 for wild_draw_color", ("penalty",))
    elif asked == "answer" and not state.penalty:
        raise InputError("is needed with `asked: answer`", ("penalty",))
    if (state.color_before != NO_COLOR or state.bluffed) and not (unsettled and top == WILD_DRAW):
        raise InputError("no wild draw is waiting", ("bluffed" if state.bluffed else "color_before",))


PILES = ("discard_pile", "draw_pile")


def _fit(deck: Deck, slots: list[tuple[Place, Any]]) -> tuple[list[str], list[list[bool]]]:
    """A different card for each slot, and which of its faces were named."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    if len(slots) > len(deck.faces):
        raise InputError(f"there are {len(slots)} cards, but the deck has {len(deck.faces)}", ("hands",))
    fits, named = np.zeros((len(slots), len(deck.faces)), np.bool_), []
    for slot, (place, name) in enumerate(slots):
        with within(*place):
            cards, known = deck.cards_like(name)
        fits[slot, cards] = True
        named.append(known)
    # Earlier slots weigh more, so that the one left over is the last to ask for a card.
    _, chosen = linear_sum_assignment(fits * np.arange(len(slots), 0, -1)[:, None], maximize=True)
    for slot, card in enumerate(chosen):
        if not fits[slot, card]:
            place, name = slots[slot]
            raise InputError(f"the other cards leave no {brief(name)} in the deck", place)
    return [deck.card_names[card] for card in chosen], named


def read_partial(game: Game, deck: Deck, data: Mapping[str, Any]) -> Reading:
    if not isinstance(data.get("hands"), list):
        checked(UnoPosition, data)
    lists = [spelt_out(hand, "hands", seat) for seat, hand in enumerate(data["hands"])]
    lists += [spelt_out(data.get(pile, []), pile) for pile in PILES]
    names, named = _fit(deck, [slot for slots in lists for slot in slots])
    cards = iter(names)
    *hands, discard_pile, draw_pile = [[next(cards) for _ in slots] for slots in lists]
    is_referees = len(named) == len(deck.faces) and all(map(all, named))
    if not is_referees and data.get("seen") is not None:
        problem = "goes only with a position that names every card: in any other, what is named is known"
        raise InputError(problem, ("seen",))
    whole = {**data, "hands": hands, "discard_pile": discard_pile, "draw_pile": draw_pile}
    _require_sight(checked(UnoPosition, whole), deck, lists, named)

    states = game.read_position(whole)
    state = fields_of(states)
    held, discards, undrawn = hands_and_piles(state, game.players)
    side, turn, known = int(state.side), int(state.turn), iter(named)
    back = 1 - side if game.rules["shows_backs"][0] else None
    if not is_referees:
        state.seen[:] = 0
    for holder, places in enumerate([*held, discards, undrawn[: len(draw_pile)]]):
        for place, card in enumerate(places):
            # Of the referee's position, the seat sees what it would at the table.
            if holder == game.players + 1:
                in_sight = back if place == 0 else None
            elif holder == game.players:
                in_sight = side if place == 0 else None
            else:
                in_sight = side if holder == turn else back
            for face, is_named in enumerate(next(known)):
                if is_named and (face == in_sight or not is_referees):
                    state.seen[face, card] |= 1 << turn
    return Reading(states, is_referees)


def _require_sight(
    position: UnoPosition, deck: Deck, lists: list[list[tuple[Place, Any]]], named: list[list[bool]]
) -> None:
    side = SIDES.index(position.side) % len(deck.sides)
    for (place, _), known in zip((slot for slots in lists for slot in slots), named, strict=True):
        if not known[side] and place[:2] == ("hands", position.turn):
            raise InputError(f"seat {position.turn} is to move, so its faces in play must be named", place)
        if not known[side] and place == ("discard_pile", 0):
            raise InputError("the top card's face in play must be named", place)
