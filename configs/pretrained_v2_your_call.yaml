# Makes `pretrained-v2` for Your Call with any table, on one core.
# docs/algorithms.md explains these settings, and results/pretrained.md has the time and the win rates.

game:
  name: your_call
  players: 4

vary:                     # a value that stands twice is drawn twice as often
  players: [2, 3, 3, 4, 4, 5, 6]
  rounds: [1, 2, 3, 3, 3, 5]
  strikes: [1, 2, 3, 4, 4, 4, 6]

algorithm: mmd            # a league is ten times as slow, as its attackers split each table's few games
steps: 12e6

network:
  twins: true

learner:
  games: 2048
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
