"""Which moves are legal."""

from uno_env.core import bits
from uno_env.core.common_rules import allow, allow_nothing
from uno_env.core.kernels import inlined, jitable, kernel
from uno_env.core.structs import RUNNING
from uno_env.games.uno import moves, sets
from uno_env.games.uno.cards import (
    COLORS,
    DARK,
    DRAW_CARD,
    RANK_OF,
    WILD,
    WILD_DRAW,
)
from uno_env.games.uno.options import CHALLENGEABLE, RESTRICTED, UnoRules
from uno_env.games.uno.sets import COLORED, PLAYS_OF_COLOR, PLAYS_OF_FACE, PLAYS_OF_RANK, WILD_DRAWS, WILDS
from uno_env.games.uno.state import UnoState, can_draw, face_of, top_face


@kernel
def holds_color(game: UnoState, seat: int) -> bool:
    return sets.plays(game.held[seat]) & PLAYS_OF_COLOR[game.color] != 0


@inlined
def playable(game: UnoState, rules: UnoRules, seat: int) -> int:
    """The seat's plays that have the colour in force, the top card's number or symbol, or are wild."""
    held = sets.plays(game.held[seat])
    in_force = PLAYS_OF_COLOR[game.color]
    plays = held & (in_force | PLAYS_OF_RANK[RANK_OF[top_face(game, rules)]] | WILDS | WILD_DRAWS)
    if not rules.wild_finish and game.hand_size[seat] == 1:
        plays &= COLORED
    if rules.wild_draw == RESTRICTED and held & in_force:
        plays &= ~WILD_DRAWS
    return plays & rules.side_plays[game.side]


@kernel
def plays_of_card(game: UnoState, rules: UnoRules, card: int) -> int:
    """How the seat to move may play this card of its hand."""
    return playable(game, rules, game.turn) & PLAYS_OF_FACE[face_of(game, rules, card)]


@jitable
def draws_to_color(game: UnoState, face: int) -> bool:
    return face == WILD_DRAW and game.side == DARK


@jitable
def makes_draw(face: int) -> bool:
    return face == WILD_DRAW or RANK_OF[face] == DRAW_CARD


@jitable
def can_stack(game: UnoState, rules: UnoRules, face: int) -> bool:
    return rules.stacking and not draws_to_color(game, face)


@jitable
def can_challenge(rules: UnoRules, face: int) -> bool:
    return face == WILD_DRAW and rules.wild_draw == CHALLENGEABLE


@jitable
def can_jump_on(rules: UnoRules, face: int) -> bool:
    return rules.jump_in and face < WILD


@kernel
def list_legal_moves(game: UnoState, rules: UnoRules) -> None:
    allow_nothing(game)
    if game.status != RUNNING:
        return
    if game.asked == moves.ASK_TURN:
        plays = game.legal[0] = playable(game, rules, game.turn)
        if not can_draw(game, rules):
            if not plays:
                allow(game, moves.PASS)
        elif not (rules.must_play and plays):
            allow(game, moves.DRAW)
    elif game.asked == moves.ASK_DRAWN:
        game.legal[0] = plays_of_card(game, rules, game.drawn)
        allow(game, moves.PASS)
    elif game.asked == moves.ASK_ANSWER:
        top = top_face(game, rules)
        if can_stack(game, rules, top):
            stacks = PLAYS_OF_RANK[RANK_OF[top]]
            if rules.mixed_stacking and can_stack(game, rules, WILD_DRAW):
                stacks |= WILD_DRAWS
            game.legal[0] = playable(game, rules, game.turn) & stacks
        if can_challenge(rules, top):
            allow(game, moves.CHALLENGE)
        allow(game, moves.ACCEPT)
    elif game.asked == moves.ASK_COLOR:
        for color in range(COLORS):
            if bits.has(rules.colors[game.side], color):
                allow(game, moves.NAME_COLOR + color)
    elif game.asked == moves.ASK_SWAP:
        for other in range(rules.players - 1):
            allow(game, moves.SWAP + other)
    elif game.asked == moves.ASK_JUMP_IN:
        game.legal[0] = PLAYS_OF_FACE[top_face(game, rules)]
        allow(game, moves.PASS)
    else:
        allow(game, moves.UNO if game.asked == moves.ASK_UNO else moves.CATCH)
        allow(game, moves.PASS)
