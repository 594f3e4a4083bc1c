"""From a weights file to the agent that plays it."""

import math
from itertools import pairwise
from operator import index
from pathlib import Path
from typing import Any

import numpy as np

from agents.networks import weights
from agents.networks.agent import NetworkAgent
from agents.networks.cards import inputs
from agents.networks.cards.agent import CardsAgent
from agents.networks.cards.weights import Weights, shapes
from agents.networks.encoders import input_shape, load_encoder
from agents.networks.kinds import ARCHITECTURES, CARDS, LINES
from agents.networks.recurrent import RecurrentAgent, remembers
from uno_env import Game
from uno_env.games.base import load_stored_game
from uno_env.inputs.checks import InputError, brief, whole_number


def load_network(
    path: Path,
    seed: int = 0,
    temperature: float | None = None,
    network: Any = None,
    encoder: Any = None,
    hedge: float | None = None,
    any_rules: bool = False,
) -> NetworkAgent:
    """A file that names a user's class or encoder never gets it imported: the caller must name it too."""
    description = weights.describe(path)
    architecture, kind = description.architecture, description.architecture.get("kind")
    if not kind or not isinstance(kind, str):
        raise InputError(f"{path} names no network: the `kind` in its architecture is {brief(kind)}")
    needed = {"network": None if kind in ARCHITECTURES else kind, "encoder": description.encoder}
    given = {"network": network, "encoder": encoder}
    for key in needed:
        if needed[key] and given[key] is None:
            wanted = ", ".join(f"{key}={name}" for key, name in needed.items() if name)
            raise InputError(f'{path} needs code of its own. If you trust it, name it: "{path}({wanted})"')
        if given[key] is not None and not needed[key]:
            raise InputError(f"{path} was trained with the built-in {key}, so it takes no `{key}`")
    tensors = weights.read_tensors(path, "numpy" if kind == CARDS else "torch")
    try:
        game, encoder = load_stored_game(description.game, description.options), load_encoder(encoder)
        if unknown := description.vary.keys() - game.options.keys():
            raise InputError(f"it varies {brief(min(unknown))}, which is no option of {game.name}")
        module: Any
        if kind == CARDS:
            module = _cards_weights(game, architecture, tensors)
        else:
            from agents.networks.building import build_network  # it brings torch

            if network is None:
                _check_size(architecture, tensors)
            module = build_network(game, network or kind, architecture, input_shape(game, encoder)).eval()
            weights.fill(module, tensors)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    temperature = description.temperature if temperature is None else temperature
    hedge = description.hedge if hedge is None else hedge
    arguments = module, game, architecture, temperature, seed, encoder, hedge, description.vary, any_rules
    return agent_class(architecture, module)(*arguments)


def agent_class(architecture: dict[str, Any], network: Any) -> type[NetworkAgent]:
    if architecture["kind"] == CARDS:
        return CardsAgent
    if architecture["kind"] == LINES:
        from agents.networks.lines.agent import LinesAgent  # it brings torch

        return LinesAgent
    return RecurrentAgent if remembers(network) else NetworkAgent


def _cards_weights(game: Game, architecture: dict[str, Any], arrays: dict[str, Any]) -> Weights:
    inputs.folding(game)
    width, depth = (whole_number(key, architecture.get(key), 1) for key in ("width", "depth"))
    weights.check_fit(shapes(width, depth)._asdict(), arrays)
    return Weights(**{name: np.array(array, np.float32) for name, array in arrays.items()})


def _check_size(architecture: dict[str, Any], tensors: dict[str, Any]) -> None:
    """A small file must not make us build a huge network."""
    width, depth = architecture.get("width", 0), architecture.get("depth", 0)
    try:
        stacks = [
            architecture.get("pi", []),
            architecture.get("vf", []),
            [width] * min(depth, len(tensors) + 1),
        ]
        needed = sum(sum(map(math.prod, pairwise([1, *map(index, stack)]))) for stack in stacks)
    except TypeError:
        raise InputError(f"the sizes in {brief(architecture)} must be whole numbers") from None
    if min(size for stack in [[width or 1], *stacks] for size in stack) < 1:
        raise InputError(f"the sizes in {brief(architecture)} must be above 0")
    held = sum(math.prod(tensor.shape) for tensor in tensors.values())
    if needed > held or max(map(len, stacks)) > len(tensors):
        raise InputError(f"its tensors are too few for {brief(architecture)}")
