"""The policy that a config asks for, at the start of a run."""

from pathlib import Path

from agents import names
from agents.bots.files import user_path
from agents.networks import NetworkAgent, weights
from agents.networks.base import (
    KINDS,
    Architecture,
    best_kind,
    fill,
    is_sized_by_a_config,
    kind_named,
)
from agents.networks.encoders import OWN, OwnFeatures, input_shape, load_encoder
from agents.pretrained import file_for
from training.learning.config import Config, NetworkSettings
from uno_env.inputs.checks import InputError, brief, checked, plain_word, suggestion, within

AUTO = "auto"


def training_seed(config: Config, worker: int = 0) -> int:
    """Far beyond the seeds that people choose, so that no evaluation meets a deal of the training."""
    return (config.seed + 1 << 16 | worker) << 64


def resolved_network(config: Config, only_kind: str | None, fresh: bool) -> NetworkSettings:
    """With the kind that `auto` means. A learner may train `only_kind`.

    A built-in network takes its kind and sizes from `network.weights`, unless the config gives any.
    """
    network = config.network
    if fresh and network.weights and not network.model_fields_set & {"kind", "width", "depth"}:
        with within("network", "weights"):
            theirs = weights.describe(_starting_weights(config)).architecture
        if is_sized_by_a_config(theirs):
            theirs.pop("features", None)
            network = checked(NetworkSettings, theirs | network.model_dump(exclude_unset=True))
    kind = network.kind if ":" in network.kind else plain_word(network.kind)
    if ":" not in kind and network.parameters:
        raise InputError("is for your own class; a built-in takes width and depth", ("network", "parameters"))
    with within("network", "kind"):
        if ":" not in kind and kind not in (AUTO, *KINDS):
            raise InputError(f"unknown network {brief(network.kind)}; {suggestion(kind, [AUTO, *KINDS])}")
        if only_kind and kind not in (AUTO, only_kind):
            raise InputError(f"`algorithm: {config.algorithm}` trains only its own network, `{only_kind}`")
        if kind == AUTO and network.encoder and not only_kind:
            best = best_kind(config.load_game())
            raise InputError(
                f"`{best}` takes no encoder, so say which network reads it: `mlp`, or your own class"
            )
    if kind == AUTO:
        kind = only_kind or best_kind(config.load_game())
    return network.model_copy(update={"kind": kind})


def architecture_of(config: Config) -> Architecture:
    network, kind = config.network, kind_named(config.network.kind)
    if network.kind not in KINDS:
        return {"kind": network.kind, **network.parameters}
    inputs = kind.further_inputs(config.load_game(), dict(network))
    return {"kind": network.kind, **kind.sizes(network.width, network.depth), **inputs}


def new_policy(config: Config, fresh: bool) -> NetworkAgent:
    """Unless it is `fresh`, its weights are about to be replaced, and `network.weights` is not read."""
    game, settings = config.load_game(), config.network
    kind, architecture = kind_named(settings.kind), architecture_of(config)
    with within("network", "features" if settings.features else "encoder"):
        encoder = load_encoder(game, settings.encoder, settings.features)
        input_shape(game, encoder)  # which checks its output
    if isinstance(encoder, OwnFeatures):
        architecture["features"] = list(encoder.counts)
    with within("network", "kind"):
        own = None if settings.kind in KINDS else settings.kind
        module = kind.new_module(game, architecture, encoder, config.seed, own)
    if settings.weights and fresh:
        with within("network", "weights"):
            description = weights.describe(path := _starting_weights(config))
            unread = {name: module.get_parameter(name).detach() for name in OWN if settings.features}
            try:
                fill(module, unread | weights.read_tensors(path, kind.named_inputs(game, architecture)))
            except InputError as error:
                raise InputError(f"{error}. The file's network is {description.architecture}") from None
    return NetworkAgent(
        module,
        game,
        architecture,
        settings.temperature,
        encoder=encoder,
        hedge=settings.hedge,
        vary=config.vary,
    )


def _starting_weights(config: Config) -> Path:
    spec = names.parse(config.network.weights or "")
    return (
        file_for(config.load_game(), spec.pretrained, any_rules=True)
        if spec.pretrained
        else user_path(spec.name)
    )
