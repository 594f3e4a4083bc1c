"""A seat's observation, and the full-information vector. `layout.py` describes the fields."""

from uno_env.core import bits
from uno_env.core.common_rules import write_row, write_score
from uno_env.core.intrinsics import clear
from uno_env.core.kernels import inlined, kernel
from uno_env.core.structs import RUNNING, Array
from uno_env.games.uno import counts
from uno_env.games.uno.cards import (
    COLOR_OF,
    COLORED_FACES,
    COLORS,
    MAX_CARDS,
    MAX_COPIES,
    NO_CARD,
    NO_COLOR,
    RANK_OF,
    WILD,
)
from uno_env.games.uno.layout import CERTAIN
from uno_env.games.uno.options import UnoRules
from uno_env.games.uno.state import UnoState, face_of, next_seat, top_face


@kernel
def slot(start: int, rows: int, row: int, face: int) -> int:
    """Where a face is counted in one row of a field of faces, or of the wilds that follow that field."""
    return start + face + row * COLORED_FACES + (face >= WILD) * ((rows - 1 - row) * COLORED_FACES + row * 2)


@kernel
def mark_color(out: Array, start: int, color: int) -> None:
    out[start + color % COLORS] = color != NO_COLOR


@kernel
def observe(game: UnoState, rules: UnoRules, seat: int, out: Array) -> None:
    at = rules.at
    clear(out)
    counts.write(game.held[seat], out, at.hand)
    counts.write(game.discards_seen[seat], out, at.discards)
    mark_color(out, at.color, game.color)
    mark_color(out, at.color_before, game.color_before)
    out[at.top_rank + RANK_OF[top_face(game, rules)]] = 1
    out[at.asked + game.asked] = (seat == game.turn) & (game.status == RUNNING)
    out[at.reversed] = game.direction < 0
    out[at.penalty] = game.penalty
    out[at.pile_sizes], out[at.pile_sizes + 1] = game.draw_size, game.discard_size

    other = seat
    for row in range(rules.players):
        observe_seat(game, rules, other, row, out)
        if row and bits.has(game.informed, seat):
            observe_hand(game, rules, seat, other, row - 1, out)
        other = next_seat(game, rules, other)
    if rules.two_sided:
        observe_other_side(game, rules, seat, out)


@inlined
def observe_seat(game: UnoState, rules: UnoRules, seat: int, row: int, out: Array) -> None:
    """What is public about a seat."""
    at = rules.at
    out[at.hand_sizes + row] = game.hand_size[seat]
    out[at.last_player + row] = seat == game.last_player
    write_score(out, at.scores + 2 * row, game.score[seat])
    mark_color(out, at.named + row * COLORS, game.named[seat])
    for color in range(COLORS):
        out[at.drew_on + row * COLORS + color] = game.drew_ago[seat, color] > 0
    write_row(out, at.drew_ago + row * COLORS, game.drew_ago[seat])
    write_row(out, at.drawn_since + row * COLORS, game.drawn_since[seat])


@inlined
def observe_hand(game: UnoState, rules: UnoRules, seat: int, holder: int, row: int, out: Array) -> None:
    """What `seat` knows of another seat's hand."""
    at, rows = rules.at, rules.players - 1
    for place in range(game.hand_size[holder]):
        card = game.hand[holder, place]
        out[slot(at.known, rows, row, face_of(game, rules, card))] += bits.has(
            game.seen[game.side, card], seat
        )
        if rules.two_sided and bits.has(game.seen[1 - game.side, card], seat):
            out[slot(at.backs, rows, row, rules.face[1 - game.side, card])] += 1
            add_hint(game, rules, seat, card, at.hints, rows, row, out)


@kernel
def knows_both_faces(game: UnoState, seat: int, card: int) -> bool:
    return bits.has(game.seen[0, card] & game.seen[1, card], seat)


@inlined
def add_hint(
    game: UnoState, rules: UnoRules, seat: int, card: int, start: int, rows: int, row: int, out: Array
) -> None:
    """Share one card out over the faces that its visible back allows.

    The pairing is fixed, so it is one of the cards with that back, but none that the seat knows elsewhere.
    """
    back = rules.face[1 - game.side, card]
    if back < WILD:
        # The usual case, without branches: two cards have this back, and knowing either settles it.
        twin = rules.twin[1 - game.side, card]
        doubt = CERTAIN // 2 * (1 - (knows_both_faces(game, seat, card) | knows_both_faces(game, seat, twin)))
        out[slot(start, rows, row, face_of(game, rules, card))] += CERTAIN - doubt
        out[slot(start, rows, row, face_of(game, rules, twin))] += doubt
        return
    if knows_both_faces(game, seat, card):
        out[slot(start, rows, row, face_of(game, rules, card))] += CERTAIN
        return
    alike, candidates = rules.copies[1 - game.side, back], 0
    for copy in range(MAX_COPIES):
        if alike[copy] != NO_CARD and not knows_both_faces(game, seat, alike[copy]):
            candidates |= 1 << copy
    share = CERTAIN // bits.size(candidates)
    for copy in range(MAX_COPIES):
        if bits.has(candidates, copy):
            out[slot(start, rows, row, face_of(game, rules, alike[copy]))] += share


@inlined
def observe_other_side(game: UnoState, rules: UnoRules, seat: int, out: Array) -> None:
    at, back = rules.at, 1 - game.side
    out[at.dark] = game.side
    for place in range(game.hand_size[seat]):
        card = game.hand[seat, place]
        out[at.own_backs + rules.face[back, card]] += bits.has(game.seen[back, card], seat)
    card = game.draw_pile[max(game.draw_size - 1, 0)]
    if game.draw_size and bits.has(game.seen[back, card], seat):
        mark_color(out, at.draw_back_color, COLOR_OF[rules.face[back, card]])
        out[at.draw_back_rank + RANK_OF[rules.face[back, card]]] = 1
        add_hint(game, rules, seat, card, at.draw_hint, 1, 0, out)
    card = game.discard_pile[0]
    known = bits.has(game.seen[back, card], seat)
    mark_color(out, at.flip_color, COLOR_OF[rules.face[back, card]] if known else NO_COLOR)
    out[at.flip_rank + RANK_OF[rules.face[back, card]]] = known


@kernel
def reveal(game: UnoState, rules: UnoRules, seat: int, out: Array) -> None:
    at = rules.at
    observe(game, rules, seat, out)
    out[at.turn + game.turn] = out[at.dealer + game.dealer] = 1
    out[at.bluffed] = game.bluffed
    for row in range(rules.players):
        for card in game.hand[seat, : game.hand_size[seat]]:
            out[slot(at.hands, rules.players, row, face_of(game, rules, card))] += 1
            if rules.two_sided:
                out[slot(at.hand_backs, rules.players, row, rules.face[1 - game.side, card])] += 1
        seat = next_seat(game, rules, seat)
    for side in range(2 if rules.two_sided else 1):
        write_pile(rules, side, game.draw_pile, game.draw_size, out[at.draw_pile + side * MAX_CARDS :])
        write_pile(
            rules, side, game.discard_pile, game.discard_size, out[at.discard_pile + side * MAX_CARDS :]
        )


@kernel
def write_pile(rules: UnoRules, side: int, pile: Array, size: int, out: Array) -> None:
    for depth in range(size):
        out[depth] = rules.face[side, pile[size - 1 - depth]] + 1
