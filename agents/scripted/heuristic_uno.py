"""Scripted UNO: keep wilds and options, and leave the next seat a card that it cannot follow.

Each legal play gets a worth, and the best is made. It challenges only on evidence.
"""

import numpy as np

from uno_env.core import bits, chance
from uno_env.core.intrinsics import places_of
from uno_env.core.kernels import entry_point, inlined, kernel
from uno_env.core.masks import list_actions
from uno_env.core.structs import Array
from uno_env.games.uno import moves
from uno_env.games.uno.cards import (
    COLOR_OF,
    COLORS,
    DARK,
    DRAW_CARD,
    FLIP,
    LIGHT,
    MAX_CARDS,
    NO_COLOR,
    RANK_OF,
    RANKS,
    REVERSE,
    SKIP,
    WILD,
    WILD_DRAW,
)
from uno_env.games.uno.layout import CERTAIN
from uno_env.games.uno.observe import cell
from uno_env.games.uno.options import CHALLENGEABLE, UnoRules

# The worth of a move, in arbitrary units. The weights were fitted by SPSA, against `random` and itself.
OWN_COLOR = 2.9  # for each card of the colour that stays in the hand
OWN_RANK = -1.6  # for each card of the same rank, since either can change the colour later
LAST_OF_COLOR = 4.8  # for the hand's only card of a colour, which is the hardest to get rid of
SPENT_COLOR = 0.13  # for each discard of the colour, which the others cannot hold
BLOCK = 2.0  # times the chance that the next seat cannot follow
LATE_BLOCK = 8.9  # on top, if that seat is nearly out
EXTRA_TURN = 3.5
WASTED_TURN = -4.3  # for moving again with nothing to follow
ATTACK = 3.3  # for making the next seat draw
THREAT = 8.2  # for stopping a seat that is nearly out
SPEND_WILD = -17.8
SPARE_WILD = 7.9  # for each further wild in the hand
WILD_ATTACK = -4.3
WILD_THREAT = 23.2
WAIT = -18.6  # for drawing, or keeping a drawn card, instead of playing
WAIT_PER_CARD = 1.2  # for each card in the hand
BLUFF = -9.5
SIDE_POWER = 2.4  # for what a flip does to the hands' wilds and attacks
TRADE = 6.0  # for each card that a 7 or a 0 would take off the hand
# These two were set by hand, for the options that they name.
STRANDED = -40.0  # without `wild_finish`, for leaving only wilds in the hand
SHED = 0.5  # without `reshuffle`, for each point that leaves the hand when no card is left to draw

NOISE = 0.01  # it breaks ties
UNSETTLED = -1
NEARLY_OUT = 2
LARGEST_WAITING_HAND = 10  # without a limit, two patient seats would draw for ever
SURE_ENOUGH = 0.7  # the chance of guilt from which it challenges

# The chance that so many unseen cards have none of a given colour, or of a given rank in another colour.
# The first has a row for decks of one colour, of two, and so on.
NONE_OF_COLOR = np.array([(1 - 0.92 / colors) ** np.arange(MAX_CARDS) for colors in range(1, COLORS + 1)])
NONE_OF_RANK = (1 - 0.06) ** np.arange(MAX_CARDS)


@entry_point
def choose_all(
    rules: Array, observations: Array, masks: Array, keys: Array, legal: Array, actions: Array
) -> None:
    for i in range(len(actions)):
        actions[i] = choose(rules[0], observations[i], masks[i], keys[i], legal)


@entry_point
def rate_all(rules: Array, observations: Array, masks: Array, worths: Array, noises: Array) -> None:
    """What `choose` weighs, in the games where it does."""
    for i in range(len(masks)):
        seen, mask = observations[i], masks[i]
        if settled_move(rules[0], seen, mask) == UNSETTLED:
            worths[i, waiting_move(mask)] = worth_of_waiting(rules[0], seen, mask)
            for action in range(moves.DRAW):
                if mask[action]:
                    worths[i, action], noises[i, action] = worth_of(rules[0], seen, action), NOISE


@inlined
def choose(rules: UnoRules, seen: Array, mask: Array, key: int, legal: Array) -> int:
    choice = settled_move(rules, seen, mask)
    if choice != UNSETTLED:
        return choice
    choice = waiting_move(mask)
    best = worth_of_waiting(rules, seen, mask)
    for action in legal[: list_actions(mask, legal)]:
        if action < moves.DRAW:
            worth = worth_of(rules, seen, action) + NOISE * chance.fraction(chance.mix(key, action))
            if worth > best:
                choice, best = action, worth
    return choice


@inlined
def settled_move(rules: UnoRules, seen: Array, mask: Array) -> int:
    """One that it makes without weighing any other."""
    if mask[moves.UNO] or mask[moves.CATCH]:
        return moves.UNO if mask[moves.UNO] else moves.CATCH
    if mask[moves.SWAP]:
        return moves.SWAP + best_swap(rules, seen) - 1
    if mask[moves.CHALLENGE] and chance_of_guilt(rules, seen) >= SURE_ENOUGH:
        return moves.CHALLENGE
    return UNSETTLED


@inlined
def waiting_move(mask: Array) -> int:
    return moves.ACCEPT if mask[moves.ACCEPT] else moves.DRAW if mask[moves.DRAW] else moves.PASS


@inlined
def worth_of_waiting(rules: UnoRules, seen: Array, mask: Array) -> float:
    """Of drawing, or keeping a drawn card, when there is something to play. It saves a wild for later."""
    size = hand_size(rules, seen, 0)
    possible = seen[rules.at.asked + moves.ASK_DRAWN] or (mask[moves.DRAW] and not rules.draw_until_playable)
    if possible and NEARLY_OUT < size <= LARGEST_WAITING_HAND and not next_is_nearly_out(rules, seen):
        return WAIT + WAIT_PER_CARD * size
    return -1e9


@inlined
def worth_of(rules: UnoRules, seen: Array, action: int) -> float:
    if action < moves.PLAY_WILD:
        return worth_of_face(rules, seen, action) + worth_under_house_rules(rules, seen, action)
    color = action % COLORS
    worth = worth_of_color(rules, seen, color) + BLOCK * chance_of_block(rules, seen, 0, color, -1)
    if action < moves.NAME_COLOR:
        worth += SPEND_WILD + SPARE_WILD * (
            seen[rules.at.hand + WILD] + seen[rules.at.hand + WILD_DRAW] - 1.0
        )
    if moves.PLAY_WILD_DRAW <= action < moves.NAME_COLOR:
        worth += WILD_THREAT if next_is_nearly_out(rules, seen) else WILD_ATTACK
        in_force = marked_color(seen, rules.at.color)
        if rules.wild_draw == CHALLENGEABLE and own_count(rules, seen, in_force):
            worth += BLUFF
    return worth


@inlined
def worth_of_color(rules: UnoRules, seen: Array, color: int) -> float:
    spent = 0
    for rank in range(RANKS):
        spent += seen[rules.at.discards + color * RANKS + rank]
    return OWN_COLOR * own_count(rules, seen, color) + SPENT_COLOR * spent


@inlined
def worth_of_face(rules: UnoRules, seen: Array, face: int) -> float:
    color, rank = COLOR_OF[face], RANK_OF[face]
    dark = side_in_play(rules, seen) == DARK
    same_color, same_rank = own_count(rules, seen, color) - 1, -1
    for other in range(COLORS):
        same_rank += seen[rules.at.hand + other * RANKS + rank]
    worth = worth_of_color(rules, seen, color) + OWN_RANK * same_rank + LAST_OF_COLOR * (same_color == 0)
    stops_next = rank in (SKIP, REVERSE, DRAW_CARD)

    if stops_next and (rules.players == 2 or (rank == SKIP and dark)):
        # The seat moves again, which is worth nothing if it must then draw.
        worth += EXTRA_TURN if same_color or same_rank else WASTED_TURN
    elif rank == FLIP:
        worth += SIDE_POWER * gain_from_flip(rules, seen)
    elif rules.seven_zero and rank in (0, 7):
        source = best_swap(rules, seen) if rank == 7 else rules.players - 1
        if not is_partner(rules, source):
            worth += TRADE * (hand_size(rules, seen, 0) - 1 - hand_size(rules, seen, source))
    else:
        follower = rules.players - 1 if rank == REVERSE else 2 if stops_next else 1
        block = chance_of_block(rules, seen, follower - 1, color, rank)
        if is_partner(rules, follower):
            worth += BLOCK * (1 - block)
        else:
            worth += block * (BLOCK + LATE_BLOCK * (hand_size(rules, seen, follower) <= NEARLY_OUT))
    if rank == DRAW_CARD:
        worth += ATTACK * (2 if dark else 1)
    if stops_next and next_is_nearly_out(rules, seen):
        worth += THREAT
    return worth


@kernel
def worth_under_house_rules(rules: UnoRules, seen: Array, face: int) -> float:
    at, worth = rules.at, 0.0
    wilds = seen[at.hand + WILD] + seen[at.hand + WILD_DRAW]
    if not rules.wild_finish and 0 < wilds == hand_size(rules, seen, 0) - 1:
        worth += STRANDED
    if not rules.reshuffle and not seen[at.pile_sizes]:
        worth += SHED * rules.points[side_in_play(rules, seen), face]
    return worth


@kernel
def side_in_play(rules: UnoRules, seen: Array) -> int:
    return DARK if rules.two_sided and seen[rules.at.dark] else LIGHT


@kernel
def hand_size(rules: UnoRules, seen: Array, steps: int) -> int:
    """Of the seat that lies `steps` on in order of play."""
    return seen[rules.at.hand_sizes + steps] + 0  # the sum makes it signed


@kernel
def is_partner(rules: UnoRules, steps: int) -> bool:
    return rules.teams and 2 * steps == rules.players


@kernel
def next_is_nearly_out(rules: UnoRules, seen: Array) -> bool:
    return hand_size(rules, seen, 1) <= NEARLY_OUT


@kernel
def marked_color(seen: Array, start: int) -> int:
    for color in range(COLORS):
        if seen[start + color]:
            return color
    return NO_COLOR


@inlined
def own_count(rules: UnoRules, seen: Array, color: int) -> int:
    count = 0
    if color != NO_COLOR:
        for rank in range(RANKS):
            count += seen[rules.at.hand + color * RANKS + rank]
    return count


@kernel
def best_swap(rules: UnoRules, seen: Array) -> int:
    """The smallest hand of an opponent. If its own is smaller, a trade within the team costs less."""
    best = 1
    for steps in range(2, rules.players):
        if not is_partner(rules, steps) and hand_size(rules, seen, steps) < hand_size(rules, seen, best):
            best = steps
    if rules.teams and hand_size(rules, seen, best) > hand_size(rules, seen, 0):
        return rules.players // 2
    return best


@kernel
def chance_of_lacking(rules: UnoRules, seen: Array, row: int, face: int) -> float:
    """That another seat lacks this face, going by the backs if it sees them, or else by the known faces."""
    if rules.shows_backs:
        return max(0.0, 1 - seen[cell(rules.at.hints, rules.players - 1, row, face)] / CERTAIN)
    return 0.0 if seen[cell(rules.at.known, rules.players - 1, row, face)] else 1.0


@inlined
def chance_of_lacking_color(rules: UnoRules, seen: Array, row: int, color: int) -> float:
    if not rules.shows_backs:
        absent = places_of(seen, cell(rules.at.known, rules.players - 1, row, color * RANKS), 0)
        return 0.0 if ~absent & (1 << RANKS) - 1 else 1.0
    lacking = 1.0
    for rank in range(RANKS):
        lacking *= chance_of_lacking(rules, seen, row, color * RANKS + rank)
    return lacking


@inlined
def chance_of_block(rules: UnoRules, seen: Array, row: int, color: int, rank: int) -> float:
    """That another seat cannot follow this colour and rank (-1 for none) without spending a wild."""
    lacking = chance_of_lacking_color(rules, seen, row, color)
    if rank >= 0:
        for other in range(COLORS):
            if other != color:
                lacking *= chance_of_lacking(rules, seen, row, other * RANKS + rank)
    if rules.shows_backs:
        return lacking

    at, own = rules.at, (row + 1) * COLORS + color
    unseen = hand_size(rules, seen, row + 1)
    # A seat that drew on a colour can hold it only among the cards that it has drawn since.
    suspects = min(unseen, seen[at.drawn_since + own]) if seen[at.drew_on + own] else unseen
    if seen[at.named + own] and not seen[at.drew_on + own]:
        lacking *= 0.5
    colors = bits.size(rules.colors[side_in_play(rules, seen)])
    return lacking * NONE_OF_COLOR[colors - 1, suspects] * NONE_OF_RANK[unseen if rank >= 0 else 0]


@kernel
def chance_of_guilt(rules: UnoRules, seen: Array) -> float:
    color = marked_color(seen, rules.at.color_before)
    return 0.0 if color == NO_COLOR else 1 - chance_of_lacking_color(rules, seen, rules.players - 2, color)


@kernel
def power(seen: Array, start: int, rows: int, row: int, dark: bool) -> float:
    """How much a hand's wilds and attacks are worth on one side."""
    total = (
        1.0 * seen[cell(start, rows, row, WILD)]
        + (3.0 if dark else 1.5) * seen[cell(start, rows, row, WILD_DRAW)]
    )
    for color in range(COLORS):
        total += (2.0 if dark else 0.7) * seen[cell(start, rows, row, color * RANKS + DRAW_CARD)]
        total += 0.5 * seen[cell(start, rows, row, color * RANKS + SKIP)]
    return total


@kernel
def gain_from_flip(rules: UnoRules, seen: Array) -> float:
    at, rows, dark = rules.at, rules.players - 1, seen[rules.at.dark] == DARK
    now = power(seen, at.hand, 1, 0, dark) - power(seen, at.hints, rows, 0, dark) / CERTAIN
    then = power(seen, at.own_backs, 1, 0, not dark) - power(seen, at.backs, rows, 0, not dark)
    return then - now
