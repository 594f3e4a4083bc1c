"""The engine's work that is timed. Each function sets something up, and returns the `Work`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import uno_env
from benchmarks.timing import Work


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


WORKLOADS: dict[str, Callable[[], Work]] = {
    **{name: partial(batch, name) for name in ("classic", "flip", "your_call")},
    "16,384 games": partial(batch, "classic", 16_384),
    "one env": partial(pettingzoo, "classic"),
}
