"""A training run, from its config to its metrics and its summary, and the runs that attack an agent."""
