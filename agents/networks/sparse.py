"""A linear layer over rows of bytes that are mostly zero, as observations are.

In float32 on a CPU it is several times faster than a dense product, forwards and backwards.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from uno_env.core.kernels import kernel, vector_entry_point
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError


@kernel
def _find_nonzero(row: Array, places: Array) -> int:
    count = 0
    for place in range(len(row)):
        places[count] = place
        count += row[place] != 0
    return count


@vector_entry_point
def _multiply(raw: Array, weights: Array, bias: Array, places: Array, out: Array) -> None:
    for i in range(len(raw)):
        sums = out[i]
        for unit in range(len(sums)):
            sums[unit] = bias[unit]
        for found in range(_find_nonzero(raw[i], places)):
            value, row = np.float32(raw[i, places[found]]), weights[places[found]]
            for unit in range(len(sums)):
                sums[unit] += value * row[unit]


@vector_entry_point
def _accumulate(raw: Array, upstream: Array, places: Array, gradient: Array) -> None:
    for i in range(len(raw)):
        errors = upstream[i]
        for found in range(_find_nonzero(raw[i], places)):
            value, row = np.float32(raw[i, places[found]]), gradient[places[found]]
            for unit in range(len(errors)):
                row[unit] += value * errors[unit]


def _array(tensor: Tensor) -> Array:
    return tensor.detach().contiguous().numpy()


class _SparseLinear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, raw: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(raw)
        out = torch.empty(len(raw), len(bias))
        _multiply(
            _array(raw), _array(weight.t()), _array(bias), np.empty(raw.shape[1] + 1, np.int64), out.numpy()
        )
        return out

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[None, Tensor, Tensor]:
        (raw,) = context.saved_tensors
        gradient = torch.zeros(raw.shape[1], upstream.shape[1])
        _accumulate(_array(raw), _array(upstream), np.empty(raw.shape[1] + 1, np.int64), gradient.numpy())
        return None, gradient.t(), upstream.sum(0)


def linear(raw: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """`torch.nn.functional.linear` for inputs of any dtype."""
    kind = raw.device.type
    if torch.is_autocast_enabled(kind):
        return torch.nn.functional.linear(raw.to(torch.get_autocast_dtype(kind)), weight, bias)
    traced = torch.jit.is_tracing() or torch.compiler.is_compiling()
    if kind != "cpu" or (raw.dtype, weight.dtype) != (torch.uint8, torch.float32) or traced:
        return torch.nn.functional.linear(raw.to(weight.dtype), weight, bias)
    if raw.shape[-1] != weight.shape[1]:
        raise InputError(f"this network takes observations of size {weight.shape[1]}, not {raw.shape[-1]}")
    return _SparseLinear.apply(raw.reshape(-1, raw.shape[-1]), weight, bias).view(*raw.shape[:-1], len(bias))
