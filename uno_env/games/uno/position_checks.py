"""Refuses positions whose parts are each well formed, but which the rules could not lead to."""

from typing import Any

from uno_env.core.structs import NOBODY
from uno_env.games.uno.cards import DARK, DRAW_CARD, NO_CARD, NO_COLOR, RANK_OF, WILD, WILD_DRAW, Deck
from uno_env.games.uno.moves import QUESTIONS
from uno_env.games.uno.options import Options
from uno_env.inputs.checks import InputError


def check_scores(options: Options, scores: list[int]) -> None:
    if options.target_score and max(scores) >= options.target_score:
        problem = f"{max(scores)} has reached target_score {options.target_score}: the match is already won"
        raise InputError(problem, ("scores",))
    half = options.players // 2
    if options.teams and scores[:half] != scores[half:]:
        raise InputError("partners always have the same score", ("scores",))


def check_question(deck: Deck, options: Options, game: Any) -> None:
    asked, players = QUESTIONS[game.asked], options.players
    turn, player = int(game.turn), int(game.last_player)
    top = deck.faces[game.discard_pile[game.discard_size - 1]][game.side]
    hand = [deck.faces[card][game.side] for card in game.hand[turn, : game.hand_size[turn]]]
    makes_draw = top == WILD_DRAW or RANK_OF[top] == DRAW_CARD
    stacks = options.stacking and makes_draw and not (top == WILD_DRAW and game.side == DARK)
    challenged = top == WILD_DRAW and options.wild_draw == "challenge"
    opponents = player != NOBODY and (turn - player) % (players // 2 if options.teams else players) != 0
    manual = options.uno_call == "manual"

    needs = {
        "turn": (True, ""),
        "drawn": (game.drawn != NO_CARD, "`drawn`, the card's place in the hand"),
        "color": (game.color == NO_COLOR and player in (NOBODY, turn), "a wild on top, and `color: null`"),
        "answer": (
            (stacks or challenged) and player != NOBODY and (player + game.direction) % players == turn,
            "a card on top that can be stacked or challenged, from a `last_player` just before `turn`",
        ),
        "swap": (
            options.seven_zero and RANK_OF[top] == 7 and player == turn,
            "seven_zero, and the seat's own 7",
        ),
        "uno": (manual and player == turn, "uno_call: manual, and `last_player` to be the seat to move"),
        "catch": (manual and opponents, "uno_call: manual, and `last_player` to be an opponent"),
        "jump_in": (
            options.jump_in and player != NOBODY and top < WILD and top in hand,
            "jump_in, a `last_player`, and the top card's other copy in the hand",
        ),
    }
    possible, need = needs[asked]
    if not possible:
        raise InputError(f"{asked!r} needs {need}", ("asked",))
    if game.color == NO_COLOR and asked != "color":
        raise InputError(f"can be null only while a colour is being named, not at {asked!r}", ("color",))
    if game.drawn != NO_CARD and asked != "drawn":
        raise InputError("needs `asked: drawn`", ("drawn",))

    unsettled = makes_draw and asked in ("answer", "uno", "catch", "jump_in")
    if game.penalty and not (unsettled and (stacks or asked == "answer")):
        raise InputError("no draw card is waiting for an answer", ("penalty",))
    if top == WILD_DRAW and game.side == DARK:
        if game.penalty:
            raise InputError("must be 0 for wild_draw_color", ("penalty",))
    elif asked == "answer" and not game.penalty:
        raise InputError("is needed with `asked: answer`", ("penalty",))
    if (game.color_before != NO_COLOR or game.bluffed) and not (unsettled and top == WILD_DRAW):
        raise InputError("no wild draw is waiting", ("bluffed" if game.bluffed else "color_before",))
