"""The learners, and what they share: configs, roll-outs, opponents, checkpoints and workers."""
