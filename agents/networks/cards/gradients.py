"""The compiled passes as one operation of torch's, so that any loss can be written on their outputs."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from agents.networks.cards import passes
from agents.networks.cards.weights import Weights


class CompiledCards(torch.autograd.Function):
    """`apply(inputs, action_mask, *weights)` gives what `Cards.from_inputs` does."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, action_mask: Tensor, *tensors: Tensor) -> Any:
        weights, rows, masks = Weights(*tensors).arrays(), inputs.numpy(), action_mask.numpy()
        logits, values = np.empty(masks.shape, np.float32), np.empty(len(masks), np.float32)
        context.weights, context.kept = weights, []
        for start in range(0, len(masks), passes.BLOCK):
            block = slice(start, start + passes.BLOCK)
            context.kept.append(
                (block, *passes.forward(weights, rows[block], masks[block], logits[block], values[block]))
            )
        return torch.from_numpy(logits), torch.from_numpy(values)

    @staticmethod
    def backward(context: Any, logit_errors: Tensor, value_errors: Tensor) -> Any:
        transposed, gradient = context.weights.transposed(), Weights(*map(np.zeros_like, context.weights))
        of_logits, of_values = logit_errors.contiguous().numpy(), value_errors.contiguous().numpy()
        for block, features, codes in reversed(context.kept):  # the last are still in the processor's cache
            passes.backward(transposed, features, codes, of_logits[block], of_values[block], gradient)
        return None, None, *map(torch.from_numpy, gradient)
