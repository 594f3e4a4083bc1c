"""What every game's rules need: legal moves, the public history, winners and rewards."""

from uno_env.core import bits
from uno_env.core.kernels import inlined, jitable, kernel
from uno_env.core.structs import HISTORY, NOBODY, RUNNING, TERMINATED, Array, GameState, Knowledge, Rules


@kernel
def allow_nothing(game: GameState) -> None:
    game.legal[0] = game.legal[1] = 0


@kernel
def allow(game: GameState, action: int) -> None:
    game.legal[action >> 6] |= 1 << (action & 63)


@kernel
def is_legal(game: GameState, action: int) -> bool:
    return bits.has(game.legal[action >> 6], action & 63)


@kernel
def legal_count(game: GameState) -> int:
    return bits.size(game.legal[0]) + bits.size(game.legal[1])


@kernel
def legal_action(game: GameState, place: int) -> int:
    """The legal action at `place`, counting from 0."""
    return bits.nth_of_two(game.legal[0], game.legal[1], place)


@kernel
def announce(game: GameState, seat: int, kind: int, value: int, detail: int) -> None:
    """Add a public event to the history. NOBODY wraps round to NO_SEAT."""
    event = game.history[game.history_count & (HISTORY - 1)]
    event[0], event[1], event[2], event[3] = seat, kind, value, detail
    game.history_count += 1


@kernel
def note_habit(game: GameState, seat: int, habit: int, taken: bool) -> None:
    game.habits[seat, habit, 0] += 1
    game.habits[seat, habit, 1] += taken


@kernel
def everyone(rules: Rules) -> int:
    return (1 << rules.players) - 1


@jitable
def team_of(rules: Rules, seat: int) -> int:
    """The set of the seat and its partner, if it has one."""
    if rules.teams:
        return 1 << seat | 1 << (seat + rules.players // 2) % rules.players
    return 1 << seat


@kernel
def end_game(game: GameState, winners: int) -> None:
    game.status = TERMINATED
    game.winners = winners


@kernel
def reward_winners(game: GameState, rules: Rules) -> None:
    """Each winner gets 1, and the losers share the cost. If all have won, nobody gets anything."""
    winners = bits.size(game.winners)
    if winners < rules.players:
        for seat in range(rules.players):
            game.reward[seat] += 1 if bits.has(game.winners, seat) else -winners / (rules.players - winners)


@kernel
def forfeit(game: GameState, rules: Rules) -> None:
    end_game(game, everyone(rules) ^ team_of(rules, game.turn))
    reward_winners(game, rules)
    allow_nothing(game)


@kernel
def write_score(observation: Array, at: int, score: int) -> None:
    """A score takes two bytes, the high one first."""
    observation[at] = score >> 8
    observation[at + 1] = score & 255


@inlined
def write_row(observation: Array, at: int, row: Array) -> None:
    for place in range(len(row)):
        observation[at + place] = row[place]


@inlined
def know_the_basics(game: GameState, seat: int, known: Knowledge) -> None:
    known.seat, known.history_count = seat, game.history_count
    known.turn = seat if seat == game.turn and game.status == RUNNING else NOBODY
    write_row(known.score, 0, game.score)
    for event in range(HISTORY):
        write_row(known.history[event], 0, game.history[event])
