"""What each seat has seen, and what all remember of each seat's draws."""

from uno_env.core import bits
from uno_env.core.common_rules import everyone
from uno_env.core.kernels import inlined, kernel
from uno_env.core.structs import MAX_COUNT
from uno_env.games.uno import sets
from uno_env.games.uno.cards import COLORS, NO_COLOR
from uno_env.games.uno.options import UnoRules
from uno_env.games.uno.state import UnoState


@inlined
def see_held_card(game: UnoState, rules: UnoRules, holder: int, card: int) -> None:
    """The holder sees the face in play, and all the others see the back unless backs are hidden."""
    back = 1 - game.side
    game.seen[game.side, card] |= 1 << holder
    if rules.shows_backs:
        game.seen[back, card] |= everyone(rules) ^ (1 << holder)
    toggle_held(game, rules, holder, card)
    note_seen_by(game, rules, card)
    if rules.two_sided:
        sets.add_if(game.own_backs, rules.slot[back, card], bits.has(game.seen[back, card], holder))


@kernel
def see_draw_pile(game: UnoState, rules: UnoRules) -> None:
    if rules.shows_backs and game.draw_size:
        card = game.draw_pile[game.draw_size - 1]
        game.seen[1 - game.side, card] = everyone(rules)
        note_identified(game, rules, card)


@inlined
def see_discard(game: UnoState, rules: UnoRules, card: int) -> None:
    game.seen[game.side, card] = everyone(rules)
    sets.toggle(game.discarded, rules.slot[game.side, card])
    note_seen_by(game, rules, card)


@kernel
def show_hand(game: UnoState, rules: UnoRules, holder: int, viewer: int) -> None:
    for card in game.hand[holder, : game.hand_size[holder]]:
        game.seen[game.side, card] |= 1 << viewer
        note_seen_by(game, rules, card)


@kernel
def see_table(game: UnoState, rules: UnoRules) -> None:
    """Everyone looks at all that is in sight."""
    game.discarded[:] = 0
    game.own_backs[:] = 0
    game.seen_by[:] = 0
    game.identified_by[:] = 0
    for seat in range(rules.players):
        game.held[seat][:] = 0
        if rules.two_sided:
            game.backs[seat][:] = 0
            game.twins[seat][:] = 0
    game.seen[game.side, game.discard_pile[game.discard_size - 1]] = everyone(rules)
    for card in game.discard_pile[: game.discard_size]:
        sets.toggle(game.discarded, rules.slot[game.side, card])
        game.seen_by[rules.slot[game.side, card]] = game.seen[game.side, card]
    see_draw_pile(game, rules)
    for seat in range(rules.players):
        for card in game.hand[seat, : game.hand_size[seat]]:
            see_held_card(game, rules, seat, card)


@inlined
def toggle_held(game: UnoState, rules: UnoRules, holder: int, card: int) -> None:
    """The card joins the sets of this hand, or leaves them."""
    sets.toggle(game.held[holder], rules.slot[game.side, card])
    if rules.two_sided:
        sets.toggle(game.backs[holder], rules.slot[1 - game.side, card])
        sets.toggle(game.twins[holder], rules.slot[game.side, rules.twin[1 - game.side, card]])


@inlined
def note_seen_by(game: UnoState, rules: UnoRules, card: int) -> None:
    game.seen_by[rules.slot[game.side, card]] = game.seen[game.side, card]
    if rules.two_sided:
        note_identified(game, rules, card)


@inlined
def note_identified(game: UnoState, rules: UnoRules, card: int) -> None:
    """Whoever has seen both faces of one twin knows what lies behind that back in a hand."""
    twin = rules.twin[1 - game.side, card]
    seats = seats_knowing_both_faces(game, card) | seats_knowing_both_faces(game, twin)
    game.identified_by[rules.slot[game.side, card]] = game.identified_by[rules.slot[game.side, twin]] = seats


@kernel
def seats_knowing_both_faces(game: UnoState, card: int) -> int:
    return game.seen[0, card] & game.seen[1, card]


@kernel
def forget_colors(game: UnoState, rules: UnoRules) -> None:
    """A new round or a flip makes them meaningless. The other side has other colours."""
    for seat in range(rules.players):
        game.named[seat] = NO_COLOR
        for color in range(COLORS):
            game.drew_ago[seat, color] = game.drawn_since[seat, color] = 0


@inlined
def note_turn(game: UnoState, seat: int) -> None:
    """The seat plays or draws, so its earlier draws grow older."""
    for color in range(COLORS):
        game.drew_ago[seat, color] += (game.drew_ago[seat, color] > 0) & (
            game.drew_ago[seat, color] < MAX_COUNT
        )


@inlined
def note_draw(game: UnoState, seat: int) -> None:
    note_turn(game, seat)
    game.drew_ago[seat, game.color] = 1
    game.drawn_since[seat, game.color] = 0


@inlined
def note_new_cards(game: UnoState, seat: int, count: int) -> None:
    """The seat has gained cards since each of its draws, or with -1, has played the one that it drew."""
    for color in range(COLORS):
        since = max(0, min(game.drawn_since[seat, color] + count, MAX_COUNT))
        game.drawn_since[seat, color] = since * (game.drew_ago[seat, color] > 0)
