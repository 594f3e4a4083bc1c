"""Benchmarks of speed and strength. They run from a checkout, and write to `results/`."""
