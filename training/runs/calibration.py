"""Fits a finished policy's value to what it earns against itself. Its moves stay as they are.

A value from training is that of the mix of opponents, of the sampled policy, and of the price of stalling.
"""

import numpy as np

import uno_env
from agents.networks import NetworkAgent
from agents.networks.cards.network import CardsNetwork
from training.learning import variety
from training.learning.config import Config
from training.learning.policies import training_seed
from uno_env.core.structs import Array

GAMES_AT_ONCE, GAMES_OF_ONE_KIND = 2000, 100
"""The second is for `vary`, where many kinds of game matter more than many games of each."""
RIDGE = 1e-4
"""The pull towards the trained weights, which decides for units that these games never use."""


def can_calibrate(agent: NetworkAgent) -> bool:
    return isinstance(agent.model, CardsNetwork)


def calibrate(agent: NetworkAgent, config: Config) -> None:
    """Least squares on the last layer, over `network.calibration` games."""
    seed = training_seed(config, config.workers)
    trained = agent.network.get_parameter("table_to_value").detach().numpy()
    rng, size = np.random.default_rng(seed), GAMES_OF_ONE_KIND if config.vary else GAMES_AT_ONCE
    moments = []
    for start in range(0, config.network.calibration, size):
        game = variety.draw(config.load_game(), config.vary, rng)
        moments.append(
            _moments(agent, game, min(size, config.network.calibration - start), seed + start, len(trained))
        )
    of_codes, with_rewards = (np.mean(part, axis=0) for part in zip(*moments, strict=True))
    trained[:] = np.linalg.solve(of_codes + RIDGE * np.eye(len(trained)), with_rewards + RIDGE * trained)


def _moments(
    agent: NetworkAgent, game: uno_env.Game, games: int, seed: int, width: int
) -> tuple[Array, Array]:
    """Means over all decisions: of a code's outer product, and of a code times the reward still to come."""
    assert isinstance(agent.model, CardsNetwork)
    seating = uno_env.Seating(uno_env.batch(game, games, seed=seed, autoreset=False, skip_forced=True), [])
    seating.reset([uno_env.CALLER] * game.players)
    of_codes = np.zeros((width, width))
    with_paid = np.zeros(width)
    sums = np.zeros((games, game.players, width))
    decisions = 0
    while len(rows := seating.waiting()):
        view = seating.batch.view(rows)
        logits, codes = agent.model.logits_and_codes(view)
        of_codes += codes.T @ codes
        with_paid += seating.returns[rows, view.seat] @ codes
        sums[rows, view.seat] += codes
        decisions += len(rows)
        seating.step(agent.pick(view, logits))
    with_rewards = np.tensordot(seating.returns, sums) - with_paid
    return of_codes / max(decisions, 1), with_rewards / max(decisions, 1)
