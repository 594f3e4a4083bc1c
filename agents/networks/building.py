"""Makes a torch module from its description: a built-in network, or a user's class."""

import inspect
import pkgutil
from typing import Any

import torch
from torch import nn

import uno_env
from agents.importing import find
from agents.networks.kinds import ARCHITECTURES, CARDS, LINES
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError


def build_network(
    game: uno_env.Game, kind: Any, architecture: dict[str, Any], shape: tuple[int, ...] | None, seed: int = 0
) -> nn.Module:
    """`kind(game, **arguments)`, on the CPU, with `input_shape` too if it takes that.

    `kind` is a class or its name. The weights come from `seed`, and torch's own generator stays as it was.
    """
    if kind in (CARDS, LINES, "symmetric") and shape is not None:
        raise InputError(f"`{kind}` reads the plain observation; with an encoder use `mlp` or your own class")
    built_in = kind in ARCHITECTURES
    if isinstance(kind, str):
        kind = pkgutil.resolve_name(ARCHITECTURES[kind]) if built_in else find(kind)
    arguments = {key: value for key, value in architecture.items() if key != "kind"}
    try:
        if "input_shape" in inspect.signature(kind).parameters:
            arguments["input_shape"] = shape if shape or built_in else (game.layout.size,)
        inspect.signature(kind).bind(game, **arguments)
    except TypeError as error:
        raise InputError(f"cannot make network {architecture['kind']}: {error}") from None
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed % 2**63)
        network = kind(game, **arguments)
    if not isinstance(network, nn.Module) or not list(network.parameters()):
        raise InputError(f"network {architecture['kind']} must be a torch module with parameters")
    return network


def built_in_network(game: uno_env.Game, architecture: dict[str, Any], arrays: dict[str, Array]) -> nn.Module:
    """With these weights, and ready to play."""
    network = build_network(game, architecture["kind"], architecture, None)
    network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    return network.eval()
