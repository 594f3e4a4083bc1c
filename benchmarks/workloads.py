"""The work that the speed benchmark times, ours and our peers'. Each function sets it up, and returns it."""

import random
import tempfile
from typing import Any

import training
import uno_env
from benchmarks.timing import Work
from training.tournament import tournament


def batch(game: str, games: int = 1024, observe: bool = True, **settings: Any) -> Work:
    """As a user gets it: the public step, the `random` bot, and fresh arrays."""
    many = uno_env.batch(game, games=games, **settings)
    many.reset()

    def work() -> int:
        many.step(many.random_actions(), observe=observe)
        return games

    for _ in range(200):  # into the usual mix of young and old games
        work()
    return work


def pettingzoo(game: str) -> Work:
    env = uno_env.env(game)
    env.reset(seed=0)

    def work() -> int:
        moves = 0
        env.reset()
        for agent in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(env.action_space(agent).sample(observation["action_mask"]))
                moves += 1
        return moves

    return work


def win_rate(agent: Any, opponent: Any, game: str, games: int) -> Work:
    return lambda: training.win_rate(agent, opponent, game, games).games


def whole_tournament(agent: str, opponent: str, game: str, games: int) -> Work:
    """All of the command's work: starting the bots, the games, `games.csv`, the ratings and the report."""

    def work() -> int:
        with tempfile.TemporaryDirectory() as folder:
            tournament({"one": agent, "other": opponent}, game, games=games, out=folder, progress=False)
        return games

    return work


def rlcard_steps() -> Work:
    import rlcard

    env, rng = rlcard.make("uno", config={"seed": 0}), random.Random(0)

    def work() -> int:
        moves, (state, _) = 0, env.reset()
        while not env.is_over():
            state, _ = env.step(rng.choice(list(state["legal_actions"])))
            moves += 1
        return moves

    return work


def rlcard_tournament(against_itself: bool = False) -> Work:
    """The games of its rule agent, against its random agent or itself."""
    import rlcard
    from rlcard.agents.random_agent import RandomAgent
    from rlcard.models.uno_rule_models import UNORuleAgentV1
    from rlcard.utils import tournament as their_tournament

    env = rlcard.make("uno", config={"seed": 0})
    env.set_agents([UNORuleAgentV1(), UNORuleAgentV1() if against_itself else RandomAgent(env.num_actions)])

    def work() -> int:
        their_tournament(env, 20)
        return 20

    return work


def _crazy_eights() -> Any:
    import pyspiel

    return pyspiel.load_game("crazy_eights", {"players": 2, "use_special_cards": True, "reshuffle": True})


def openspiel_from_python() -> Work:
    game, rng = _crazy_eights(), random.Random(0)

    def work() -> int:
        moves, state = 0, game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                moves += 1
            state.apply_action(rng.choice(state.legal_actions()))
        return moves

    return work


def openspiel_rollouts() -> Work:
    """A search of two simulations runs its C++ roll-outs twice. Their mean length comes from its own bots."""
    import pyspiel

    game, rng, rollouts = _crazy_eights(), random.Random(0), 200
    dealt, bots = game.new_initial_state(), [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]
    while dealt.is_chance_node():
        dealt.apply_action(rng.choice(dealt.legal_actions()))
    moves = 0
    for seed in range(5000):
        pyspiel.evaluate_bots(state := dealt.clone(), bots, seed)
        moves += sum(step.player >= 0 for step in state.full_history())
    search = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(rollouts, 0), 1.0, 2, 100, False, 0, False)

    def work() -> int:
        search.step(dealt)
        return round(2 * rollouts * moves / 5000)

    return work
