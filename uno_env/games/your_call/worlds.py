"""Deals the other seats' picks by a belief, which says how likely each unplayed card is to be among them."""

from uno_env.core import chance
from uno_env.core.kernels import kernel
from uno_env.core.loop import HiddenCards
from uno_env.core.structs import Array
from uno_env.games.your_call.options import YourCallRules
from uno_env.games.your_call.resample import clear_lines, forget_named, is_hidden_down, list_unseen
from uno_env.games.your_call.state import YourCallState

IN_HAND, FACE_DOWN = range(2)
AGES = 2


@kernel
def deal(game: YourCallState, rules: YourCallRules, odds: Array, is_first: bool, scratch: Array) -> None:
    """`odds` is (other seats, AGES, cards)."""
    clear_lines(game, rules)
    for other in range(rules.players - 1):
        seat, cards = (game.turn + 1 + other) % rules.players, scratch[1]
        count = list_unseen(game, rules, seat, scratch[0], cards)
        chance.shuffle(game, cards, count)
        if is_hidden_down(game, seat):
            count = choose(game, odds[other, FACE_DOWN], cards, count, 1)
            game.face_down = cards[count]
        missing = game.hand_size[seat] + 0
        for card in range(rules.cards):
            game.hand[seat, card] = game.named[seat, card]
            missing -= game.named[seat, card]
        for place in range(choose(game, odds[other, IN_HAND], cards, count, missing), count):
            game.hand[seat, cards[place]] += 1
    forget_named(game)


@kernel
def choose(game: YourCallState, odds: Array, cards: Array, count: int, wanted: int) -> int:
    """Move `wanted` of the first `count` cards to their end, and return how many are left before those.

    This is systematic sampling (Madow, 1949): a card's chance is in proportion to its odds, up to certainty.
    """
    total = 0.0
    while wanted:
        total, best = 0.0, 0
        for place in range(count):
            total += odds[cards[place]]
            best = place if odds[cards[place]] > odds[cards[best]] else best
        if wanted * odds[cards[best]] < total:
            break
        count, wanted = count - 1, wanted - 1
        cards[best], cards[count] = cards[count], cards[best]
    spacing = total / max(wanted, 1)
    ahead = spacing * chance.uniform(game)
    for place in range(count - 1, -1, -1):
        ahead -= odds[cards[place]]
        if wanted and (ahead < 0 or wanted > place):  # the second is for rounding
            count, wanted, ahead = count - 1, wanted - 1, ahead + spacing
            cards[place], cards[count] = cards[count], cards[place]
    return count


@kernel
def list_hidden(
    game: YourCallState, rules: YourCallRules, first_hand: int, count: int, out: HiddenCards, scratch: Array
) -> int:
    """Add the other seats' hidden cards to the `count` that are listed. Returns the new count."""
    for other in range(rules.players - 1):
        seat, first = (game.turn + 1 + other) % rules.players, count
        list_unseen(game, rules, seat, scratch[0], scratch[1])
        for card in range(rules.cards):
            for _ in range(game.hand[seat, card] - game.named[seat, card]):
                out.face[count], out.age[count] = card, IN_HAND
                count += 1
        if is_hidden_down(game, seat):
            out.face[count], out.age[count] = game.face_down, FACE_DOWN
            count += 1
        for place in range(first, count):
            out.hand[place] = first_hand + other
            for card in range(rules.cards):
                out.copies[place, card] = scratch[0, card]
    return count
