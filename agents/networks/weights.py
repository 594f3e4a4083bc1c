"""`policy.safetensors`: a network's tensors, with all that it takes to play them in the metadata."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import safetensors
from pydantic import Field

from agents.bots.files import POLICY_FILE
from agents.networks.migrations import upgraded
from uno_env import Game, Layout
from uno_env.games.base import load_stored_game
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, Model, Real, Whole, brief, checked

BELIEF = "belief/"
"""The names of a belief's tensors start with this."""


class FirstLayer(NamedTuple):
    """A matrix that reads named inputs."""

    inputs: Layout
    axis: int
    """The one that runs over them."""


Inputs = dict[str, FirstLayer]
"""By the matrix's name."""


class Description(Model):
    """The metadata. The file holds each of these as JSON text."""

    format: Annotated[Whole, formats.WEIGHTS]
    game: str
    """The versioned name, such as `flip-v0`, which fixes the observation's layout."""
    options: dict[str, Any]
    vary: dict[str, list[Any]] = Field(default_factory=dict)
    """The values of each option that its training drew from."""
    architecture: dict[str, Any]
    """`kind`, and the arguments of its class."""
    inputs: dict[str, list[str]] = Field(default_factory=dict)
    """For each matrix that reads named inputs, their names in its order."""
    encoder: str | None = None
    """The name of a user's encoder, or for `cards` and `lines`, of their features."""
    temperature: Real = Field(ge=0)
    hedge: Real = Field(default=0, ge=0, le=0.5)

    def load_game(self) -> Game:
        game = load_stored_game(self.game, self.options)
        if unknown := self.vary.keys() - game.options.keys():
            raise InputError(f"it varies {brief(min(unknown))}, which is no option of {game.name}")
        return game


def to_bytes(tensors: dict[str, Any], description: Description) -> bytes:
    """The tensors are torch's, or numpy arrays."""
    import torch
    from safetensors.torch import save

    metadata = {key: json.dumps(value) for key, value in description.model_dump(mode="json").items()}
    data = save(
        {name: torch.as_tensor(tensor).cpu().contiguous().clone() for name, tensor in tensors.items()},
        metadata,
    )
    # The library writes the metadata in a random order, and the same weights should give the same bytes.
    end = 8 + int.from_bytes(data[:8], "little")
    header = json.dumps(json.loads(data[8:end]), sort_keys=True, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(8, "little") + header + data[end:]


def _file(path: Path) -> Path:
    """A weights file, or a run folder's."""
    file = path / POLICY_FILE if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{path} holds no {POLICY_FILE}" if path.is_dir() else f"no such file: {path}")
    return file


@contextmanager
def _opened(file: Path, framework: str) -> Iterator[Any]:
    try:
        with safetensors.safe_open(file, framework) as opened:
            yield opened
    except (safetensors.SafetensorError, OSError, TypeError) as error:
        raise InputError(f"{file} is cut off, damaged or no safetensors file: {error}") from None


def read_tensors(path: Path, inputs: Inputs, part: str = "") -> dict[str, Any]:
    """For a network with these inputs. One that the file lacks gets zero weights, and so changes no move.

    Such a network gets numpy arrays, and any other torch's tensors. They may share memory with the file.
    They are the policy's, or with `part=BELIEF` its belief's.
    """
    with _opened(_file(path), "numpy" if inputs else "torch") as opened:
        own = [name for name in opened.keys() if name.startswith(BELIEF) == (part == BELIEF)]  # noqa: SIM118
        tensors = {name: opened.get_tensor(name) for name in own}
    for matrix, names in describe(path).inputs.items():
        if matrix in inputs and matrix in tensors:
            tensors[matrix] = _widened(matrix, tensors[matrix], names, inputs[matrix])
    return tensors


def _widened(matrix: str, stored: Any, names: list[str], layer: FirstLayer) -> Any:
    if unknown := [name for name in names if name not in layer.inputs]:
        raise InputError(
            f"its network reads {brief(unknown[0])}, and this one does not. Is it from a newer uno-lab?"
        )
    places = [place for name in names for place in range(layer.inputs.size)[layer.inputs[name].slice]]
    if stored.ndim != 2 or stored.shape[layer.axis] != len(places):
        raise InputError(f"the weights do not fit the network: {matrix} needs {len(places)} inputs")
    by_input = np.zeros((layer.inputs.size, stored.shape[1 - layer.axis]), stored.dtype)
    by_input[places] = stored.swapaxes(0, layer.axis)
    return by_input.swapaxes(0, layer.axis)


def describe(path: Path) -> Description:
    with _opened(file := _file(path), "numpy") as opened:
        metadata = opened.metadata() or {}
    if "architecture" not in metadata:
        raise InputError(f"{file} is no uno-lab policy: its metadata names no architecture")
    try:
        return checked(Description, upgraded({key: json.loads(value) for key, value in metadata.items()}))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} has unreadable metadata: {error}") from None


def check_fit(shapes: dict[str, tuple[int, ...]], tensors: dict[str, Any]) -> None:
    for name in sorted(shapes.keys() | tensors.keys()):
        ours = shapes.get(name, "missing")
        theirs = tuple(tensors[name].shape) if name in tensors else "missing"
        if ours != theirs:
            raise InputError(
                f"the weights do not fit the network: {name} is {theirs} in the file, not {ours}"
            )
        if not (abs(tensors[name] * 1.0) < math.inf).all():
            raise InputError(f"the weights of {name} are not finite")
