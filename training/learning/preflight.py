"""Checks all of a config that its types cannot, before a run starts or a folder is made."""

from pathlib import Path

import psutil
import torch

import agents
import uno_env
from agents.importing import find, one_line
from agents.networks import NetworkAgent
from training.learning.config import SELF, SNAPSHOTS, Config
from training.learning.hardware import find_device
from training.learning.policies import new_policy
from uno_env.engine.view import check_agent
from uno_env.inputs.checks import InputError

WORKER_BYTES = 400e6
"""Torch and numba, before any work."""


def check(config: Config, fresh: bool = True, local_workers: int | None = None) -> None:
    find_device(config.device)
    if config.algorithm == "sb3" and config.precision == "bfloat16":
        raise InputError("`algorithm: sb3` trains in float32 only", ("precision",))
    _check_memory(config, config.workers if local_workers is None else local_workers)
    game = config.rules
    opponents = [(("opponents", name), name) for name in config.opponents if name not in (SELF, SNAPSHOTS)]
    judges = [(("evaluation", "opponents", i), name) for i, name in enumerate(config.evaluation.opponents)]
    for place, name in [*opponents, *judges]:
        try:
            check_agent(agents.load(name), game)
        except ValueError as error:
            raise InputError(str(error), place) from None
    if config.shaping:
        try:
            if not callable(find(config.shaping)):
                raise ValueError(f"{config.shaping} is no function")
        except ValueError as error:
            raise InputError(str(error), ("shaping",)) from None
    _check_outputs(new_policy(config, fresh), game)


def _check_outputs(policy: NetworkAgent, game: uno_env.Game) -> None:
    batch = uno_env.batch(game, games=3)
    batch.reset()
    view = batch.view()
    try:
        logits, value = policy.network(
            torch.from_numpy(policy.inputs(view)), torch.from_numpy(view.action_mask)
        )
        fits = logits.shape == view.action_mask.shape and value.numel() == len(view)
    except Exception as error:
        problem = f"must map (observation, action_mask) to (logits, value), but: {one_line(error)}"
        raise InputError(problem, ("network", "kind")) from error
    if not fits:
        problem = f"must give logits (B, {game.action_count}) and values (B,), not {tuple(logits.shape)}"
        raise InputError(f"{problem} and {tuple(value.shape)} for B = 3", ("network", "kind"))


def _check_memory(config: Config, local_workers: int) -> None:
    game, ppo, network = config.rules, config.ppo, config.network
    row = (game.layout.size + 5 * game.action_count + 64) * (2 if config.algorithm == "sb3" else 1)
    weights = network.width * (game.layout.size + network.depth * network.width)
    activations = 16 * (game.layout.size + game.action_count + network.width * (network.depth + 3))
    share = local_workers / config.workers
    needs = {
        ("ppo", "games"): share
        * ppo.games
        * (3 * game.dtype.itemsize + game.players * row + activations / 2),
        ("ppo", "rollout"): share * ppo.rollout * row,
        ("ppo", "minibatch"): share * ppo.minibatch * activations,
        ("network", "width"): local_workers * weights * 8 * (4 + config.snapshots.keep),
        ("workers",): local_workers * WORKER_BYTES,
    }
    needed, available = sum(needs.values()), memory_limit()
    if needed > available:
        problem = (
            f"the run needs about {needed / 1e9:,.1f} GB of memory; the limit is {available / 1e9:.1f} GB"
        )
        raise InputError(problem, max(needs, key=lambda place: needs[place]))


def memory_limit() -> int:
    """The machine's memory, or less where this process is capped."""
    limits = [psutil.virtual_memory().total]
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    container = Path("/sys/fs/cgroup/memory.max")
    if container.exists() and (text := container.read_text().strip()).isdecimal():
        limits.append(int(text))
    return min(limit for limit in limits if limit > 0)
