"""A linear layer over rows of bytes that are mostly zero, as observations are.

In float32 on a CPU it is several times faster than a dense product, forwards and backwards.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from agents.networks.matrices import add_scaled
from uno_env.core.kernels import entry_point, kernel, vector_entry_point
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError

BLOCK = 256
"""The backward pass reads this many rows column by column, so they must stay in the processor's cache."""
STRIP = 16
"""A matrix is transposed this many rows at a time, for the same reason."""


@kernel
def _find_nonzero(row: Array, places: Array) -> int:
    count = 0
    for place in range(len(row)):
        places[count] = place
        count += row[place] != 0
    return count


@vector_entry_point
def _add_product(out: Array, raw: Array, weights: Array, places: Array) -> None:
    """`out += raw @ weights`. Four terms are added at a time, in their order, to spare loads and stores."""
    for i in range(len(raw)):
        sums, count = out[i], _find_nonzero(raw[i], places)
        for found in range(0, count - count % 4, 4):
            a, b, c, d = places[found], places[found + 1], places[found + 2], places[found + 3]
            of_a, of_b = np.float32(raw[i, a]), np.float32(raw[i, b])
            of_c, of_d = np.float32(raw[i, c]), np.float32(raw[i, d])
            for unit in range(len(sums)):
                half = sums[unit] + of_a * weights[a, unit] + of_b * weights[b, unit]
                sums[unit] = half + of_c * weights[c, unit] + of_d * weights[d, unit]
        for found in range(count - count % 4, count):
            add_scaled(sums, weights[places[found]], np.float32(raw[i, places[found]]))


@entry_point
def _copy_scaled(out: Array, weight: Array, scale: Array) -> None:
    """`out[:] = weight * scale`, where one of the two matrices is a transposed view."""
    for first in range(0, len(scale), STRIP):
        for unit in range(len(weight)):
            for place in range(first, min(first + STRIP, len(scale))):
                out[unit, place] = weight[unit, place] * scale[place]


def _array(tensor: Tensor) -> Array:
    return tensor.detach().contiguous().numpy()


class _SparseLinear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, raw: Tensor, scale: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(raw, scale)
        by_input, out = torch.empty(weight.T.shape).numpy(), bias.expand(len(raw), -1).clone()
        _copy_scaled(by_input.T, _array(weight), _array(scale))
        _add_product(out.numpy(), _array(raw), by_input, np.empty(len(scale) + 1, np.int64))
        return out

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[None, None, Tensor, Tensor]:
        raw, scale, errors = map(_array, (*context.saved_tensors, upstream))
        by_input, places = torch.zeros(len(scale), errors.shape[1]).numpy(), np.empty(BLOCK + 1, np.int64)
        for start in range(0, len(raw), BLOCK):
            _add_product(by_input, raw[start : start + BLOCK].T, errors[start : start + BLOCK], places)
        gradient = torch.empty(by_input.T.shape)
        _copy_scaled(gradient.numpy(), by_input.T, scale)
        return None, None, gradient, upstream.sum(0)


def linear(raw: Tensor, scale: Tensor, layer: nn.Linear) -> Tensor:
    """`layer(raw * scale)`, for inputs of any dtype. The scales go into the weights, not over the batch."""
    kind, weight, bias = raw.device.type, layer.weight, layer.bias
    if torch.is_autocast_enabled(kind):
        return nn.functional.linear(raw.to(torch.get_autocast_dtype(kind)), weight * scale, bias)
    traced = torch.jit.is_tracing() or torch.compiler.is_compiling()
    if kind != "cpu" or (raw.dtype, weight.dtype) != (torch.uint8, torch.float32) or traced:
        return nn.functional.linear(raw.to(weight.dtype), weight * scale, bias)
    if raw.shape[-1] != weight.shape[1]:
        raise InputError(f"this network takes observations of size {weight.shape[1]}, not {raw.shape[-1]}")
    return _SparseLinear.apply(raw.reshape(-1, len(scale)), scale, weight, bias).view(
        *raw.shape[:-1], len(bias)
    )
