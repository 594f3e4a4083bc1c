"""PPO, its roll-outs and its opponents."""
