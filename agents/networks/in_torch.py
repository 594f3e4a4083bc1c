"""Runs a torch module on numpy arrays."""

from collections.abc import Callable
from contextlib import nullcontext

import torch
from torch import Tensor, nn

from uno_env.core.structs import Array

ROW_BLOCK = 64


def evaluate(
    forward: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]],
    network: nn.Module,
    inputs: Array,
    action_mask: Array,
    bfloat16: bool,
) -> tuple[Array, Array]:
    """`forward` runs `network`, on whatever device that lies."""
    device, count = next(network.parameters()).device, len(inputs)
    tensors = [torch.from_numpy(array).to(device) for array in (inputs, action_mask)]
    if bfloat16 and device.type == "cpu" and (spare := -count % ROW_BLOCK):
        # In bfloat16 each new shape compiles its own matrix kernels, which takes longer than they run.
        tensors = [torch.cat([tensor, tensor[:1].expand(spare, *tensor.shape[1:])]) for tensor in tensors]
    with torch.no_grad(), torch.autocast(device.type, torch.bfloat16) if bfloat16 else nullcontext():
        logits, value = forward(*tensors)
    return logits[:count].float().cpu().numpy(), value.reshape(-1)[:count].float().cpu().numpy()
