"""Checks all of a config that its types cannot, before a run starts or a folder is made."""

from typing import Any

import torch

import uno_env
from agents.bots.importing import find
from agents.names import load_player
from agents.networks import NetworkAgent
from agents.networks.encoders import first_view
from training.evaluation.exact import solvable_size
from training.learning.base import learner_of
from training.learning.config import LEARNERS, SELF, SNAPSHOTS, Config, Evaluation
from training.learning.hardware import find_device, has_bfloat16
from training.learning.policies import new_policy, resolved_network
from training.runs.calibration import can_calibrate
from training.settings.sections import Section
from uno_env.engine.batching import bytes_of_a_row
from uno_env.inputs.checks import InputError, brief, within
from uno_env.inputs.memory import require_memory

EVALUATIONS, LEAST_STEPS_APART = 5, 20_000


def resolved(config: Config, fresh: bool) -> Config:
    """With all that it leaves out filled in, as a run folder stores it."""
    kind = learner_of(config)
    settings, network = kind.settings_of(config), resolved_network(config, kind.network_kind, fresh)
    with within(kind.section):
        settings = _filled(settings, kind.defaults(config, _given(settings)))
    has_guesses = config.load_game().guess_actions is not None
    temperature = float(has_guesses) if kind.temperature is None else kind.temperature
    every = min(max(config.steps // EVALUATIONS, LEAST_STEPS_APART), Evaluation().every)
    sections = {
        kind.section: settings if kind.section == "ppo" else settings.model_dump(mode="json", by_alias=True),
        "network": _filled(network, {"temperature": temperature}),
        "evaluation": _filled(config.evaluation, {"every": every}),
    }
    config = config.model_copy(update=sections)
    if config.workers > 1 and not kind.data_parallel:
        raise InputError(
            f"must be 1 with `algorithm: {config.algorithm}`, which is not data-parallel", ("workers",)
        )
    kind.check(config)
    return config


def _given(section: Section) -> dict[str, Any]:
    return {key: getattr(section, key) for key in section.model_fields_set}


def _filled(section: Section, defaults: dict[str, Any]) -> Section:
    if unknown := defaults.keys() - type(section).model_fields.keys():
        raise InputError(f"has no setting {brief(min(unknown))}, for which the learner gives a default")
    return section.model_copy(update=defaults | _given(section))


def on_this_machine(config: Config, local_workers: int) -> Config:
    """With the precision that `auto` means here. A batch or a roll-out that cannot fit is refused."""
    device, kind, game = find_device(config.device), learner_of(config), config.load_game()
    settings, share = kind.settings_of(config), local_workers / config.workers
    for key, row_bytes in (
        ("games", bytes_of_a_row(game)),
        ("rollout", game.layout.size + game.action_count),
    ):
        if isinstance(rows := getattr(settings, key, None), int):
            require_memory("the run", share * rows * row_bytes, (kind.section, key))
    if config.precision != "auto":
        return config
    # `cards` plays in float32 kernels, and PPO's ratio would take the other rounding for a change of policy.
    is_mixed = kind.mixed_precision and has_bfloat16(device) and config.network.kind != "cards"
    return config.model_copy(update={"precision": "bfloat16" if is_mixed else "float32"})


def check_names(config: Config, fresh: bool) -> None:
    """Load every agent, function and network that it names."""
    games = config.games_to_check()
    opponents = [(("opponents", name), name) for name in config.opponents if name not in (SELF, SNAPSHOTS)]
    judges = [(("evaluation", "opponents", i), name) for i, name in enumerate(config.evaluation.opponents)]
    for place, name in [*opponents, *judges]:
        with within(*place):
            agent = load_player(name, 0)
            for game in games:
                agent.check(game)
    with within("shaping"):
        if config.shaping and not callable(find(config.shaping)):
            raise InputError(f"{config.shaping} is no function")
    policy = new_policy(config, fresh)
    with within("network", "kind"):
        if policy.model.memory_size and config.algorithm in LEARNERS:
            raise InputError(f"has a memory, which `algorithm: {config.algorithm}` does not carry")
        _check_outputs(policy, first_view(games[0]))
    if config.evaluation.exact:
        with within("evaluation", "exact"):
            solvable_size(games[0], policy)
    if config.network.calibration and not can_calibrate(policy):
        raise InputError(f"is for `cards`, not for {policy.architecture['kind']}", ("network", "calibration"))
    if unread := [
        game for game in games if not policy.model.reads(game) or game.action_count != games[0].action_count
    ]:
        problem = f"one {policy.architecture['kind']} network cannot read both {games[0]!r} and {unread[0]!r}"
        advice = "`cards` learns any UNO games together, and `lines` Your Call with one deck and hand size"
        raise InputError(f"{problem}; {advice}", ("vary",))


def _check_outputs(policy: NetworkAgent, view: uno_env.View) -> None:
    if policy.model.memory_size:
        policy.act(view)  # which checks them
        return
    outputs = policy.forward(torch.from_numpy(policy.inputs(view)), torch.from_numpy(view.action_mask))
    if not isinstance(outputs, tuple | list) or len(outputs) != 2 or not all(map(torch.is_tensor, outputs)):
        raise InputError(f"must map (observation, action_mask) to (logits, value), not to {brief(outputs)}")
    logits, value = outputs
    if logits.shape != view.action_mask.shape or value.numel() != len(view):
        problem = f"must give logits (B, {view.game.action_count}) and values (B,), not {tuple(logits.shape)}"
        raise InputError(f"{problem} and {tuple(value.shape)} for B = {len(view)}")
