"""Our own PPO, and the settings that it shares with Stable-Baselines3's."""
