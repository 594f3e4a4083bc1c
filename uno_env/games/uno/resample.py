"""Deals a game afresh, so that it agrees with every face that the seat to move has seen.

Each card's place is a slot: the hands by seat, then the discard pile, then the draw pile. The result depends
on what the seat knows of each slot, and never on the card that really lies there.
"""

from uno_env.core import bits, chance
from uno_env.core.common_rules import everyone
from uno_env.core.kernels import kernel
from uno_env.core.structs import Array
from uno_env.games.uno import deductions, memory, piles
from uno_env.games.uno.cards import COLOR_OF, DARK, LIGHT, MAX_COPIES, NO_CARD, NO_COLOR
from uno_env.games.uno.options import UnoRules
from uno_env.games.uno.state import UnoState, face_of

FREE, UNKNOWN = -1, -1
SWEEPS = 16

# The rows of the scratch array. FACES and KNOWERS have a row for each side.
CARD = 0  # by slot
SLOT_OF = 1  # by card
LIST = 2  # for any list of slots or cards
FACES = 3  # by slot: the face that the seat knows, or UNKNOWN
KNOWERS = 5  # by slot: the seats that know that face in the real game


@kernel
def resample(game: UnoState, rules: UnoRules, scratch: Array) -> None:
    note_slots(game, rules, scratch)
    place_known_cards(rules, scratch)
    if rules.two_sided:
        place_half_known_cards(game, rules, scratch)
    finish(game, rules, scratch)


@kernel
def note_slots(game: UnoState, rules: UnoRules, scratch: Array) -> None:
    for slot in range(rules.cards):
        card = exchange(game, rules, slot, NO_CARD)
        scratch[CARD, slot], scratch[SLOT_OF, slot] = NO_CARD, FREE
        for side in (LIGHT, DARK):
            scratch[KNOWERS + side, slot] = game.seen[side, card]
            known = bits.has(game.seen[side, card], game.turn)
            scratch[FACES + side, slot] = rules.face[side, card] if known else UNKNOWN


@kernel
def finish(game: UnoState, rules: UnoRules, scratch: Array) -> None:
    """Fill the empty slots evenly, and make that deal the game's."""
    drawn_at = 0 if game.drawn == NO_CARD else piles.place_in_hand(game, game.turn, game.drawn, game.drawn)
    place_unknown_cards(game, rules, scratch)
    write_back(game, rules, scratch)
    if game.drawn != NO_CARD:
        game.drawn = game.hand[game.turn, drawn_at]
    game.moves = game.unplaced = 0
    game.bluffed = game.color_before != NO_COLOR and held_color_before(game, rules)
    deductions.forget(game)
    memory.see_table(game, rules)


@kernel
def exchange(game: UnoState, rules: UnoRules, slot: int, card: int) -> int:
    """The card in a slot, which `card` replaces unless it is NO_CARD."""
    seat = 0
    while seat < rules.players and slot >= game.hand_size[seat]:
        slot -= game.hand_size[seat]
        seat += 1
    if seat < rules.players:
        return swap_in(game.hand[seat], slot, card)
    if slot < game.discard_size:
        return swap_in(game.discard_pile, slot, card)
    return swap_in(game.draw_pile, slot - game.discard_size, card)


@kernel
def swap_in(cards: Array, place: int, card: int) -> int:
    before = cards[place] + 0
    if card != NO_CARD:
        cards[place] = card
    return before


@kernel
def is_half_known(scratch: Array, slot: int) -> bool:
    return (scratch[FACES + LIGHT, slot] == UNKNOWN) != (scratch[FACES + DARK, slot] == UNKNOWN)


@kernel
def put(scratch: Array, slot: int, card: int) -> None:
    scratch[CARD, slot], scratch[SLOT_OF, card] = card, slot


@kernel
def place_known_cards(rules: UnoRules, scratch: Array) -> None:
    for slot in range(rules.cards):
        light, dark = scratch[FACES + LIGHT, slot], scratch[FACES + DARK, slot]
        if light != UNKNOWN and (dark != UNKNOWN or not rules.two_sided):
            for card in rules.copies[LIGHT, light]:
                if scratch[SLOT_OF, card] == FREE and (dark == UNKNOWN or rules.face[DARK, card] == dark):
                    put(scratch, slot, card)
                    break


@kernel
def place_half_known_cards(game: UnoState, rules: UnoRules, scratch: Array) -> None:
    """Slots that show one face compete for the few cards with that face, in long chains.

    Dealing them one by one would be uneven, or get stuck. So after a first fit, slots are moved to another
    of their cards at random. Each such move is as likely as its reverse, so all fits become equally likely.
    """
    slots, count = scratch[LIST], 0
    for slot in range(rules.cards):
        if is_half_known(scratch, slot):
            move_on(game, rules, scratch, slot)
            slots[count] = slot
            count += 1
    for _ in range(SWEEPS * count):
        # A move's reverse starts at another slot, so slots cannot take turns. Half the draws do nothing.
        place = chance.roll(game, 2 * count)
        if place < count:
            move_on(game, rules, scratch, slots[place])


@kernel
def move_on(game: UnoState, rules: UnoRules, scratch: Array, slot: int) -> None:
    """Give the slot another card if it can have one. A slot that loses its card by that moves on in turn."""
    lost = scratch[CARD, slot]
    if lost != NO_CARD:
        scratch[SLOT_OF, lost] = FREE
    while slot != FREE:
        side = LIGHT if scratch[FACES + DARK, slot] == UNKNOWN else DARK
        copies, others = rules.copies[side, scratch[FACES + side, slot]], 0
        for copy in range(MAX_COPIES):
            card = copies[copy]
            if card != NO_CARD and card != lost:
                holder = scratch[SLOT_OF, card]
                others |= (holder == FREE or is_half_known(scratch, holder)) << copy
        if others:
            lost = copies[bits.nth(others, chance.roll(game, bits.size(others)))]
        evicted = scratch[SLOT_OF, lost]
        put(scratch, slot, lost)
        slot = evicted


@kernel
def place_unknown_cards(game: UnoState, rules: UnoRules, scratch: Array) -> None:
    left, count = scratch[LIST], 0
    for card in range(rules.cards):
        left[count] = card
        count += scratch[SLOT_OF, card] == FREE
    chance.shuffle(game, left, count)
    for slot in range(rules.cards):
        if scratch[CARD, slot] == NO_CARD:
            count -= 1
            put(scratch, slot, left[count])


@kernel
def write_back(game: UnoState, rules: UnoRules, scratch: Array) -> None:
    """Put the cards in their slots, and give the others as much memory as the seat can vouch for.

    It knows what they have seen of its own hand, unless that has been another's among three or more. They
    share what it knows of the piles, and of the cards that a flip has shown on both sides.
    """
    seat, first_own, held = game.turn, 0, 0
    for holder in range(rules.players):
        first_own += game.hand_size[holder] * (holder < seat)
        held += game.hand_size[holder]
    game.hand[:] = 0
    game.draw_pile[:] = 0
    game.discard_pile[:] = 0
    game.seen[:] = 0
    for slot in range(rules.cards):
        card = scratch[CARD, slot]
        exchange(game, rules, slot, card)
        is_own = first_own <= slot < first_own + game.hand_size[seat]
        on_both_sides = scratch[FACES + LIGHT, slot] != UNKNOWN and scratch[FACES + DARK, slot] != UNKNOWN
        for side in (LIGHT, DARK):
            if is_own and (rules.players == 2 or not rules.seven_zero):
                game.seen[side, card] = scratch[KNOWERS + side, slot]
            elif scratch[FACES + side, slot] != UNKNOWN:
                shared = slot >= held or (rules.shows_backs and on_both_sides and not is_own)
                game.seen[side, card] = everyone(rules) if shared else 1 << seat


@kernel
def held_color_before(game: UnoState, rules: UnoRules) -> bool:
    """Whether the waiting wild draw is a bluff with this deal. Cards drawn since do not count."""
    player = game.last_player
    if player < 0:
        return False
    for place in range(deductions.held_at_wild_draw(game)):
        if COLOR_OF[face_of(game, rules, game.hand[player, place])] == game.color_before:
            return True
    return False
