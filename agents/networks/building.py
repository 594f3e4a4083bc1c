"""Makes a network from its description: a built-in one, or a user's class and encoder."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

import uno_env
from agents.importing import find
from agents.networks.architectures import MLP, Symmetric
from agents.networks.sb3_mlp import SB3MLP
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError

ARCHITECTURES: dict[str, type[nn.Module]] = {"symmetric": Symmetric, "mlp": MLP, "sb3": SB3MLP}


@dataclass(frozen=True)
class Encoder:
    """A user's function from a view to the network's input."""

    name: str
    function: Callable[[uno_env.View], Any]

    def __call__(self, view: uno_env.View) -> Array:
        inputs = np.asarray(self.function(view))
        if inputs.ndim < 2 or len(inputs) != len(view) or inputs.dtype.kind not in "biuf":
            found = f"{inputs.dtype} of shape {inputs.shape}"
            raise InputError(
                f"encoder {self.name} must return numbers of shape ({len(view)}, ...), not {found}"
            )
        return np.array(inputs, np.float32 if inputs.dtype.kind == "f" else None, order="C")


def load_encoder(encoder: Any) -> Encoder | None:
    if encoder is None:
        return None
    return Encoder(encoder, find(encoder)) if isinstance(encoder, str) else Encoder(encoder.__name__, encoder)


def first_view(game: uno_env.Game) -> uno_env.View:
    batch = uno_env.batch(game, games=3)
    batch.reset()
    return batch.view()


def input_shape(game: uno_env.Game, encoder: Encoder | None) -> tuple[int, ...] | None:
    """What the encoder makes of one game, or None for the plain observation."""
    return None if encoder is None else encoder(first_view(game)).shape[1:]


def build_network(
    game: uno_env.Game, kind: Any, architecture: dict[str, Any], shape: tuple[int, ...] | None, seed: int = 0
) -> nn.Module:
    """`kind(game, **arguments)`, on the CPU, with `input_shape` too if it takes that.

    The weights come from `seed`, and torch's own generator stays as it was.
    """
    kind = find(kind) if isinstance(kind, str) else kind
    arguments = {key: value for key, value in architecture.items() if key != "kind"}
    if kind is Symmetric and shape is not None:
        raise InputError(
            "`symmetric` reads the plain observation; with an encoder use `mlp` or your own class"
        )
    built_in = kind in ARCHITECTURES.values()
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
