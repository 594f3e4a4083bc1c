"""Several arrays to or from a device in one transfer, since each costs a GPU more than a small layer does."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from uno_env.core.structs import Array

WORD = 8


def to_device(arrays: Sequence[Array], device: torch.device) -> list[Tensor]:
    """On the CPU they share the arrays' memory. CUDA takes its own copy at once, so nothing waits for it."""
    tensors = [torch.from_numpy(array) for array in arrays]
    if device.type == "cpu":
        return tensors
    sizes = [array.nbytes + -array.nbytes % WORD for array in arrays]  # so that each starts at a word
    packed = np.empty(sum(sizes), np.uint8)
    for array, part in zip(arrays, np.split(packed, np.cumsum(sizes)), strict=False):
        part[: array.nbytes] = array.ravel().view(np.uint8)
    parts = torch.from_numpy(packed).to(device, non_blocking=device.type == "cuda").split(sizes)
    return [
        part[: one.nbytes].view(one.dtype).view(one.shape) for one, part in zip(tensors, parts, strict=True)
    ]


def from_device(tensors: Sequence[Tensor]) -> tuple[Array, ...]:
    """They have one dtype. From the CPU, the arrays share their memory."""
    if not tensors[0].is_cpu:
        parts = torch.cat([one.flatten() for one in tensors]).cpu().split([one.numel() for one in tensors])
        tensors = [part.view_as(one) for one, part in zip(tensors, parts, strict=True)]
    return tuple(tensor.numpy(force=True) for tensor in tensors)
