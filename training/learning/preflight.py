"""Checks all of a config that its types cannot, before a run starts or a folder is made."""

import torch

import uno_env
from agents.importing import find
from agents.networks import NetworkAgent
from agents.networks.cards.agent import CardsAgent
from agents.networks.encoders import first_view
from agents.networks.recurrent import RecurrentAgent
from training.learning.base import learner_of
from training.learning.config import SELF, SNAPSHOTS, Config
from training.learning.hardware import find_device
from training.learning.learners import LEARNERS
from uno_env.inputs.checks import InputError, brief, within
from uno_env.inputs.memory import require_memory

WORKER_BYTES = 400e6
"""Torch and numba, before any work."""


def with_learner_checked(config: Config) -> Config:
    """With the learner's defaults filled in."""
    kind = learner_of(config)
    settings = kind.settings_of(config)
    if config.workers > 1 and not kind.data_parallel:
        raise InputError(
            f"must be 1 with `algorithm: {config.algorithm}`, which is not data-parallel", ("workers",)
        )
    kind.check(config)
    whole = settings.model_dump(mode="json", by_alias=True) if kind.section == "learner" else {}
    unset = {} if "temperature" in config.network.model_fields_set else {"temperature": kind.temperature}
    return config.model_copy(update={"learner": whole, "network": config.network.model_copy(update=unset)})


def check_names(config: Config, fresh: bool) -> None:
    """Load every agent, function and network that it names."""
    games = config.games_to_check()
    opponents = [(("opponents", name), name) for name in config.opponents if name not in (SELF, SNAPSHOTS)]
    judges = [(("evaluation", "opponents", i), name) for i, name in enumerate(config.evaluation.opponents)]
    for place, name in [*opponents, *judges]:
        with within(*place):
            agent = config.load_agent(name)
            for game in games:
                agent.traits.check(game)
    with within("shaping"):
        if config.shaping and not callable(find(config.shaping)):
            raise InputError(f"{config.shaping} is no function")
    policy = learner_of(config).new_policy(config, fresh)
    with within("network", "kind"):
        if isinstance(policy, RecurrentAgent) and config.algorithm in LEARNERS:
            raise InputError(f"has a memory, which `algorithm: {config.algorithm}` does not carry")
        _check_outputs(policy, first_view(games[0]))
    if config.network.calibration and not isinstance(policy, CardsAgent):
        raise InputError(f"is for `cards`, not for {policy.architecture['kind']}", ("network", "calibration"))
    if unread := [
        game for game in games if not policy.reads(game) or game.action_count != games[0].action_count
    ]:
        problem = f"one {policy.architecture['kind']} network cannot read both {games[0]!r} and {unread[0]!r}"
        advice = "`cards` learns any UNO games together, and `lines` Your Call with one deck and hand size"
        raise InputError(f"{problem}; {advice}", ("vary",))


def _check_outputs(policy: NetworkAgent, view: uno_env.View) -> None:
    if isinstance(policy, RecurrentAgent):
        policy.act(view)  # which checks them
        return
    outputs = policy.forward(torch.from_numpy(policy.inputs(view)), torch.from_numpy(view.action_mask))
    if not isinstance(outputs, tuple | list) or len(outputs) != 2 or not all(map(torch.is_tensor, outputs)):
        raise InputError(f"must map (observation, action_mask) to (logits, value), not to {brief(outputs)}")
    logits, value = outputs
    if logits.shape != view.action_mask.shape or value.numel() != len(view):
        problem = f"must give logits (B, {view.game.action_count}) and values (B,), not {tuple(logits.shape)}"
        raise InputError(f"{problem} and {tuple(value.shape)} for B = {len(view)}")


def check_machine(config: Config, local_workers: int) -> None:
    find_device(config.device)
    network, learning = config.network, learner_of(config).memory(config)
    weights = network.width * (config.load_game().layout.size + network.depth * network.width)
    needs = {place: size * local_workers / config.workers for place, size in learning.items()}
    needs["network", "width"] = local_workers * weights * 8 * (4 + config.snapshots.keep)
    needs[("workers",)] = local_workers * WORKER_BYTES
    require_memory("the run", sum(needs.values()), max(needs, key=lambda place: needs[place]))
