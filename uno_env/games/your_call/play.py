"""A move, and all that follows from it."""

from uno_env.core.common_rules import allow, allow_nothing, announce, end_game, note_habit, reward_winners
from uno_env.core.kernels import kernel
from uno_env.core.structs import MAX_COUNT, NOBODY, POINTS_PER_REWARD, RUNNING
from uno_env.games.your_call import moves
from uno_env.games.your_call.cards import NO_CARD, SIDE, STRIKE, SWITCH_COMMANDER, SWITCH_OWN, UP
from uno_env.games.your_call.options import YourCallRules
from uno_env.games.your_call.state import (
    YourCallState,
    commander_of,
    is_active,
    left_of,
    line_points,
    showing,
)


@kernel
def deal_game(game: YourCallState, rules: YourCallRules) -> None:
    game.history_count = game.round = 0
    game.score[:] = 0
    game.strikes[:] = 0
    game.calls[:] = 0
    start_round(game, rules)
    list_legal_moves(game, rules)


@kernel
def resume_game(game: YourCallState, rules: YourCallRules) -> None:
    """Go on from a position, and work out what it does not store."""
    for seat in range(rules.players):
        game.points[seat] = line_points(game, rules, seat)
    list_legal_moves(game, rules)


@kernel
def play_move(game: YourCallState, rules: YourCallRules, action: int) -> None:
    if game.asked == moves.ASK_PICK:
        pick(game, rules, action)
    elif game.asked == moves.ASK_PLAY:
        play_face_down(game, rules, action - rules.first_play)
    elif game.asked == moves.ASK_CALL:
        call(game, rules, action - rules.first_call)
    else:
        switch(game, rules, action - rules.first_switch)
    list_legal_moves(game, rules)


@kernel
def ask(game: YourCallState, seat: int, question: int) -> None:
    game.turn = game.player = seat
    game.asked = question


@kernel
def first_active(game: YourCallState, rules: YourCallRules, start: int) -> int:
    for seat in range(start, rules.players):
        if is_active(game, rules, seat):
            return seat
    return NOBODY


@kernel
def start_round(game: YourCallState, rules: YourCallRules) -> None:
    game.hand[:] = 0
    game.hand_size[:] = 0
    game.line_size[:] = 0
    game.points[:] = 0
    game.face_down = NO_CARD
    announce(game, NOBODY, moves.STARTED, game.round, 0)
    ask(game, first_active(game, rules, 0), moves.ASK_PICK)


@kernel
def pick(game: YourCallState, rules: YourCallRules, card: int) -> None:
    risky = (rules.outcome[card, UP] == STRIKE) | (rules.outcome[card, SIDE] == STRIKE)
    note_habit(game, game.turn, moves.RISKY_PICKS, risky)
    game.hand[game.turn, card] += 1
    game.hand_size[game.turn] += 1
    if game.hand_size[game.turn] == rules.hand_size:
        following = first_active(game, rules, game.turn + 1)
        if following == NOBODY:
            ask(game, first_active(game, rules, 0), moves.ASK_PLAY)
        else:
            ask(game, following, moves.ASK_PICK)


@kernel
def play_face_down(game: YourCallState, rules: YourCallRules, card: int) -> None:
    game.hand[game.player, card] -= 1
    game.hand_size[game.player] -= 1
    game.face_down = card
    announce(game, game.player, moves.PLAYED, 0, 0)
    game.turn, game.asked = commander_of(game, rules, game.player), moves.ASK_CALL


@kernel
def call(game: YourCallState, rules: YourCallRules, way: int) -> None:
    player, card = game.player, game.face_down
    announce(game, game.turn, moves.CALLED, 0, way)
    announce(game, player, moves.SHOWN, card, way)
    note_habit(game, game.turn, moves.CALLS_UP, way == UP)
    game.calls[game.turn, way] += game.calls[game.turn, way] < MAX_COUNT
    place = game.line_size[player]
    game.line[player, place], game.way[player, place] = card, way
    game.line_size[player] += 1
    game.points[player] = line_points(game, rules, player)
    game.face_down = NO_CARD

    outcome = rules.outcome[card, way]
    if outcome == SWITCH_OWN and can_turn_any(game, rules, player):
        ask(game, player, moves.ASK_SWITCH_OWN)
    elif outcome == SWITCH_COMMANDER and can_turn_any(game, rules, game.turn):
        ask(game, player, moves.ASK_SWITCH_COMMANDER)
    else:
        if outcome == STRIKE:
            add_strike(game, rules, player)
        end_turn(game, rules)


@kernel
def add_strike(game: YourCallState, rules: YourCallRules, seat: int) -> None:
    game.strikes[seat] += 1
    if not is_active(game, rules, seat):
        announce(game, seat, moves.WENT_OUT, 0, 0)


@kernel
def can_turn_any(game: YourCallState, rules: YourCallRules, owner: int) -> bool:
    if is_active(game, rules, owner):
        for place in range(game.line_size[owner]):
            if not rules.fixed[game.line[owner, place]]:
                return True
    return False


@kernel
def line_to_switch(game: YourCallState, rules: YourCallRules) -> int:
    return game.player if game.asked == moves.ASK_SWITCH_OWN else commander_of(game, rules, game.player)


@kernel
def switch(game: YourCallState, rules: YourCallRules, place: int) -> None:
    """A strike turned away is taken back, and one turned up counts at once."""
    owner = line_to_switch(game, rules)
    announce(game, game.player, moves.SWITCHED, place, owner)
    if showing(game, rules, owner, place) == STRIKE:
        game.strikes[owner] -= 1
    game.way[owner, place] = SIDE if game.way[owner, place] == UP else UP
    game.points[owner] = line_points(game, rules, owner)
    if showing(game, rules, owner, place) == STRIKE:
        add_strike(game, rules, owner)
    end_turn(game, rules)


@kernel
def end_turn(game: YourCallState, rules: YourCallRules) -> None:
    seat = game.player
    for _ in range(rules.players):
        seat = left_of(rules, seat)
        if is_active(game, rules, seat) and game.hand_size[seat]:
            ask(game, seat, moves.ASK_PLAY)
            return
    end_round(game, rules)


@kernel
def end_round(game: YourCallState, rules: YourCallRules) -> None:
    for seat in range(rules.players):
        if is_active(game, rules, seat):
            game.score[seat] += game.points[seat]
    if game.round + 1 < rules.rounds and first_active(game, rules, 0) != NOBODY:
        game.round += 1
        start_round(game, rules)
    else:
        ask(game, game.player, moves.ASK_PLAY)
        finish(game, rules)


@kernel
def finish(game: YourCallState, rules: YourCallRules) -> None:
    """The highest score wins, out or not, and ties share the win."""
    best = total = winners = 0
    for seat in range(rules.players):
        best = max(best, game.score[seat])
        total += game.score[seat]
    for seat in range(rules.players):
        winners |= (game.score[seat] == best) << seat
        if rules.points_reward:
            game.reward[seat] += (game.score[seat] - total / rules.players) / POINTS_PER_REWARD
    end_game(game, winners)
    if not rules.points_reward:
        reward_winners(game, rules)


@kernel
def list_legal_moves(game: YourCallState, rules: YourCallRules) -> None:
    allow_nothing(game)
    if game.status != RUNNING:
        return
    hand, cards = game.hand[game.turn], 0
    if game.asked == moves.ASK_PICK:
        for card in range(rules.cards):
            cards |= (hand[card] < rules.copies[card]) << card
        game.legal[0] = cards
    elif game.asked == moves.ASK_PLAY:
        for card in range(rules.cards):
            cards |= (hand[card] > 0) << card
        game.legal[0] = cards << rules.first_play
    elif game.asked == moves.ASK_CALL:
        allow(game, rules.first_call + UP)
        allow(game, rules.first_call + SIDE)
    else:
        owner = line_to_switch(game, rules)
        for place in range(game.line_size[owner]):
            if not rules.fixed[game.line[owner, place]]:
                allow(game, rules.first_switch + place)
