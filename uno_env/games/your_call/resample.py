"""Deals the other seats' hands, and a card that one has put face down, evenly from their unplayed cards."""

from uno_env.core import chance
from uno_env.core.kernels import kernel
from uno_env.core.structs import Array
from uno_env.games.your_call.cards import MAX_CARDS, NO_CARD
from uno_env.games.your_call.options import YourCallRules
from uno_env.games.your_call.state import YourCallState


@kernel
def resample(game: YourCallState, rules: YourCallRules, scratch: Array) -> None:
    clear_lines(game, rules)
    for seat in range(rules.players):
        if seat != game.turn:
            deal_hand(game, rules, seat, scratch[0], scratch[1])
    forget_named(game)


@kernel
def clear_lines(game: YourCallState, rules: YourCallRules) -> None:
    """Of what earlier games left beyond their ends."""
    for seat in range(rules.players):
        for place in range(game.line_size[seat], MAX_CARDS):
            game.line[seat, place] = game.way[seat, place] = 0


@kernel
def forget_named(game: YourCallState) -> None:
    game.named[:] = 0
    game.named_down = False


@kernel
def is_hidden_down(game: YourCallState, seat: int) -> bool:
    return seat == game.player and game.face_down != NO_CARD and not game.named_down


@kernel
def list_unseen(game: YourCallState, rules: YourCallRules, seat: int, copies: Array, left: Array) -> int:
    """The cards of a seat's deck that may be among its hidden ones: the `copies` of each, and as a list."""
    for card in range(rules.cards):
        copies[card] = rules.copies[card] - game.named[seat, card]
    for place in range(game.line_size[seat]):
        copies[game.line[seat, place]] -= 1
    if seat == game.player and game.named_down:
        copies[game.face_down] -= 1
    count = 0
    for card in range(rules.cards):
        for _ in range(copies[card]):
            left[count] = card
            count += 1
    return count


@kernel
def deal_hand(game: YourCallState, rules: YourCallRules, seat: int, copies: Array, left: Array) -> None:
    count, missing = list_unseen(game, rules, seat, copies, left), game.hand_size[seat] + 0
    chance.shuffle(game, left, count)
    for card in range(rules.cards):
        game.hand[seat, card] = game.named[seat, card]
        missing -= game.named[seat, card]
    for place in range(missing):
        game.hand[seat, left[place]] += 1
    if is_hidden_down(game, seat):
        game.face_down = left[count - 1]
