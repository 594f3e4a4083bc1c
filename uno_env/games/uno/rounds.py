"""How a round starts, and how it is scored."""

from uno_env.core import bits, chance
from uno_env.core.common_rules import announce, end_game, everyone, reward_winners, team_of
from uno_env.core.kernels import kernel
from uno_env.core.structs import NOBODY, POINTS_PER_REWARD, TRUNCATED
from uno_env.games.uno import deductions, memory, moves, piles
from uno_env.games.uno.cards import (
    DRAW_CARD,
    FLIP,
    LIGHT,
    NO_CARD,
    NO_COLOR,
    RANK_OF,
    REVERSE,
    SKIP,
    WILD_DRAW,
)
from uno_env.games.uno.legal import list_legal_moves
from uno_env.games.uno.options import UnoRules
from uno_env.games.uno.state import UnoState, face_of, next_seat, top_face

MOST_SCORELESS_ROUNDS = 100


@kernel
def ask(game: UnoState, seat: int, question: int) -> None:
    game.turn = seat
    game.asked = question


@kernel
def deal_game(game: UnoState, rules: UnoRules) -> None:
    game.history_count = game.round = game.scoreless_rounds = 0
    game.score[:] = 0
    game.dealer = chance.below(chance.deal_key(game, chance.DEALER), rules.players)
    start_round(game, rules)
    list_legal_moves(game, rules)


@kernel
def resume_game(game: UnoState, rules: UnoRules) -> None:
    """Go on from a position: shuffle the cards that it left out, and work out what it does not store."""
    game.stream = chance.deal_key(game, game.round)
    chance.shuffle(game, game.draw_pile, game.unplaced)
    memory.see_table(game, rules)
    list_legal_moves(game, rules)


@kernel
def start_round(game: UnoState, rules: UnoRules) -> None:
    game.stream = chance.deal_key(game, game.round)
    shuffle_and_deal(game, rules)
    while not rules.first_card_acts and not number_is_left(game, rules):
        shuffle_and_deal(game, rules)
    begin_play(game, rules)


@kernel
def shuffle_and_deal(game: UnoState, rules: UnoRules) -> None:
    for card in range(rules.cards):
        game.draw_pile[card] = card
        game.seen[0, card] = game.seen[1, card] = 0
    chance.shuffle(game, game.draw_pile, rules.cards)
    deal_hands(game, rules)


@kernel
def deal_hands(game: UnoState, rules: UnoRules) -> None:
    """From a draw pile that holds the whole deck."""
    game.draw_size, game.discard_size = rules.cards, 0
    for seat in range(rules.players):
        game.hand_size[seat] = 0
        for _ in range(rules.hand_size):
            piles.add_to_hand(game, seat, piles.take_top(game))


@kernel
def begin_play(game: UnoState, rules: UnoRules) -> None:
    game.side, game.direction = LIGHT, 1
    game.last_player, game.drawn, game.color_before = NOBODY, NO_CARD, NO_COLOR
    game.moves = game.penalty = game.passes = 0
    game.bluffed = False
    announce(game, game.dealer, moves.DEALT, 0, 0)
    memory.forget_colors(game, rules)
    deductions.forget(game)
    turn_first_card(game, rules)
    memory.see_table(game, rules)
    act_on_first_card(game, rules)


@kernel
def number_is_left(game: UnoState, rules: UnoRules) -> bool:
    for place in range(game.draw_size):  # noqa: SIM110
        if RANK_OF[rules.face[LIGHT, game.draw_pile[place]]] < SKIP:
            return True
    return False


@kernel
def turn_first_card(game: UnoState, rules: UnoRules) -> None:
    while rules.first_card_acts and face_of(game, rules, game.draw_pile[game.draw_size - 1]) == WILD_DRAW:
        chance.shuffle(game, game.draw_pile, game.draw_size)
    while True:
        piles.discard(game, rules, piles.take_top(game))
        piles.show_top(game, rules)
        if rules.first_card_acts or RANK_OF[top_face(game, rules)] < SKIP:
            return


@kernel
def act_on_first_card(game: UnoState, rules: UnoRules) -> None:
    first = next_seat(game, rules, game.dealer)
    rank = RANK_OF[top_face(game, rules)]
    if rank == SKIP:
        first = next_seat(game, rules, first)
    elif rank == DRAW_CARD:
        piles.draw_cards(game, rules, first, rules.draw_count[LIGHT])
        first = next_seat(game, rules, first)
    elif rank == REVERSE:
        game.direction = -1
        first = game.dealer if rules.dealer_starts_reversed else next_seat(game, rules, game.dealer)
    elif rank == FLIP:
        piles.flip_table(game, rules)
    ask(game, first, moves.ASK_COLOR if game.color == NO_COLOR else moves.ASK_TURN)


@kernel
def hand_points(game: UnoState, rules: UnoRules, seat: int) -> int:
    points = 0
    for place in range(game.hand_size[seat]):
        points += rules.points[game.side, face_of(game, rules, game.hand[seat, place])]
    return points


@kernel
def team_points(game: UnoState, rules: UnoRules, seat: int) -> int:
    points = 0
    for other in range(rules.players):
        if bits.has(team_of(rules, seat), other):
            points += hand_points(game, rules, other)
    return points


@kernel
def lightest_hands(game: UnoState, rules: UnoRules, among: int) -> int:
    """The set of those seats in `among` whose teams hold the fewest points."""
    seats = fewest = 0
    for seat in range(rules.players):
        if bits.has(among, seat):
            points = team_points(game, rules, seat)
            if not seats or points < fewest:
                seats, fewest = 0, points
            seats |= (points == fewest) << seat
    return seats


@kernel
def leaders(game: UnoState, rules: UnoRules) -> int:
    """Who is ahead in a game that was stopped: by the higher score, and then by the fewest points in hand."""
    seats = best = 0
    for seat in range(rules.players):
        if game.score[seat] > best:
            seats, best = 0, game.score[seat]
        seats |= (game.score[seat] == best) << seat
    return lightest_hands(game, rules, seats)


@kernel
def end_blocked_round(game: UnoState, rules: UnoRules) -> None:
    """The fewest points in hand win it."""
    winners = lightest_hands(game, rules, everyone(rules))
    seat = bits.lowest(winners)
    announce(game, seat if winners == team_of(rules, seat) else NOBODY, moves.BLOCKED, 0, 0)
    end_round(game, rules, seat, winners)


@kernel
def score_hands(game: UnoState, rules: UnoRules, winners: int) -> int:
    """The winner and its partner score the points in the opponents' hands, which are returned."""
    total = 0
    for seat in range(rules.players):
        if not bits.has(winners, seat):
            points = hand_points(game, rules, seat)
            total += points
            if rules.points_reward:
                game.reward[seat] -= points / POINTS_PER_REWARD
    for seat in range(rules.players):
        if bits.has(winners, seat):
            game.score[seat] += total
            if rules.points_reward:
                game.reward[seat] += total / POINTS_PER_REWARD / bits.size(winners)
    return total


@kernel
def end_round(game: UnoState, rules: UnoRules, seat: int, winners: int) -> None:
    """`seat` is one of the winners. If an opponent is another, they have tied, and nothing is scored."""
    scored = score_hands(game, rules, winners) if winners == team_of(rules, seat) else 0
    game.scoreless_rounds = 0 if scored else game.scoreless_rounds + 1
    ask(game, seat, moves.ASK_TURN)
    if game.score[seat] >= rules.target_score:
        end_game(game, winners)
        if not rules.points_reward:
            reward_winners(game, rules)
    elif game.scoreless_rounds == MOST_SCORELESS_ROUNDS:
        game.status = TRUNCATED
    else:
        game.round += 1
        game.dealer = (game.dealer + 1) % rules.players
        start_round(game, rules)
