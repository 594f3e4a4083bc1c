"""A training run, from its config to its metrics and its summary."""
