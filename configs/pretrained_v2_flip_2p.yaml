# Makes `pretrained-v2` for two-seat Flip, on one core.
# docs/algorithms.md explains these settings, and results/pretrained.md has the time and the win rates.

game:
  name: flip

algorithm: expert
steps: 55e6

opponents:                # they only lead to positions; never pretrained-v0 or rlcard, which are kept as strangers
  self: 2
  pretrained-v1: 1
  heuristic: 1

network:
  weights: pretrained-v1
  calibration: 4000       # so that its value is what it earns against itself
  belief: false           # the shipped one has learnt from more hands, and judges bluffs better

learner:
  games: 2048
  rollout: 131072
  minibatch: 4096
  epochs: 3
  learning_rate: 0.0015

evaluation:
  opponents: [pretrained-v1]
  every: 5e6
  games: 1000
  final_games: 2000
  seed: 11
  final_seed: 12

checkpoints:
  seconds: 60
