"""The loops over an array of games. Each game calls the drivers from small entry points of its own.

`rows` lists the games to work on, and the other arrays run in step with it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from uno_env.core import bits, chance
from uno_env.core.common_rules import forfeit, is_legal, legal_action, legal_count
from uno_env.core.intrinsics import prefetch, spread
from uno_env.core.kernels import driver, entry_point, inlined, kernel
from uno_env.core.structs import (
    FORFEIT,
    HISTORY,
    RAISE,
    RUNNING,
    TERMINATED,
    TRUNCATED,
    Array,
    GameState,
    Rules,
)

Kernel = Callable[..., Any]

# What `step_games` does with each game, before it skips forced moves and reports.
MOVE, DEAL, RESUME = range(3)

LOOK_AHEAD = 2


class Step(NamedTuple):
    """What a batch reports after a move, one row for each game that was asked to move."""

    observation: Array
    """(games, D) uint8, for the seat to move."""
    action_mask: Array
    """(games, A) bool."""
    player: Array
    """(games,) int64: the seat to move."""
    game_id: Array
    """(games,) int64: the game that this seat is in."""
    reward: Array
    """(games, players) float32: what was earned since the last report."""
    terminated: Array
    """(games,) bool."""
    truncated: Array
    """(games,) bool."""
    winners: Array
    """(games, players) bool, of the games that ended."""
    scores: Array
    """(games, players) int32, of the games that ended."""


class HiddenCards(NamedTuple):
    """A row for each card of another hand that a seat to move cannot identify."""

    hand: Array
    """Its game's place times the number of other seats, plus its hand's place among those."""
    age: Array
    """Which of that hand's odds apply to it."""
    face: Array
    """What it really is."""
    copies: Array
    """(cards, faces) float32: how many cards with each face it could be."""


@kernel
def open_game(game: GameState, playing: int) -> None:
    """Forget the last game in this state. `playing` numbers the repeats of one deal."""
    game.status = RUNNING
    game.winners = game.asked_seats = game.move_count = 0
    game.game_id = chance.mix(chance.deal_key(game, chance.GAME_ID), playing)
    game.decisions[:] = 0
    game.habits[:] = 0
    game.reward[:] = 0


@kernel
def count_decision(game: GameState) -> None:
    game.asked_seats |= 1 << game.turn
    game.move_count += 1
    # Forced moves are not counted, so that agents play alike whether or not those are skipped.
    game.decisions[game.turn] += legal_count(game) > 1


@inlined
def clear_outcomes(step: Step) -> None:
    step.reward[:] = 0
    step.terminated[:] = 0
    step.truncated[:] = 0
    step.winners[:] = 0
    step.scores[:] = 0


@inlined
def has_outcome(game: GameState, rules: Rules) -> bool:
    """Unless rounds pay points, only the end of a game has one."""
    return game.status != RUNNING or rules.points_reward


@inlined
def write_outcome(game: GameState, rules: Rules, step: Step, i: int) -> None:
    step.terminated[i] = game.status == TERMINATED
    step.truncated[i] = game.status == TRUNCATED
    for seat in range(rules.players):
        step.reward[i, seat] = game.reward[seat]
        step.winners[i, seat] = bits.has(game.winners, seat)
        step.scores[i, seat] = 0 if game.status == RUNNING else game.score[seat]


@inlined
def write_mask(game: GameState, seat: int, mask: Array) -> None:
    to_move = seat == game.turn
    low, high = game.legal[0] * to_move, game.legal[1] * to_move
    if len(mask) < 8:
        for action in range(len(mask)):
            mask[action] = bits.has(low, action)
        return
    done = 0
    if len(mask) >= 64:
        spread(mask, 0, 64, (low,), 1)
        done = 64
    for start in range(done, len(mask), 8):
        first = min(start, len(mask) - 8)  # the last eight may overlap those before
        byte = high >> first - 64 if first >= 64 else bits.shifted_down(low, first) | high << 1 << 63 - first
        spread(mask, first, 8, (byte,), 1)


@inlined
def load_ahead(games: Array, rules: Rules, rows: Array, i: int) -> None:
    """States lie too far apart for the processor to guess the next one."""
    if i + LOOK_AHEAD < len(rows):
        for line in range(rules.hot_line_count):
            prefetch(games, rows[i + LOOK_AHEAD], rules.hot_lines[line])


@driver
def skip_forced_moves(game: GameState, rules: Rules, play: Kernel) -> None:
    while legal_count(game) == 1:
        game.move_count += 1
        play(game, rules, legal_action(game, 0))


@driver
def step_games(
    games: Array,
    rules: Rules,
    rows: Array,
    task: int,
    values: Array,
    skip_forced: bool,
    autoreset: bool,
    step: Step,
    deal: Kernel,
    resume: Kernel,
    play: Kernel,
    observe: Kernel,
) -> None:
    """Move, deal or resume each game, and report. `values` are actions, or else each deal's `playing`."""
    clear_outcomes(step)
    for i in range(len(rows)):
        load_ahead(games, rules, rows, i)
        game = games[rows[i]]
        if task == DEAL:
            open_game(game, values[i])
            deal(game, rules)
        elif task == RESUME:
            open_game(game, values[i])
            resume(game, rules)
        elif game.status == RUNNING:
            count_decision(game)
            if rules.on_illegal == FORFEIT and not is_legal(game, values[i]):
                forfeit(game, rules)
            else:
                play(game, rules, values[i])
        if skip_forced:
            skip_forced_moves(game, rules, play)
        if has_outcome(game, rules):
            write_outcome(game, rules, step, i)
            game.reward[:] = 0

        if autoreset and game.status != RUNNING:
            game.deal = game.next_deal
            game.next_deal += len(games)
            open_game(game, 0)
            deal(game, rules)
            if skip_forced:
                skip_forced_moves(game, rules, play)
            if game.status != RUNNING:
                # Every move of the new game is forced. A row reports one end a step, so ask for its first.
                open_game(game, 0)
                deal(game, rules)

        step.player[i] = game.turn
        step.game_id[i] = game.game_id
        if step.observation.shape[1]:
            observe(game, rules, game.turn, step.observation[i])
            write_mask(game, game.turn, step.action_mask[i])


@driver
def observe_games(games: Array, rules: Rules, rows: Array, seats: Array, out: Array, observe: Kernel) -> None:
    for i in range(len(rows)):
        load_ahead(games, rules, rows, i)
        observe(games[rows[i]], rules, seats[i], out[i])


@entry_point
def report_standing(games: Array, rules: Array, step: Step) -> None:
    """The outcomes of all games as they stand. What they have earned waits for their next move."""
    for i in range(len(games)):
        write_outcome(games[i], rules[0], step, i)
        step.reward[i][:] = 0


@entry_point
def write_masks(games: Array, rows: Array, seats: Array, out: Array) -> None:
    for i in range(len(rows)):
        write_mask(games[rows[i]], seats[i], out[i])


@entry_point
def find_refused_action(games: Array, rules: Array, rows: Array, actions: Array) -> int:
    """The place of the first action that must raise, or -1. Finished games ignore theirs."""
    for i in range(len(rows)):
        game, action = games[rows[i]], actions[i]
        if game.status == RUNNING:
            if not 0 <= action < rules[0].action_count:
                return i
            if rules[0].on_illegal == RAISE and not is_legal(game, action):
                return i
    return -1


@inlined
def random_action(low: int, high: int, preferred: int, key: int) -> int:
    """Any of the `preferred` actions in the set `low`, else any in the two sets, and 0 if they are empty."""
    none_preferred = low & preferred == 0
    low, high = low & preferred | low * none_preferred, high * none_preferred
    count = bits.size(low) + bits.size(high)
    return bits.nth_of_two(low, high, chance.below(key, count)) * (count > 0)


@entry_point
def choose_randomly(games: Array, rules: Array, rows: Array, actions: Array) -> None:
    """The `random` bot, with a stream of chance that needs no agent."""
    for i in range(len(rows)):
        game = games[rows[i]]
        key = chance.decision_key(game, game.turn, chance.RANDOM_MOVES)
        actions[i] = random_action(game.legal[0], game.legal[1], rules[0].plays, key)


@entry_point
def write_decision_keys(games: Array, rows: Array, seats: Array, seed: int, keys: Array) -> None:
    for i in range(len(rows)):
        keys[i] = chance.decision_key(games[rows[i]], seats[i], seed)


SCRATCH = (16, 128)
"""The shape of the int64 array that a game may work in."""


@kernel
def forget_origin(game: GameState, seed: int, sample: int) -> None:
    """Replace all that tells of the real game's deal, and of its moves, by what the seat to move can see."""
    for place in range(game.history_count, HISTORY):
        game.history[place][:] = 0
    key = chance.mix(seed, game.turn)
    for event in game.history:
        key = chance.mix(key, event[0] << 24 | event[1] << 16 | event[2] << 8 | event[3])
    game.seed, game.deal, game.next_deal = chance.mix(key, sample), 0, 1
    game.stream = chance.deal_key(game, chance.RESAMPLING)
    open_game(game, 0)


@driver
def resample_games(
    games: Array, rules: Rules, rows: Array, seed: int, samples: Array, scratch: Array, resample: Kernel
) -> None:
    """Fill `samples` with equally many for each of the rows. `resample` deals what its mover cannot see."""
    count = len(samples) // len(rows)
    for i in range(len(samples)):
        samples[i] = games[rows[i // count]]
        forget_origin(samples[i], seed, i % count)
        resample(samples[i], rules, scratch)


@driver
def deal_worlds(
    games: Array,
    rules: Rules,
    rows: Array,
    seed: int,
    odds: Array,
    samples: Array,
    scratch: Array,
    deal: Kernel,
) -> None:
    """The same by each row's `odds`. `deal` may keep its work in `scratch` from a row's first sample on."""
    count = len(samples) // len(rows)
    for i in range(len(samples)):
        samples[i] = games[rows[i // count]]
        forget_origin(samples[i], seed, i % count)
        deal(samples[i], rules, odds[i // count], i % count == 0, scratch)


@driver
def list_hidden_cards(
    games: Array, rules: Rules, out: HiddenCards, scratch: Array, add_to_list: Kernel
) -> int:
    count = 0
    for i in range(len(games)):
        count = add_to_list(games[i], rules, i * (rules.players - 1), count, out, scratch)
    return count
