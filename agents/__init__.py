"""Who plays: scripted bots, trained networks, and users' own. Torch is imported only for a network."""

from agents.bots import BotError
from agents.names import load
from agents.scripted.openspiel import from_openspiel
from uno_env.engine.agent import Agent, Assessment

__all__ = ["Agent", "Assessment", "BotError", "from_openspiel", "load"]
