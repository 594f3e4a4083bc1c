"""The compiled passes as one operation of torch's, so that any loss can be written on their outputs."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from agents.networks.cards import passes
from agents.networks.cards.features import Features
from agents.networks.cards.weights import Weights


def _blocks(rows: int) -> list[slice]:
    return [slice(start, start + passes.BLOCK) for start in range(0, rows, passes.BLOCK)]


class CompiledCards(torch.autograd.Function):
    """`apply(inputs, action_mask, *weights)` gives what `Cards.from_inputs` does."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, action_mask: Tensor, *tensors: Tensor) -> Any:
        weights, rows, masks = Weights(*tensors).arrays(), inputs.numpy(), action_mask.numpy()
        logits, values = np.empty(masks.shape, np.float32), np.empty(len(masks), np.float32)
        context.weights, kept = weights, []
        for block in _blocks(len(masks)):
            features, codes = passes.forward(weights, rows[block], masks[block], logits[block], values[block])
            kept += [*features, *codes]
        context.save_for_backward(*map(torch.from_numpy, kept))  # so that the backward pass frees them
        return torch.from_numpy(logits), torch.from_numpy(values)

    @staticmethod
    def backward(context: Any, logit_errors: Tensor, value_errors: Tensor) -> Any:
        transposed, gradient = context.weights.transposed(), Weights(*map(np.zeros_like, context.weights))
        of_logits, of_values = logit_errors.contiguous().numpy(), value_errors.contiguous().numpy()
        kept, width = [tensor.numpy() for tensor in context.saved_tensors], len(Features._fields)
        size = width + len(passes.Codes._fields)
        for block in reversed(_blocks(len(of_values))):  # the last are still in the processor's cache
            kept, own = kept[:-size], kept[-size:]
            features, codes = Features(*own[:width]), passes.Codes(*own[width:])
            passes.backward(transposed, features, codes, of_logits[block], of_values[block], gradient)
        return None, None, *map(torch.from_numpy, gradient)
