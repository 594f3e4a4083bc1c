"""The shared loops, compiled with this game's kernels. Numba can cache only a function that names them."""

from uno_env.core import loop
from uno_env.core.kernels import entry_point
from uno_env.core.loop import HiddenCards, Step
from uno_env.core.structs import Array
from uno_env.games.your_call.knowledge import know
from uno_env.games.your_call.observe import observe, reveal
from uno_env.games.your_call.play import deal_game, play_move, resume_game
from uno_env.games.your_call.resample import resample
from uno_env.games.your_call.worlds import deal, list_hidden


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
def refresh_games(states: Array, rules: Array) -> None:
    for i in range(len(states)):
        resume_game(states[i], rules[0])
