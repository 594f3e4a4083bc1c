"""Takes moves back in a resampled game, so that search can ask how likely they were with its cards.

It goes by the public history alone, and is a sketch: every play becomes that of an ordinary turn, answers to
other questions are passed over, and what the seats remember of colours stays as it is.
"""

from uno_env.core import chance
from uno_env.core.kernels import kernel
from uno_env.core.structs import HISTORY, NO_SEAT, NOBODY
from uno_env.games.uno import memory, moves
from uno_env.games.uno.cards import (
    COLOR_OF,
    COLORS,
    FACES,
    NO_CARD,
    NO_COLOR,
    RANK_OF,
    REVERSE,
    WILD,
    WILD_DRAW,
)
from uno_env.games.uno.legal import list_legal_moves
from uno_env.games.uno.options import UnoRules
from uno_env.games.uno.rounds import ask
from uno_env.games.uno.state import UnoState, top_face

SEAT, KIND, VALUE, DETAIL = range(4)
NO_MOVE, TOO_FAR = -1, -2


@kernel
def rewind(game: UnoState, rules: UnoRules, seat: int) -> int:
    """Go back to another seat's last play, draw or kept card, and return that action.

    It is negative if a deal, a flip, a shuffle or a swap of hands comes first.
    """
    action = NO_MOVE
    while action == NO_MOVE or (action >= 0 and game.turn == seat):
        action = take_back(game, rules)
    if action >= 0:
        game.penalty, game.color_before, game.bluffed = 0, NO_COLOR, False
        restore_color(game)
        memory.see_table(game, rules)
        list_legal_moves(game, rules)
    return action


@kernel
def place_of_event(game: UnoState, steps_back: int) -> int:
    return (game.history_count - steps_back) & (HISTORY - 1)


@kernel
def take_back(game: UnoState, rules: UnoRules) -> int:
    """The last event, or the keeping of a drawn card, which leaves none."""
    event = game.history[place_of_event(game, 1)]
    seat, kind, action = event[SEAT] + 0, event[KIND] + 0, NO_MOVE
    if seat >= rules.players or kind in (0, moves.DEALT, moves.SWAPPED, moves.ROTATED):
        return TOO_FAR
    if kind in (moves.DREW, moves.PENALISED):
        if event[VALUE] >= game.hand_size[seat]:
            return TOO_FAR
        if kind == moves.DREW and game.drawn == NO_CARD:
            game.drawn = game.hand[seat, game.hand_size[seat] - 1]
            ask(game, seat, moves.ASK_DRAWN)
            return moves.PASS
        return_to_pile(game, seat, event[VALUE])
        action = moves.DRAW if kind == moves.DREW else NO_MOVE
    elif kind == moves.PLAYED:
        if game.discard_size < 2:
            return TOO_FAR
        action = return_to_hand(game, rules, seat, event[DETAIL] % COLORS)
    event[KIND] = 0  # or the ring would bring it round again
    game.history_count -= 1
    return action


@kernel
def return_to_pile(game: UnoState, seat: int, count: int) -> None:
    for _ in range(count):
        game.hand_size[seat] -= 1
        card = game.draw_pile[game.draw_size] = game.hand[seat, game.hand_size[seat]]
        game.draw_size += 1
        game.seen[0, card] = game.seen[1, card] = 0
    game.drawn = NO_CARD
    ask(game, seat, moves.ASK_TURN)


@kernel
def return_to_hand(game: UnoState, rules: UnoRules, seat: int, color: int) -> int:
    """The top card goes last if it had just been drawn, and else to any place. Returns its play."""
    face, earlier, size = top_face(game, rules), game.history[place_of_event(game, 2)], game.hand_size[seat]
    was_drawn = earlier[KIND] == moves.DREW and earlier[SEAT] == seat
    game.discard_size -= 1
    card, place = game.discard_pile[game.discard_size], size if was_drawn else chance.roll(game, size + 1)
    game.hand[seat, size], game.hand[seat, place] = game.hand[seat, place], card
    game.hand_size[seat] += 1
    game.seen[game.side, card] = 0
    game.drawn = card if was_drawn else NO_CARD
    ask(game, seat, moves.ASK_DRAWN if was_drawn else moves.ASK_TURN)
    if RANK_OF[face] == REVERSE:
        game.direction = -game.direction
    return face if face < WILD else color + (moves.PLAY_WILD_DRAW if face == WILD_DRAW else moves.PLAY_WILD)


@kernel
def restore_color(game: UnoState) -> None:
    """And who played the top card."""
    game.last_player, color = NOBODY, NO_COLOR
    for steps in range(1, HISTORY):
        event = game.history[place_of_event(game, steps)]
        kind = event[KIND] + 0
        if color == NO_COLOR and kind in (moves.PLAYED, moves.NAMED, moves.SHOWN):
            color = COLOR_OF[event[VALUE] % FACES] if kind == moves.SHOWN else event[DETAIL] % COLORS
        if kind == moves.PLAYED and event[SEAT] != NO_SEAT:
            game.last_player = event[SEAT]
        if kind in (0, moves.PLAYED, moves.DEALT):
            break
    game.color = game.color if color == NO_COLOR else color
