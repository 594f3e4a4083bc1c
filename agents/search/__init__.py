"""Determinised search: try each move on resampled games, and let a base agent play them out."""

from agents.search.v0 import Search

__all__ = ["Search"]
