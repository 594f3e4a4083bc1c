"""Which moves are legal."""

import numpy as np

from uno_env.core.kernels import kernel
from uno_env.core.records import RUNNING
from uno_env.core.referee import allow, allow_nothing
from uno_env.uno import moves
from uno_env.uno.cards import (
    COLORED_FACES,
    COLORS,
    DARK,
    DRAW_CARD,
    RANK_OF,
    RANKS,
    WILD,
    WILD_DRAW,
)
from uno_env.uno.rules import CHALLENGEABLE, RESTRICTED, UnoRules
from uno_env.uno.state import UnoState, can_draw, face_of, top_face


def _actions(numbers: range) -> int:
    return int(np.uint64(sum(1 << number for number in numbers)).view(np.int64))


# Sets of `play` actions: of each face, each colour (and no colour), and each rank (and the wilds').
WILDS = _actions(range(moves.PLAY_WILD, moves.PLAY_WILD_DRAW))
WILD_DRAWS = _actions(range(moves.PLAY_WILD_DRAW, moves.NAME_COLOR))
PLAYS_OF_FACE = np.array([*(1 << face for face in range(COLORED_FACES)), WILDS, WILD_DRAWS], np.int64)
PLAYS_OF_COLOR = np.array(
    [*(_actions(range(c * RANKS, (c + 1) * RANKS)) for c in range(COLORS)), 0], np.int64
)
PLAYS_OF_RANK = np.array(
    [*(_actions(range(rank, COLORED_FACES, RANKS)) for rank in range(RANKS)), WILDS, WILD_DRAWS], np.int64
)


@kernel
def plays_held(game: UnoState, rules: UnoRules, seat: int) -> int:
    plays = 0
    for place in range(game.hand_size[seat]):
        plays |= PLAYS_OF_FACE[face_of(game, rules, game.hand[seat, place])]
    return plays


@kernel
def holds_color(game: UnoState, rules: UnoRules, seat: int) -> bool:
    return plays_held(game, rules, seat) & PLAYS_OF_COLOR[game.color] != 0


@kernel
def playable(game: UnoState, rules: UnoRules, seat: int) -> int:
    """The seat's plays that have the colour in force, the top card's number or symbol, or are wild."""
    held = plays_held(game, rules, seat)
    in_force = PLAYS_OF_COLOR[game.color]
    plays = held & (in_force | PLAYS_OF_RANK[RANK_OF[top_face(game, rules)]] | WILDS | WILD_DRAWS)
    if rules.wild_draw == RESTRICTED and held & in_force:
        return plays & ~WILD_DRAWS
    return plays


@kernel
def plays_of_card(game: UnoState, rules: UnoRules, card: int) -> int:
    """How the seat to move may play this card of its hand."""
    return playable(game, rules, game.turn) & PLAYS_OF_FACE[face_of(game, rules, card)]


@kernel
def draws_to_color(game: UnoState, face: int) -> bool:
    return face == WILD_DRAW and game.side == DARK


@kernel
def makes_draw(face: int) -> bool:
    return face == WILD_DRAW or RANK_OF[face] == DRAW_CARD


@kernel
def can_stack(game: UnoState, rules: UnoRules, face: int) -> bool:
    return rules.stacking and not draws_to_color(game, face)


@kernel
def can_challenge(rules: UnoRules, face: int) -> bool:
    return face == WILD_DRAW and rules.wild_draw == CHALLENGEABLE


@kernel
def can_jump_on(rules: UnoRules, face: int) -> bool:
    return rules.jump_in and face < WILD


@kernel
def list_legal_moves(game: UnoState, rules: UnoRules) -> None:
    allow_nothing(game)
    if game.status != RUNNING:
        return
    if game.asked == moves.ASK_TURN:
        plays = game.legal[0] = playable(game, rules, game.turn)
        if not can_draw(game):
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
            game.legal[0] = playable(game, rules, game.turn) & PLAYS_OF_RANK[RANK_OF[top]]
        if can_challenge(rules, top):
            allow(game, moves.CHALLENGE)
        allow(game, moves.ACCEPT)
    elif game.asked == moves.ASK_COLOR:
        for color in range(COLORS):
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
