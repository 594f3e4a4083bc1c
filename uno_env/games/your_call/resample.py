"""Deals the other seats' hands, and a card that one has put face down, evenly from their unplayed cards."""

from uno_env.core import chance
from uno_env.core.kernels import kernel
from uno_env.core.structs import Array
from uno_env.games.your_call.cards import MAX_CARDS, NO_CARD
from uno_env.games.your_call.options import YourCallRules
from uno_env.games.your_call.state import YourCallState


@kernel
def resample(game: YourCallState, rules: YourCallRules, scratch: Array) -> None:
    for seat in range(rules.players):
        for place in range(game.line_size[seat], MAX_CARDS):  # what earlier games left here
            game.line[seat, place] = game.way[seat, place] = 0
        if seat != game.turn:
            deal_hand(game, rules, seat, scratch[0], scratch[1])


@kernel
def deal_hand(game: YourCallState, rules: YourCallRules, seat: int, copies: Array, left: Array) -> None:
    for card in range(rules.cards):
        copies[card] = rules.copies[card]
    for place in range(game.line_size[seat]):
        copies[game.line[seat, place]] -= 1
    count = 0
    for card in range(rules.cards):
        for _ in range(copies[card]):
            left[count] = card
            count += 1
    chance.shuffle(game, left, count)
    game.hand[seat][:] = 0
    for place in range(game.hand_size[seat]):
        game.hand[seat, left[place]] += 1
    if seat == game.player and game.face_down != NO_CARD:
        game.face_down = left[count - 1]
