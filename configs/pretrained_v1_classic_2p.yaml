# Makes `pretrained-v1` for two-seat classic UNO, on one core.
# flip_ppo.yaml explains these settings, and results/pretrained.md has the time and the win rates.

game:
  name: classic

steps: 40e6

opponents:                # never pretrained-v0 or rlcard, which are kept as strangers
  self: 14
  heuristic: 4
  random: 2

network:
  chains: false
  calibration: 20000      # so that its value is what it earns against itself

ppo:
  games: 2048
  rollout: 65536
  minibatch: 8192
  learning_rate: 0.004
  warmup: 500000
  lead_in: 64
  discount: 1
  entropy: 0.08
  final_entropy: 0.01

evaluation:
  opponents: [heuristic]
  every: 4e6
  games: 1000
  final_games: 2000

checkpoints:
  seconds: 60
