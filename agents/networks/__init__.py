"""Networks, their files, and the agent that plays one. Importing this imports torch.

A network is a torch module from `(observation, action_mask)` to `(logits, value)`.
"""

from agents.networks.agent import NetworkAgent
from agents.networks.architectures import MLP, Symmetric

__all__ = ["MLP", "NetworkAgent", "Symmetric"]
