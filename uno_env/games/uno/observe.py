"""A seat's observation, and the full-information vector. `layout.py` describes the fields."""

from uno_env.core import bits
from uno_env.core.common_rules import write_row, write_score
from uno_env.core.kernels import inlined, kernel
from uno_env.core.structs import RUNNING, Array
from uno_env.games.uno import memory, sets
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
from uno_env.games.uno.sets import NO_CARDS, Cards, write_counts
from uno_env.games.uno.state import UnoState, face_of, next_seat, top_face


@kernel
def cell(start: int, rows: int, row: int, face: int) -> int:
    """Where a face is counted in one row of a field of faces, or of the wilds that follow that field."""
    return start + face + row * COLORED_FACES + (face >= WILD) * ((rows - 1 - row) * COLORED_FACES + row * 2)


@inlined
def write_faces(cards: Array, known: Array | Cards, out: Array, start: int, rows: int, row: int) -> None:
    write_counts(sets.common(cards, known), NO_CARDS, 1, out, start, rows, row)


@kernel
def mark_color(out: Array, start: int, color: int) -> None:
    out[start + color % COLORS] = color != NO_COLOR


@kernel
def observe(game: UnoState, rules: UnoRules, seat: int, out: Array) -> None:
    at, known = rules.at, sets.of_seat(game.seen_by, seat)
    out[:] = 0
    write_faces(game.held[seat], game.held[seat], out, at.hand, 1, 0)
    write_faces(game.discarded, known, out, at.discards, 1, 0)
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
        if row:
            write_faces(game.held[other], known, out, at.known, rules.players - 1, row - 1)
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
def observe_backs(
    game: UnoState, rules: UnoRules, seat: int, identified: Cards, holder: int, row: int, out: Array
) -> None:
    """The backs of another seat's hand, and what they hint at.

    Nearly all are coloured and in sight. Each of those gives its own face half a card, and the other half
    goes to its twin unless the two are identified. The rest are taken one by one.
    """
    at, rows, paired = rules.at, rules.players - 1, rules.paired[game.side]
    held, twins = sets.common(game.held[holder], paired), sets.common(game.twins[holder], paired)
    write_counts(held, sets.choose(identified, held, twins), CERTAIN // 2, out, at.hints, rows, row)
    if rules.shows_backs:
        write_faces(game.backs[holder], game.backs[holder], out, at.backs, rows, row)

    rest = game.held[holder, 0] ^ held[0], game.held[holder, 1] ^ held[1]
    while rest[0] | rest[1]:
        lowest, rest = sets.take_lowest(rest)
        card = rules.card[game.side, lowest]
        if bits.has(game.seen[1 - game.side, card], seat):
            add_hint(game, rules, seat, card, at.hints, rows, row, out)
            if not rules.shows_backs:
                out[cell(at.backs, rows, row, rules.face[1 - game.side, card])] += 1


@kernel
def knows_both_faces(game: UnoState, seat: int, card: int) -> bool:
    return bits.has(memory.seats_knowing_both_faces(game, card), seat)


@inlined
def add_hint(
    game: UnoState, rules: UnoRules, seat: int, card: int, start: int, rows: int, row: int, out: Array
) -> None:
    """Share one card out over the faces that its visible back allows.

    The pairing is fixed, so it is one of the cards with that back, but none that the seat knows elsewhere.
    """
    back = rules.face[1 - game.side, card]
    if back < WILD:
        # The usual case, without branches: two cards have this back, and knowing either identifies it.
        twin = rules.twin[1 - game.side, card]
        doubt = CERTAIN // 2 * (1 - (knows_both_faces(game, seat, card) | knows_both_faces(game, seat, twin)))
        out[cell(start, rows, row, face_of(game, rules, card))] += CERTAIN - doubt
        out[cell(start, rows, row, face_of(game, rules, twin))] += doubt
        return
    alike, is_known, candidates = rules.copies[1 - game.side, back], knows_both_faces(game, seat, card), 0
    for copy in range(MAX_COPIES):
        if alike[copy] != NO_CARD:
            fits = alike[copy] == card if is_known else not knows_both_faces(game, seat, alike[copy])
            candidates |= fits << copy
    share = CERTAIN // bits.size(candidates)
    for copy in range(MAX_COPIES):
        if alike[copy] != NO_CARD:
            out[cell(start, rows, row, face_of(game, rules, alike[copy]))] += share * bits.has(
                candidates, copy
            )


@inlined
def observe_other_side(game: UnoState, rules: UnoRules, seat: int, out: Array) -> None:
    at, back = rules.at, 1 - game.side
    out[at.dark] = game.side
    write_faces(game.backs[seat], game.own_backs, out, at.own_backs, 1, 0)
    holder, identified = seat, sets.of_seat(game.identified_by, seat)
    for row in range(rules.players - 1):
        holder = next_seat(game, rules, holder)
        observe_backs(game, rules, seat, identified, holder, row, out)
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
            out[cell(at.hands, rules.players, row, face_of(game, rules, card))] += 1
            if rules.two_sided:
                out[cell(at.hand_backs, rules.players, row, rules.face[1 - game.side, card])] += 1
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
