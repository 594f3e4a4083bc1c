"""A seat's observation, and the full-information vector. `layout.py` describes the fields."""

from uno_env.core.common_rules import write_row, write_score
from uno_env.core.kernels import inlined, kernel
from uno_env.core.structs import RUNNING, Array
from uno_env.games.your_call.cards import NO_CARD
from uno_env.games.your_call.layout import PLACE_WIDTH
from uno_env.games.your_call.options import YourCallRules
from uno_env.games.your_call.state import YourCallState, commander_of, is_active, left_of


@kernel
def observe(game: YourCallState, rules: YourCallRules, seat: int, out: Array) -> None:
    at = rules.at
    out[:] = 0
    write_row(out, at.hand, game.hand[seat, : rules.cards])
    if seat == game.player and game.face_down != NO_CARD:
        out[at.face_down + game.face_down] = 1
    out[at.asked + game.asked] = seat == game.turn and game.status == RUNNING
    out[at.round] = game.round
    commander = commander_of(game, rules, game.player)
    for row in range(rules.players):
        out[at.player + row] = seat == game.player
        out[at.commander + row] = seat == commander
        out[at.active + row] = is_active(game, rules, seat)
        out[at.hand_sizes + row] = game.hand_size[seat]
        out[at.strikes + row] = game.strikes[seat]
        write_score(out, at.scores + 2 * row, game.score[seat])
        write_score(out, at.line_points + 2 * row, game.points[seat])
        write_row(out, at.calls + 2 * row, game.calls[seat])
        observe_line(game, rules, seat, row, out)
        seat = left_of(rules, seat)


@inlined
def observe_line(game: YourCallState, rules: YourCallRules, seat: int, row: int, out: Array) -> None:
    at = rules.at
    for place in range(game.line_size[seat]):
        card, way = game.line[seat, place], game.way[seat, place]
        out[at.played + row * rules.cards + card] += 1
        out[at.line_cards + row * rules.hand_size + place] = card + 1
        write_row(out, at.lines + (row * rules.hand_size + place) * PLACE_WIDTH, rules.place[card, way])


@kernel
def reveal(game: YourCallState, rules: YourCallRules, seat: int, out: Array) -> None:
    at = rules.at
    observe(game, rules, seat, out)
    out[at.turn + game.turn] = 1
    if game.face_down != NO_CARD:
        out[at.hidden_card + game.face_down] = 1
    for row in range(rules.players):
        write_row(out, at.hands + row * rules.cards, game.hand[seat, : rules.cards])
        seat = left_of(rules, seat)
