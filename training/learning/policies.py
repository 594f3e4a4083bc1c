"""The policy that a config asks for, at the start of a run."""

from pathlib import Path
from typing import Any

from agents import specs
from agents.built_in import FIRST
from agents.files import user_path
from agents.networks import NetworkAgent, weights
from agents.networks.building import build_network
from agents.networks.cards import inputs
from agents.networks.encoders import input_shape, load_encoder
from agents.networks.kinds import ARCHITECTURES, CARDS
from agents.networks.loading import agent_class
from agents.pretrained import weights_for
from training.learning.config import Config, Network
from uno_env.inputs.checks import InputError, brief, checked, plain_word, suggestion, within

SHAPE = ("kind", "width", "depth")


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
    return {
        "kind": _best_kind(config) if kind == "auto" else kind,
        "width": network.width,
        "depth": network.depth,
    }


def _best_kind(config: Config) -> str:
    game = config.load_game()
    if config.network.encoder or game.color_actions is None:
        return "mlp"
    return CARDS if config.format > 1 and inputs.fits(game) else "symmetric"


def starting_weights(config: Config) -> Path:
    """A config of format 1 may give sizes that are those of `pretrained-v0`, so it goes on meaning that."""
    spec = specs.parse(config.network.weights or "", config.agent_versions if config.format > 1 else FIRST)
    if (spec.version or "").startswith("pretrained"):
        return weights_for(config.load_game(), spec.version)
    return user_path(spec.name)


def shaped_like_its_weights(config: Config) -> Config:
    """A built-in network takes its kind and sizes from `network.weights`, unless the config gives any."""
    if not config.network.weights or config.network.model_fields_set & set(SHAPE):
        return config
    with within("network", "weights"):
        theirs = weights.describe(starting_weights(config)).architecture
    if theirs.keys() != set(SHAPE) or theirs["kind"] not in ARCHITECTURES:
        return config
    return config.model_copy(
        update={"network": checked(Network, config.network.model_dump(exclude_unset=True) | theirs)}
    )


def new_policy(config: Config, architecture: dict[str, Any], fresh: bool) -> NetworkAgent:
    game, settings = config.load_game(), config.network
    with within("network", "encoder"):
        encoder = load_encoder(settings.encoder)
        shape = input_shape(game, encoder)
    with within("network", "kind"):
        network = build_network(game, architecture["kind"], architecture, shape, config.seed)
    if settings.weights and fresh:
        with within("network", "weights"):
            path = starting_weights(config)
            description, tensors = weights.describe(path), weights.read_tensors(path)
            try:
                weights.fill(network, tensors)
            except InputError as error:
                raise InputError(f"{error}. The file's network is {description.architecture}") from None
    return agent_class(architecture, network)(
        network.eval(),
        game,
        architecture,
        settings.temperature,
        encoder=encoder,
        hedge=settings.hedge,
        vary=config.vary,
    )
