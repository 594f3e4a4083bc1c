# Makes `pretrained-v1` for two-seat Flip, on one core.
# flip_ppo.yaml explains these settings, and results/pretrained.md has the time and the win rates.

game:
  name: flip

steps: 110e6

opponents:                # never pretrained-v0 or rlcard, which are kept as strangers
  self: 9
  heuristic: 1

network:
  chains: false
  backs: false
  depth: 3
  temperature: 0.5        # a policy that never varies lets a search foresee its every answer
  calibration: 10000      # so that its value is what it earns against itself

ppo:
  games: 2048
  rollout: 65536
  minibatch: 8192
  learning_rate: 0.004
  warmup: 500000
  lead_in: 64
  discount: 1
  entropy: 0.07
  final_entropy: 0.005

evaluation:
  opponents: [heuristic]
  every: 10e6
  games: 1000
  final_games: 2000

checkpoints:
  seconds: 60
