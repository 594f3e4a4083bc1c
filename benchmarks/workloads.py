"""The work that is timed. Each function sets something up, and returns a call that does a little of it.

That call returns how many moves or games it has made.
"""

import atexit
import importlib
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uno_env
from training.tournament import tournament

Work = Callable[[], int]


def batch(game: str, games: int = 1024, observe: bool = True, engine: Any = uno_env, **settings: Any) -> Work:
    """As a user gets it: the public step, the `random` bot, and fresh arrays."""
    many = engine.batch(game, games=games, **settings)
    many.reset()

    def work() -> int:
        many.step(many.random_actions(), observe=observe)
        return games

    for _ in range(200):  # into the usual mix of young and old games
        work()
    return work


def engine_without_options() -> Any:
    """A copy of `uno_env` whose UNO kernels have the default of each option as a constant."""
    defaults = uno_env.load_game("classic").rules[0]
    options = "teams|points_reward|target_score|first_card_acts|must_play|draw_until_playable|wild_draw"
    option = re.compile(rf"rules\.({options}|manual_call|stacking|seven_zero|jump_in)\b")
    source, folder = Path(uno_env.__file__).parent, Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    for file in source.rglob("*.py"):
        text = file.read_text(encoding="utf-8").replace("uno_env", "plain_env").replace('"uno/', '"plain/')
        # Types that only look like the original's would slow down numba's choice of a compiled function.
        text = re.sub(r"\b(Step|next_deal|hot_line_count)\b", r"\1_copy", text)
        if "@kernel" in text and file.parent.name == "uno":
            text = option.sub(lambda found: repr(defaults[found[1]].item()), text)
        copy = folder / "plain_env" / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(text, encoding="utf-8")
    sys.path.append(str(folder))
    return importlib.import_module("plain_env")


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


def our_tournament(games: int = 100_000) -> Work:
    """All of the command's work: the games, `games.csv`, the ratings and the report."""

    def work() -> int:
        with tempfile.TemporaryDirectory() as folder:
            return tournament(["heuristic", "random"], games=games, out=folder, progress=False).summary[
                "games"
            ]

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


def rlcard_tournament() -> Work:
    """Its rule agent against its random agent, as ours is `heuristic` against `random`."""
    import rlcard
    from rlcard.agents.random_agent import RandomAgent
    from rlcard.models.uno_rule_models import UNORuleAgentV1
    from rlcard.utils import tournament as their_tournament

    env = rlcard.make("uno", config={"seed": 0})
    env.set_agents([UNORuleAgentV1(), RandomAgent(env.num_actions)])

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
