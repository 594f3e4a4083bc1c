"""How the settings that a config leaves out follow its run. `results/grid.md` has the evidence."""

import math
from typing import Any

from training.learning.config import Config

ROLLOUT_FOR_A_MILLION = 4096
"""It grows as the root of the run's length, and so does the number of updates."""
SMALLEST_ROLLOUT, LARGEST_ROLLOUT, LARGEST_MINIBATCH = 1024, 2**16, 4096
MINIBATCHES, DECISIONS_IN_A_GAME = 4, 32
"""Of a roll-out. With far fewer decisions in each game, values lean on each other, and drift."""
GENTLE = 0.02
RESPONSE = {
    "games": 512,
    "rollout": 16_384,
    "minibatch": 2048,
    "learning_rate": 0.008,
    "warmup": 100_000,
    "lead_in": 64,
    "entropy": 0.1,
    "final_entropy": 0.02,
    "gae_lambda": 0.9,
    "discount": 1,
}
"""PPO's settings for attacking an agent. Attacks are a yardstick, so these never follow the run."""


def batch_sizes(config: Config, given: dict[str, Any], share: float = 1) -> dict[str, Any]:
    """`rollout`, `minibatch` and `games`, to suit whichever of them are `given`."""
    usual = _power_of_two(share * ROLLOUT_FOR_A_MILLION * math.sqrt(config.steps / 1e6))
    usual = min(max(usual, SMALLEST_ROLLOUT) * (2 if config.vary else 1), LARGEST_ROLLOUT)
    in_a_game = min(DECISIONS_IN_A_GAME, _power_of_two(game_length(config) / 2))
    least = max(given.get("minibatch", 0), given.get("games", 0) * in_a_game // 2, config.workers)
    rollout = given.get("rollout", max(usual, least))
    return {
        "rollout": rollout,
        "minibatch": min(max(min(rollout // MINIBATCHES, LARGEST_MINIBATCH), config.workers, 2), rollout),
        "games": min(max(rollout // in_a_game, config.workers), 2**20),
    }


def learning_rate(config: Config, for_a_million: float, gentle: float = GENTLE) -> float:
    """Ten times the steps take about two thirds of it. Finished weights go on with the `gentle` share."""
    rate = for_a_million * max(config.steps / 1e6, 1) ** -0.2
    return rounded(rate * (gentle if config.network.weights else 1))


def game_length(config: Config) -> int:
    """Roughly the decisions of a game between two seats, or in UNO of one round."""
    options = config.load_game().options
    return options["hand_size"] * (6 * options["rounds"] if "rounds" in options else 9)


def rounded(number: float) -> float:
    return float(f"{number:.2g}")


def _power_of_two(number: float) -> int:
    return 2 ** round(math.log2(number))
