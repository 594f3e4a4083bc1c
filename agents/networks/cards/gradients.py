"""The compiled passes as one operation of torch's, so that any loss can be written on their outputs."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from agents.networks.cards import passes
from agents.networks.cards.weights import Weights
from uno_env.core.threads import share_out


class CompiledCards(torch.autograd.Function):
    """`apply(inputs, action_mask, threads, *weights)` gives what `Cards.from_inputs` does."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, action_mask: Tensor, threads: int, *tensors: Tensor) -> Any:
        weights, rows, masks = Weights(*tensors).arrays(), inputs.numpy(), action_mask.numpy()
        logits, values = np.empty(masks.shape, np.float32), np.empty(len(masks), np.float32)
        context.weights, context.threads, context.kept = weights, threads, {}

        def work(share: slice) -> None:
            for block in _blocks(share):
                arrays = rows[block], masks[block], logits[block], values[block]
                context.kept[block.start] = passes.forward(weights, *arrays)

        share_out(work, len(masks), threads)
        return torch.from_numpy(logits), torch.from_numpy(values)

    @staticmethod
    def backward(context: Any, logit_errors: Tensor, value_errors: Tensor) -> Any:
        transposed = context.weights.transposed()
        of_logits, of_values = (
            np.ascontiguousarray(errors.numpy()) for errors in (logit_errors, value_errors)
        )
        gradients: dict[int, Weights] = {}

        def work(share: slice) -> None:
            gradient = gradients[share.start] = Weights(*map(np.zeros_like, context.weights))
            for block in _blocks(share):
                features, codes = context.kept[block.start]
                passes.backward(transposed, features, codes, of_logits[block], of_values[block], gradient)

        share_out(work, len(of_values), context.threads)
        total, *others = (gradients[start] for start in sorted(gradients))
        for gradient in others:
            for whole, part in zip(total, gradient, strict=True):
                whole += part
        return None, None, None, *map(torch.from_numpy, total)


def _blocks(share: slice) -> list[slice]:
    starts = range(share.start, share.stop, passes.BLOCK)
    return [slice(start, min(start + passes.BLOCK, share.stop)) for start in starts]
