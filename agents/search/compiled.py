"""The fast case of `move_values`: UNO played out by `cards` networks or the heuristic, all in one kernel.

It calls the entry points that a `Seating` and those agents would, so it plays the very same games. Many
roll-outs reach positions that look alike to the seat to move, so a network's answers are remembered.
"""

import functools
import threading
from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np

from agents.networks.agent import NetworkAgent
from agents.networks.cards.inputs import PAIRED_INPUTS, Folding, fold_rows, folding
from agents.networks.cards.network import CardsNetwork
from agents.networks.cards.passes import Weights, evaluate, shapes
from agents.networks.encoders import FeatureCounts
from agents.pretrained import Pretrained
from agents.sampling import sample_rows
from agents.scripted.chance import choose_evenly
from agents.scripted.heuristic import Heuristic
from agents.scripted.heuristic_uno import choose_all
from agents.search.static_value import has_static_value, write_static_values
from uno_env import Agent, Batch, Game
from uno_env.core import bits, chance
from uno_env.core.common_rules import team_of
from uno_env.core.kernels import entry_point, kernel
from uno_env.core.loop import MOVE, Step
from uno_env.core.structs import Array, new_states
from uno_env.engine.kernel_calls import new_step
from uno_env.games.uno.entry_points import reveal_games, step_games, write_leaders
from uno_env.inputs.checks import seed_key

LANES = 128
"""So many games are played side by side. One that ends makes room for the next."""
ANSWERS, BUCKETS = 2**13, 2**15
"""The most answers that are remembered, and the size of the hash table that finds them."""
TO_THE_END, IDLE, ENDLESS = -1, -1, 2**31
NO_WEIGHTS = Weights(
    *(np.zeros((0,) * len(shape), np.float32) for shape in shapes(1, 1, {}, FeatureCounts()))
)


class Player(NamedTuple):
    is_network: bool
    """Or else it is the heuristic."""
    weights: Weights
    salt: int
    """It tells these weights in this game from all others."""
    temperature: float
    key: int
    patience: int
    """As that of `Pretrained`."""


class Lanes(NamedTuple):
    """By lane."""

    states: Array
    job: Array
    """Its place among the roll-outs, or IDLE."""
    seat: Array
    made: Array
    paid: Array
    action: Array


class Work(NamedTuple):
    """By place among the lanes that are `live`, and then some arrays of one row."""

    live: Array
    actions: Array
    step: Step
    asked: Array
    """The player that must choose a move or give a value, or IDLE."""
    answer: Array
    inputs: Array
    masks: Array
    legal: Array
    number: Array
    real: Array
    full_state: Array


class Memory(NamedTuple):
    hashes: Array
    places: Array
    logits: Array
    values: Array
    used: Array


def compiled_players(agents: Sequence[Agent], game: Game) -> tuple[Player, Player] | None:
    """None unless they are one or two that the kernel can play."""
    if game.family != "uno" or len(agents) > 2 or numba.config.DISABLE_JIT:
        return None
    players = [_player(agent, game) for agent in agents]
    return (players[0], players[-1]) if players[0] and players[-1] else None


def _player(agent: Agent, game: Game) -> Player | None:
    if type(agent) is Heuristic:
        return Player(False, NO_WEIGHTS, 0, 0.0, seed_key(agent.seed), ENDLESS)
    patience = None
    if isinstance(agent, Pretrained):
        patience = agent.patience_in(game)
        agent = agent.network_for(game)
    if (
        type(agent) is NetworkAgent
        and isinstance(model := agent.model, CardsNetwork)
        and agent.is_thread_safe
    ):
        agent.check(game)
        salt, key = hash((model.stamp(), game)), seed_key(agent.seed)
        return Player(True, model.arrays(), salt, float(agent.temperature), key, patience or ENDLESS)
    return None


def compiled_values(
    worlds: Batch,
    rows: Array,
    moves: Array,
    players: tuple[Player, Player],
    plans: Array,
    horizon: int | None,
    longest: int,
) -> Array:
    """For each row and move. `plans[seat]` gives each seat's player, when the values are that seat's."""
    game, values = worlds.game, np.empty(len(rows), np.float32)
    horizon = TO_THE_END if horizon is None else horizon
    room = _room(game, threading.get_ident())
    estimates = has_static_value(game)
    _play_out(
        worlds.state, game.rules, rows, moves, players, plans, horizon, longest, estimates, *room, values
    )
    return values


@functools.lru_cache(maxsize=8)
def _room(game: Game, thread: int) -> tuple[Folding, Lanes, Work, Memory]:
    """All the arrays that the kernel works in. Threads must not share them."""

    def numbers(count: int = LANES) -> Array:
        return np.zeros(count, np.int64)

    whole_words = np.zeros((LANES, -(-game.layout.size // 8) * 8), np.uint8)
    work = Work(
        live=numbers(),
        actions=numbers(),
        step=new_step(game, LANES)._replace(observation=whole_words),
        asked=numbers(),
        answer=numbers(),
        inputs=np.zeros((LANES, PAIRED_INPUTS.size), np.uint8),
        masks=np.zeros((LANES, game.action_count), np.bool_),
        legal=numbers(game.action_count),
        number=numbers(1),
        real=np.zeros(1, np.float32),
        full_state=np.zeros((1, game.state_layout.size), np.uint8),
    )
    lanes = Lanes(
        new_states(game.dtype, LANES), numbers(), numbers(), numbers(), np.zeros(LANES, np.float32), numbers()
    )
    logits, values = np.zeros((ANSWERS, game.action_count), np.float32), np.zeros(ANSWERS, np.float32)
    return (
        folding(game, backs=True),
        lanes,
        work,
        Memory(numbers(BUCKETS), numbers(BUCKETS), logits, values, numbers(1)),
    )


@entry_point
def _play_out(
    worlds: Array,
    rules: Array,
    rows: Array,
    moves: Array,
    players: tuple[Player, Player],
    plans: Array,
    horizon: int,
    longest: int,
    has_static: bool,
    folds: Folding,
    lanes: Lanes,
    work: Work,
    memory: Memory,
    out: Array,
) -> None:
    started, step = 0, work.step
    lanes.job[:] = IDLE
    while True:
        count = 0
        for lane in range(LANES):
            if lanes.job[lane] == IDLE and started < len(rows):
                lanes.states[lane] = worlds[rows[started]]
                lanes.job[lane], lanes.seat[lane] = started, lanes.states[lane].turn
                lanes.action[lane], lanes.made[lane], lanes.paid[lane] = moves[started], 0, 0
                started += 1
            work.live[count], work.actions[count] = lane, lanes.action[lane]
            count += lanes.job[lane] != IDLE
        if not count:
            return
        # As variables, these have the types for which Python has `step_games` compiled already.
        task, skip_forced, autoreset = MOVE + 0 * count, count > 0, count < 0
        step_games(lanes.states, rules, work.live[:count], task, work.actions, skip_forced, autoreset, step)

        for i in range(count):
            lane = work.live[i]
            lanes.made[lane] += 1
            lanes.paid[lane] += step.reward[i, lanes.seat[lane]]
            work.asked[i] = plans[lanes.seat[lane], step.player[i]]
            is_late = (
                horizon != TO_THE_END and lanes.made[lane] > longest and step.player[i] != lanes.seat[lane]
            )
            if step.terminated[i] or step.truncated[i] or is_late:
                out[lanes.job[lane]] = (
                    _share(rules, lanes, work, i) if horizon == TO_THE_END else lanes.paid[lane]
                )
                work.asked[i] = lanes.job[lane] = IDLE
        for place in range(len(players)):
            player = players[place]
            if player.is_network:
                _evaluate(player, place, count, folds, lanes, work, memory)
            for i in range(count):
                if work.asked[i] != place:
                    continue
                lane = work.live[i]
                if (
                    horizon != TO_THE_END
                    and lanes.made[lane] > horizon
                    and step.player[i] == lanes.seat[lane]
                ):
                    value = _estimate(player, rules, has_static, lanes, work, memory, i)
                    out[lanes.job[lane]], lanes.job[lane] = lanes.paid[lane] + value, IDLE
                else:
                    _choose(player, rules, lanes, work, memory, i)


@kernel
def _share(rules: Array, lanes: Lanes, work: Work, i: int) -> float:
    """Of the win, in a game that is over."""
    work.number[0] = lanes.states[work.live[i]].winners
    if work.step.truncated[i]:
        write_leaders(lanes.states, rules, work.live[i : i + 1], work.number)
    return bits.size(work.number[0] & team_of(rules[0], lanes.seat[work.live[i]])) / bits.size(work.number[0])


@kernel
def _evaluate(
    player: Player, place: int, count: int, folds: Folding, lanes: Lanes, work: Work, memory: Memory
) -> None:
    """Find this player's answers in the memory, after adding those that it lacks."""
    if memory.used[0] + count > ANSWERS:
        memory.hashes[:] = 0
        memory.used[0] = 0
    first, new, seen = memory.used[0], 0, work.step.observation
    for i in range(count):
        if work.asked[i] != place:
            continue
        legal, words = lanes.states[work.live[i]].legal, seen[i].view(np.int64)
        key = chance.mix(chance.mix(player.salt, legal[0]), legal[1])
        for word in range(len(words)):
            key ^= chance.mix(words[word], word)
        bucket = key % BUCKETS
        if memory.hashes[bucket] != key:
            memory.hashes[bucket], memory.places[bucket] = key, first + new
            inputs = work.inputs[new : new + 1]
            fold_rows(seen[i : i + 1], folds.constant, folds.targets, folds.sources, folds.factors, inputs)
            for action in range(work.masks.shape[1]):
                work.masks[new, action] = work.step.action_mask[i, action]
            new += 1
        work.answer[i] = memory.places[bucket]
    evaluate(
        player.weights,
        work.inputs[:new],
        work.masks[:new],
        memory.logits[first : first + new],
        memory.values[first : first + new],
    )
    memory.used[0] += new


@kernel
def _estimate(
    player: Player, rules: Array, has_static: bool, lanes: Lanes, work: Work, memory: Memory, i: int
) -> float:
    work.real[0] = 0
    if player.is_network:
        work.real[0] = memory.values[work.answer[i]]
    elif has_static:
        reveal_games(lanes.states, rules, work.live[i : i + 1], work.step.player[i : i + 1], work.full_state)
        write_static_values(rules, work.full_state, work.real)
    return work.real[0]


@kernel
def _choose(player: Player, rules: Array, lanes: Lanes, work: Work, memory: Memory, i: int) -> None:
    lane, step = work.live[i], work.step
    mask, action = step.action_mask[i : i + 1], lanes.action[lane : lane + 1]
    work.number[0] = chance.decision_key(lanes.states[lane], step.player[i], player.key)
    waits = lanes.states[lane].moves // player.patience
    if waits > 1:
        choose_evenly(mask, rules[0].plays, work.number, action)
    elif player.is_network and not waits:
        logits = memory.logits[work.answer[i] : work.answer[i] + 1]
        sample_rows(logits, mask, work.number, player.temperature, work.legal, action, work.real)
    else:
        choose_all(rules, step.observation[i : i + 1], mask, work.number, work.legal, action)
