"""What the rules let everyone deduce about a hand, such as that a seat that had to draw had no play.

`ruled_out` has the set of faces that each held card cannot have. It goes by public events alone, and is
read by the card's place in the hand, so it gives nothing away.
"""

import numpy as np

from uno_env.core import bits
from uno_env.core.kernels import inlined, kernel
from uno_env.core.structs import HISTORY
from uno_env.games.uno import moves
from uno_env.games.uno.cards import (
    COLOR_OF,
    COLORS,
    DARK,
    FACES,
    LIGHT,
    NO_CARD,
    NO_COLOR,
    RANK_OF,
    RANKS,
    WILD,
    WILD_DRAW,
)
from uno_env.games.uno.options import RESTRICTED, UnoRules
from uno_env.games.uno.state import UnoState, can_draw, face_of, top_face

# Sets of faces.
EVERY_FACE = (1 << FACES) - 1
WILD_FACES = 1 << WILD | 1 << WILD_DRAW
OF_COLOR = np.array(
    [sum(1 << f for f in range(WILD) if COLOR_OF[f] == c) for c in range(COLORS + 1)], np.int64
)
OF_RANK = np.array([sum(1 << f for f in range(FACES) if RANK_OF[f] == r) for r in range(RANKS + 2)], np.int64)

MARK = np.array([*(1 << FACES + color for color in range(COLORS)), 0], np.int64)
"""By colour, a bit beyond the faces. One of the cards of a hand that bear it has that colour."""
MARKS = int(MARK.sum())


@kernel
def playable_on(top: int, color: int) -> int:
    return OF_COLOR[color] | OF_RANK[RANK_OF[top]] | WILD_FACES


@kernel
def rule_out(game: UnoState, seat: int, start: int, end: int, faces: int) -> None:
    for place in range(start, end):
        game.ruled_out[game.side, game.hand[seat, place]] |= faces
        game.deduced |= 1 << seat


@kernel
def forget(game: UnoState) -> None:
    if game.deduced:
        game.ruled_out[:] = 0
        game.deduced = 0


@kernel
def note_nothing_to_play(game: UnoState, rules: UnoRules, seat: int) -> None:
    faces = playable_on(top_face(game, rules), game.color)
    if not rules.wild_finish and game.hand_size[seat] == 1:
        faces &= ~WILD_FACES
    rule_out(game, seat, 0, game.hand_size[seat], faces)


@kernel
def note_drawing_until(
    game: UnoState, rules: UnoRules, seat: int, count: int, stop: int, may_stop: int
) -> None:
    """It has drawn `count` cards. A face in `stop` would have ended that, and one in `may_stop` might."""
    last = game.hand_size[seat] - 1
    if count:
        rule_out(game, seat, last + 1 - count, last, stop)
        if can_draw(game, rules):
            rule_out(game, seat, last, last + 1, EVERY_FACE & ~may_stop)


@kernel
def note_drawing_until_playable(game: UnoState, rules: UnoRules, seat: int, count: int) -> None:
    faces = playable_on(top_face(game, rules), game.color)
    may_hold_color = rules.wild_draw == RESTRICTED and not rules.must_play
    note_drawing_until(game, rules, seat, count, faces & ~(may_hold_color << WILD_DRAW), faces)


@kernel
def held_at_wild_draw(game: UnoState) -> int:
    """How many of its cards the last player held when it played. It may have been caught since."""
    player, count = game.last_player, game.history_count
    size = game.hand_size[player] + 0
    for number in range(count - 1, max(count - HISTORY, 0) - 1, -1):
        event = game.history[number % HISTORY]
        if event[1] == moves.PLAYED:
            break
        if event[1] == moves.PENALISED and event[0] == player:
            size -= event[2]
    return size


@kernel
def note_verdict(game: UnoState) -> None:
    """Only the challenger sees the hand, but all learn whether it had the colour."""
    if game.color_before != NO_COLOR:
        learnt = MARK[game.color_before] if game.bluffed else OF_COLOR[game.color_before]
        rule_out(game, game.last_player, 0, held_at_wild_draw(game), learnt)


@kernel
def note_play(game: UnoState, rules: UnoRules, seat: int, place: int) -> None:
    """The card at `place` is about to leave. Unless backs show or it was just drawn, nobody sees from where.

    So of two neighbours between which the gap may close, only what holds for both is kept.
    """
    played, size = game.hand[seat, place], game.hand_size[seat]
    face, first, last = face_of(game, rules, played), place, place
    if not rules.shows_backs and game.drawn == NO_CARD:
        for other in range(size):
            if not bits.has(game.ruled_out[game.side, game.hand[seat, other]], face):
                first, last = min(first, other), max(last, other)
    left = 0
    for side in range(LIGHT, DARK + 1 if rules.two_sided else DARK):
        settled = MARK[COLOR_OF[face]] if side == game.side else MARKS
        older = game.ruled_out[side, game.hand[seat, 0]]
        for at in range(size - 1):
            newer = game.ruled_out[side, game.hand[seat, at + 1]]
            kept = older if at < first else newer if at >= last else either(older, newer)
            game.ruled_out[side, game.hand[seat, at + (at >= place)]] = kept & ~settled
            left |= kept & ~settled
            older = newer
        game.ruled_out[side, played] = 0
    if not left:
        game.deduced &= ~(1 << seat)


@inlined
def either(one: int, other: int) -> int:
    return one & other | (one | other) & MARKS


@kernel
def note_exchange(game: UnoState, one: int, other: int) -> None:
    if bits.has(game.deduced, one) != bits.has(game.deduced, other):
        game.deduced ^= 1 << one | 1 << other
