"""Networks, their files, and the agent that plays one.

A network's module is a torch module from `(observation, action_mask)` to `(logits, value)`.
"""

import pkgutil
from typing import TYPE_CHECKING, Any

from agents.networks.agent import NetworkAgent
from agents.networks.base import kind_named

if TYPE_CHECKING:
    from agents.networks.cards.module import Cards
    from agents.networks.dense import MLP, Symmetric

__all__ = ["MLP", "Cards", "NetworkAgent", "Symmetric"]


def __getattr__(name: str) -> Any:
    """The modules are imported on first use, since they bring torch with them."""
    if name not in __all__:
        raise AttributeError(f"module 'agents.networks' has no attribute {name!r}")
    return pkgutil.resolve_name(kind_named(name.lower()).module_class)
