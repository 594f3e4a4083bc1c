"""Refuses positions whose parts are each well formed, but which the rules could not lead to."""

from typing import Any

from uno_env.core.common_rules import team_of
from uno_env.core.structs import NOBODY
from uno_env.games.uno import legal
from uno_env.games.uno.cards import NO_CARD, NO_COLOR, RANK_OF, WILD_DRAW, Deck
from uno_env.games.uno.moves import QUESTIONS
from uno_env.games.uno.options import UnoOptions
from uno_env.games.uno.state import can_draw
from uno_env.inputs.checks import InputError


def check_scores(options: UnoOptions, scores: list[int]) -> None:
    if options.target_score and max(scores) >= options.target_score:
        problem = f"{max(scores)} has reached target_score {options.target_score}: the match is already won"
        raise InputError(problem, ("scores",))
    half = options.players // 2
    if options.teams and scores[:half] != scores[half:]:
        raise InputError("partners always have the same score", ("scores",))


def check_question(deck: Deck, options: UnoOptions, state: Any, rules: Any) -> None:
    """`state` and `rules` are as kernels get them."""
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
