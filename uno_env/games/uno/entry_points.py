"""The shared loops, compiled with this game's kernels. Numba can cache only a function that names them."""

from uno_env.core import loop
from uno_env.core.kernels import entry_point
from uno_env.core.loop import HiddenCards, Step
from uno_env.core.structs import Array
from uno_env.games.uno.knowledge import know
from uno_env.games.uno.memory import see_table
from uno_env.games.uno.observe import observe, reveal
from uno_env.games.uno.play import play_move
from uno_env.games.uno.resample import resample
from uno_env.games.uno.rounds import begin_play, deal_game, deal_hands, leaders, resume_game
from uno_env.games.uno.worlds import deal, list_hidden


@entry_point
def step_games(
    states: Array, rules: Array, rows: Array, task: int, values: Array, skip: bool, reset: bool, step: Step
) -> None:
    loop.step_games(
        states, rules[0], rows, task, values, skip, reset, step, deal_game, resume_game, play_move, observe
    )


@entry_point
def observe_games(states: Array, rules: Array, rows: Array, seats: Array, out: Array) -> None:
    loop.observe_games(states, rules[0], rows, seats, out, observe)


@entry_point
def reveal_games(states: Array, rules: Array, rows: Array, seats: Array, out: Array) -> None:
    loop.observe_games(states, rules[0], rows, seats, out, reveal)


@entry_point
def know_games(states: Array, rules: Array, rows: Array, seats: Array, out: Array) -> None:
    loop.observe_games(states, rules[0], rows, seats, out, know)


@entry_point
def resample_games(
    states: Array, rules: Array, rows: Array, seed: int, samples: Array, scratch: Array
) -> None:
    loop.resample_games(states, rules[0], rows, seed, samples, scratch, resample)


@entry_point
def deal_worlds(
    states: Array, rules: Array, rows: Array, seed: int, odds: Array, samples: Array, scratch: Array
) -> None:
    loop.deal_worlds(states, rules[0], rows, seed, odds, samples, scratch, deal)


@entry_point
def list_hidden_cards(states: Array, rules: Array, out: HiddenCards, scratch: Array) -> int:
    return loop.list_hidden_cards(states, rules[0], out, scratch, list_hidden)


@entry_point
def write_leaders(states: Array, rules: Array, rows: Array, out: Array) -> None:
    for i in range(len(rows)):
        out[i] = leaders(states[rows[i]], rules[0])


@entry_point
def refresh_games(states: Array, rules: Array) -> None:
    for i in range(len(states)):
        see_table(states[i], rules[0])


@entry_point
def deal_games_in_order(states: Array, rules: Array) -> None:
    for i in range(len(states)):
        deal_hands(states[i], rules[0])
        begin_play(states[i], rules[0])
