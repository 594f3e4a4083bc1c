"""Stable-Baselines3: a VecEnv over one batch, and MaskablePPO as a learner."""
