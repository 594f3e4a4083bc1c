"""What each seat has seen, and what all remember of each seat's draws."""

from uno_env.core import bits
from uno_env.core.common_rules import everyone
from uno_env.core.intrinsics import clear
from uno_env.core.kernels import inlined, kernel
from uno_env.core.structs import MAX_COUNT
from uno_env.games.uno import counts
from uno_env.games.uno.cards import COLORS, NO_COLOR
from uno_env.games.uno.options import UnoRules
from uno_env.games.uno.state import UnoState, face_of


@inlined
def see_held_card(game: UnoState, rules: UnoRules, holder: int, card: int) -> None:
    """The holder sees the face in play, and all the others see the back unless backs are hidden."""
    game.seen[game.side, card] |= 1 << holder
    counts.add(game.held[holder], face_of(game, rules, card))
    if rules.shows_backs:
        game.seen[1 - game.side, card] |= everyone(rules) ^ (1 << holder)


@kernel
def see_draw_pile(game: UnoState, rules: UnoRules) -> None:
    if rules.shows_backs and game.draw_size:
        game.seen[1 - game.side, game.draw_pile[game.draw_size - 1]] = everyone(rules)


@kernel
def see_table(game: UnoState, rules: UnoRules) -> None:
    """Everyone looks at all that is in sight."""
    game.informed = everyone(rules) if rules.two_sided else 0
    for seat in range(rules.players):
        clear(game.held[seat])
        for place in range(game.hand_size[seat]):
            card = game.hand[seat, place]
            see_held_card(game, rules, seat, card)
            game.informed |= game.seen[game.side, card] ^ (1 << seat)
    see_draw_pile(game, rules)
    game.seen[game.side, game.discard_pile[game.discard_size - 1]] = everyone(rules)
    count_discards(game, rules)


@kernel
def count_discards(game: UnoState, rules: UnoRules) -> None:
    """Count the discards whose faces in play each seat knows. Between flips and shuffles, plays add to it."""
    for seat in range(rules.players):
        clear(game.discards_seen[seat])
    for place in range(game.discard_size):
        card = game.discard_pile[place]
        face, seats = face_of(game, rules, card), game.seen[game.side, card]
        for seat in range(rules.players):
            if bits.has(seats, seat):
                counts.add(game.discards_seen[seat], face)


@inlined
def see_discard(game: UnoState, rules: UnoRules, card: int) -> None:
    game.seen[game.side, card] = everyone(rules)
    face = face_of(game, rules, card)
    for seat in range(rules.players):
        counts.add(game.discards_seen[seat], face)


@kernel
def show_hand(game: UnoState, holder: int, viewer: int) -> None:
    game.informed |= 1 << viewer
    for place in range(game.hand_size[holder]):
        game.seen[game.side, game.hand[holder, place]] |= 1 << viewer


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
