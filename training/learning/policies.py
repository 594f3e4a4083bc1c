"""The policy that a config asks for, at the start of a run."""

from typing import Any

from agents.importing import user_path
from agents.networks import NetworkAgent, weights
from agents.networks.building import ARCHITECTURES, build_network, input_shape, load_encoder
from training.learning.config import Config
from uno_env.inputs.checks import InputError, brief, plain_word, suggestion, within


def training_seed(config: Config, worker: int = 0) -> int:
    """Far beyond the seeds that people choose, so that no evaluation meets a deal of the training."""
    return (config.seed + 1 << 16 | worker) << 64


def architecture_of(config: Config) -> dict[str, Any]:
    network = config.network
    if ":" in network.kind:
        return {"kind": network.kind, **network.parameters}
    if network.parameters:
        raise InputError("is for your own class; a built-in takes width and depth", ("network", "parameters"))
    kind = plain_word(network.kind)
    if kind not in (kinds := ["auto", *ARCHITECTURES]):
        raise InputError(
            f"unknown network {brief(network.kind)}; {suggestion(kind, kinds)}", ("network", "kind")
        )
    if kind == "sb3":
        return {"kind": "sb3", "pi": [network.width] * network.depth, "vf": [network.width] * network.depth}
    if kind == "auto":
        kind = "mlp" if config.load_game().color_actions is None or network.encoder else "symmetric"
    return {"kind": kind, "width": network.width, "depth": network.depth}


def new_policy(config: Config, architecture: dict[str, Any], fresh: bool) -> NetworkAgent:
    game, settings = config.load_game(), config.network
    with within("network", "encoder"):
        encoder = load_encoder(settings.encoder)
        shape = input_shape(game, encoder)
    with within("network", "kind"):
        kind = ARCHITECTURES.get(architecture["kind"], architecture["kind"])
        network = build_network(game, kind, architecture, shape, config.seed)
    if settings.weights and fresh:
        with within("network", "weights"):
            weights.fill(network, weights.read(user_path(settings.weights))[0])
    return NetworkAgent(
        network.eval(), game, architecture, settings.temperature, encoder=encoder, hedge=settings.hedge
    )
