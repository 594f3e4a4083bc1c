"""Checkpoints: nested arrays and plain data in one safetensors file, with a checksum and no pickle."""

import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.torch
import torch

from uno_env.inputs import formats
from uno_env.inputs.checks import InputError
from uno_env.inputs.files import write_atomically
from uno_env.inputs.formats import NewerFormatError

FORMAT_1_METRICS = (
    *("steps", "seconds", "steps_per_second", "loss/policy", "loss/value", "policy/entropy", "policy/kl"),
    *("policy/clipped", "value/explained", "games/ended", "games/truncated", "learning_rate"),
)


def pack(state: Any) -> bytes:
    """Dicts with text keys, lists, JSON's plain values, numpy arrays and torch tensors."""
    tensors: dict[str, torch.Tensor] = {}

    def stow(value: Any) -> dict[str, str]:
        name, is_array = str(len(tensors)), isinstance(value, np.ndarray)
        tensors[name] = torch.tensor(value) if is_array else value.detach().cpu().contiguous().clone()
        return {"$array" if is_array else "$tensor": name}

    tree = json.dumps(state, default=stow)
    metadata = {"format": str(formats.CHECKPOINT.newest), "state": tree, "checksum": _checksum(tree, tensors)}
    return safetensors.torch.save(tensors, metadata)


def unpack(data: bytes) -> Any:
    try:
        tensors = safetensors.torch.load(data)
        metadata = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
        intact = metadata["checksum"] == _checksum(metadata["state"], tensors)
        version = int(metadata["format"])
    except (safetensors.SafetensorError, ValueError, KeyError) as error:
        raise InputError(f"it cannot be read ({error})") from None
    formats.CHECKPOINT.check(version)
    if not intact:
        raise InputError("its checksum is wrong")

    def fetch(node: dict[str, Any]) -> Any:
        if "$array" in node:
            return tensors[node["$array"]].numpy()
        return tensors[node["$tensor"]] if "$tensor" in node else node

    state = json.loads(metadata["state"], object_hook=fetch)
    return _from_format_1(state) if version == 1 else state


def _from_format_1(state: dict[str, Any]) -> dict[str, Any]:
    """Its metrics were a table without names. A batch reads its own part in either format."""
    opponents = state["config"]["evaluation"]["opponents"]
    win_rates = [f"win_rate{end}/{name}" for name in opponents for end in ("", "_low", "_high")]
    return state | {"metrics": dict(zip([*FORMAT_1_METRICS, *win_rates], state["metrics"].T, strict=True))}


def _checksum(tree: str, tensors: dict[str, torch.Tensor]) -> str:
    total = zlib.crc32(tree.encode())
    for name in sorted(tensors):
        tensor = tensors[name]
        total = zlib.crc32(f"{name} {tensor.dtype} {list(tensor.shape)}".encode(), total)
        if tensor.numel():
            total = zlib.crc32(tensor.reshape(-1).view(torch.uint8).numpy().data, total)
    return str(total)


def optimizer_state(optimizer: torch.optim.Optimizer) -> dict[str, Any]:
    """Its moments alone. Its settings come from the config, and their form differs between torch releases."""
    return {str(place): state for place, state in optimizer.state_dict()["state"].items()}


def restore_optimizer(optimizer: torch.optim.Optimizer, state: dict[str, Any]) -> None:
    moments = {int(place): values for place, values in state.items()}
    optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})


class Checkpoints:
    def __init__(self, run: Path, keep: int) -> None:
        self.folder, self.keep = run / "checkpoints", keep

    def files(self) -> list[Path]:
        """The newest first."""
        return sorted(self.folder.glob("step-*.safetensors"), reverse=True)

    def write(self, steps: int, state: Any) -> None:
        self.folder.mkdir(exist_ok=True)
        write_atomically(self._file(steps), pack(state))
        for old in self.files()[self.keep :]:
            old.unlink()

    def newest(self, say: Callable[[str], None]) -> Any:
        """The newest state that is whole, or None before the first."""
        for file in self.files():
            try:
                return unpack(file.read_bytes())
            except NewerFormatError as error:
                raise InputError(f"{file}: {error}") from None
            except InputError as error:
                say(f"Checkpoint {file.name} is damaged: {error}. Falling back to the one before.")
        if self.files():
            raise InputError(
                f"every checkpoint in {self.folder} is damaged; remove them to start from step 0"
            )
        return None

    def set_aside_after(self, steps: int) -> None:
        """A run goes on from an earlier checkpoint only if the later ones are damaged."""
        for file in self.files():
            if file > self._file(steps):
                file.replace(file.with_suffix(".damaged"))

    def _file(self, steps: int) -> Path:
        return self.folder / f"step-{steps:016d}.safetensors"
