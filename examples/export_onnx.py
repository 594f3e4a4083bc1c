"""Exports a network to ONNX: python examples/export_onnx.py RUN policy.onnx

It needs: pip install onnx onnxscript
"""

import sys
from typing import Any

import torch

import agents
import uno_env


def export(agent: Any, file: str) -> None:
    step = uno_env.batch(agent.game, games=2).reset()  # torch would take a batch of one for a fixed size
    torch.onnx.export(
        agent.network,
        (torch.from_numpy(step.observation), torch.from_numpy(step.action_mask)),
        file,
        input_names=["observation", "action_mask"],
        output_names=["logits", "value"],
        dynamic_shapes=[{0: "games"}, {0: "games"}],
        external_data=False,
        dynamo=True,
    )


if __name__ == "__main__":
    export(agents.load(sys.argv[1]), sys.argv[2])
