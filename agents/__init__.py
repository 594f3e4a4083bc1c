"""Who plays: scripted bots, trained networks, and users' own. Torch is imported only for a network."""

from agents.base import Agent, Assessment
from agents.loading import load
from agents.openspiel import from_openspiel
from agents.user_bots.faults import BotError

__all__ = ["Agent", "Assessment", "BotError", "from_openspiel", "load"]
