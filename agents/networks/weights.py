"""`policy.safetensors`: a network's tensors, with all that it takes to play them in the metadata."""

import json
from pathlib import Path
from typing import Annotated, Any

import safetensors
import safetensors.torch
import torch
from pydantic import Field

from agents.importing import POLICY_FILE
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, Model, Real, Whole, checked


class Description(Model):
    """The metadata. The file holds each of these as JSON text."""

    format: Annotated[Whole, formats.WEIGHTS]
    game: str
    """The versioned name, such as `flip-v0`, which fixes the observation's layout."""
    options: dict[str, Any]
    architecture: dict[str, Any]
    """`kind`, and the arguments of its class."""
    encoder: str | None = None
    temperature: Real = Field(ge=0)
    hedge: Real = Field(default=0, ge=0, le=0.5)


def to_bytes(tensors: dict[str, torch.Tensor], description: Description) -> bytes:
    metadata = {key: json.dumps(value) for key, value in description.model_dump(mode="json").items()}
    data = safetensors.torch.save(
        {name: tensor.cpu().contiguous().clone() for name, tensor in tensors.items()}, metadata
    )
    # The library writes the metadata in a random order, and the same weights should give the same bytes.
    end = 8 + int.from_bytes(data[:8], "little")
    header = json.dumps(json.loads(data[8:end]), sort_keys=True, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    return len(header).to_bytes(8, "little") + header + data[end:]


def read(path: Path) -> tuple[dict[str, torch.Tensor], Description]:
    """Read a weights file, or a run folder's."""
    file = path / POLICY_FILE if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{path} holds no {POLICY_FILE}" if path.is_dir() else f"no such file: {path}")
    try:
        with safetensors.safe_open(file, "pt") as opened:
            metadata = opened.metadata() or {}
            tensors = {name: opened.get_tensor(name).clone() for name in opened.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, OSError) as error:
        raise InputError(f"{file} is cut off, damaged or no safetensors file: {error}") from None
    if "architecture" not in metadata:
        raise InputError(f"{file} is no uno-lab policy: its metadata names no architecture")
    if metadata.get("format") == "1":
        metadata.pop("observation_version", None)
    try:
        description = checked(Description, {key: json.loads(value) for key, value in metadata.items()})
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} has unreadable metadata: {error}") from None
    return tensors, description


def fill(network: torch.nn.Module, tensors: dict[str, torch.Tensor]) -> None:
    wanted = network.state_dict()
    for name in sorted(wanted.keys() | tensors.keys()):
        ours, theirs = (
            tuple(found[name].shape) if name in found else "missing" for found in (wanted, tensors)
        )
        if ours != theirs:
            raise InputError(
                f"the weights do not fit the network: {name} is {theirs} in the file, not {ours}"
            )
        if not tensors[name].isfinite().all():
            raise InputError(f"the weights of {name} are not finite")
    network.load_state_dict(tensors)
