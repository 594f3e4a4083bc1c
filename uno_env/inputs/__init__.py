"""Checks on users' values and files. Nothing here knows a game."""
