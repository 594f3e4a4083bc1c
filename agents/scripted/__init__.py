"""The agents that follow a script, chance, or another library's policy."""
