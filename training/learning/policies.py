"""The policy that a config asks for, at the start of a run."""

from pathlib import Path
from typing import Any

from agents.networks import NetworkAgent, weights
from agents.networks.building import ARCHITECTURES, build_network, input_shape, load_encoder
from training.learning.config import Config
from uno_env.inputs.checks import InputError, brief, plain_word, suggestion


def training_seed(config: Config, worker: int = 0) -> int:
    """Far beyond the seeds that people choose, so that no evaluation meets a deal of the training."""
    return (config.seed + 1 << 16 | worker) << 64


def architecture_of(config: Config) -> dict[str, Any]:
    network = config.network
    if ":" in network.kind:
        if config.algorithm == "sb3":
            raise InputError("`algorithm: sb3` trains only its own MLP", ("network", "kind"))
        return {"kind": network.kind, **network.parameters}
    if network.parameters:
        raise InputError("is for your own class; a built-in takes width and depth", ("network", "parameters"))
    kind = plain_word(network.kind)
    if kind not in (kinds := ["auto", *ARCHITECTURES]):
        raise InputError(
            f"unknown network {brief(network.kind)}; {suggestion(kind, kinds)}", ("network", "kind")
        )
    if config.algorithm == "sb3" and kind == "symmetric":
        raise InputError("`algorithm: sb3` trains only its own MLP", ("network", "kind"))
    if "sb3" in (config.algorithm, kind):
        return {"kind": "sb3", "pi": [network.width] * network.depth, "vf": [network.width] * network.depth}
    if kind == "auto":
        kind = "mlp" if config.rules.color_actions is None or network.encoder else "symmetric"
    return {"kind": kind, "width": network.width, "depth": network.depth}


def new_policy(config: Config, fresh: bool = True) -> NetworkAgent:
    """Unless it is `fresh`, a checkpoint is about to fill it, and the starting weights are not needed."""
    game, architecture, settings = config.rules, architecture_of(config), config.network
    try:
        encoder = load_encoder(settings.encoder)
        shape = input_shape(game, encoder)
    except ValueError as error:
        raise InputError(str(error), ("network", "encoder")) from error
    try:
        kind = ARCHITECTURES.get(architecture["kind"], architecture["kind"])
        network = build_network(game, kind, architecture, shape, config.seed)
    except ValueError as error:
        raise InputError(str(error), ("network", "kind")) from error
    if settings.weights and fresh:
        try:
            weights.fill(network, weights.read(Path(settings.weights).expanduser())[0])
        except ValueError as error:
            raise InputError(str(error), ("network", "weights")) from None
    return NetworkAgent(
        network.eval(), game, architecture, settings.temperature, encoder=encoder, hedge=settings.hedge
    )
