format: 1
config:
  game:
    name: flip
  steps: 200
  precision: float32
  opponents:
    self: 2
    snapshots: 1
    heuristic-v0: 1
  snapshots:
    every: 500
    keep: 1
  network:
    width: 4
    depth: 1
  ppo:
    games: 4
    rollout: 256
    minibatch: 64
    learning_rate: 0.02
  evaluation:
    every: 500
    games: 4
    final_games: 4
grid:
  ppo.entropy:
  - 0.01
  - 0.05
seeds:
- 0
