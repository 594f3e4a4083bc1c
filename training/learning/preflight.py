"""Checks all of a config that its types cannot, before a run starts or a folder is made."""

from pathlib import Path

import psutil
import torch

import uno_env
from agents.importing import find
from agents.networks import NetworkAgent
from agents.networks.building import first_view
from training.learning.base import learner_of
from training.learning.config import SELF, SNAPSHOTS, Config
from training.learning.hardware import find_device
from uno_env.inputs.checks import InputError, Place, brief, within

WORKER_BYTES = 400e6
"""Torch and numba, before any work."""


def check(config: Config, fresh: bool = True, local_workers: int | None = None) -> None:
    kind, game = learner_of(config), config.load_game()
    kind.check(config)
    find_device(config.device)
    _check_memory(config, kind.memory(config), config.workers if local_workers is None else local_workers)
    opponents = [(("opponents", name), name) for name in config.opponents if name not in (SELF, SNAPSHOTS)]
    judges = [(("evaluation", "opponents", i), name) for i, name in enumerate(config.evaluation.opponents)]
    for place, name in [*opponents, *judges]:
        with within(*place):
            config.load_agent(name).traits.check(game)
    with within("shaping"):
        if config.shaping and not callable(find(config.shaping)):
            raise InputError(f"{config.shaping} is no function")
    policy = kind.new_policy(config, fresh)
    with within("network", "kind"):
        _check_outputs(policy, first_view(game))


def _check_outputs(policy: NetworkAgent, view: uno_env.View) -> None:
    outputs = policy.network(torch.from_numpy(policy.inputs(view)), torch.from_numpy(view.action_mask))
    if not isinstance(outputs, tuple | list) or len(outputs) != 2 or not all(map(torch.is_tensor, outputs)):
        raise InputError(f"must map (observation, action_mask) to (logits, value), not to {brief(outputs)}")
    logits, value = outputs
    if logits.shape != view.action_mask.shape or value.numel() != len(view):
        problem = f"must give logits (B, {view.game.action_count}) and values (B,), not {tuple(logits.shape)}"
        raise InputError(f"{problem} and {tuple(value.shape)} for B = {len(view)}")


def _check_memory(config: Config, learning: dict[Place, float], local_workers: int) -> None:
    network = config.network
    weights = network.width * (config.load_game().layout.size + network.depth * network.width)
    needs = {place: size * local_workers / config.workers for place, size in learning.items()}
    needs["network", "width"] = local_workers * weights * 8 * (4 + config.snapshots.keep)
    needs[("workers",)] = local_workers * WORKER_BYTES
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
