# Makes `pretrained-v2` for two-seat Your Call, on one core.
# docs/algorithms.md explains these settings, and results/pretrained.md has the time and the win rates.

game:
  name: your_call

algorithm: league         # it meets only itself and its attackers
steps: 56e6

network:
  twins: true

learner:
  games: 1024
  rollout: 16384
  minibatch: 4096
  learning_rate: 0.005
  alpha: 0.006
  final_alpha: 0.001
  guess_alpha: 0.1
  beta: 0.02

evaluation:
  opponents: [heuristic, pretrained-v1]
  every: 4e6
  games: 1000
  final_games: 2000
  seed: 11
  final_seed: 12

checkpoints:
  seconds: 60
