"""Checkpoints: nested arrays and plain data in one safetensors file, with a checksum and no pickle."""

import json
import zlib
from collections.abc import Callable, Mapping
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

PLAIN = str | int | float | None
MOST_ARRAYS = 1_000_000
"""The file's header lists them, and safetensors reads no header of more than 100 MB."""


def pack(state: Any) -> bytes:
    """Dicts, lists, JSON's plain values, numpy arrays and torch tensors."""
    tensors: dict[str, torch.Tensor] = {}

    def stow(value: Any) -> Any:
        if isinstance(value, np.ndarray | torch.Tensor):
            name = str(len(tensors))
            tensors[name] = torch.asarray(value, device="cpu", copy=True, requires_grad=False).contiguous()
            return {"$array" if isinstance(value, np.ndarray) else "$tensor": name}
        if isinstance(value, Mapping):
            if all(isinstance(key, str) and not key.startswith("$") for key in value):
                return {key: stow(item) for key, item in value.items()}
            return {"$items": stow(list(value.items()))}  # JSON would turn the keys into text
        if isinstance(value, list | tuple):
            return list(map(stow, value))
        if not isinstance(value := value.item() if isinstance(value, np.generic) else value, PLAIN):
            raise InputError(
                f"a checkpoint holds plain data, arrays and tensors, but no {type(value).__name__}"
            )
        return value

    tree = bytearray(json.dumps(stow(state)).encode())
    if len(tensors) > MOST_ARRAYS:
        raise InputError(
            f"a checkpoint holds at most {MOST_ARRAYS:,} arrays and tensors, not {len(tensors):,}; "
            "stack the small ones in the learner's `state_dict`"
        )
    metadata = {"format": str(formats.CHECKPOINT.newest), "checksum": _checksum(tree, tensors)}
    # The plain data is a tensor too, since it may be too large for the header.
    return safetensors.torch.save(tensors | {"state": torch.frombuffer(tree, dtype=torch.uint8)}, metadata)


def unpack(data: bytes) -> tuple[Any, int]:
    """The state, and its format."""
    try:
        tensors = safetensors.torch.load(data)
        metadata = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
        version = formats.CHECKPOINT.check(int(metadata["format"]))
        tree = metadata["state"].encode() if version < 3 else tensors.pop("state").numpy().tobytes()
        intact = metadata["checksum"] == _checksum(tree, tensors)
    except NewerFormatError:
        raise
    except (safetensors.SafetensorError, ValueError, KeyError) as error:
        raise InputError(f"it cannot be read ({error})") from None
    if not intact:
        raise InputError("its checksum is wrong")

    def fetch(node: dict[str, Any]) -> Any:
        if "$items" in node:
            return {_hashable(key): item for key, item in node["$items"]}
        if "$array" in node:
            return tensors[node["$array"]].numpy()
        return tensors[node["$tensor"]] if "$tensor" in node else node

    return json.loads(tree, object_hook=fetch), version


def _hashable(key: Any) -> Any:
    return tuple(map(_hashable, key)) if isinstance(key, list) else key


def _checksum(tree: bytes | bytearray, tensors: dict[str, torch.Tensor]) -> str:
    total = zlib.crc32(tree)
    for name in sorted(tensors):
        tensor = tensors[name]
        total = zlib.crc32(f"{name} {tensor.dtype} {list(tensor.shape)}".encode(), total)
        if tensor.numel():
            total = zlib.crc32(tensor.reshape(-1).view(torch.uint8).numpy().data, total)
    return str(total)


class Checkpoints:
    def __init__(self, run: Path, keep: int) -> None:
        self.folder, self.keep = run / "checkpoints", keep

    def files(self) -> list[Path]:
        """The newest first."""
        return sorted(self.folder.glob(f"step-{'[0-9]' * 16}.safetensors"), reverse=True)

    def write(self, steps: int, state: Any) -> None:
        self.folder.mkdir(exist_ok=True)
        write_atomically(self._file(steps), pack(state))
        for old in self.files()[self.keep :]:
            old.unlink()

    def newest(self, say: Callable[[str], None]) -> tuple[Any, int] | None:
        """The newest state that is whole, with its format, or None if there is none."""
        for file in self.files():
            try:
                return unpack(file.read_bytes())
            except NewerFormatError as error:
                raise InputError(f"{file}: {error}") from None
            except InputError as error:
                say(f"Checkpoint {file.name} is damaged: {error}. Falling back to the one before.")
        return None

    def set_aside_after(self, steps: int) -> None:
        """A run goes on from an earlier checkpoint only if the later ones are damaged."""
        for file in self.files():
            if file > self._file(steps):
                file.replace(file.with_suffix(".damaged"))

    def _file(self, steps: int) -> Path:
        return self.folder / f"step-{steps:016d}.safetensors"
