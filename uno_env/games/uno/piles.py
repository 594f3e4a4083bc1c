"""How cards move between the piles and the hands."""

from uno_env.core import bits, chance
from uno_env.core.common_rules import announce
from uno_env.core.intrinsics import places_of
from uno_env.core.kernels import inlined, kernel
from uno_env.core.structs import NOBODY, Array
from uno_env.games.uno import deductions, memory
from uno_env.games.uno.cards import COLOR_OF, COLORS, FACES, MAX_CARDS
from uno_env.games.uno.moves import PENALISED, SHOWN, SHUFFLED
from uno_env.games.uno.options import UnoRules
from uno_env.games.uno.state import UnoState, can_draw, next_seat, top_face


@kernel
def take_top(game: UnoState) -> int:
    game.draw_size -= 1
    return game.draw_pile[game.draw_size]


@kernel
def add_to_hand(game: UnoState, seat: int, card: int) -> None:
    game.hand[seat, game.hand_size[seat]] = card
    game.hand_size[seat] += 1


@inlined
def place_in_hand(game: UnoState, seat: int, one: int, other: int) -> int:
    """Where the longer held of two cards lies, or beyond the hand's size if it has neither."""
    for start in range(0, game.hand_size[seat], 16):
        places = places_of(game.hand[seat], start, one) | places_of(game.hand[seat], start, other)
        if places:
            return start + bits.lowest(places)
    return MAX_CARDS


@inlined
def remove_from_hand(game: UnoState, rules: UnoRules, seat: int, place: int) -> None:
    memory.toggle_held(game, rules, seat, game.hand[seat, place])
    for later in range(place + 1, game.hand_size[seat]):
        game.hand[seat, later - 1] = game.hand[seat, later]
    game.hand_size[seat] -= 1


@inlined
def discard(game: UnoState, rules: UnoRules, card: int) -> None:
    game.discard_pile[game.discard_size] = card
    game.discard_size += 1
    memory.see_discard(game, rules, card)


@kernel
def show_top(game: UnoState, rules: UnoRules) -> None:
    """A face that nobody played is on top. It sets the colour, or leaves none if it is a wild."""
    face = top_face(game, rules)
    game.color = COLOR_OF[face]
    announce(game, NOBODY, SHOWN, game.side * FACES + face, 0)


@kernel
def reshuffle(game: UnoState, rules: UnoRules) -> None:
    """The discards under the top card become the draw pile, and all that was known of them is lost."""
    game.draw_size = game.discard_size - 1
    for place in range(game.draw_size):
        card = game.discard_pile[place]
        game.draw_pile[place] = card
        game.seen[0, card] = game.seen[1, card] = 0
    game.discard_pile[0] = game.discard_pile[game.draw_size]
    game.discard_size = 1
    chance.shuffle(game, game.draw_pile, game.draw_size)
    memory.see_table(game, rules)
    announce(game, NOBODY, SHUFFLED, 0, 0)


@kernel
def draw_card(game: UnoState, rules: UnoRules, seat: int) -> int:
    """Draw one card, which `can_draw` must have promised."""
    if game.draw_size == 0:
        reshuffle(game, rules)
    card = take_top(game)
    add_to_hand(game, seat, card)
    memory.see_held_card(game, rules, seat, card)
    memory.see_draw_pile(game, rules)
    return card


@kernel
def note_penalty(game: UnoState, seat: int, count: int) -> None:
    memory.note_new_cards(game, seat, count)
    announce(game, seat, PENALISED, count, 0)


@kernel
def draw_cards(game: UnoState, rules: UnoRules, seat: int, count: int) -> None:
    """A penalty, which stops short when no card is left."""
    drawn = 0
    while drawn < count and can_draw(game, rules):
        draw_card(game, rules, seat)
        drawn += 1
    note_penalty(game, seat, drawn)


@kernel
def reverse_cards(cards: Array, count: int) -> None:
    for place in range(count // 2):
        cards[place], cards[count - 1 - place] = cards[count - 1 - place], cards[place]


@kernel
def flip_table(game: UnoState, rules: UnoRules) -> None:
    """Both piles are turned over as wholes, so the old bottom discard shows its other face."""
    game.side = 1 - game.side
    reverse_cards(game.draw_pile, game.draw_size)
    reverse_cards(game.discard_pile, game.discard_size)
    memory.forget_colors(game, rules)
    if rules.shows_backs:  # all have now seen both faces of every other hand
        deductions.forget(game)
    memory.see_table(game, rules)
    show_top(game, rules)


@kernel
def exchange_hands(game: UnoState, one: int, other: int) -> None:
    for place in range(max(game.hand_size[one], game.hand_size[other])):
        game.hand[one, place], game.hand[other, place] = game.hand[other, place], game.hand[one, place]
    game.hand_size[one], game.hand_size[other] = game.hand_size[other], game.hand_size[one]
    deductions.note_exchange(game, one, other)
    for color in range(COLORS):
        ago, since = game.drew_ago, game.drawn_since
        ago[one, color], ago[other, color] = ago[other, color], ago[one, color]
        since[one, color], since[other, color] = since[other, color], since[one, color]


@kernel
def rotate_hands(game: UnoState, rules: UnoRules) -> None:
    """Every hand goes to the next seat. Seat 0 carries each hand on to its new place."""
    seat = next_seat(game, rules, 0)
    while seat != 0:
        exchange_hands(game, 0, seat)
        seat = next_seat(game, rules, seat)
