# Makes `pretrained-v2` for two-seat classic UNO, on one core.
# flip_ppo.yaml explains these settings, and results/pretrained.md has the time and the win rates.

game:
  name: classic

steps: 18e6               # of PPO: here search finds too little in a finished network to teach it

opponents:                # never pretrained-v0 or rlcard, which are kept as strangers
  self: 3
  pretrained-v1: 4        # among its own kind alone it learns to hoard cards, which this one punishes
  heuristic: 1

network:
  weights: pretrained-v1
  calibration: 20000      # so that its value is what it earns against itself
  belief: false           # the shipped one has learnt from more hands, and judges bluffs better

ppo:
  games: 2048
  rollout: 65536
  minibatch: 8192
  learning_rate: 0.003
  warmup: 500000
  discount: 1
  gae_lambda: 0.9
  stall_moves: 600
  entropy: 0.03
  final_entropy: 0.005

evaluation:
  opponents: [pretrained-v1]
  every: 9e6
  games: 1000
  final_games: 40000
  seed: 11
  final_seed: 12

checkpoints:
  seconds: 60
