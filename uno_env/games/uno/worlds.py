"""Deals the hidden cards by a belief, and as the rules' deductions allow.

A deal is as likely as the product of the odds of its hidden cards. A Metropolis chain over the slots of
`resample` gives one world after another. It starts from what the seat knows, and never from the real cards.
"""

import numpy as np

from uno_env.core import bits, chance
from uno_env.core.kernels import inlined, kernel
from uno_env.core.loop import HiddenCards
from uno_env.core.structs import Array
from uno_env.games.uno import resample
from uno_env.games.uno.cards import COLOR_OF, DARK, FACES, LIGHT, MAX_CARDS, NO_CARD
from uno_env.games.uno.deductions import MARKS
from uno_env.games.uno.options import UnoRules
from uno_env.games.uno.resample import CARD, FREE, LIST, SLOT_OF, UNKNOWN, is_half_known, put
from uno_env.games.uno.state import UnoState, face_of

AGE_OF = np.digitize(np.arange(MAX_CARDS), [1, 2, 3, 5, 9])
"""By a card's distance from the newest in its hand. What a seat has done tells most about its old cards."""
AGES = int(AGE_OF.max()) + 1

FIRST_SWEEPS, SWEEPS = 24, 6
"""The moves for each open slot before the first world, and before each world."""
MOST_SWEEPS_FOR_MARKS = 400
LONGEST_CHAIN = 24
NO_HAND = -1

# More rows of the scratch array. CHOICES has two, for a set of cards, and RULED_OUT one for each side.
CHOICES = 7  # by slot: the cards that it may get. A known slot, and any of the piles' blanks, has none
RULED_OUT = 9  # by slot
HAND = 11  # by slot: its hand, counted from the next seat's, or NO_HAND if no odds apply
AGE = 12  # by slot
OPEN = 13  # the slots that have a choice
BEFORE = 14  # by card, the slot that asks for it in `fit`; by step of a move, the card that a slot had
COUNTS = 15
OPEN_COUNT, HELD_COUNT, MARKED = range(3)


@kernel
def deal(game: UnoState, rules: UnoRules, odds: Array, is_first: bool, scratch: Array) -> None:
    """`odds` is (other seats, AGES, FACES). Unless it `is_first`, the chain goes on from the last world."""
    if is_first:
        start(game, rules, scratch)
        sweep(game, rules, odds, scratch, FIRST_SWEEPS)
        for _ in range(MOST_SWEEPS_FOR_MARKS):
            if unmet_marks(game, rules, scratch):
                sweep(game, rules, odds, scratch, 1)
    sweep(game, rules, odds, scratch, SWEEPS)

    deduced = game.deduced
    resample.finish(game, rules, scratch)
    if deduced:
        game.deduced = deduced
        for slot in range(scratch[COUNTS, HELD_COUNT]):
            for side in (LIGHT, DARK):
                game.ruled_out[side, scratch[CARD, slot]] = scratch[RULED_OUT + side, slot]
    for slot in range(scratch[COUNTS, HELD_COUNT], rules.cards):
        if scratch[resample.FACES + LIGHT, slot] == scratch[resample.FACES + DARK, slot] == UNKNOWN:
            release(scratch, slot)


@kernel
def start(game: UnoState, rules: UnoRules, scratch: Array) -> None:
    """Find some deal that fits. A deduction that none fits, as a written position may have, is dropped."""
    resample.note_slots(game, rules, scratch)
    resample.place_known_cards(rules, scratch)
    note_hands(game, rules, scratch)
    held, count = scratch[COUNTS, HELD_COUNT], 0
    for slot in range(rules.cards):
        list_choices(rules, scratch, slot, slot < held)
    for slot in range(rules.cards):
        if choice_count(scratch, slot):
            fit(scratch, slot)
    for slot in range(held):
        if choice_count(scratch, slot) and scratch[RULED_OUT + LIGHT, slot] | scratch[RULED_OUT + DARK, slot]:
            narrow(rules, scratch, slot)
    for slot in range(rules.cards):
        scratch[OPEN, count] = slot
        count += choice_count(scratch, slot) > 1
    scratch[COUNTS, OPEN_COUNT] = count


@kernel
def note_hands(game: UnoState, rules: UnoRules, scratch: Array) -> None:
    slot = marked = 0
    scratch[HAND][:] = NO_HAND
    for seat in range(rules.players):
        size = game.hand_size[seat]
        for place in range(size):
            for side in (LIGHT, DARK):
                scratch[RULED_OUT + side, slot] = game.ruled_out[side, game.hand[seat, place]]
            marked |= scratch[RULED_OUT + game.side, slot] & MARKS
            scratch[HAND, slot] = (seat - game.turn) * game.direction % rules.players - 1
            scratch[AGE, slot] = AGE_OF[size - 1 - place]
            slot += 1
    scratch[COUNTS, HELD_COUNT], scratch[COUNTS, MARKED] = slot, marked


@kernel
def list_choices(rules: UnoRules, scratch: Array, slot: int, is_held: bool) -> None:
    scratch[CHOICES, slot] = scratch[CHOICES + 1, slot] = 0
    if scratch[CARD, slot] != NO_CARD:
        return
    if is_half_known(scratch, slot):
        side = LIGHT if scratch[resample.FACES + DARK, slot] == UNKNOWN else DARK
        for card in rules.copies[side, scratch[resample.FACES + side, slot]]:
            if card != NO_CARD and scratch[SLOT_OF, card] == FREE:
                toggle_choice(scratch, slot, card)
    elif is_held:
        for card in range(rules.cards):
            if scratch[SLOT_OF, card] == FREE:
                toggle_choice(scratch, slot, card)


@kernel
def narrow(rules: UnoRules, scratch: Array, slot: int) -> None:
    low, high, had = scratch[CHOICES, slot], scratch[CHOICES + 1, slot], scratch[CARD, slot]
    for card in range(rules.cards):
        if is_choice(scratch, slot, card) and (
            bits.has(scratch[RULED_OUT + LIGHT, slot], rules.face[LIGHT, card])
            or bits.has(scratch[RULED_OUT + DARK, slot], rules.face[DARK, card])
        ):
            toggle_choice(scratch, slot, card)
    release(scratch, slot)
    if not fit(scratch, slot):
        scratch[CHOICES, slot], scratch[CHOICES + 1, slot] = low, high
        put(scratch, slot, had)


@inlined
def is_choice(scratch: Array, slot: int, card: int) -> bool:
    return bits.has(scratch[CHOICES + (card >> 6), slot], card & 63)


@inlined
def toggle_choice(scratch: Array, slot: int, card: int) -> None:
    scratch[CHOICES + (card >> 6), slot] ^= 1 << (card & 63)


@inlined
def choice_count(scratch: Array, slot: int) -> int:
    return bits.size(scratch[CHOICES, slot]) + bits.size(scratch[CHOICES + 1, slot])


@kernel
def nth_choice(scratch: Array, slot: int, place: int) -> int:
    return bits.nth_of_two(scratch[CHOICES, slot], scratch[CHOICES + 1, slot], place)


@inlined
def release(scratch: Array, slot: int) -> None:
    scratch[SLOT_OF, scratch[CARD, slot]] = FREE
    scratch[CARD, slot] = NO_CARD


@kernel
def fit(scratch: Array, empty: int) -> bool:
    """Give an empty slot a card, if others can make room: a breadth-first search for an augmenting path."""
    scratch[BEFORE][:] = FREE
    scratch[LIST, 0], done, queued = empty, 0, 1
    while done < queued:
        slot = scratch[LIST, done]
        done += 1
        for place in range(choice_count(scratch, slot)):
            card = nth_choice(scratch, slot, place)
            if scratch[BEFORE, card] != FREE:
                continue
            scratch[BEFORE, card] = slot
            if scratch[SLOT_OF, card] == FREE:
                while card != NO_CARD:
                    taker = scratch[BEFORE, card]
                    given_up = scratch[CARD, taker]
                    put(scratch, taker, card)
                    card = given_up
                return True
            scratch[LIST, queued] = scratch[SLOT_OF, card]
            queued += 1
    return False


@kernel
def unmet_marks(game: UnoState, rules: UnoRules, scratch: Array) -> int:
    """How many colours, that hands are known to have, this deal leaves out of them."""
    if not scratch[COUNTS, MARKED]:
        return 0
    slot = unmet = 0
    for seat in range(rules.players):
        needed = met = 0
        for _ in range(game.hand_size[seat]):
            colors = scratch[RULED_OUT + game.side, slot] >> FACES
            needed |= colors
            met |= colors & 1 << COLOR_OF[face_of(game, rules, scratch[CARD, slot])]
            slot += 1
        unmet += bits.size(needed & ~met)
    return unmet


@kernel
def sweep(game: UnoState, rules: UnoRules, odds: Array, scratch: Array, sweeps: int) -> None:
    count = scratch[COUNTS, OPEN_COUNT]
    for _ in range(sweeps * count):
        drawn = chance.roll(game, 2 * count)
        try_move(game, rules, odds, scratch, scratch[OPEN, drawn >> 1], rules.two_sided and drawn & 1 == 1)


@kernel
def try_move(game: UnoState, rules: UnoRules, odds: Array, scratch: Array, slot: int, chained: bool) -> None:
    """The slot takes another card, and the one that loses it takes the first's, or if `chained`, any other.

    Flip's pairing needs such chains. Each move is as likely as its reverse, so the odds alone decide on it.
    """
    unmet = unmet_marks(game, rules, scratch)
    released = lost = scratch[CARD, slot]
    scratch[SLOT_OF, released] = FREE
    ratio, steps = 1.0, 0
    while slot != FREE and steps < LONGEST_CHAIN:
        count = choice_count(scratch, slot)
        if chained and count > 1:
            card = nth_choice(scratch, slot, chance.roll(game, count - 1))
            card = nth_choice(scratch, slot, count - 1) if card == lost else card
        elif not chained and steps == 0:
            card = nth_choice(scratch, slot, chance.roll(game, count))
        elif not chained and is_choice(scratch, slot, released):
            card = released
        else:
            break
        if scratch[HAND, slot] != NO_HAND:
            own = odds[scratch[HAND, slot], scratch[AGE, slot]]
            ratio *= own[face_of(game, rules, card)] / own[face_of(game, rules, lost)]
        scratch[LIST, steps], scratch[BEFORE, steps] = slot, lost
        steps += 1
        evicted = scratch[SLOT_OF, card]
        put(scratch, slot, card)
        slot, lost = evicted, card

    if slot == FREE:
        mended = unmet - unmet_marks(game, rules, scratch)
        if mended > 0 or (mended == 0 and chance.uniform(game) < ratio):
            return
    scratch[SLOT_OF, lost] = slot
    for step in range(steps - 1, -1, -1):
        put(scratch, scratch[LIST, step], scratch[BEFORE, step])


@kernel
def list_hidden(
    game: UnoState, rules: UnoRules, first_hand: int, count: int, out: HiddenCards, scratch: Array
) -> int:
    """Add the other hands' cards that are in doubt to the `count` that are listed. Returns the new count."""
    start(game, rules, scratch)
    # A card cannot lie in another hand as often as a slot that shows its face has it.
    copies, shown = scratch[LIST], scratch[BEFORE]
    copies[:] = 0
    shown[:] = 0
    for slot in range(rules.cards):
        face = scratch[resample.FACES + game.side, slot]
        if face != UNKNOWN and choice_count(scratch, slot):
            copies[face] = max(copies[face], choice_count(scratch, slot))
            shown[face] += 1
    for slot in range(scratch[COUNTS, HELD_COUNT]):
        if scratch[resample.FACES + game.side, slot] == UNKNOWN and choice_count(scratch, slot) > 1:
            out.hand[count], out.age[count] = first_hand + scratch[HAND, slot], scratch[AGE, slot]
            out.face[count] = face_of(game, rules, resample.exchange(game, rules, slot, NO_CARD))
            out.copies[count][:] = 0
            for place in range(choice_count(scratch, slot)):
                face = face_of(game, rules, nth_choice(scratch, slot, place))
                out.copies[count, face] += 1 - shown[face] / max(copies[face], 1)
            count += out.copies[count, out.face[count]] > 0
    return count
